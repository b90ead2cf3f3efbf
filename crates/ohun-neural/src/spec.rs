//! The names and shapes of a network's weights.

use crate::kernels::GATES;

/// A linear layer of a [`NetworkSpec`].
#[derive(Clone, Copy, Debug)]
pub struct Linear(pub(crate) usize);

/// An embedding table of a [`NetworkSpec`].
#[derive(Clone, Copy, Debug)]
pub struct Embedding(pub(crate) usize);

/// A bidirectional LSTM layer of a [`NetworkSpec`].
#[derive(Clone, Copy, Debug)]
pub struct BiLstm {
    pub(crate) input: [Linear; 2],
    pub(crate) recurrent: [Linear; 2],
}

/// The bits that an embedding table is quantised to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmbeddingBits {
    /// Four bits an element: enough where many rows are summed.
    Four,
    /// Eight bits an element.
    Eight,
}

/// How a table is trained and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmbeddingKind {
    /// It is initialised at random, and every row is stored.
    Dense,
    /// It is initialised to zero, and at most this many rows are stored: those with the largest
    /// norms.
    Sparse(usize),
    /// It is in the archive already, and is neither trained nor stored again.
    Frozen,
}

#[derive(Clone, Debug)]
pub(crate) struct LinearShape {
    pub name: String,
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct EmbeddingShape {
    pub name: String,
    pub rows: usize,
    pub width: usize,
    pub bits: EmbeddingBits,
    pub kind: EmbeddingKind,
}

/// The weights that a network needs. Every backend makes or loads its own from this list.
#[derive(Clone, Debug, Default)]
pub struct NetworkSpec {
    pub(crate) linears: Vec<LinearShape>,
    pub(crate) tables: Vec<EmbeddingShape>,
}

impl NetworkSpec {
    /// Declares a linear layer with a bias.
    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Linear {
        self.add(name.to_owned(), inputs, outputs, true)
    }

    /// Declares an LSTM layer with `hidden` units in each direction.
    pub fn bilstm(&mut self, name: &str, inputs: usize, hidden: usize) -> BiLstm {
        let sides = ["forward", "backward"];
        let mut part = |part, inputs, has_bias| {
            sides.map(|side| {
                self.add(format!("{name}.{side}.{part}"), inputs, GATES * hidden, has_bias)
            })
        };
        BiLstm { input: part("input", inputs, true), recurrent: part("recurrent", hidden, false) }
    }

    /// Declares an embedding table, whose width is even.
    pub fn embedding(
        &mut self,
        name: &str,
        rows: usize,
        width: usize,
        bits: EmbeddingBits,
        kind: EmbeddingKind,
    ) -> Embedding {
        self.tables.push(EmbeddingShape { name: name.to_owned(), rows, width, bits, kind });
        Embedding(self.tables.len() - 1)
    }

    /// Freezes an embedding table.
    pub fn freeze(&mut self, table: Embedding) {
        self.tables[table.0].kind = EmbeddingKind::Frozen;
    }

    fn add(&mut self, name: String, inputs: usize, outputs: usize, has_bias: bool) -> Linear {
        self.linears.push(LinearShape { name, inputs, outputs, has_bias });
        Linear(self.linears.len() - 1)
    }
}
