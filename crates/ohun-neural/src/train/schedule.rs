//! The settings of the training loop and of its optimiser.

/// How long and how fast to train. The defaults suit a small network that starts from nothing.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The passes over the data.
    pub epochs: usize,
    /// The run ends after this many epochs in a row that score below the best.
    pub patience: Option<usize>,
    /// The shards whose gradients are summed into one update.
    pub shards_per_step: usize,
    /// Whether a step's shards are computed at once. A large network fills the threads with one.
    pub side_by_side: bool,
    /// The peak learning rate of linear layers.
    pub learning_rate: f32,
    /// The share of a run over which learning rates rise. They then fall to 0 in a straight line.
    pub warm_up: f32,
    /// The peak learning rate of tables.
    pub table_rate: f32,
    /// Added to each row's sum of squared gradients. The higher it is, the less a row moves on its
    /// first few uses, and so the less a rare feature can memorise.
    pub table_floor: f32,
    /// AdamW's decay of matrices. Vectors do not decay.
    pub weight_decay: f32,
    /// AdamW's β₂.
    pub square_decay: f32,
    /// A longer gradient is scaled down to this length.
    pub longest_gradient: f32,
    /// Decides the order of the examples, and dropout.
    pub seed: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            epochs: 1,
            patience: None,
            shards_per_step: 1,
            side_by_side: true,
            learning_rate: 0.003,
            warm_up: 0.02,
            table_rate: 0.07,
            table_floor: 1e-10,
            weight_decay: 0.05,
            square_decay: 0.98,
            longest_gradient: 1.0,
            seed: 1,
        }
    }
}

impl Schedule {
    /// The share of its peak that a learning rate has, once this share of the run is done.
    pub(super) fn share(&self, done: f32) -> f32 {
        (done / self.warm_up).min((1.0 - done) / (1.0 - self.warm_up))
    }
}
