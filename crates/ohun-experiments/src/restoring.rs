//! Runs a system that restores marks on test lines, raw and guarded.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ohun::engine::{Draft, Rewriter, split_to_fit};
use ohun::{FallibleRestorer, Restorer};
use ohun_chat::{Ending, Replier, Reply};
use rayon::prelude::*;

use crate::error::Error;
use crate::outcome::{Replies, ReplyMode};

/// One way in which a system has answered.
pub(crate) struct Answers {
    pub lines: Vec<String>,
    /// There is none unless all the work was done in this run.
    pub time: Option<Duration>,
    pub replies: Option<Replies>,
    /// For each line, the replies that its answer was taken from.
    pub said: Vec<Vec<Reply>>,
}

impl Answers {
    pub fn of_restorer(restorer: &FallibleRestorer, input: &[String]) -> Result<Self, Error> {
        let start = Instant::now();
        let lines = restorer.try_restore_all(input)?;
        Ok(Self { lines, time: Some(start.elapsed()), replies: None, said: Vec::new() })
    }

    pub fn of_language_model(
        model: &Arc<dyn Replier>,
        guard: &Restorer,
        input: &[String],
    ) -> Result<[Self; 2], Error> {
        let start = Instant::now();
        let pieces = |line: &'_ String| split_to_fit(line, |piece| model.fits(piece));
        let pieces: Vec<_> = input.par_iter().map(pieces).collect();
        let texts = input
            .iter()
            .zip(&pieces)
            .flat_map(|(line, pieces)| pieces.iter().map(|bytes| &line[bytes.clone()]));
        let mut replies = model.reply(&Vec::from_iter(texts))?.into_iter();
        let said: Vec<Vec<_>> =
            pieces.iter().map(|pieces| replies.by_ref().take(pieces.len()).collect()).collect();
        let time = said.iter().flatten().all(|reply| !reply.is_cached).then(|| start.elapsed());
        if !model.is_constrained() {
            return Self::of_replies(said, time, guard, input);
        }
        let constrained = guard.clone().with_rewriter(model.clone());
        let guarded = Self::of_restorer(&constrained, input)?;
        let replies = Replies {
            output: ReplyMode::Guarded,
            fallen_words: constrained.fallbacks().fallen,
            ..Replies::default()
        };
        Ok([Self::raw(said, time), Self { replies: Some(replies), ..guarded }])
    }

    /// A blank line, where the input has words, is a reply that failed.
    pub fn of_saved<'a>(
        saved: impl Iterator<Item = &'a str>,
        guard: &Restorer,
        input: &[String],
    ) -> Result<[Self; 2], Error> {
        let reply = |(saved, input): (&str, &String)| {
            let is_missing = saved.trim().is_empty() && !input.is_empty();
            let ending = if is_missing {
                Ending::Failed("the line is blank".to_owned())
            } else {
                Ending::Finished
            };
            vec![Reply::new(saved, ending)]
        };
        Self::of_replies(saved.zip(input).map(reply).collect(), None, guard, input)
    }

    /// The replies as they are, and what the guard takes from the same ones.
    fn of_replies(
        said: Vec<Vec<Reply>>,
        time: Option<Duration>,
        guard: &Restorer,
        input: &[String],
    ) -> Result<[Self; 2], Error> {
        let start = Instant::now();
        let guard = |(replies, line): (&Vec<Reply>, &String)| {
            let words = Vec::from_iter(replies.iter().map(Reply::whole_words)).join("\n");
            let restorer = guard.clone().with_rewriter(Arc::new(Repeat(words)));
            Ok((restorer.try_restore(line)?, restorer.fallbacks().fallen))
        };
        let (lines, fallen): (Vec<_>, Vec<_>) =
            said.par_iter().zip(input).map(guard).collect::<Result<_, Error>>()?;
        let raw = Self::raw(said, time);
        let replies = raw.replies.map(|raw| Replies {
            output: ReplyMode::Guarded,
            fallen_words: fallen.iter().sum(),
            ..raw
        });
        Ok([
            raw,
            Self {
                lines,
                time: time.map(|time| time + start.elapsed()),
                replies,
                said: Vec::new(),
            },
        ])
    }

    fn raw(said: Vec<Vec<Reply>>, time: Option<Duration>) -> Self {
        let count = |is: fn(&Ending) -> bool| {
            said.iter().flatten().filter(|reply| is(&reply.ending)).count()
        };
        let replies = Replies {
            failed: count(|ending| matches!(ending, Ending::Failed(_))),
            cut_off: count(|ending| *ending == Ending::CutOff),
            ..Replies::default()
        };
        let line =
            |replies: &Vec<Reply>| Vec::from_iter(replies.iter().map(Reply::answer)).join(" ");
        Self { lines: said.iter().map(line).collect(), time, replies: Some(replies), said }
    }
}

/// Says again what was said to a line.
struct Repeat(String);

impl Rewriter for Repeat {
    fn fits(&self, _: &str) -> bool {
        true
    }

    fn rewrite(&self, drafts: &[Draft]) -> Result<Vec<String>, ohun::Error> {
        Ok(vec![self.0.clone(); drafts.len()])
    }
}
