//! Greedy decoding of many answers at once. When one ends, the next takes its place in the batch.

use candle_core::Tensor;
use ohun_chat::{Ending, Reply};
use ohun_neural::train::values;

use super::LanguageModel;
use super::constraint::Constraint;
use super::dialogue::Dialogue;
use super::stack::Past;
use crate::error::Result;

/// No more questions join a step that has this many tokens.
const STEP_TOKENS: usize = 1024;

/// An answer, and how its tokens are chosen.
pub(super) enum Answer {
    /// The model says what it will, in at most `limit` tokens.
    Free {
        ids: Vec<u32>,
        limit: usize,
    },
    Steered(Constraint),
}

struct Turn {
    index: usize,
    past: Past,
    /// The tokens that the model has yet to read.
    unread: Vec<u32>,
    answer: Answer,
    /// The tokens that a steered answer must choose among.
    options: Vec<u32>,
    ending: Option<Ending>,
}

impl LanguageModel {
    /// The reply to each text. Their answers are all free, or all steered.
    pub(super) fn generate<'a>(
        &self,
        asked: impl Iterator<Item = (&'a str, Answer)>,
    ) -> Result<Vec<Reply>> {
        let mut asked = asked.enumerate();
        let mut turns = Vec::<Turn>::new();
        let mut replies = Vec::new();
        loop {
            let mut tokens = 0;
            while turns.len() < self.batch_size && tokens < STEP_TOKENS {
                let Some((index, (text, answer))) = asked.next() else { break };
                let (past, unread) = self.begin(self.dialogue.question(text)?)?;
                tokens += unread.len();
                let mut turn =
                    Turn { index, past, unread, answer, options: Vec::new(), ending: None };
                turn.look_ahead(&self.dialogue);
                turns.push(turn);
            }
            if turns.is_empty() {
                replies.sort_by_key(|&(index, _)| index);
                return Ok(replies.into_iter().map(|(_, reply)| reply).collect());
            }
            self.step(turns.iter_mut().filter(|turn| turn.ending.is_none()).collect())?;
            for Turn { index, answer, ending, .. } in
                turns.extract_if(.., |turn| turn.ending.is_some())
            {
                let text = match answer {
                    Answer::Free { ids, .. } => self.dialogue.vocabulary.text(&ids),
                    Answer::Steered(constraint) => constraint.into_text(),
                };
                if let Some(ending) = ending {
                    replies.push((index, Reply::new(text, ending)));
                }
            }
            ohun::engine::heed_stop();
        }
    }

    /// What the decoder already knows of a question, and the tokens that it has yet to read.
    pub(super) fn begin(&self, question: Vec<u32>) -> Result<(Past, Vec<u32>)> {
        if self.layout.has_encoder() {
            return Ok((self.network.begin(&question)?, vec![self.layout.start]));
        }
        Ok(match question.strip_prefix(&self.dialogue.opening[..]) {
            Some(rest @ [_, ..]) => (self.opening.clone(), rest.to_vec()),
            _ => (self.network.begin(&[])?, question),
        })
    }

    /// Adds a token to each answer.
    fn step(&self, mut turns: Vec<&mut Turn>) -> candle_core::Result<()> {
        let Some(is_free) = turns.first().map(|turn| turn.options.is_empty()) else {
            return Ok(());
        };
        let parts = turns.iter_mut().map(|turn| (&mut turn.past, &turn.unread[..]));
        let (mut pasts, unread): (Vec<_>, Vec<_>) = parts.unzip();
        let states = self.network.extend(&mut pasts, &unread)?;
        let ids = if is_free {
            self.network.scores(&states)?.argmax(1)?.to_vec1()?
        } else {
            self.steer(&states, &turns)?
        };
        turns.into_iter().zip(ids).for_each(|(turn, id)| turn.say(id, &self.dialogue));
        Ok(())
    }

    /// The likeliest of each turn's options.
    fn steer(&self, states: &Tensor, turns: &[&mut Turn]) -> candle_core::Result<Vec<u32>> {
        let choose = |(turn, state): (&&mut Turn, &[f32])| {
            let scores = self.network.scores_of(state, &turn.options)?;
            let best = (1..scores.len())
                .fold(0, |best, o| if scores[o] > scores[best] { o } else { best });
            Ok(turn.options[best])
        };
        turns.iter().zip(values(states)?.chunks_exact(self.layout.width)).map(choose).collect()
    }
}

impl Turn {
    fn say(&mut self, id: u32, dialogue: &Dialogue) {
        self.unread = vec![id];
        match &mut self.answer {
            _ if dialogue.stops.contains(&id) => self.ending = Some(Ending::Finished),
            Answer::Free { ids, limit } => {
                ids.push(id);
                if ids.len() >= *limit {
                    self.ending = Some(Ending::CutOff);
                }
            }
            Answer::Steered(constraint) => {
                constraint.write(dialogue.vocabulary.bytes(id));
                self.look_ahead(dialogue);
            }
        }
    }

    /// Writes a steered answer on to where there is a choice, which takes no step of the model.
    fn look_ahead(&mut self, Dialogue { vocabulary, stops, unknown, .. }: &Dialogue) {
        let Answer::Steered(constraint) = &mut self.answer else { return };
        loop {
            self.options = constraint.allowed(vocabulary);
            self.options.retain(|id| !stops.contains(id));
            match (&self.options[..], constraint.is_whole()) {
                ([], true) => {
                    self.ending = Some(Ending::Finished);
                    return;
                }
                (_, true) => {
                    self.options.extend(stops);
                    return;
                }
                ([], false) => {
                    constraint.skip();
                    self.unread.extend(unknown);
                }
                (&[only], false) => {
                    constraint.write(vocabulary.bytes(only));
                    self.unread.push(only);
                }
                _ => return,
            }
        }
    }
}
