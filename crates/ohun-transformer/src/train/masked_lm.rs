//! The masked-LM objective, with dynamic masking.

use candle_core::{Result, Tensor};
use fastrand::Rng;
use ohun_neural::train::{Graph, Objective, RunId, Weights};

use super::predictions::Predictions;
use super::settings::{Batch, TrainerSettings};
use crate::checkpoint::Tokenizer;
use crate::network::{DropoutState, EncoderInput, MaskedLm};

/// The fraction of sub-words that are predicted. Of those, one share becomes the mask token and one
/// a random token, and the rest are left as they are.
const MLM_PROBABILITY: f32 = 0.15;
const MASK_TOKEN_SHARE: f32 = 0.8;
const RANDOM_TOKEN_SHARE: f32 = 0.1;

pub(super) struct MaskedLmObjective<'a> {
    pub network: MaskedLm,
    pub tokenizer: &'a Tokenizer,
    /// Runs of sub-words that fit in a sequence.
    pub training: Vec<Vec<u32>>,
    pub dev: Vec<Vec<u32>>,
    pub settings: TrainerSettings,
    pub run_id: RunId,
}

fn masked_count(ids: &[u32]) -> usize {
    ((ids.len() as f32 * MLM_PROBABILITY).round() as usize).max(1)
}

impl MaskedLmObjective<'_> {
    /// The logits at the masked positions, which are drawn afresh each time, and their targets.
    fn predict<'a>(
        &self,
        sequences: impl Iterator<Item = &'a Vec<u32>>,
        dropout_state: DropoutState<'_>,
        rng: &mut Rng,
    ) -> Result<Predictions> {
        let mut inputs = Vec::new();
        let mut targets = Vec::new();
        for sequence in sequences {
            let mut ids = self.tokenizer.with_special_tokens(sequence.iter().copied());
            let output_positions =
                rng.choose_multiple(1..=sequence.len() as u32, masked_count(sequence));
            for &position in &output_positions {
                let id = &mut ids[position as usize];
                targets.push(*id);
                *id = match rng.f32() {
                    chance if chance < MASK_TOKEN_SHARE => self.tokenizer.mask(),
                    chance if chance < MASK_TOKEN_SHARE + RANDOM_TOKEN_SHARE => {
                        self.tokenizer.random(rng)
                    }
                    _ => *id,
                };
            }
            inputs.push(EncoderInput { ids, output_positions });
        }
        Ok(Predictions {
            logits: self.network.logits(&Vec::from_iter(&inputs), dropout_state)?,
            targets,
        })
    }
}

impl Objective for MaskedLmObjective<'_> {
    type Shard = Batch;

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Batch> {
        let mut order = Vec::from_iter(0..self.training.len());
        rng.shuffle(&mut order);
        let batches =
            |step| self.settings.batches(step, |sequence| masked_count(&self.training[sequence]));
        order.chunks(self.settings.step_size()).flat_map(batches).collect()
    }

    fn loss(&self, graph: &Graph<'_>, batch: &Batch, rng: &mut Rng) -> Result<Option<Tensor>> {
        if batch.examples.is_empty() {
            return Ok(None);
        }
        let sequences = batch.examples.iter().map(|&sequence| &self.training[sequence]);
        self.predict(sequences, DropoutState(Some(graph)), rng)?.loss(batch.weight).map(Some)
    }

    /// Accuracy on the dev text, which is masked the same way every time.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        let mut rng = Rng::with_seed(0);
        let batches = self.dev.chunks(self.settings.batch_size);
        Predictions::accuracy(
            batches
                .map(|sequences| self.predict(sequences.iter(), DropoutState::default(), &mut rng)),
        )
    }
}
