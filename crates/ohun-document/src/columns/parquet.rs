//! Parquet, as Hugging Face exports it.

use std::io::Read;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;

use super::Table;
use crate::error::{Error, Fault};

pub fn read(name: &str, mut input: impl Read) -> Result<Table, Error> {
    let mut bytes = Vec::new();
    let read = input.read_to_end(&mut bytes);
    read.map_err(|cause| ohun_text::Error::Read { name: name.to_owned(), cause })?;
    parse(bytes.into()).map_err(|cause| Fault::new(cause.to_string()).of(name, |_| None))
}

fn parse(bytes: Bytes) -> Result<Table, ParquetError> {
    let reader = SerializedFileReader::new(bytes)?;
    let metadata = reader.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let mut described = metadata.filter(|pair| pair.key == "huggingface");
    let info = described.find_map(|pair| serde_json::from_str::<Value>(pair.value.as_ref()?).ok());
    let features = info.map_or(Value::Null, |info| info["info"]["features"].clone());
    let mut table = Table { features, ..Table::default() };
    for (row, number) in reader.get_row_iter(None)?.zip(1..) {
        table.rows.push((number, row?.to_json_value()));
    }
    Ok(table)
}
