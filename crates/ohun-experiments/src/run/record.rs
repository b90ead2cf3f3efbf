//! What is kept of a step, so that it need not be done again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ohun::train::{Checkpoints, Event};
use serde::{Deserialize, Serialize};

use super::plan::Planned;
use super::{Progress, VERSION};
use crate::error::Error;
use crate::files::{read_json, write_json};
use crate::growth::Growth;
use crate::outcome::Outcome;

const FOLDER: &str = "run.steps";
/// A loss curve has a point for each of this many equal parts of its run.
const POINTS: f32 = 200.0;
const SAVE_EVERY: Duration = Duration::from_secs(20);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    digest: Option<String>,
    version: String,
    pub is_finished: bool,
    seconds: f64,
    /// The files that it made, inside the run's folder.
    pub files: Vec<PathBuf>,
    pub curves: Vec<Curve>,
    pub outcomes: Vec<Outcome>,
    pub growth: Option<Growth>,
}

/// How one network's training went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Curve {
    pub name: String,
    /// The share of the run that was done, the mean loss of the steps there, and their number.
    pub losses: Vec<(f32, f32, u32)>,
    /// The share of the run that was done, and the dev score then.
    pub scores: Vec<(f32, f64)>,
}

/// A step's record while it is being made.
pub(super) struct Journal<'a> {
    pub record: Record,
    /// Those that are of no more use once the step is finished.
    pub checkpoints: Vec<Checkpoints>,
    path: PathBuf,
    saved: Instant,
    tell: &'a mut dyn FnMut(Progress<'_>),
}

impl Record {
    /// What an earlier run kept of the same step. A damaged record is as good as none.
    pub fn find(planned: &Planned<'_>, out: &Path) -> Option<Self> {
        let mut record: Self = read_json(&path(planned, out))?;
        record.is_finished &= record.files.iter().all(|file| out.join(file).exists());
        (planned.digest.is_some() && record.digest == planned.digest).then_some(record)
    }

    /// All that the steps of one seed have made in `out`.
    pub fn files_in(out: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(out.join(FOLDER)).into_iter().flatten().flatten();
        let records = paths.filter_map(|entry| read_json::<Self>(&entry.path()));
        records.flat_map(|record| record.files).map(|file| out.join(file)).collect()
    }
}

fn path(planned: &Planned<'_>, out: &Path) -> PathBuf {
    out.join(FOLDER).join(format!("{}.json", planned.key))
}

impl<'a> Journal<'a> {
    /// The record of a step that is to be done is written at once. Until it ends, none says that the
    /// files in its place are finished.
    pub fn open(
        planned: &Planned<'_>,
        out: &Path,
        tell: &'a mut dyn FnMut(Progress<'_>),
    ) -> Result<Self, Error> {
        let new = || Record {
            digest: planned.digest.clone(),
            version: VERSION.to_owned(),
            ..Record::default()
        };
        let mut record = Record::find(planned, out).unwrap_or_else(new);
        if record.is_finished {
            tell(Progress::Reused(&planned.label));
        } else {
            tell(Progress::Started(&planned.label));
            (record.files, record.outcomes) = Default::default();
            write_json(&path(planned, out), &record)?;
        }
        Ok(Self {
            record,
            checkpoints: Vec::new(),
            path: path(planned, out),
            saved: Instant::now(),
            tell,
        })
    }

    /// Notes a file or a folder that the step has made in `out`.
    pub fn made(&mut self, path: &Path, out: &Path) {
        self.record.files.push(path.strip_prefix(out).unwrap_or(path).to_owned());
    }

    /// Passes on the news of the network called `name`, and adds it to that network's curve.
    pub fn hear(&mut self, name: &str, event: Event) {
        let curves = &mut self.record.curves;
        let at = curves.iter().position(|curve| curve.name == name).unwrap_or(curves.len());
        curves.extend(
            (at == curves.len()).then(|| Curve { name: name.to_owned(), ..Curve::default() }),
        );
        curves[at].add(event);
        (self.tell)(Progress::Trained(event));
        if self.saved.elapsed() > SAVE_EVERY {
            // Only a part of a curve is lost, and a lasting fault is reported when the step ends.
            self.save().ok();
        }
    }

    pub fn finish(mut self) -> Result<Record, Error> {
        if !self.record.is_finished {
            self.record.is_finished = true;
            self.save()?;
        }
        self.checkpoints.iter().try_for_each(Checkpoints::remove).map_err(ohun::Error::from)?;
        Ok(self.record)
    }

    fn save(&mut self) -> Result<(), Error> {
        self.record.seconds +=
            std::mem::replace(&mut self.saved, Instant::now()).elapsed().as_secs_f64();
        write_json(&self.path, &self.record)
    }
}

impl Curve {
    fn add(&mut self, event: Event) {
        match event {
            Event::Step { done, loss } => {
                // A run that was stopped goes on from its checkpoint, or from the start.
                let part = ((done * POINTS).floor() + 0.5) / POINTS;
                self.losses.retain(|&(at, ..)| at <= part);
                self.scores.retain(|&(at, _)| at <= done);
                match self.losses.last_mut().filter(|(at, ..)| *at == part) {
                    Some((_, mean, steps)) => {
                        *steps += 1;
                        *mean += (loss - *mean) / *steps as f32;
                    }
                    None => self.losses.push((part, loss, 1)),
                }
            }
            Event::Epoch { epoch, epochs, score } => {
                self.scores.push((epoch as f32 / epochs as f32, score))
            }
            Event::Resumed { .. } => {}
        }
    }
}
