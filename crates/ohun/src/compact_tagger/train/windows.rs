//! Splits over-long sentences, since a backward pass keeps the activations of a whole one.

use std::borrow::Cow;

use ohun_text::{Sentence, Task};

/// A longer sentence is split. No window is longer either, even if a span is.
const MAX_TOKENS: usize = 1024;
/// A window ends after this many tokens, or at the end of the span that it is then in.
const WINDOW_TOKENS: usize = 256;

/// `sentences`, with each over-long one replaced by its windows. Spans are in IOB2.
pub(super) fn split_long<'a>(task: Task, sentences: &[&'a Sentence]) -> Vec<Cow<'a, Sentence>> {
    let mut split = Vec::new();
    for &sentence in sentences {
        if sentence.tokens.len() <= MAX_TOKENS {
            split.push(Cow::Borrowed(sentence));
        } else {
            split.extend(windows(task, sentence).into_iter().map(Cow::Owned));
        }
    }
    split
}

fn windows(task: Task, sentence: &Sentence) -> Vec<Sentence> {
    let mut windows = Vec::new();
    let mut window = Sentence::default();
    for (token, tag) in sentence.tokens.iter().zip(&sentence.tags) {
        let continued_span = tag.strip_prefix("I-").filter(|_| task == Task::Ner);
        let limit = if continued_span.is_some() { MAX_TOKENS } else { WINDOW_TOKENS };
        if window.tokens.len() >= limit {
            windows.push(std::mem::take(&mut window));
        }
        match continued_span {
            Some(label) if window.tokens.is_empty() => window.push(token, &format!("B-{label}"), 0),
            _ => window.push(token, tag, 0),
        }
    }
    windows.push(window);
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tagged(tags: &[&str]) -> Sentence {
        let mut sentence = Sentence::default();
        for (index, tag) in tags.iter().enumerate() {
            sentence.push(&index.to_string(), tag, 0);
        }
        sentence
    }

    #[test]
    fn only_long_sentences_are_split_and_never_inside_a_span() {
        let short = tagged(&["O"; MAX_TOKENS]);
        let long = tagged(&["B-PER", "I-PER", "I-PER", "I-PER", "O"].repeat(1000));
        let split = split_long(Task::Ner, &[&short, &long]);
        assert_eq!(*split[0], short);

        let windows = &split[1..];
        assert!(windows.iter().all(|window| window.tokens.len() < WINDOW_TOKENS + 4));
        assert!(windows.iter().flat_map(|window| &window.tokens).eq(&long.tokens));
        assert!(windows.iter().flat_map(|window| &window.tags).eq(&long.tags));
    }

    #[test]
    fn a_span_that_no_window_holds_begins_again() {
        let long = tagged(&[&["B-LOC"][..], &["I-LOC"; 2 * MAX_TOKENS]].concat());
        let split = split_long(Task::Ner, &[&long]);
        let lengths: Vec<_> = split.iter().map(|window| window.tokens.len()).collect();
        assert_eq!(lengths, [MAX_TOKENS, MAX_TOKENS, 1]);
        assert!(split.iter().all(|window| window.tags[0] == "B-LOC"));
    }
}
