//! Makes models from marked or tagged text.
//!
//! ```
//! use ohun::text::Orthography;
//! use ohun::train::{Corpus, NgramSettings, Role, Source, train_ngram};
//!
//! let mut corpus = Corpus::new(Orthography::builtin("fon")?);
//! corpus.add(Source::new("notes", Role::Train), &["gbɛtɔ́ ɖokpó wá"])?;
//! let model = train_ngram(&corpus, NgramSettings::default())?;
//! assert_eq!(ohun::Restorer::new(&model)?.restore("Gbeto dokpo"), "Gbɛtɔ́ ɖokpó");
//! # Ok::<(), ohun::Error>(())
//! ```

mod corpus;
mod digest;
pub(crate) mod format_1;
mod tagged_corpus;

pub use corpus::{Corpus, Role, Source, ensure_dev};
pub use digest::{Digest, hash_texts};
pub use ohun_neural::train::{Checkpoints, Device, Event};
use ohun_neural::train::{Hyperparameters, Objective, TensorError, Weights};
use ohun_score::score_tags;
use ohun_text::Sentence;

pub use tagged_corpus::TaggedCorpus;

pub use crate::compact::Sizes;
pub use crate::compact::train::{CompactSettings, adapt_compact, train_compact};
pub use crate::compact_tagger::train::{TaggerSettings, train_tagger};
use crate::error::Error;

pub use crate::lm::Smoothing;
pub use crate::ngram::Unit;
pub use crate::ngram::train::{NgramSettings, train_ngram};
pub use crate::preprocess::train::{PreprocessorText, adapt_preprocessor, train_preprocessor};
use crate::tag::FallibleTagger;

/// Runs the training loop, and checks for cancellation by a [`Stop`](crate::Stop) after each step.
pub fn fit(
    task: &impl Objective,
    weights: Weights,
    hyperparameters: Hyperparameters,
    checkpoints: Option<&Checkpoints>,
    on_progress: &mut dyn FnMut(Event),
) -> Result<Weights, Error> {
    Ok(ohun_neural::train::fit(task, weights, hyperparameters, checkpoints, &mut |event| {
        on_progress(event);
        crate::stop::check_cancelled();
    })?)
}

/// What an epoch of a tagger is chosen by: span F1, or accuracy.
pub fn dev_score(
    tagger: &FallibleTagger,
    task: ohun_text::Task,
    dev: &[Sentence],
) -> Result<f64, TensorError> {
    let output = tagger.try_retag(task, dev).map_err(TensorError::wrap)?.unwrap_or_default();
    Ok(score_tags(dev, &output, task.into()).map_err(TensorError::wrap)?.micro.f1)
}

/// Refuses the settings that every network has, if they are out of range.
pub fn check_hyperparameters(
    epochs: Option<usize>,
    learning_rate: f32,
    dropout: f32,
) -> Result<(), Error> {
    let fault = if epochs == Some(0) {
        "there must be at least one epoch"
    } else if !(f32::MIN_POSITIVE..=1.0).contains(&learning_rate) {
        "the learning rate must be above 0 and at most 1"
    } else if !(0.0..1.0).contains(&dropout) {
        "dropout must be at least 0 and below 1"
    } else {
        return Ok(());
    };
    Err(Error::Setting(fault.to_owned()))
}

/// Feature dropout: `rows`, each left out with the probability `rate`.
pub(crate) fn feature_dropout(
    rows: &[u32],
    rate: f32,
    rng: &mut fastrand::Rng,
) -> impl Iterator<Item = u32> {
    rows.iter().copied().filter(move |_| rng.f32() >= rate)
}
