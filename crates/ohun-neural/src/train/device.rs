//! Where a network computes.

use std::sync::LazyLock;

use candle_core::{DType, Result, Tensor};

use super::error::{Error, without_backtrace};

/// Each candle device has its own memory, so the process opens the GPU once.
static GPU: LazyLock<Result<candle_core::Device>> =
    LazyLock::new(|| candle_core::Device::new_cuda(0).map_err(without_backtrace));

/// Where a network computes, and in what precision. Its weights are always in 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The processor, with fused operations in 32 bits.
    #[default]
    Cpu,
    /// The first CUDA GPU, with activations in bf16. It needs the `cuda` feature.
    Cuda,
    /// The reference ops, which a GPU runs, on the processor, with activations in 64 bits. It is
    /// slow, and is there to check them on a machine that has no GPU.
    Reference,
}

impl Device {
    /// Refuses a device that this machine or this build does not have.
    pub fn check(self) -> std::result::Result<(), Error> {
        match self {
            Self::Cuda if !cfg!(feature = "cuda") => Err(Error::NoCudaSupport),
            Self::Cuda => GPU.as_ref().map(drop).map_err(Error::NoGpu),
            Self::Cpu | Self::Reference => Ok(()),
        }
    }

    /// `tensor` as this device holds weights.
    pub fn weights(self, tensor: &Tensor) -> Result<Tensor> {
        tensor.to_dtype(DType::F32)?.to_device(self.candle()?)
    }

    /// `tensor` as this device holds activations. Gradients flow back to where it was.
    pub fn activations(self, tensor: &Tensor) -> Result<Tensor> {
        let precision = match self {
            Self::Cpu => DType::F32,
            Self::Cuda => DType::BF16,
            Self::Reference => DType::F64,
        };
        tensor.to_device(self.candle()?)?.to_dtype(precision)
    }

    /// The bytes that are free on a GPU. Other devices have no memory of their own.
    pub fn free_memory(self) -> Option<u64> {
        match self.candle() {
            #[cfg(feature = "cuda")]
            Ok(candle_core::Device::Cuda(gpu)) => {
                gpu.cuda_stream().context().mem_get_info().ok().map(|(free, _)| free as u64)
            }
            _ => None,
        }
    }

    /// Seeds the random number generator that a GPU uses for dropout.
    pub(super) fn seed(self, seed: u64) -> Result<()> {
        if self == Self::Cuda { self.candle()?.set_seed(seed) } else { Ok(()) }
    }

    fn candle(self) -> Result<&'static candle_core::Device> {
        match self {
            Self::Cuda => GPU.as_ref().map_err(candle_core::Error::msg),
            Self::Cpu | Self::Reference => Ok(&candle_core::Device::Cpu),
        }
    }
}
