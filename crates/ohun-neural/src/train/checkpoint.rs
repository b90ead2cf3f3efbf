//! Everything that a stopped run needs in order to go on as if it had not stopped.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use ohun_store::{Archive, Format, write_atomically};
use serde::{Deserialize, Serialize};

use super::Error;
use super::optimizer::Optimizer;
use super::weights::Weights;

const FORMAT: Format = Format { kind: "checkpoint", magic: *b"OHUNCKPT", version: 1 };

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
pub(super) struct Place {
    /// Identifies the run's data and settings.
    pub run: u64,
    pub epoch: usize,
    /// The steps made in this epoch.
    pub step: usize,
    /// The steps made in all.
    pub updates: usize,
    /// The share of the run that they make up.
    pub done: f32,
    /// The best dev score so far, as bits, which JSON cannot round.
    pub best_score: Option<u64>,
}

pub(super) struct State {
    pub place: Place,
    pub weights: Weights,
    pub optimizer: Optimizer,
    /// The weights that had the best dev score.
    pub best: Vec<Vec<f32>>,
}

impl State {
    /// Every array of numbers but the current weights, always in the same order.
    fn arrays(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        let Optimizer { means, squares, row_squares } = &mut self.optimizer;
        [means, squares, row_squares, &mut self.best].into_iter().flatten()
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

    pub(super) fn save(&self, state: &mut State) -> Result<(), Error> {
        let mut archive = Archive::default();
        archive.put_json("place", &state.place);
        let mut current = state.weights.snapshot()?;
        for (index, array) in current.iter_mut().chain(state.arrays()).enumerate() {
            archive.put_array(&index.to_string(), &array.iter().copied().collect());
        }
        write_atomically(&self.path, &archive.to_bytes(FORMAT)).map_err(|cause| self.failed(cause))
    }

    /// Replaces a fresh state with the saved one, and says whether there was one.
    pub(super) fn resume(&self, state: &mut State) -> Result<bool, Error> {
        let bytes = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            bytes => bytes.map_err(|cause| self.failed(cause))?,
        };
        let bad = |cause| Error::BadCheckpoint { path: self.path.clone(), cause };
        let archive = Archive::parse(bytes, FORMAT).map_err(bad)?;
        let place: Place = archive.json("place").map_err(bad)?;
        if place.run != state.place.run {
            return Err(Error::OtherRun(self.path.clone()));
        }
        state.place = place;
        let mut current = state.weights.snapshot()?;
        for (index, array) in current.iter_mut().chain(state.arrays()).enumerate() {
            let saved = archive.array(&index.to_string(), |saved| saved.len() == array.len());
            *array = saved.map_err(bad)?.iter().collect();
        }
        state.weights.restore(current)?;
        Ok(true)
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::CheckpointIo { path: self.path.clone(), cause }
    }
}
