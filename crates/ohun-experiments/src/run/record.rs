//! What is kept of a step, so that it need not be done again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ohun::train::{Checkpoints, Event};
use serde::{Deserialize, Serialize};

use super::plan::{Planned, VERSION};
use crate::curve::Curve;
use crate::error::Error;
use crate::files::{read_json, write_json};
use crate::growth::Growth;
use crate::outcome::Outcome;
use crate::progress::Progress;

const FOLDER: &str = "run.steps";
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

/// A step's record while it is being made.
pub(super) struct Journal<'a> {
    pub record: Record,
    /// Those that are of no more use once the step is finished.
    pub checkpoints: Vec<Checkpoints>,
    path: PathBuf,
    saved: Instant,
    on_progress: &'a mut dyn FnMut(Progress<'_>),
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
        on_progress: &'a mut dyn FnMut(Progress<'_>),
    ) -> Result<Self, Error> {
        let new = || Record {
            digest: planned.digest.clone(),
            version: VERSION.to_owned(),
            ..Record::default()
        };
        let mut record = Record::find(planned, out).unwrap_or_else(new);
        if record.is_finished {
            on_progress(Progress::Reused(&planned.label));
        } else {
            on_progress(Progress::Started(&planned.label));
            record.files.clear();
            record.outcomes.clear();
            write_json(&path(planned, out), &record)?;
        }
        Ok(Self {
            record,
            checkpoints: Vec::new(),
            path: path(planned, out),
            saved: Instant::now(),
            on_progress,
        })
    }

    /// Notes a file or a folder that the step has made in `out`.
    pub fn made(&mut self, path: &Path, out: &Path) {
        self.record.files.push(path.strip_prefix(out).unwrap_or(path).to_owned());
    }

    /// Reports an event of the network called `name`, and adds it to that network's curve.
    pub fn log(&mut self, name: &str, event: Event) {
        let curves = &mut self.record.curves;
        match curves.iter_mut().find(|curve| curve.name == name) {
            Some(curve) => curve.add(event),
            None => curves.push_mut(Curve { name: name.to_owned(), ..Curve::default() }).add(event),
        }
        (self.on_progress)(Progress::Trained(event));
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
        self.record.seconds += self.saved.elapsed().as_secs_f64();
        self.saved = Instant::now();
        write_json(&self.path, &self.record)
    }
}
