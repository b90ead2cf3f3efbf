//! Turns a forward and a backward function on slices into a candle operation.

use std::sync::OnceLock;

use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, CustomOp3, DType, Device, Layout, Result, Shape, Storage,
    Tensor, bail,
};

use crate::train::tensor_data::span;

/// A row-major matrix.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub width: usize,
    /// In a backward pass, whether its gradient is wanted.
    pub requires_grad: bool,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.width..][..self.width]
    }

    /// The gradient that `compute` gives, if it is wanted.
    pub fn grad_if_required(&self, compute: impl FnOnce() -> Vec<f32>) -> Vec<f32> {
        if self.requires_grad { compute() } else { Vec::new() }
    }
}

/// What a forward pass makes.
pub(super) struct Forward<Saved> {
    pub values: Vec<f32>,
    pub width: usize,
    /// What the backward pass needs beside the inputs.
    pub saved: Saved,
}

/// An operation on `N` matrices.
pub(super) trait Fused<const N: usize>: Send + Sync + 'static {
    const NAME: &'static str;
    type Saved: Send + Sync;

    fn forward(&self, inputs: [View<'_>; N]) -> Forward<Self::Saved>;

    /// The gradient of each tracked input, given that of the output.
    fn backward(
        &self,
        inputs: [View<'_>; N],
        saved: &Self::Saved,
        gradient: &[f32],
    ) -> [Vec<f32>; N];
}

/// A [`Fused`] operation as a node of candle's graph.
pub(super) struct Node<Op, Saved> {
    op: Op,
    saved: OnceLock<Saved>,
}

impl<Op, Saved> Node<Op, Saved> {
    pub fn new<const N: usize>(op: Op) -> Self
    where
        Op: Fused<N, Saved = Saved>,
    {
        Self { op, saved: OnceLock::new() }
    }

    fn forward<const N: usize>(&self, inputs: [View<'_>; N]) -> (CpuStorage, Shape)
    where
        Op: Fused<N, Saved = Saved>,
    {
        let Forward { values, width, saved } = self.op.forward(inputs);
        self.saved.get_or_init(|| saved);
        let shape = (values.len() / width, width).into();
        (CpuStorage::F32(values), shape)
    }

    fn backward<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        gradient: &Tensor,
    ) -> Result<[Option<Tensor>; N]>
    where
        Op: Fused<N, Saved = Saved>,
    {
        let Some(saved) = self.saved.get() else { bail!("{} has not run forwards", Op::NAME) };
        let gradient = gradient.contiguous()?;
        let (storage, layout) = gradient.storage_and_layout();
        let gradient = view(on_cpu(&storage)?, layout)?;
        let held = inputs.map(Tensor::storage_and_layout);
        let mut views = [gradient; N];
        for ((slot, (storage, layout)), input) in views.iter_mut().zip(&held).zip(inputs) {
            *slot = View { requires_grad: input.track_op(), ..view(on_cpu(storage)?, layout)? };
        }

        let mut tensors = [const { None }; N];
        let gradients = self.op.backward(views, saved, gradient.values);
        for ((slot, values), input) in tensors.iter_mut().zip(gradients).zip(inputs) {
            let tensor = || Tensor::from_vec(values, input.shape(), input.device());
            *slot = input.track_op().then(tensor).transpose()?;
        }
        Ok(tensors)
    }
}

/// Whether fused operations can take `x`. If not, the reference ops are used.
pub(super) fn can_fuse(x: &Tensor) -> bool {
    x.device().is_cpu() && x.dtype() == DType::F32
}

/// `x` as fused operations take it. Gradients flow back to where it was.
pub(super) fn on_host(x: &Tensor) -> Result<Tensor> {
    x.to_dtype(DType::F32)?.to_device(&Device::Cpu)?.contiguous()
}

fn on_cpu(storage: &Storage) -> Result<&CpuStorage> {
    match storage {
        Storage::Cpu(storage) => Ok(storage),
        _ => bail!("fused ops run on the CPU"),
    }
}

fn view<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<View<'a>> {
    let (rows, width) = layout.shape().dims2()?;
    Ok(View { values: &storage.as_slice()?[span(layout)?], rows, width, requires_grad: false })
}

impl<Op: Fused<1>> CustomOp1 for Node<Op, Op::Saved> {
    fn name(&self) -> &'static str {
        Op::NAME
    }

    fn cpu_fwd(&self, a: &CpuStorage, at: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok(self.forward([view(a, at)?]))
    }

    fn bwd(&self, a: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.backward([a], gradient).map(|[a]| a)
    }
}

impl<Op: Fused<2>> CustomOp2 for Node<Op, Op::Saved> {
    fn name(&self) -> &'static str {
        Op::NAME
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        at: &Layout,
        b: &CpuStorage,
        bt: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        Ok(self.forward([view(a, at)?, view(b, bt)?]))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        self.backward([a, b], gradient).map(Into::into)
    }
}

impl<Op: Fused<3>> CustomOp3 for Node<Op, Op::Saved> {
    fn name(&self) -> &'static str {
        Op::NAME
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        at: &Layout,
        b: &CpuStorage,
        bt: &Layout,
        c: &CpuStorage,
        ct: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        Ok(self.forward([view(a, at)?, view(b, bt)?, view(c, ct)?]))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        self.backward([a, b, c], gradient).map(Into::into)
    }
}
