//! Trains the language identifier on short spans of its own language and of others.

use fastrand::Rng;
use ohun_store::Archive;
use ohun_text::{Form, Marks, Orthography, TokenKind};

use super::{ReadText, own, passages};
use crate::engine::{Case, Item, Passage};
use crate::preprocess::identifier::{SECTION, WordFeatures, words};
use crate::preprocess::weights::WeightTrainer;
use crate::train::Role;

/// A line for each language, with its commonest words first. They are model-written.
const COMMON_WORDS: &str = include_str!("common_words.txt");
/// Fewer words than this cannot show what a language looks like.
const FEWEST_WORDS: usize = 200;
/// The spans of each class for each word of the language's own text, and the most in all.
const SPANS_PER_WORD: usize = 4;
const MOST_SPANS: usize = 1_500_000;
const LONGEST_SPAN: usize = 6;
const MOST_WEIGHTS: usize = 1 << 17;
const LEARNING_RATE: f32 = 0.1;
/// The lines that are made up for each list of words.
const MADE_UP_LINES: usize = 2000;
/// The share of the words of such a line that are random letters, and stand for the rarer words.
const RANDOM_WORDS: f32 = 0.25;

pub(super) fn train(
    orthography: &Orthography,
    texts: &[ReadText<'_>],
    rng: &mut Rng,
    archive: &mut Archive,
) {
    let own = Vec::from_iter(own(texts).filter(|(passage, _)| words(passage).next().is_some()));
    let word_count: usize = own.iter().map(|(passage, _)| passage.word_count()).sum();
    if word_count < FEWEST_WORDS {
        return;
    }
    let made_up = made_up_languages(orthography, rng);
    let given = texts.iter().filter(|text| text.source.role == Role::Foreign);
    let mut foreign = Vec::from_iter(given.map(|text| &text.passages).chain(&made_up));
    foreign.retain(|passages| passages.iter().any(|passage| words(passage).next().is_some()));

    let mut total = 0.0;
    let cumulative = Vec::from_iter(own.iter().map(|(passage, weight)| {
        total += f64::from(*weight) * passage.word_count().min(2 * LONGEST_SPAN) as f64;
        total
    }));
    let mut trainer = WeightTrainer::new((64 * word_count).min(MOST_WEIGHTS), LEARNING_RATE);
    let mut features = Vec::new();
    for _ in 0..(SPANS_PER_WORD * word_count).min(MOST_SPANS) {
        let place = total * rng.f64();
        let own = own[cumulative.partition_point(|&end| end < place)].0;
        let language = foreign[rng.usize(..foreign.len())];
        for (passage, target) in [(own, 1.0), (&language[rng.usize(..language.len())], 0.0)] {
            let span = typed_span(orthography, passage, rng);
            let mut word_features = WordFeatures::default();
            features.clear();
            for token in 0..span.len() {
                features.extend(word_features.of_next(orthography, &span, token));
            }
            let probability = 1.0 / (1.0 + (-trainer.score(&features, 0)).exp());
            trainer.update(&features, 0, probability - target);
        }
    }
    trainer.store(archive, SECTION);
}

/// A few words of `passage` in a row, as some writer might type them.
fn typed_span(orthography: &Orthography, passage: &Passage, rng: &mut Rng) -> Passage {
    let tokens = Vec::from_iter(words(passage));
    let length = rng.usize(1..=LONGEST_SPAN).min(tokens.len());
    let start = if rng.u32(..5) == 0 { 0 } else { rng.usize(..=tokens.len() - length) };
    let omitted = match rng.u32(..10) {
        0..2 => Marks::NONE,
        2 => orthography.tones(),
        3..6 => Marks::ALL.without(orthography.shapes()),
        _ => Marks::ALL,
    };
    let has_capitals = rng.u32(..8) > 0;
    let mut span = Passage::default();
    for (nth, &token) in tokens[start..start + length].iter().enumerate() {
        let mut item = passage.items()[token];
        if !has_capitals || nth == 0 && rng.u32(..4) == 0 {
            item.case = Case::Lower;
        }
        let typed = passage.letters(token).iter().map(|&form| orthography.without(form, omitted));
        span.push(orthography, item, &Vec::from_iter(typed));
    }
    span
}

/// Lines of each list of common words that is in the script of the orthography, and lines of
/// random letters, which stand for all the languages that training has no text of.
fn made_up_languages(orthography: &Orthography, rng: &mut Rng) -> Vec<Vec<Passage>> {
    let lists = COMMON_WORDS.lines().map(|list| {
        let list = list.split(' ').flat_map(|word| passages(orthography, word));
        Vec::from_iter(list.filter(|word| words(word).next().is_some()))
    });
    let mut lists = Vec::from_iter(lists.filter(|list| !list.is_empty()));
    lists.push(Vec::new());

    let forms = (0..orthography.form_count()).map(|form| Form(form as u16));
    let alphabet = Vec::from_iter(forms.filter(|&form| orthography.plain(form) == form));
    let word = Item { kind: TokenKind::Word, key: 0, case: Case::Lower, pinned: false };
    let mut line = |list: &[Passage]| {
        let mut line = Passage::default();
        for _ in 0..LONGEST_SPAN {
            if list.is_empty() || rng.f32() < RANDOM_WORDS {
                let letters = (0..rng.usize(3..9)).map(|_| alphabet[rng.usize(..alphabet.len())]);
                line.push(orthography, word, &Vec::from_iter(letters));
            } else {
                // By Zipf's law, flattened a little.
                let listed = &list[(rng.f32().powi(2) * list.len() as f32) as usize % list.len()];
                line.push(orthography, listed.items()[0], listed.letters(0));
            }
        }
        line
    };
    lists.iter().map(|list| (0..MADE_UP_LINES).map(|_| line(list)).collect()).collect()
}
