//! The settings of the training loop and of its optimiser.

/// The hyperparameters of a run. The defaults suit a small network that is trained from scratch.
#[derive(Clone, Copy, Debug)]
pub struct Hyperparameters {
    /// The passes over the data.
    pub epochs: usize,
    /// Early stopping: the run ends after this many epochs in a row that score below the best.
    pub patience: Option<usize>,
    /// The shards whose gradients are summed into one update.
    pub shards_per_step: usize,
    /// Whether a step's shards are computed in parallel. A large network fills the threads with
    /// one.
    pub parallel_shards: bool,
    /// The peak learning rate of linear layers.
    pub learning_rate: f32,
    /// The fraction of a run that is linear warm-up. Learning rates then decay linearly to 0.
    pub warmup_ratio: f32,
    /// The peak learning rate of embedding tables.
    pub embedding_learning_rate: f32,
    /// Added to each row's sum of squared gradients. The higher it is, the less a row moves on its
    /// first few uses, and so the less a rare feature can memorise.
    pub embedding_epsilon: f32,
    /// AdamW's weight decay. It applies to matrices, and not to vectors.
    pub weight_decay: f32,
    /// AdamW's β₂.
    pub beta2: f32,
    /// The global gradient norm is clipped to this.
    pub max_grad_norm: f32,
    /// Seeds the order of the examples, and dropout.
    pub seed: u64,
}

impl Default for Hyperparameters {
    fn default() -> Self {
        Self {
            epochs: 1,
            patience: None,
            shards_per_step: 1,
            parallel_shards: true,
            learning_rate: 0.003,
            warmup_ratio: 0.02,
            embedding_learning_rate: 0.07,
            embedding_epsilon: 1e-10,
            weight_decay: 0.05,
            beta2: 0.98,
            max_grad_norm: 1.0,
            seed: 1,
        }
    }
}

impl Hyperparameters {
    /// The fraction of its peak that a learning rate has, once this fraction of the run is `done`.
    pub(super) fn lr_factor(&self, done: f32) -> f32 {
        (done / self.warmup_ratio).min((1.0 - done) / (1.0 - self.warmup_ratio))
    }
}
