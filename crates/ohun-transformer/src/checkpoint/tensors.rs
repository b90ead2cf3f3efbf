//! A checkpoint's weights: safetensors or a PyTorch pickle, in one file or in shards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path};
use std::sync::{Arc, Mutex};

use candle_core::{DType, Device, Tensor, bail};
use ohun_neural::train::ops::gather;
use ohun_neural::train::{values, without_backtrace};
use safetensors::tensor::Metadata;
use serde::Deserialize;

use super::pickle::read_pickle;
use super::source::ModelFiles;
use crate::error::{Error, Result};

/// The limit that the format sets.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// The types that weights may have. Tensors of other types are buffers, which nothing reads.
const FLOATS: [DType; 5] = [DType::F8E4M3, DType::F16, DType::BF16, DType::F32, DType::F64];

type Reader = fn(&Path) -> candle_core::Result<Vec<(String, LazyTensor)>>;

/// Tensors by their names.
#[derive(Clone, Default)]
pub(crate) struct StateDict(pub BTreeMap<String, LazyTensor>);

/// One tensor. Those of a safetensors file are read only when they are asked for, so a table of
/// 250,000 words costs neither time nor memory beyond the rows that a text uses.
#[derive(Clone)]
pub(crate) enum LazyTensor {
    InFile {
        file: Arc<Mutex<File>>,
        start: u64,
        precision: DType,
        shape: Vec<usize>,
    },
    InMemory(Tensor),
    /// A matrix and the two factors of its adapter, which are added up only when it is read.
    Adapted {
        parts: Arc<[LazyTensor; 3]>,
        scale: f64,
    },
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

impl StateDict {
    /// Reads `SAFE.safetensors` or else `PICKLE.bin`, or the shards that an index of either lists.
    pub fn open(files: &ModelFiles, [safe, pickle]: [&str; 2]) -> Result<Self> {
        let kinds: [(_, Reader); 2] = [
            (format!("{safe}.safetensors"), read_safetensors),
            (format!("{pickle}.bin"), read_pickle),
        ];
        for (name, read) in kinds {
            let mut paths = Vec::from_iter(files.find(&name)?);
            if paths.is_empty()
                && let Some(index) = files.json::<Index>(&format!("{name}.index.json"))?
            {
                for shard in BTreeSet::from_iter(index.weight_map.into_values()) {
                    if !Path::new(&shard).components().all(|c| matches!(c, Component::Normal(_))) {
                        return Err(files.fault(format!("the shard {shard} is outside the model")));
                    }
                    paths.push(files.find(&shard)?.ok_or_else(|| files.lacks(&shard))?);
                }
            }
            let mut tensors = Self::default();
            for path in &paths {
                let damaged = "the file is cut short or damaged, so delete it and get it again";
                let found = read(path)
                    .map_err(without_backtrace)
                    .map_err(Error::loading(path.display(), damaged))?;
                tensors
                    .0
                    .extend(found.into_iter().map(|(name, stored)| (modern_name(&name), stored)));
            }
            if !paths.is_empty() {
                return Ok(tensors);
            }
        }
        Err(files.lacks(&format!("{safe}.safetensors or {pickle}.bin")))
    }

    /// Gives the encoder's tensors the names that they have under a head.
    pub fn with_prefix(self, prefix: &str) -> Self {
        let rename = |(name, stored): (String, _)| match name.split('.').next() {
            Some("embeddings" | "encoder" | "transformer") => (format!("{prefix}.{name}"), stored),
            _ => (name, stored),
        };
        Self(self.0.into_iter().map(rename).collect())
    }
}

/// The bits of a matrix's first few weights, by which to tell it from another.
pub(crate) fn sample(stored: &LazyTensor) -> candle_core::Result<Vec<u32>> {
    Ok(values(&stored.whole()?)?.iter().take(64).map(|weight| weight.to_bits()).collect())
}

/// The name that `transformers` now gives to a tensor of an early BERT.
fn modern_name(name: &str) -> String {
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}

fn read_safetensors(path: &Path) -> candle_core::Result<Vec<(String, LazyTensor)>> {
    let mut file = File::open(path)?;
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
    let mut header = Vec::new();
    (&mut file).take(length).read_to_end(&mut header)?;
    let metadata: Metadata = serde_json::from_slice(&header).map_err(io::Error::from)?;
    if file.metadata()?.len().checked_sub(8 + length) != Some(metadata.data_len() as u64) {
        bail!("its length is not the one that its header states");
    }
    let file = Arc::new(Mutex::new(file));
    let stored = metadata.tensors().into_iter().filter_map(|(name, info)| {
        let start = 8 + length + info.data_offsets.0 as u64;
        let shape = info.shape.clone();
        let precision = DType::try_from(info.dtype).ok().filter(|dtype| FLOATS.contains(dtype))?;
        Some((name, LazyTensor::InFile { file: file.clone(), start, precision, shape }))
    });
    Ok(stored.collect())
}

impl LazyTensor {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::InFile { shape, .. } => shape,
            Self::InMemory(tensor) => tensor.dims(),
            Self::Adapted { parts, .. } => parts[0].shape(),
        }
    }

    /// The tensor, in 32 bits.
    pub fn whole(&self) -> candle_core::Result<Tensor> {
        self.read(None)
    }

    /// Some rows of a matrix, in 32 bits.
    pub fn rows(&self, rows: &[u32]) -> candle_core::Result<Tensor> {
        let &[count, _] = self.shape() else { bail!("the tensor is not a matrix") };
        if let Some(row) = rows.iter().find(|&&row| row as usize >= count) {
            bail!("the token id {row} is outside the vocabulary of {count}");
        }
        self.read(Some(rows))
    }

    fn read(&self, rows: Option<&[u32]>) -> candle_core::Result<Tensor> {
        let tensor = match (self, rows) {
            (Self::InMemory(tensor), Some(rows)) => gather(tensor, rows)?,
            (Self::InMemory(tensor), None) => tensor.contiguous()?,
            (Self::Adapted { parts, scale }, _) => {
                let [weights, down, up] = &**parts;
                (weights.read(rows)? + up.read(rows)?.matmul(&(down.whole()? * *scale)?)?)?
            }
            (Self::InFile { file, start, precision, shape }, _) => {
                let shape = rows.map_or(shape.clone(), |rows| vec![rows.len(), shape[1]]);
                let mut bytes =
                    vec![0; shape.iter().product::<usize>() * precision.size_in_bytes()];
                let rows = rows.unwrap_or(&[0]);
                let length = (bytes.len() / rows.len().max(1)).max(1);
                let mut file = file.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                for (&row, bytes) in rows.iter().zip(bytes.chunks_exact_mut(length)) {
                    file.seek(SeekFrom::Start(start + u64::from(row) * length as u64))?;
                    file.read_exact(bytes)?;
                }
                drop(file);
                Tensor::from_raw_buffer(&bytes, *precision, &shape, &Device::Cpu)?
            }
        };
        tensor.to_dtype(DType::F32)
    }
}

/// Writes a safetensors file that `transformers` takes for one of its own.
pub(crate) fn write_tensors(path: &Path, tensors: &BTreeMap<String, Tensor>) -> Result<()> {
    let metadata = [("format".to_owned(), "pt".to_owned())].into();
    let write = || {
        // The library's file is for its owner alone, where any other new file follows the umask.
        let default = File::create(path)?.metadata()?.permissions();
        safetensors::serialize_to_file(tensors, Some(metadata), path).map_err(io::Error::other)?;
        fs::set_permissions(path, default)
    };
    write().map_err(Error::writing(path))
}
