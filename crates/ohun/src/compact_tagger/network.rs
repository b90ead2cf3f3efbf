//! The compact tagger's network, written once for training and inference.

use ohun_neural::{
    Backend, Embedding, EmbeddingBits, EmbeddingKind, Jagged, Linear, NetworkSpec, PackedSequence,
};
use ohun_text::Task;

use super::CompactTaggerConfig;
use crate::compact::{BiLstmEncoder, WORDS};

/// The rows that the linear model's features are hashed into.
pub(super) const LINEAR_ROWS: usize = 1 << 19;

/// A batch of sentences as the network's input.
#[derive(Default)]
pub(super) struct TaggerInputs {
    pub lengths: Vec<usize>,
    /// For each token, its row of `shared` and of `own`.
    pub tokens: Vec<u32>,
    /// Rows of the restorer's table, if there is one, and of the tagger's own.
    pub shared: Jagged<u32>,
    pub own: Jagged<u32>,
    /// For each token, its features in the linear model.
    pub linear: Jagged<u32>,
}

/// A CRF's scores, as a `Crf` takes them.
pub(super) struct CrfScores<M> {
    pub emissions: M,
    pub transitions: M,
}

/// Two models, which are trained apart and decoded together: a BiLSTM, which generalises, and a
/// sparse linear model, which remembers.
pub(super) struct TaggerNetwork {
    pub spec: NetworkSpec,
    shared: Option<Embedding>,
    own: Embedding,
    encoder: BiLstmEncoder,
    output: Linear,
    linear: Embedding,
    transitions: [Embedding; 2],
    labels: usize,
}

impl TaggerNetwork {
    pub fn new(task: Task, config: &CompactTaggerConfig, dropout: f32) -> Self {
        let CompactTaggerConfig { sizes, is_pretrained, own_rows, own_kept, linear_kept, .. } =
            *config;
        let labels = config.labels.len();
        let width = config.width();
        let mut spec = NetworkSpec::default();
        let mut table = |name: &str, rows, width, bits, kind| {
            spec.embedding(&format!("{task}.{name}"), rows, width, bits, kind)
        };
        let own_kind =
            if is_pretrained { EmbeddingKind::Sparse(own_kept) } else { EmbeddingKind::Dense };
        Self {
            own: table("own", own_rows, sizes.embedding, EmbeddingBits::Four, own_kind),
            linear: table(
                "linear",
                LINEAR_ROWS,
                width,
                EmbeddingBits::Four,
                EmbeddingKind::Sparse(linear_kept),
            ),
            transitions: ["transitions", "linear.transitions"].map(|name| {
                table(name, labels + 1, width, EmbeddingBits::Eight, EmbeddingKind::Dense)
            }),
            shared: is_pretrained.then(|| {
                spec.embedding(
                    WORDS,
                    sizes.word_rows,
                    sizes.embedding,
                    EmbeddingBits::Four,
                    EmbeddingKind::Frozen,
                )
            }),
            encoder: BiLstmEncoder::new(&mut spec, &format!("{task}."), sizes, dropout),
            output: spec.linear(&format!("{task}.output"), sizes.embedding, width),
            labels,
            spec,
        }
    }

    /// The scores of the BiLSTM, and those of the linear model.
    pub fn scores<B: Backend>(
        &self,
        b: &B,
        inputs: &TaggerInputs,
    ) -> Result<[CrfScores<B::Matrix>; 2], B::Error> {
        let mut embedded = b.embedding_bag(self.own, &inputs.own)?;
        if let Some(shared) = self.shared {
            embedded = b.add(embedded, &b.embedding_bag(shared, &inputs.shared)?)?;
        }
        let steps = PackedSequence::new(inputs.lengths.iter().copied());
        let context = self.encoder.context(b, embedded, &inputs.tokens, &steps)?;
        let rows = (0..=self.labels as u32).map(|row| [row]).collect();
        let scores = |emissions, model: usize| {
            Ok(CrfScores {
                emissions,
                transitions: b.embedding_bag(self.transitions[model], &rows)?,
            })
        };
        Ok([
            scores(b.linear(self.output, &context)?, 0)?,
            scores(b.embedding_bag(self.linear, &inputs.linear)?, 1)?,
        ])
    }
}
