//! What tells one training run from another, so that a checkpoint resumes only its own.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The identity of a run: a digest of its data, and its settings.
///
/// Settings are stored whole and compared by value. So a release may add a setting, if its serde
/// default does what earlier releases did, and their checkpoints still resume.
#[derive(Clone, Debug)]
pub struct RunId {
    pub(super) record: RunRecord,
    /// Parses stored settings as this release's type, and serialises them again.
    normalize: fn(&Value) -> Option<Value>,
    /// The one hash by which a checkpoint of format 1 knows this run.
    pub(super) format_1: u64,
}

/// A [`RunId`] as a checkpoint stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunRecord {
    data: u64,
    settings: Value,
}

impl RunId {
    /// `data` is a digest of the text and of any model that the run starts from. `format_1` is the
    /// hash that a checkpoint of format 1 holds in place of both it and the settings.
    pub fn new<S: Serialize + DeserializeOwned>(data: u64, settings: &S, format_1: u64) -> Self {
        let settings = serde_json::to_value(settings).expect("settings have only string keys");
        Self {
            record: RunRecord { data, settings },
            normalize: |stored| serde_json::to_value(S::deserialize(stored).ok()?).ok(),
            format_1,
        }
    }

    pub(super) fn matches(&self, stored: &RunRecord) -> bool {
        let settings = (self.normalize)(&stored.settings);
        stored.data == self.record.data && settings.as_ref() == Some(&self.record.settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Earlier {
        rate: f32,
    }

    #[derive(Serialize, Deserialize)]
    struct Later {
        #[serde(default)]
        added: u32,
        rate: f32,
    }

    #[test]
    fn a_new_setting_at_its_default_is_the_same_run() {
        let json = serde_json::to_string(&RunId::new(7, &Earlier { rate: 0.003 }, 0).record);
        let stored = serde_json::from_str(&json.unwrap()).unwrap();
        let matches =
            |data, added, rate| RunId::new(data, &Later { added, rate }, 0).matches(&stored);
        assert!(matches(7, 0, 0.003));
        assert!(!matches(8, 0, 0.003));
        assert!(!matches(7, 1, 0.003));
        assert!(!matches(7, 0, 0.004));
    }
}
