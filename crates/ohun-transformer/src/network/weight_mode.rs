use ohun::train::Device;
use ohun_neural::train::ops::Precision;

use crate::checkpoint::Lora;
use crate::error::{Error, Result};

/// Whether a network's weights are frozen, trained or under LoRA, and in what precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WeightMode {
    Frozen(Precision),
    Trained,
    /// Frozen, under an adapter that is trained.
    Adapted(Lora, Precision),
}

impl WeightMode {
    pub const FLOAT: Self = Self::Frozen(Precision::F32);

    /// Refuses a device that is missing, or that cannot hold weights in this way.
    pub fn check(self, device: Device) -> Result<()> {
        device.check()?;
        match self {
            Self::Adapted(_, Precision::Int8) => Err(Error::setting("int8 is for inference alone")),
            Self::Frozen(Precision::Int8) if device != Device::Cpu => {
                Err(Error::setting("int8 runs on the CPU; a GPU computes in bf16"))
            }
            _ => Ok(()),
        }
    }
}
