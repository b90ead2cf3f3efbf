//! The table of sub-word embeddings, which is most of a multilingual model.

use std::collections::BTreeSet;

use candle_core::{Device, Tensor};
use ohun_neural::train::ops::gather;
use ohun_neural::train::values;

use super::loader::Loader;
use super::weight_mode::WeightMode;
use crate::checkpoint::{EncoderConfig, LazyTensor};
use crate::error::Result;

pub(crate) enum WordEmbeddings {
    /// Rows are read as they are needed.
    Frozen(LazyTensor),
    Whole(Tensor),
    /// Only the rows of `ids`, which are sorted, are trained. That is exact, since AdamW does
    /// nothing to the others but decay them. A last row of ones, which no text uses, decays with
    /// them and so records by how much.
    Part {
        stored: LazyTensor,
        ids: Vec<u32>,
        rows: Tensor,
    },
}

impl WordEmbeddings {
    pub fn name(config: &EncoderConfig) -> String {
        format!("{}.embeddings.word_embeddings.weight", config.family.prefix)
    }

    /// The table for a network that will only ever be given `ids`, if those are known.
    pub fn load(
        loader: &Loader<'_>,
        config: &EncoderConfig,
        ids: Option<BTreeSet<u32>>,
    ) -> Result<Self> {
        let name = Self::name(config);
        let shape = [config.bert.vocab_size, config.bert.hidden_size];
        if loader.weight_mode != WeightMode::Trained {
            return Ok(Self::Frozen(loader.stored(&name, &shape)?.clone()));
        }
        let Some(ids) = ids.map(Vec::from_iter) else {
            return Ok(Self::Whole(loader.matrix(&name, shape[0], shape[1])?));
        };
        let stored = loader.stored(&name, &shape)?.clone();
        let ones = Tensor::full(1f32, (1, shape[1]), &Device::Cpu)?;
        let rows = loader.hold(&name, &Tensor::cat(&[stored.rows(&ids)?, ones], 0)?)?;
        Ok(Self::Part { stored, ids, rows })
    }

    pub fn rows(&self, token_ids: &[u32]) -> candle_core::Result<Tensor> {
        match self {
            Self::Frozen(stored) => stored.rows(token_ids),
            Self::Whole(table) => gather(table, token_ids),
            Self::Part { ids, rows, .. } => {
                let find = |id| match ids.binary_search(id) {
                    Ok(row) => Ok(row as u32),
                    Err(_) => candle_core::bail!("the token id {id} is not in the training corpus"),
                };
                gather(rows, &token_ids.iter().map(find).collect::<candle_core::Result<Vec<_>>>()?)
            }
        }
    }

    /// Every row, as it is now.
    pub fn whole(&self) -> candle_core::Result<Tensor> {
        match self {
            Self::Frozen(stored) => stored.whole(),
            Self::Whole(table) => Ok(table.clone()),
            Self::Part { stored, ids, rows } => {
                let width = rows.dim(1)?;
                let rows = values(rows)?;
                let mut table = values(&stored.whole()?)?;
                let kept = rows[rows.len() - 1];
                table.iter_mut().for_each(|weight| *weight *= kept);
                for (&id, row) in ids.iter().zip(rows.chunks_exact(width)) {
                    table[id as usize * width..][..width].copy_from_slice(row);
                }
                Tensor::from_vec(table, stored.shape(), &Device::Cpu)
            }
        }
    }
}
