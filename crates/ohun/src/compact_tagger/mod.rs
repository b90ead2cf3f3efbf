//! The compact tagger: a CRF over the scores of a BiLSTM and of a sparse linear model.

mod features;
mod hints;
mod network;
#[cfg(feature = "train")]
pub(crate) mod train;

use ohun_neural::{Crf, Int8, Matrix};
use ohun_store::{Archive, Error};
use ohun_text::{Orthography, Place, Task, spans};
use serde::{Deserialize, Serialize};

use crate::compact::Sizes;
use crate::engine::{Labelled, TagEngine};
use crate::tag::Segmenter;
use features::FeatureExtractor;
use hints::Hints;
use network::TaggerNetwork;

/// The score of a transition that IOB2 forbids.
const FORBIDDEN: f32 = -60.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CompactTaggerConfig {
    /// The tags, in IOB2 if they are those of spans.
    labels: Vec<String>,
    #[serde(rename = "cutting")]
    segmenter: Segmenter,
    sizes: Sizes,
    /// Whether the network reads the restorer's table of word features beside its own.
    is_pretrained: bool,
    /// The rows of its own table, and the most of them that are stored if it is pre-trained.
    own_rows: usize,
    own_kept: usize,
    /// The most features of the linear model that are stored.
    linear_kept: usize,
    /// The name of the table of hints.
    pub hints: Option<String>,
}

impl CompactTaggerConfig {
    /// The length of a row of scores. Tables have an even width.
    fn width(&self) -> usize {
        self.labels.len().next_multiple_of(2)
    }
}

pub(crate) struct CompactTagger {
    task: Task,
    orthography: Orthography,
    config: CompactTaggerConfig,
    network: TaggerNetwork,
    weights: Int8,
    hints: Option<Hints>,
    /// For each label of a span, the label that would continue that span.
    continuations: Vec<Option<usize>>,
}

impl CompactTagger {
    pub fn load(
        task: Task,
        config: CompactTaggerConfig,
        orthography: Orthography,
        archive: &Archive,
    ) -> Result<Self, Error> {
        if !config.sizes.are_valid()
            || config.labels.is_empty()
            || !(1..=1 << 22).contains(&config.own_rows)
        {
            return Err(Error::Section(task.to_string()));
        }
        let places: Vec<_> =
            config.labels.iter().map(|tag| Place::of(tag).filter(|_| task == Task::Ner)).collect();
        let inside = |label| places.iter().position(|&place| place == Some((Place::Inside, label)));
        let network = TaggerNetwork::new(task, &config, 0.0);
        Ok(Self {
            weights: Int8::load(&network.spec, archive)?,
            hints: config.hints.as_ref().map(|name| Hints::load(archive, name)).transpose()?,
            continuations: places.iter().map(|place| inside(place.as_ref()?.1)).collect(),
            task,
            orthography,
            config,
            network,
        })
    }

    /// Allows an `I-` only after a tag of its own type.
    fn constrain_transitions(&self, transitions: &mut [f32]) {
        for (previous, row) in transitions.chunks_exact_mut(self.config.width()).enumerate() {
            let allowed = self.continuations.get(previous).copied().flatten();
            for &inside in
                self.continuations.iter().flatten().filter(|&&inside| Some(inside) != allowed)
            {
                row[inside] = FORBIDDEN;
            }
        }
    }

    fn decode(&self, crf: Crf<'_>) -> Labelled<'_> {
        let path = crf.viterbi();
        let tags: Vec<_> = path.iter().map(|&label| self.config.labels[label].as_str()).collect();
        let spans = if self.task == Task::Ner { spans(&tags) } else { Vec::new() };
        let marginals = std::cell::LazyCell::new(|| crf.marginals());
        let confidences = spans.into_iter().map(|span| {
            let start = span.tokens.start;
            let run = &path[span.tokens.clone()];
            let onwards = self.continuations[run[0]].filter(|_| span.tokens.end < path.len());
            let longer = onwards.map_or(0.0, |inside| {
                marginals.path_probability(start, &[run, &[inside]].concat())
            });
            (marginals.path_probability(start, run) - longer).clamp(0.0, 1.0) as f32
        });
        Labelled { confidences: confidences.collect(), tags }
    }
}

impl TagEngine for CompactTagger {
    fn segmenter(&self) -> &Segmenter {
        &self.config.segmenter
    }

    fn label(&self, sentences: &[Vec<&str>]) -> Result<Vec<Labelled<'_>>, crate::Error> {
        let Self { orthography, config, .. } = self;
        let inputs =
            FeatureExtractor { orthography, config, hints: self.hints.as_ref() }.read(sentences);
        let Ok([network, linear]) = self.network.scores(&self.weights, &inputs);
        let all = mean(network.emissions, linear.emissions);
        let mut transitions = mean(network.transitions, linear.transitions);
        self.constrain_transitions(&mut transitions);

        let labels = config.labels.len();
        let width = config.width();
        let mut rest = &all[..];
        let decode = |length: usize| {
            let (emissions, later) = rest.split_at(length * width);
            rest = later;
            self.decode(Crf { labels, width, emissions, transitions: &transitions })
        };
        Ok(inputs.lengths.into_iter().map(decode).collect())
    }
}

fn mean(a: Matrix, b: Matrix) -> Vec<f32> {
    a.into_values().into_iter().zip(b.into_values()).map(|(a, b)| 0.5 * (a + b)).collect()
}
