//! The compact tagger's network, written once for training and inference.

use ohun_neural::{Backend, Blueprint, Jagged, Linear, Precision, Steps, Table, TableKind};
use ohun_text::Task;

use super::Config;
use crate::compact::{Encoder, WORDS};

/// The rows that the linear model's features are hashed into.
pub(super) const LINEAR_ROWS: usize = 1 << 19;

/// A batch of sentences as the network's input.
#[derive(Default)]
pub(super) struct Inputs {
    pub lengths: Vec<usize>,
    /// For each token, its row of `shared` and of `own`.
    pub tokens: Vec<u32>,
    /// Rows of the restorer's table, if there is one, and of the tagger's own.
    pub shared: Jagged<u32>,
    pub own: Jagged<u32>,
    /// For each token, its features in the linear model.
    pub linear: Jagged<u32>,
}

/// A CRF's scores, as a `Chain` takes them.
pub(super) struct Scores<M> {
    pub emissions: M,
    pub transitions: M,
}

/// Two models, which are trained apart and decoded together: a BiLSTM, which generalises, and a
/// sparse linear model, which remembers.
pub(super) struct Network {
    pub blueprint: Blueprint,
    shared: Option<Table>,
    own: Table,
    encoder: Encoder,
    output: Linear,
    linear: Table,
    transitions: [Table; 2],
    labels: usize,
}

impl Network {
    pub fn new(task: Task, config: &Config, dropout: f32) -> Self {
        let Config { sizes, is_pretrained, own_rows, own_kept, linear_kept, .. } = *config;
        let (labels, width, mut plan) = (config.labels.len(), config.width(), Blueprint::default());
        let mut table = |name: &str, rows, width, precision, kind| {
            plan.table(&format!("{task}.{name}"), rows, width, precision, kind)
        };
        let own_kind = if is_pretrained { TableKind::Sparse(own_kept) } else { TableKind::Dense };
        Self {
            own: table("own", own_rows, sizes.embedding, Precision::Nibble, own_kind),
            linear: table(
                "linear",
                LINEAR_ROWS,
                width,
                Precision::Nibble,
                TableKind::Sparse(linear_kept),
            ),
            transitions: ["transitions", "linear.transitions"]
                .map(|name| table(name, labels + 1, width, Precision::Byte, TableKind::Dense)),
            shared: is_pretrained.then(|| {
                plan.table(
                    WORDS,
                    sizes.word_rows,
                    sizes.embedding,
                    Precision::Nibble,
                    TableKind::Frozen,
                )
            }),
            encoder: Encoder::new(&mut plan, &format!("{task}."), sizes, dropout),
            output: plan.linear(&format!("{task}.output"), sizes.embedding, width),
            labels,
            blueprint: plan,
        }
    }

    /// The scores of the BiLSTM, and those of the linear model.
    pub fn scores<B: Backend>(
        &self,
        b: &B,
        inputs: &Inputs,
    ) -> Result<[Scores<B::Matrix>; 2], B::Error> {
        let mut embedded = b.embed(self.own, &inputs.own)?;
        if let Some(shared) = self.shared {
            embedded = b.add(embedded, &b.embed(shared, &inputs.shared)?)?;
        }
        let steps = Steps::new(inputs.lengths.iter().copied());
        let context = self.encoder.context(b, embedded, &inputs.tokens, &steps)?;
        let rows = (0..=self.labels as u32).map(|row| [row]).collect();
        let scores = |emissions, model: usize| {
            Ok(Scores { emissions, transitions: b.embed(self.transitions[model], &rows)? })
        };
        Ok([
            scores(b.linear(self.output, &context)?, 0)?,
            scores(b.embed(self.linear, &inputs.linear)?, 1)?,
        ])
    }
}
