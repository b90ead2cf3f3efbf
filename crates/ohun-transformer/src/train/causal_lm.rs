//! The causal-LM objective: supervised fine-tuning on bare prompts and marked completions.

use candle_core::{Result, Tensor};
use fastrand::Rng;
use ohun_neural::train::{Graph, Objective, RunId, Weights};

use super::predictions::Predictions;
use super::settings::{Batch, TrainerSettings};
use crate::language::{LmNetwork, common_prefix_len};
use crate::network::DropoutState;

/// A prompt and its completion.
pub(super) struct PromptCompletion {
    pub ids: Vec<u32>,
    /// Where the completion starts. Only its tokens have a loss.
    pub start: usize,
}

pub(super) struct CausalLmObjective {
    pub network: LmNetwork,
    pub training: Vec<PromptCompletion>,
    pub dev: Vec<PromptCompletion>,
    pub settings: TrainerSettings,
    pub run_id: RunId,
}

impl PromptCompletion {
    fn answer(&self) -> &[u32] {
        &self.ids[self.start..]
    }
}

impl CausalLmObjective {
    /// The teacher-forced logits for each token of each completion, and those tokens.
    pub fn predict(
        &self,
        pairs: &[&PromptCompletion],
        dropout_state: DropoutState<'_>,
    ) -> Result<Predictions> {
        let first = &pairs[0].ids;
        let prefix = pairs
            .iter()
            .map(|e| common_prefix_len(&e.ids[..e.start - 1], first))
            .min()
            .unwrap_or(0);
        let mut sequences = vec![&first[..prefix]];
        let mut output_rows = Vec::new();
        let mut rows = prefix;
        for PromptCompletion { ids, start } in pairs {
            let input = &ids[prefix..ids.len() - 1];
            sequences.push(input);
            rows += input.len();
            output_rows.extend((rows - (ids.len() - start)..rows).map(|row| row as u32));
        }
        let targets = pairs.iter().flat_map(|pair| pair.answer()).copied().collect();
        Ok(Predictions {
            logits: self.network.logits(&self.network.forward_with_prefix(
                &sequences,
                &output_rows,
                dropout_state,
            )?)?,
            targets,
        })
    }
}

impl Objective for CausalLmObjective {
    type Shard = Batch;

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    /// Each batch is in two halves, which keep two cores busier than one shared batch does.
    fn epoch_shards(&self, rng: &mut Rng) -> Vec<Batch> {
        let mut order = Vec::from_iter(0..self.training.len());
        rng.shuffle(&mut order);
        let batches = |step| self.settings.batches(step, |at| self.training[at].answer().len());
        let halves = |Batch { mut examples, weight }| {
            examples.sort_by_key(|&at| std::cmp::Reverse(self.training[at].ids.len()));
            let mut halves = [(); 2].map(|()| (0, Batch { examples: Vec::new(), weight }));
            for example in examples {
                let lighter = usize::from(halves[1].0 < halves[0].0);
                let (tokens, half) = &mut halves[lighter];
                *tokens += self.training[example].ids.len();
                half.examples.push(example);
            }
            halves.map(|(_, half)| half)
        };
        order.chunks(self.settings.step_size()).flat_map(batches).flat_map(halves).collect()
    }

    fn loss(&self, graph: &Graph<'_>, batch: &Batch, _: &mut Rng) -> Result<Option<Tensor>> {
        if batch.examples.is_empty() {
            return Ok(None);
        }
        let pairs: Vec<_> = batch.examples.iter().map(|&at| &self.training[at]).collect();
        self.predict(&pairs, DropoutState(Some(graph)))?.loss(batch.weight).map(Some)
    }

    /// Next-token accuracy on the dev completions, with teacher forcing.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        let batches = self.dev.chunks(self.settings.batch_size);
        Predictions::accuracy(
            batches.map(|some| self.predict(&Vec::from_iter(some), DropoutState::default())),
        )
    }
}

#[cfg(test)]
mod tests {
    use ohun::text::Orthography;
    use ohun::train::Device;
    use ohun_neural::train::values;

    use super::*;
    use crate::checkpoint::{Lora, Source};
    use crate::language::LmCheckpoint;
    use crate::network::{Loader, WeightMode};

    const PAIRS: [[&str; 2]; 2] = [
        ["Awon omo naa ti lo si oja ni ana", "Àwọn ọmọ náà ti lọ sí ọjà ní àná"],
        ["Oko mi ti de", "Ọkọ mi ti dé"],
    ];

    #[test]
    fn gradients_are_those_of_peft() {
        let yoruba = Orthography::builtin("yor").unwrap();
        for (name, device) in ["llama", "phi3"]
            .into_iter()
            .flat_map(|name| [(name, Device::Cpu), (name, Device::Reference)])
        {
            let folder = format!("tests/fixtures/language/{name}");
            let source = Source::new(&folder);
            let adapted = Source::new(format!("{folder}-adapter"));
            let checkpoint = LmCheckpoint::open(&source).unwrap();
            let weight_mode = WeightMode::Adapted(
                Lora { rank: 2, alpha: 6.0, dropout: 0.0 },
                checkpoint.exact_precision(),
            );
            let mut tensors = checkpoint.tensors(weight_mode, device, 1).unwrap();
            tensors.0.extend(LmCheckpoint::open(&adapted).unwrap().adapter.unwrap().tensors.0);
            let loader = Loader::new(&source, &tensors, weight_mode, device);
            let network = LmNetwork::load(&loader, &checkpoint.architecture, 0).unwrap();
            let objective = CausalLmObjective {
                network,
                training: vec![],
                dev: vec![],
                settings: TrainerSettings::for_lora(),
                run_id: RunId::new(0, &(), 0),
            };

            let prompt_encoder = checkpoint.prompt_encoder(&yoruba, Some("Mark:"), &[]).unwrap();
            let pairs =
                PAIRS.map(|[text, answer]| prompt_encoder.encode_pair(text, answer).unwrap());
            let pairs = pairs.map(|(ids, start)| PromptCompletion { ids, start });
            let predictions =
                objective.predict(&pairs.each_ref(), DropoutState::default()).unwrap();
            let ours = predictions.loss(1.0).unwrap().backward().unwrap();

            let theirs = format!("{folder}-adapter/gradients.safetensors");
            let theirs = candle_core::safetensors::load(theirs, &candle_core::Device::Cpu).unwrap();
            assert_eq!(loader.vars().len(), theirs.len());
            for (name, var) in loader.vars() {
                let [ours, theirs] =
                    [ours.get(&var).unwrap(), &theirs[&name]].map(|t| values(t).unwrap());
                let is_close = |(a, b): (&f32, &f32)| (a - b).abs() < 2e-3 * (1.0 + b.abs());
                assert!(ours.iter().zip(&theirs).all(is_close), "{name} on {device:?}");
            }
        }
    }
}
