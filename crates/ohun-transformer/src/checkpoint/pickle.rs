//! `pytorch_model.bin`. Its pickle is only parsed for where the tensors are: nothing that it names
//! is ever called.
//!
//! candle parses the pickle. Its own reader of tensors trusts the lengths and shapes in a file, so
//! those are checked here instead.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use candle_core::pickle::{Object, Stack};
use candle_core::{DType, Device, Error, Layout, Result, Tensor, bail};
use zip::ZipArchive;

use super::tensors::LazyTensor;

/// How a file from before PyTorch 1.6 starts: its magic number and version, as two pickles. A
/// later one is a zip archive.
const FLAT_HEADER: &[u8] = b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.\x80\x02M\xe9\x03.";

/// An entry of a state dict: a view of one storage. Lengths count elements.
struct TensorView {
    name: String,
    dtype: DType,
    storage_key: String,
    storage_length: usize,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

/// Each storage as a vector, by its key.
type Storages = HashMap<String, Tensor>;

pub(super) fn read_pickle(path: &Path) -> Result<Vec<(String, LazyTensor)>> {
    let mut file = BufReader::new(File::open(path)?);
    let (views, storages) = if file.fill_buf()?.starts_with(FLAT_HEADER) {
        file.consume(FLAT_HEADER.len());
        read_flat(file)?
    } else {
        read_zip(file)?
    };
    let load = |view: TensorView| {
        let tensor = view.tensor(&storages)?;
        Ok((view.name, LazyTensor::InMemory(tensor)))
    };
    views.into_iter().map(load).collect()
}

/// Three more pickles describe the machine, the tensors and the order of their storages. Each
/// storage then follows, after its length.
fn read_flat(mut file: impl BufRead) -> Result<(Vec<TensorView>, Storages)> {
    let _machine = unpickle(&mut file)?;
    let views = parse_state_dict(unpickle(&mut file)?)?;
    let Object::List(keys) = unpickle(&mut file)? else { bail!("it lists no storages") };
    let mut storages = Storages::new();
    for key in keys {
        let key = key.unicode()?;
        let Some(view) = views.iter().find(|view| view.storage_key == key) else {
            bail!("it holds more than tensors");
        };
        file.read_exact(&mut [0; 8])?;
        storages.insert(key, view.read_storage(&mut file)?);
    }
    Ok((views, storages))
}

/// `FOLDER/data.pkl` describes the tensors, and `FOLDER/data/KEY` is a storage.
fn read_zip(file: BufReader<File>) -> Result<(Vec<TensorView>, Storages)> {
    let mut archive = ZipArchive::new(file).map_err(Error::wrap)?;
    let pickle = archive.file_names().flatten().find(|name| name.ends_with("data.pkl"));
    let Some(pickle) = pickle.map(String::from) else { bail!("it has no data.pkl") };
    let state_dict = unpickle(&mut BufReader::new(archive.by_name(&pickle).map_err(Error::wrap)?))?;
    let views = parse_state_dict(state_dict)?;
    let mut storages = Storages::new();
    for view in &views {
        if !storages.contains_key(&view.storage_key) {
            let name = format!("{}/{}", pickle.trim_end_matches(".pkl"), view.storage_key);
            let storage = view.read_storage(archive.by_name(&name).map_err(Error::wrap)?)?;
            storages.insert(view.storage_key.clone(), storage);
        }
    }
    Ok((views, storages))
}

fn unpickle(file: &mut impl BufRead) -> Result<Object> {
    let mut stack = Stack::empty();
    stack.read_loop(file)?;
    stack.finalize()
}

/// Entries that are not tensors of a known type are skipped.
fn parse_state_dict(object: Object) -> Result<Vec<TensorView>> {
    let Object::Dict(entries) = object else { bail!("it holds no dictionary of tensors") };
    let mut views = Vec::new();
    for (name, value) in &entries {
        if let Object::Unicode(name) = name {
            views.extend(TensorView::parse(name, value)?);
        }
    }
    Ok(views)
}

/// The arguments of the call to `_rebuild_tensor_v2` that `value` is or wraps.
fn rebuild_arguments(value: &Object) -> Option<&[Object]> {
    let Object::Reduce { callable, args } = value else { return None };
    let Object::Tuple(arguments) = &**args else { return None };
    match (class_name(callable)?, &arguments[..]) {
        ("_rebuild_tensor_v2", arguments) => Some(arguments),
        ("_rebuild_parameter", [tensor, ..]) => rebuild_arguments(tensor),
        ("_rebuild_from_type_v2", [inner, _, Object::Tuple(arguments), ..])
            if class_name(inner)? == "_rebuild_tensor_v2" =>
        {
            Some(arguments)
        }
        _ => None,
    }
}

fn class_name(object: &Object) -> Option<&str> {
    match object {
        Object::Class { class_name, .. } => Some(class_name),
        _ => None,
    }
}

fn number(object: &Object) -> Result<usize> {
    Ok(usize::try_from(object.clone().int_or_long()?)?)
}

impl TensorView {
    fn parse(name: &str, value: &Object) -> Result<Option<Self>> {
        use Object::{PersistentLoad, Tuple, Unicode};

        let Some(arguments) = rebuild_arguments(value) else { return Ok(None) };
        let [PersistentLoad(storage), offset, Tuple(shape), Tuple(strides), ..] = arguments else {
            bail!("{name} has no shape");
        };
        let Tuple(storage) = &**storage else { bail!("{name} has no storage") };
        let [_, class, Unicode(key), _, length, ..] = &storage[..] else {
            bail!("{name} has no storage");
        };
        let dtype = match class_name(class) {
            Some("FloatStorage") => DType::F32,
            Some("DoubleStorage") => DType::F64,
            Some("HalfStorage") => DType::F16,
            Some("BFloat16Storage") => DType::BF16,
            Some("ByteStorage") => DType::U8,
            Some("LongStorage") => DType::I64,
            _ => return Ok(None),
        };
        Ok(Some(Self {
            name: name.to_owned(),
            dtype,
            storage_key: key.clone(),
            storage_length: number(length)?,
            offset: number(offset)?,
            shape: shape.iter().map(number).collect::<Result<_>>()?,
            strides: strides.iter().map(number).collect::<Result<_>>()?,
        }))
    }

