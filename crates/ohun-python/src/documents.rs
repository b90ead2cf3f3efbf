//! Files that are given as documents.

use std::io::Read;
use std::path::PathBuf;

use ohun::text::{Error, open_file};
use ohun_calls::DocumentFile;
use ohun_document::Layout;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::convert::{self, exception};
use crate::threads::run;

/// The result of `call` on a document, which is a path or bytes, and on its layout.
pub fn with_document<T: Send>(
    file: &Bound<'_, PyAny>,
    layout: &Bound<'_, PyAny>,
    call: impl FnOnce(&DocumentFile, &Layout) -> Result<T, ohun_calls::Error> + Send,
) -> PyResult<T> {
    let layout = convert::options(layout)?;
    let (name, bytes) = match file.cast::<PyBytes>() {
        Ok(bytes) => ("the file".to_owned(), bytes.as_bytes().to_vec()),
        Err(_) => read(file.extract()?).map_err(exception)?,
    };
    let document = DocumentFile { name, bytes, max_text: usize::MAX };
    run(file.py(), || call(&document, &layout))?.map_err(exception)
}

fn read(path: PathBuf) -> Result<(String, Vec<u8>), Error> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    match open_file(&path)?.read_to_end(&mut bytes) {
        Ok(_) => Ok((name, bytes)),
        Err(cause) => Err(Error::Read { name, cause }),
    }
}
