//! Writes results, whole or not at all.

use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::error::Error;

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| ohun_store::write_atomically(path, bytes));
    written.map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_vec_pretty(value);
    write(path, &json.map_err(|cause| Error::Write { path: path.to_owned(), cause: cause.into() })?)
}
