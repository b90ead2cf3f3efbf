//! The numbers of a tensor on the CPU, where they lie.

use std::cell::Cell;
use std::ops::Range;

use candle_core::{CpuStorage, Error, InplaceOp1, Layout, Result, Storage, Tensor, bail};

/// Lets `read` see the numbers of `tensor`.
pub(super) fn read<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let tensor = tensor.contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cpu(storage) = &*storage else { bail!("the tensor is not on the CPU") };
    Ok(read(&storage.as_slice()?[span(layout)?]))
}

/// Lets `change` alter the numbers of `tensor`.
pub(super) fn change(tensor: &Tensor, change: impl FnOnce(&mut [f32]) -> Result<()>) -> Result<()> {
    struct Change<F>(Cell<Option<F>>);

    impl<F: FnOnce(&mut [f32]) -> Result<()>> InplaceOp1 for Change<F> {
        fn name(&self) -> &'static str {
            "change"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
            let CpuStorage::F32(values) = storage else { bail!("the tensor is not in 32 bits") };
            self.0.take().map_or(Ok(()), |change| change(&mut values[span(layout)?]))
        }
    }

    tensor.inplace_op1(&Change(Cell::new(Some(change))))
}

pub(super) fn span(layout: &Layout) -> Result<Range<usize>> {
    let (start, end) =
        layout.contiguous_offsets().ok_or(Error::RequiresContiguous { op: "fused" })?;
    Ok(start..end)
}
