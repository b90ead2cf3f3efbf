//! Training checkpoints: the weights, the optimiser's state and the position in the data.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use candle_core::Var;
use ohun_store::{Archive, ArchiveFormat, ArchiveWriter, AtomicFile};
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::optimizer::Optimizer;
use super::run_id::RunId;
use super::tensor_data::{assign, values};
use super::weights::Weights;

const FORMAT: ArchiveFormat = ArchiveFormat { kind: "checkpoint", magic: *b"OHUNCKPT", version: 2 };

/// Where and how often a run saves its state.
#[derive(Clone, Debug)]
pub struct Checkpoints {
    /// The file, which is replaced whole each time. A run that finds it resumes from it.
    pub path: PathBuf,
    /// The time between saves.
    pub every: Duration,
}

/// How far a run has come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub epoch: usize,
    /// The steps made in this epoch.
    pub step: usize,
    /// The global step.
    pub updates: usize,
    /// The fraction of the run that is done.
    pub done: f32,
    /// The best dev score so far, as bits, which JSON cannot round.
    pub best_score: Option<u64>,
    /// The epochs since that score.
    #[serde(default, rename = "fruitless")]
    pub epochs_without_improvement: usize,
}

/// In format 1, the `progress` section also holds a hash of the run, and there is no `run` section.
#[derive(Deserialize)]
struct Format1Run {
    run: u64,
}

pub(super) struct TrainingState {
    pub run: RunId,
    pub progress: Progress,
    pub weights: Weights,
    pub optimizer: Optimizer,
    /// The weights that had the best dev score, once there is one.
    pub best: Vec<Vec<f32>>,
}

/// One array of a [`TrainingState`].
enum Buffer<'a> {
    Var(&'a Var),
    Plain(&'a mut Vec<f32>),
}

impl TrainingState {
    /// Every array, always in the same order.
    fn buffers(&mut self) -> impl Iterator<Item = Buffer<'_>> {
        let Optimizer { exp_avg, exp_avg_sq, row_grad_sq } = &mut self.optimizer;
        let (vars, tables) = self.weights.vars_and_tables();
        (vars.map(Buffer::Var).chain(tables.iter_mut().map(Buffer::Plain)))
            .chain(exp_avg.iter().chain(&*exp_avg_sq).map(Buffer::Var))
            .chain(row_grad_sq.iter_mut().chain(&mut self.best).map(Buffer::Plain))
    }
}

impl Checkpoints {
    /// Saves twice a minute, to the name of the run's `result` with `.checkpoint` added.
    pub fn beside(result: &Path) -> Self {
        Self { path: result.with_added_extension("checkpoint"), every: Duration::from_secs(30) }
    }

    /// Deletes the checkpoint, once the run's result is safely stored.
    pub fn remove(&self) -> Result<(), Error> {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failed(cause)),
            _ => Ok(()),
        }
    }

    pub(super) fn save(&self, state: &mut TrainingState) -> Result<(), Error> {
        let failed = |cause| self.failed(cause);
        let file = AtomicFile::create(&self.path).map_err(failed)?;
        let mut writer = ArchiveWriter::new(file, FORMAT).map_err(failed)?;
        let mut section = Archive::default();
        section.put_json("run", &state.run.record);
        section.put_json("place", &state.progress);
        writer.append(&section).map_err(failed)?;
        for (index, buffer) in state.buffers().enumerate() {
            let array = match buffer {
                Buffer::Var(var) => values(var)?.into_iter().collect(),
                Buffer::Plain(values) => values.iter().copied().collect(),
            };
            section = Archive::default();
            section.put_array::<f32>(&index.to_string(), &array);
            writer.append(&section).map_err(failed)?;
        }
        writer.finish().and_then(AtomicFile::commit).map_err(failed)
    }

    /// Replaces a fresh state with the saved one, and says whether there was one.
    pub(super) fn resume(&self, state: &mut TrainingState) -> Result<bool, Error> {
        let bytes = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            bytes => bytes.map_err(|cause| self.failed(cause))?,
        };
        let bad = |cause| Error::BadCheckpoint { path: self.path.clone(), cause };
        let archive = Archive::parse(bytes, FORMAT).map_err(bad)?;
        let progress: Progress = archive.json("place").map_err(bad)?;
        let is_same_run = match archive.json("place") {
            Ok(Format1Run { run }) => run == state.run.format_1,
            Err(_) => state.run.matches(&archive.json("run").map_err(bad)?),
        };
        if !is_same_run {
            return Err(Error::OtherRun(self.path.clone()));
        }
        state.progress = progress;
        if progress.best_score.is_some() {
            state.best = state.weights.snapshot()?;
        }
        for (index, buffer) in state.buffers().enumerate() {
            let saved = |length: usize| {
                let saved = archive.array(&index.to_string(), |saved| saved.len() == length);
                saved.map(|saved| saved.iter().collect()).map_err(bad)
            };
            match buffer {
                Buffer::Var(var) => assign(var, saved(var.elem_count())?)?,
                Buffer::Plain(values) => *values = saved(values.len())?,
            }
        }
        Ok(true)
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::CheckpointIo { path: self.path.clone(), cause }
    }
}
