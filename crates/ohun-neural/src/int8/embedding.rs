//! Embedding tables quantised to four or eight bits.

use ohun_store::{Archive, Array, Error, Scalar};

use super::Matrix;
use crate::jagged::Jagged;
use crate::kernels::{row, vectorized};
use crate::spec::{EmbeddingBits, EmbeddingKind, EmbeddingShape};

const SCALE_BYTES: usize = size_of::<f32>();

/// Each row is its scale and then its levels, which are spaced evenly around 0. With four bits,
/// the low halves of the bytes hold the first half of the row.
pub(crate) struct QuantizedEmbedding {
    rows: Array<u8>,
    /// For a sparse table, 32 rows at a time: a bit for each that is stored, and how many are
    /// stored before them.
    stored: Option<Vec<(u32, u32)>>,
    width: usize,
    bits: EmbeddingBits,
}

impl EmbeddingBits {
    /// The level that would stand for 0.
    const fn middle(self) -> f32 {
        match self {
            Self::Four => 7.5,
            Self::Eight => 127.5,
        }
    }

    fn row_bytes(self, width: usize) -> usize {
        SCALE_BYTES + if self == Self::Four { width / 2 } else { width }
    }
}

impl QuantizedEmbedding {
    /// Quantises a row-major table into the archive.
    #[cfg(feature = "train")]
    pub fn store(shape: &EmbeddingShape, values: &[f32], archive: &mut Archive) {
        let middle = shape.bits.middle();
        let mut rows: Vec<_> = values.chunks_exact(shape.width).enumerate().collect();
        match shape.kind {
            EmbeddingKind::Dense => {}
            EmbeddingKind::Frozen => return,
            EmbeddingKind::Sparse(most) => {
                let length = |row: &[f32]| crate::kernels::dot(row, row).to_bits();
                rows.retain(|(_, row)| row.iter().any(|&value| value != 0.0));
                rows.sort_by_cached_key(|(_, row)| std::cmp::Reverse(length(row)));
                rows.truncate(most);
                rows.sort_by_key(|&(index, _)| index);
                let mut stored = vec![0u32; shape.rows.div_ceil(32)];
                rows.iter().for_each(|(index, _)| stored[index / 32] |= 1 << (index % 32));
                archive.put_array(&format!("{}.stored", shape.name), &stored.into_iter().collect());
            }
        }
        let mut bytes = Vec::new();
        for (_, row) in rows {
            let scale = crate::kernels::largest_magnitude(row).max(1e-12) / (middle + 0.49);
            let level = |value: &f32| (value / scale + middle + 0.5) as u8;
            let (low, high) = row.split_at(shape.width / 2);
            scale.write(&mut bytes);
            match shape.bits {
                EmbeddingBits::Eight => bytes.extend(row.iter().map(level)),
                EmbeddingBits::Four => {
                    bytes.extend(low.iter().zip(high).map(|(a, b)| level(a) | level(b) << 4));
                }
            }
        }
        archive.put_array(&shape.name, &bytes.into_iter().collect());
    }

    pub fn load(shape: &EmbeddingShape, archive: &Archive) -> Result<Self, Error> {
        let &EmbeddingShape { ref name, mut rows, width, bits, kind } = shape;
        let mut stored = None;
        if let EmbeddingKind::Sparse(_) = kind {
            let bitmap = archive.array::<u32>(&format!("{name}.stored"), |bitmap| {
                bitmap.len() == rows.div_ceil(32)
            })?;
            rows = 0;
            let mut ranks = Vec::with_capacity(bitmap.len());
            for word in bitmap.iter() {
                ranks.push((word, rows as u32));
                rows += word.count_ones() as usize;
            }
            stored = Some(ranks);
        }
        let rows = archive.array(name, |bytes| bytes.len() == rows * bits.row_bytes(width))?;
        Ok(Self { rows, stored, width, bits })
    }

    pub fn embedding_bag(&self, bags: &Jagged<u32>) -> Matrix {
        let mut out = Matrix::zeros(bags.len(), self.width);
        vectorized(
            #[inline(always)]
            || {
                for (sum, bag) in out.values.chunks_exact_mut(self.width).zip(bags.iter()) {
                    for &index in bag {
                        self.add_row(index, sum);
                    }
                }
            },
        );
        out
    }

    #[inline(always)]
    fn add_row(&self, mut index: u32, sum: &mut [f32]) {
        if let Some(stored) = &self.stored {
            let (bitmap, before) = stored[index as usize / 32];
            let own = 1 << (index % 32);
            if bitmap & own == 0 {
                return;
            }
            index = before + (bitmap & (own - 1)).count_ones();
        }
        let bytes = row(self.rows.as_bytes(), self.bits.row_bytes(self.width), index);
        let (scale, levels) = bytes.split_at(SCALE_BYTES);
        let scale = f32::read(scale);
        let middle = self.bits.middle();
        let value = |level: u8| (f32::from(level) - middle) * scale;
        match self.bits {
            EmbeddingBits::Eight => {
                sum.iter_mut().zip(levels).for_each(|(x, &byte)| *x += value(byte))
            }
            EmbeddingBits::Four => {
                let (low, high) = sum.split_at_mut(levels.len());
                low.iter_mut().zip(levels).for_each(|(x, &byte)| *x += value(byte & 15));
                high.iter_mut().zip(levels).for_each(|(x, &byte)| *x += value(byte >> 4));
            }
        }
    }
}
