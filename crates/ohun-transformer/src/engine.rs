//! One head of a network as a tagging engine.

use std::collections::BTreeMap;
use std::sync::Arc;

use ohun::engine::{Labelled, Segmenter, TagEngine, batches_of};
use ohun::text::{OUTSIDE, Place, Task, spans};
use ohun_neural::softmax;
use ohun_neural::train::values;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::model::{Head, TaggerCheckpoint};
use crate::network::{DropoutState, EncodedWindow, TagNetwork, windows};

/// The network is given about this many sub-words at once, so that its activations stay in the
/// cache.
const BATCH_SUB_WORDS: usize = 320;

pub(crate) struct TransformerEngine {
    model: Arc<TaggerCheckpoint>,
    network: Arc<TagNetwork>,
    head: usize,
    /// The `B-` and the `I-` tag of each type of span.
    iob2: BTreeMap<String, [String; 2]>,
}

impl TransformerEngine {
    pub fn new(model: Arc<TaggerCheckpoint>, network: Arc<TagNetwork>, head: usize) -> Self {
        let types = model.manifest.heads[head].labels.iter().filter_map(|label| Place::of(label));
        let tags =
            |kind: &str| (kind.to_owned(), ["B", "I"].map(|place| format!("{place}-{kind}")));
        Self { iob2: types.map(|(_, kind)| tags(kind)).collect(), model, network, head }
    }

    fn head(&self) -> &Head {
        &self.model.manifest.heads[self.head]
    }

    /// A row of logits for each word of each sentence.
    pub fn logits(&self, sentences: &[Vec<&str>]) -> Result<Vec<f32>> {
        let windows: Vec<_> =
            sentences.iter().flat_map(|words| windows(&self.model, words)).collect();
        let batches = batches_of(BATCH_SUB_WORDS, &windows, |window| window.inputs[0].ids.len());
        let score = |batch: &[EncodedWindow]| {
            values(&self.network.logits(
                self.head,
                &Vec::from_iter(batch),
                DropoutState::default(),
            )?)
        };
        let logits: candle_core::Result<Vec<_>> = batches.map(score).collect();
        Ok(logits.map_err(Error::inference(&self.model.source))?.concat())
    }

    /// The tags of each sentence. Loading has checked every shape, but a disk or a GPU can fail.
    fn try_label(&self, sentences: &[Vec<&str>]) -> Result<Vec<Labelled<'_>>> {
        let mut logits = self.logits(sentences)?;
        let mut rest = &mut logits[..];
        let decode = |words: &Vec<&str>| {
            let length = words.len() * self.head().labels.len();
            self.decode(rest.split_off_mut(..length).unwrap_or_default())
        };
        Ok(sentences.iter().map(decode).collect())
    }

    /// Gives each word its likeliest label, as `transformers` does, and writes spans in IOB2.
    fn decode(&self, logits: &mut [f32]) -> Labelled<'_> {
        let Head { task, labels, .. } = self.head();
        let likeliest = |row: &mut [f32]| {
            softmax(row);
            let best =
                (1..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best });
            (labels[best].as_str(), row[best])
        };
        let (given, probabilities): (Vec<_>, Vec<_>) =
            logits.chunks_exact_mut(labels.len()).map(likeliest).unzip();
        if *task == Task::Pos {
            return Labelled { tags: given, confidences: Vec::new() };
        }
        let mut labelled = Labelled { tags: vec![OUTSIDE; given.len()], confidences: Vec::new() };
        for span in spans(&given) {
            let [begin, inside] = &self.iob2[span.label];
            labelled.tags[span.tokens.clone()].fill(inside);
            labelled.tags[span.tokens.start] = begin;
            labelled.confidences.push(probabilities[span.tokens].iter().product());
        }
        labelled
    }
}

impl TagEngine for TransformerEngine {
    fn segmenter(&self) -> &Segmenter {
        &self.head().segmenter
    }

    fn label(
        &self,
        sentences: &[Vec<&str>],
    ) -> std::result::Result<Vec<Labelled<'_>>, ohun::Error> {
        Ok(self.try_label(sentences)?)
    }
}