    /// Reads the storage that this is a view of. Memory grows only as bytes arrive.
    fn read_storage(&self, file: impl Read) -> Result<Tensor> {
        let size = self.storage_length.saturating_mul(self.dtype.size_in_bytes());
        let mut bytes = Vec::new();
        file.take(size as u64).read_to_end(&mut bytes)?;
        if bytes.len() < size {
            bail!("it ends inside {}", self.name);
        }
        Tensor::from_raw_buffer(&bytes, self.dtype, &[self.storage_length], &Device::Cpu)
    }

    fn tensor(&self, storages: &Storages) -> Result<Tensor> {
        let Self { name, offset, shape, strides, .. } = self;
        let Some(storage) = storages.get(&self.storage_key) else { bail!("{name} has no storage") };
        let extent = shape.iter().fold(1, |extent: usize, &n| extent.saturating_mul(n.max(1)));
        if extent > isize::MAX as usize {
            bail!("{name} has an impossible shape");
        }
        let layout = Layout::new(shape.clone().into(), strides.clone(), 0);
        let count = layout.shape().elem_count();
        if offset.saturating_add(count) > storage.elem_count() {
            bail!("{name} is larger than its storage");
        }
        let values = storage.narrow(0, *offset, count)?;
        if layout.is_contiguous() {
            return values.reshape(layout.shape());
        }
        match shape[..] {
            // A checkpoint that came from TensorFlow keeps its matrices in column-major order.
            [rows, width] if layout.is_fortran_contiguous() => {
                values.reshape((width, rows))?.t()?.contiguous()
            }
            _ => bail!("{name} is not contiguous"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file in the flat format with one tensor, whose storage has two floats.
    fn read(arguments: &[&[u8]]) -> Result<Vec<(String, LazyTensor)>> {
        let start = b"\x80\x02}.\x80\x02}X\x01\0\0\0wctorch._utils\n_rebuild_tensor_v2\n(";
        let end = b"tRs.\x80\x02]X\x01\0\0\0ka.";
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, [FLAT_HEADER, start, &arguments.concat(), end, &[0; 16]].concat())?;
        read_pickle(file.path())
    }

    #[test]
    fn malformed_tensors_are_errors() {
        let storage = b"(Nctorch\nFloatStorage\nX\x01\0\0\0kNK\x02tQ";
        let huge = b"J\xff\xff\xff\x7f".repeat(3);
        let tensors = read(&[storage, b"K\0(K\x02t(K\x01t"]).unwrap();
        assert_eq!(tensors[0].1.shape(), [2]);

        let cases: [(&[&[u8]], _); 6] = [
            (&[], "has no shape"),
            (&[b"(tQ", b"K\0(K\x02t(K\x01t"], "has no storage"),
            (&[storage, b"K\x01(K\x02t(K\x01t"], "larger than its storage"),
            (&[storage, b"J\xff\xff\xff\xff(K\x02t(K\x01t"], "out of range"),
            (&[storage, b"K\0(", &huge, b"t(t"], "impossible shape"),
            (&[storage, b"K\0(K\x02t(t"], "not contiguous"),
        ];
        for (arguments, message) in cases {
            let error = read(arguments).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
