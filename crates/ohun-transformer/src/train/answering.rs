//! Writing the marked form of a text, as a task for the training loop.

use candle_core::{Result, Tensor};
use fastrand::Rng;
use ohun_neural::train::{Graph, RunId, Task, Weights};

use super::guesses::Guesses;
use super::settings::{Batch, Settings};
use crate::language::{Network, shared};
use crate::network::Noise;

/// A question and its answer.
pub(super) struct Exchange {
    pub ids: Vec<u32>,
    /// Where the answer starts. Only its tokens have a loss.
    pub start: usize,
}

pub(super) struct Answering {
    pub network: Network,
    pub training: Vec<Exchange>,
    pub dev: Vec<Exchange>,
    pub settings: Settings,
    pub run_id: RunId,
}

impl Exchange {
    fn answer(&self) -> &[u32] {
        &self.ids[self.start..]
    }
}

impl Answering {
    /// The scores from which each token of each answer would be chosen, and those tokens.
    pub fn guess(&self, exchanges: &[&Exchange], noise: Noise<'_>) -> Result<Guesses> {
        let first = &exchanges[0].ids;
        let opening =
            exchanges.iter().map(|e| shared(&e.ids[..e.start - 1], first)).min().unwrap_or(0);
        let mut sequences = vec![&first[..opening]];
        let mut wanted = Vec::new();
        let mut rows = opening;
        for Exchange { ids, start } in exchanges {
            let input = &ids[opening..ids.len() - 1];
            sequences.push(input);
            rows += input.len();
            wanted.extend((rows - (ids.len() - start)..rows).map(|row| row as u32));
        }
        let answers = exchanges.iter().flat_map(|exchange| exchange.answer()).copied().collect();
        Ok(Guesses {
            scores: self.network.scores(&self.network.read(&sequences, &wanted, noise)?)?,
            answers,
        })
    }
}

impl Task for Answering {
    type Shard = Batch;

    fn run_id(&self) -> RunId {
        self.run_id.clone()
    }

    /// Each batch is in two halves, which keep two cores busier than one shared batch does.
    fn plan(&self, rng: &mut Rng) -> Vec<Batch> {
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
        let exchanges: Vec<_> = batch.examples.iter().map(|&at| &self.training[at]).collect();
        self.guess(&exchanges, Noise(Some(graph)))?.loss(batch.weight).map(Some)
    }

    /// The share of the dev answers' tokens that are guessed rightly, given those before them.
    fn evaluate(&self, _: &Weights) -> Result<f64> {
        let batches = self.dev.chunks(self.settings.batch_size);
        Guesses::share_right(
            batches.map(|some| self.guess(&Vec::from_iter(some), Noise::default())),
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
    use crate::language::Stored;
    use crate::network::{Holding, Loader};

    const PAIRS: [[&str; 2]; 2] = [
        ["Awon omo naa ti lo si oja ni ana", "Àwọn ọmọ náà ti lọ sí ọjà ní àná"],
        ["Oko mi ti de", "Ọkọ mi ti dé"],
    ];

    #[test]
    fn gradients_are_those_of_peft() {
        let yoruba = Orthography::builtin("yor").unwrap();
        for (name, device) in ["llama", "phi3"]
            .into_iter()
            .flat_map(|name| [(name, Device::Cpu), (name, Device::Rehearsal)])
        {
            let folder = format!("tests/fixtures/language/{name}");
            let source = Source::new(&folder);
            let adapted = Source::new(format!("{folder}-adapter"));
            let stored = Stored::open(&source).unwrap();
            let holding = Holding::Adapted(
                Lora { rank: 2, alpha: 6.0, dropout: 0.0 },
                stored.exact_precision(),
            );
            let mut tensors = stored.tensors(holding, device, 1).unwrap();
            tensors.0.extend(Stored::open(&adapted).unwrap().adapter.unwrap().tensors.0);
            let loader = Loader::new(&source, &tensors, holding, device);
            let network = Network::load(&loader, &stored.layout, 0).unwrap();
            let task = Answering {
                network,
                training: vec![],
                dev: vec![],
                settings: Settings::for_lora(),
                run_id: RunId::new(0, &(), 0),
            };

            let dialogue = stored.dialogue(&yoruba, Some("Mark:"), &[]).unwrap();
            let exchanges = PAIRS.map(|[text, answer]| dialogue.exchange(text, answer).unwrap());
            let exchanges = exchanges.map(|(ids, start)| Exchange { ids, start });
            let guesses = task.guess(&exchanges.each_ref(), Noise::default()).unwrap();
            let ours = guesses.loss(1.0).unwrap().backward().unwrap();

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
