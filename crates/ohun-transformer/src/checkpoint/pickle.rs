//! `pytorch_model.bin`. Its pickle is only parsed for the places of tensors: nothing that it names
//! is ever called.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use candle_core::pickle::{Object, Stack, TensorInfo};
use candle_core::{Device, Result, Tensor, bail};

use super::tensors::Stored;

/// How a file from before PyTorch 1.6 starts: its magic number and version, as two pickles. A
/// later one is a zip archive.
const FLAT_HEADER: &[u8] = b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.\x80\x02M\xe9\x03.";

pub(super) fn read_pickle(path: &Path) -> Result<Vec<(String, Stored)>> {
    let mut file = BufReader::new(File::open(path)?);
    let tensors = if file.fill_buf()?.starts_with(FLAT_HEADER) {
        file.consume(FLAT_HEADER.len());
        read_flat(file)?
    } else {
        candle_core::pickle::read_all(path)?
    };
    Ok(tensors.into_iter().map(|(name, tensor)| (name, Stored::Held(tensor))).collect())
}

/// Three more pickles describe the machine, the tensors and the order of their storages. Each
/// storage then follows, after its length.
fn read_flat(mut file: impl BufRead) -> Result<Vec<(String, Tensor)>> {
    let mut next = || {
        let mut stack = Stack::empty();
        stack.read_loop(&mut file).and_then(|()| stack.finalize())
    };
    let (_, Object::Dict(entries), Object::List(keys)) = (next()?, next()?, next()?) else {
        bail!("it holds no dictionary of tensors");
    };
    let describe = |(name, value): (_, Object)| value.into_tensor_info(name, Path::new(""));
    let infos: Vec<_> =
        entries.into_iter().map(describe).filter_map(Result::transpose).collect::<Result<_>>()?;

    let mut storages = HashMap::new();
    for key in keys {
        let key = format!("/{}", key.unicode()?);
        let Some(info) = infos.iter().find(|info| info.path == key) else {
            bail!("it holds more than tensors");
        };
        let (length, mut bytes) =
            (info.storage_size.saturating_mul(info.dtype.size_in_bytes()), Vec::new());
        file.read_exact(&mut [0; 8])?;
        if (&mut file).take(length as u64).read_to_end(&mut bytes)? < length {
            bail!("it ends inside {}", info.name);
        }
        let storage =
            Tensor::from_raw_buffer(&bytes, info.dtype, &[info.storage_size], &Device::Cpu);
        storages.insert(key, storage?);
    }
    let tensor = |TensorInfo { name, dtype, layout, path, .. }| {
        let Some(storage) = storages.get(&path) else { bail!("{name} has no storage") };
        let values = storage.narrow(
            0,
            layout.start_offset() / dtype.size_in_bytes(),
            layout.shape().elem_count(),
        )?;
        match *layout.dims() {
            _ if layout.is_contiguous() => Ok((name, values.reshape(layout.shape())?)),
            // A checkpoint that came from TensorFlow keeps its matrices column by column.
            [rows, width] if layout.is_fortran_contiguous() => {
                Ok((name, values.reshape((width, rows))?.t()?.contiguous()?))
            }
            _ => bail!("{name} has gaps"),
        }
    };
    infos.into_iter().map(tensor).collect()
}
