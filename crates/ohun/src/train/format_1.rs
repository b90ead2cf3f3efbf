//! Migrates checkpoints of format 1, which know their run by one hash of its text and of its
//! settings as JSON. That JSON is spelt out here, so that the settings' types are free to change.

use ohun_text::Sentence;
use serde::Serialize;

use super::corpus::Corpus;
use super::digest::hash_texts;
use crate::compact::train::CompactSettings;
use crate::compact::{Sizes, WORDS};
use crate::compact_tagger::train::TaggerSettings;
use crate::hash;
use crate::model::Model;

pub(crate) fn restorer_hash(
    corpus: &Corpus,
    settings: CompactSettings,
    base: Option<&Model>,
) -> u64 {
    let CompactSettings { epochs, seed, learning_rate, dropout, lexicon_floor, sizes, device: _ } =
        settings;
    let settings = format!(
        r#"{{"epochs":{},"seed":{seed},"learning-rate":{},"dropout":{}{},"sizes":{}}}"#,
        json(&epochs),
        json(&learning_rate),
        json(&dropout),
        unless_zero("lexicon-floor", lexicon_floor as usize),
        sizes_json(sizes),
    );
    let orthography = hash::text(corpus.orthography().written_part().chars());
    let run = hash_texts(corpus.hash_passages(orthography), [settings]);
    base.map_or(run, |base| hash::mix(run, embeddings_hash(base)))
}

/// `config` is the tagger's section of its model file, whose network has these `sizes`.
pub(crate) fn tagger_hash<'a>(
    sentences: impl Iterator<Item = &'a Sentence>,
    settings: TaggerSettings,
    config: &impl Serialize,
    sizes: Sizes,
    base: &Model,
) -> u64 {
    let TaggerSettings { epochs, seed, learning_rate, dropout, mixed, device: _ } = settings;
    let settings = format!(
        r#"[{{"epochs":{},"seed":{seed},"learning-rate":{},"dropout":{},"mixed":{mixed}}},{}]"#,
        json(&epochs),
        json(&learning_rate),
        json(&dropout),
        json(config).replace(&json(&sizes), &sizes_json(sizes)),
    );
    let text = sentences.flat_map(|sentence| sentence.tokens.iter().chain(&sentence.tags));
    hash_texts(hash_texts(embeddings_hash(base), text), [settings])
}

fn sizes_json(sizes: Sizes) -> String {
    let Sizes {
        embedding,
        hidden,
        layers,
        query,
        word_rows,
        spelling_rows,
        letter_rows,
        speller,
        clitics,
    } = sizes;
    let layers =
        format!(r#""embedding":{embedding},"hidden":{hidden},"layers":{layers},"query":{query}"#);
    let tables = format!(
        r#""word-rows":{word_rows},"spelling-rows":{spelling_rows},"letter-rows":{letter_rows}"#
    );
    let optional = unless_zero("speller", speller) + &unless_zero("clitics", clitics);
    format!("{{{layers},{tables}{optional}}}")
}

fn unless_zero(key: &str, value: usize) -> String {
    if value == 0 { String::new() } else { format!(r#","{key}":{value}"#) }
}

fn embeddings_hash(model: &Model) -> u64 {
    let Ok(bytes) = model.archive().array::<u8>(WORDS, |_| true) else { return 0 };
    bytes.iter().fold(0, |hash, byte| hash::mix(hash, byte.into()))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("settings have only string keys")
}
