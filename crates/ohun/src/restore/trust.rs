//! Decides how far the writer has already finished a passage.
//!
//! An engine says what a word would be if marks were left out of it. Whether any were is a
//! question about the whole passage: a bare `ni` among bare words is often `ní`, but among words
//! that all have their marks it is `ni`. The kinds of writer are weighed by Bayes' rule, with
//! priors that were set on Yorùbá dev text.

use ohun_neural::softmax;
use ohun_text::{Marks, Orthography};

use crate::engine::{Candidate, Candidates, Passage};

/// Writers who finish only some words, by the share that they finish. Their prior odds are 1.
const SHARES_FINISHED: [f32; 2] = [0.4, 0.9];
/// The prior odds of a writer who finishes every word.
const FINISHES_ALL: f32 = 4.5;
/// The prior odds of a writer who types no tones, and of one who types no other marks.
const NO_TONES: f32 = 100.0;
const NO_DOTS: f32 = 0.2;

/// How the writers of one kind of script leave words unfinished.
struct Habits {
    /// The chance that a writer who finishes every word slips.
    slip: f32,
    /// How often a word that has lost marks still has one of those that make it look finished.
    still_marked: f32,
    /// Whether a word that the engine does not know may be right as it is.
    trusts_unknown: bool,
}

const WITH_TONES: Habits = Habits { slip: 0.0003, still_marked: 0.0005, trusts_unknown: true };
/// Where vowels are marks, a word often has only one or two, and a bare word is never right.
const WITH_VOWELS: Habits = Habits { slip: 0.003, still_marked: 0.05, trusts_unknown: false };

/// What the odds of a spelling are multiplied by if it adds a letter of another shape to a passage
/// that already has that letter, or that has only other such letters.
const HAS_THE_KEY: f32 = 0.003;
const HAS_OTHER_KEYS: f32 = 0.05;

/// What the marks of a whole passage show.
struct Survey {
    /// The marks that make a word look finished.
    finishing: Marks,
    /// The odds of a writer who cannot type a kind of mark that the passage wholly lacks.
    lacks_a_kind: f32,
}

/// Moves probability to the typed spellings, as far as the passage looks finished. The typed
/// spelling is the first candidate of each token. Gives the tokens that are probably finished.
pub(super) fn trust_the_writer(
    orthography: &Orthography,
    own_slip: Option<f32>,
    passage: &Passage,
    candidates: &mut Candidates,
) -> Vec<usize> {
    let Some(Survey { finishing, lacks_a_kind }) = survey(orthography, passage, candidates) else {
        return Vec::new();
    };
    let Habits { slip, still_marked, trusts_unknown } =
        if orthography.has_vowel_marks() { WITH_VOWELS } else { WITH_TONES };
    let slip = own_slip.unwrap_or(slip);
    let looks_finished =
        |token| !(orthography.marks_in(passage.letters(token)) & finishing).is_empty();
    // How likely a word is to look as it does if it is finished, and under each part-time writer.
    let likelihoods = |token: usize, options: &[Candidate]| {
        let total = options.iter().map(|option| option.weight).sum::<f32>();
        let unknown = if trusts_unknown { right_if_unknown(total) } else { 0.0 };
        let fit = (options[0].weight / total).max(slip + unknown).min(1.0);
        let unfinished = if looks_finished(token) { still_marked } else { 1.0 };
        (fit, SHARES_FINISHED.map(|share| share * fit + (1.0 - share) * unfinished))
    };

    let mut writers = [FINISHES_ALL, 1.0, 1.0, lacks_a_kind].map(f32::ln);
    for token in passage.open_tokens() {
        let (fit, [few, most]) = likelihoods(token, candidates.of(token));
        writers
            .iter_mut()
            .zip([fit, few, most])
            .for_each(|(writer, evidence)| *writer += evidence.ln());
    }
    softmax(&mut writers);
    let [finishes_all, finishes_few, finishes_most, lacks_a_kind] = writers;

    let mut finished = Vec::new();
    for token in passage.open_tokens() {
        let options = candidates.of_mut(token);
        let (fit, [few, most]) = likelihoods(token, options);
        let as_typed = if looks_finished(token) {
            finishes_all + (finishes_few + finishes_most) * fit / (fit + still_marked)
        } else {
            // A part-time writer wants the gaps filled, so this word is taken to be one of them.
            finishes_all / (finishes_all + finishes_few / few + finishes_most / most + lacks_a_kind)
        };
        options.iter_mut().for_each(|option| option.weight *= 1.0 - as_typed);
        options[0].weight += as_typed;
        if as_typed > 0.5 {
            finished.push(token);
        }
    }
    finished
}

/// An engine whose probabilities have a `total` well below 1 does not know the word, which may
/// well be right as it is typed.
pub(super) fn right_if_unknown(total: f32) -> f32 {
    2.0 * (1.0 - total).powi(2)
}

/// A writer who has typed a letter such as `ɛ` has a key for it, and so means `e` by `e`.
pub(super) fn trust_the_keyboard(
    orthography: &Orthography,
    passage: &Passage,
    candidates: &mut Candidates,
) {
    let keys = orthography.marks_in(passage.letters.items()) & orthography.shapes();
    if keys.is_empty() {
        return;
    }
    for token in passage.open_tokens() {
        let factor = |option: &Candidate| {
            let pairs = candidates.spelling(option).iter().zip(passage.letters(token));
            let added = pairs
                .map(|(&form, &typed)| orthography.marks(form).without(orthography.marks(typed)));
            let shapes =
                added.map(|added| added & orthography.shapes()).filter(|shape| !shape.is_empty());
            shapes
                .map(|shape| if keys.contains(shape) { HAS_THE_KEY } else { HAS_OTHER_KEYS })
                .product::<f32>()
        };
        let factors: Vec<f32> = candidates.of(token).iter().map(factor).collect();
        let options = candidates.of_mut(token);
        // The typed spelling takes over where the engine has no other without those letters.
        options[0].weight += 2.0 * HAS_THE_KEY;
        let before: f32 = options.iter().map(|option| option.weight).sum();
        options.iter_mut().zip(factors).for_each(|(option, factor)| option.weight *= factor);
        let after: f32 = options.iter().map(|option| option.weight).sum();
        options.iter_mut().for_each(|option| option.weight *= before.min(1.0) / after);
    }
}

/// `None` if the writer typed no marks.
fn survey(orthography: &Orthography, passage: &Passage, candidates: &Candidates) -> Option<Survey> {
    let typed = passage
        .open_tokens()
        .fold(Marks::NONE, |all, token| all | orthography.marks_in(passage.letters(token)));
    if typed.is_empty() {
        return None;
    }
    let likely = passage
        .open_tokens()
        .flat_map(|token| candidates.of(token))
        .filter(|option| option.weight > 0.3);
    let wanted =
        likely.fold(typed, |all, option| all | orthography.marks_in(candidates.spelling(option)));
    let tones = orthography.tones() & wanted;
    let odds =
        |kind: Marks, odds| if !kind.is_empty() && (typed & kind).is_empty() { odds } else { 0.0 };
    Some(Survey {
        finishing: if tones.is_empty() { Marks::ALL } else { tones },
        lacks_a_kind: odds(tones, NO_TONES) + odds(wanted.without(tones), NO_DOTS),
    })
}
