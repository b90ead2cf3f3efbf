//! Reads and writes a tensor's elements. On the CPU this can be done in place.

use std::cell::Cell;
use std::ops::Range;

use candle_core::{
    CpuStorage, DType, Error, InplaceOp1, Layout, Result, Storage, Tensor, Var, bail,
};

/// Calls `read` with the elements of `tensor`.
pub(super) fn read<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let tensor = tensor.contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cpu(storage) = &*storage else { bail!("the tensor is not on the CPU") };
    Ok(read(&storage.as_slice()?[span(layout)?]))
}

/// Calls `change` with the elements of `tensor`, to alter in place.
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

pub(super) fn assign(var: &Var, values: Vec<f32>) -> Result<()> {
    var.set(&Tensor::from_vec(values, var.shape(), var.device())?.to_dtype(var.dtype())?)
}

/// The elements of a tensor of any type, on any device.
pub fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.detach().flatten_all()?.to_dtype(DType::F32)?.to_vec1()
}
