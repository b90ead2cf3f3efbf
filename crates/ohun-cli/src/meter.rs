//! Shows training on standard error: a line for each epoch, and between them a bar on a terminal
//! or a line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use ohun::train::Event;

use crate::messages::say;

const TICKS: f32 = 10_000.0;
const LOG_EVERY: Duration = Duration::from_secs(60);

pub struct Meter {
    bar: ProgressBar,
    started: Instant,
    /// A moving average of the steps' losses.
    loss: Option<f32>,
    /// When the first step ended, and the share of the run that was done then.
    first_step: Option<(Instant, f32)>,
    logged: Instant,
    /// The epochs that the run has yet to make.
    epochs_left: usize,
}

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}");
        let bar = ProgressBar::new(TICKS as u64).with_style(style.expect("the template is valid"));
        let bar = bar.with_finish(ProgressFinish::AndClear);
        let now = Instant::now();
        Self { bar, started: now, loss: None, first_step: None, logged: now, epochs_left: 0 }
    }

    /// Explains the end of a run that did not make all its epochs.
    pub fn finish(self) {
        if self.epochs_left > 0 {
            self.say("stopped early, since the dev score no longer rose; the best epoch was kept");
        }
    }

    fn step(&mut self, done: f32, loss: f32) {
        let mean = self.loss.map_or(loss, |mean| 0.99 * mean + 0.01 * loss);
        let (since, first) = *self.first_step.get_or_insert((Instant::now(), done));
        let left = since.elapsed().as_secs_f32() * (1.0 - done) / (done - first);
        let mut message = format!("loss {mean:.3}");
        if let Ok(left) = Duration::try_from_secs_f32(left) {
            message += &format!(", {} left", HumanDuration(left));
        }
        if self.bar.is_hidden() && self.logged.elapsed() >= LOG_EVERY {
            say(format!("{:.1}% done, {message}", 100.0 * done));
            self.logged = Instant::now();
        }
        self.bar.set_position((done * TICKS) as u64);
        self.bar.set_message(message);
        self.loss = Some(mean);
    }

    pub fn say(&self, message: &str) {
        self.bar.suspend(|| say(message));
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Resumed { done } => {
                self.say(&format!("resuming from the checkpoint, {:.0}% done", 100.0 * done));
            }
            Event::Baseline { score } => {
                self.say(&format!("adding no marks at all would score {:.2}%", 100.0 * score));
            }
            Event::Step { done, loss } => self.step(done, loss),
            Event::Epoch { epoch, epochs, score } => {
                self.epochs_left = epochs - epoch;
                self.say(&format!(
                    "epoch {epoch} of {epochs}: loss {:.3}, dev score {:.2}%, {} s",
                    self.loss.unwrap_or(0.0),
                    100.0 * score,
                    self.started.elapsed().as_secs(),
                ));
            }
        }
    }
}

/// The allocator returns memory to the system a second after it is freed. A step takes longer than
/// that to ask for the same again, and would have the system clear it anew each time. Saving a
/// model needs blocks of other sizes, which would come on top of what is retained.
pub fn retain_freed_memory(event: Event) {
    let retains = matches!(event, Event::Step { .. });
    if !retains {
        rayon::broadcast(|_| mimalloc::collect(true));
    }
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, if retains { 30_000 } else { 0 });
}
