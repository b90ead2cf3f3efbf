//! Shows training on standard error: a bar on a terminal, and a line for each epoch anywhere.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ohun::train::Event;

const TICKS: f32 = 10_000.0;

/// Tells the user something. That standard error is closed is no reason to stop.
pub fn say(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

pub struct Meter {
    bar: ProgressBar,
    started: Instant,
    /// A moving average of the steps' losses.
    loss: Option<f32>,
}

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}  {eta} left");
        let bar = ProgressBar::new(TICKS as u64).with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), started: Instant::now(), loss: None }
    }

    pub fn say(&self, message: &str) {
        self.bar.suspend(|| say(message));
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Resumed { done } => {
                self.say(&format!("resuming from the checkpoint, {:.0}% done", 100.0 * done));
            }
            Event::Step { done, loss } => {
                self.bar.set_position((done * TICKS) as u64);
                if self.loss.is_none() {
                    self.bar.reset_eta();
                }
                let mean = self.loss.map_or(loss, |mean| 0.99 * mean + 0.01 * loss);
                self.bar.set_message(format!("loss {mean:.3}"));
                self.loss = Some(mean);
            }
            Event::Epoch { epoch, epochs, score } => self.say(&format!(
                "epoch {epoch} of {epochs}: loss {:.3}, dev score {:.2}%, {} s",
                self.loss.unwrap_or(0.0),
                100.0 * score,
                self.started.elapsed().as_secs(),
            )),
        }
    }
}
