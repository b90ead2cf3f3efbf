//! Migrates checkpoints of format 1, which know their run by one hash of its text and of its
//! settings as JSON. That JSON is spelt out here, so that the settings' types are free to change.

use ohun::text::Sentence;
use ohun::train::hash_texts;
use ohun_chat::Prompt;
use serde_json::{Value, json};

use super::settings::{FineTuneSettings, TrainerSettings};
use crate::checkpoint::Lora;
use crate::model::Manifest;

/// `encoders` are the identities of the checkpoints that the run starts from.
pub(super) fn fine_tuning_hash<'a>(
    sentences: impl Iterator<Item = &'a Sentence>,
    tuning: FineTuneSettings,
    encoders: &[Value],
    manifest: &Manifest,
) -> u64 {
    let FineTuneSettings { settings, mixed, as_typed, lora, merge, weighting } = tuning;
    let tuning = json!({
        "settings": settings_json(settings),
        "mixed": mixed,
        "as_typed": as_typed,
        "lora": lora.map(lora_json),
        "merge": merge,
        "weighting": weighting,
    });
    let text = sentences.flat_map(|sentence| sentence.tokens.iter().chain(&sentence.tags));
    hash_run(text, json!([tuning, encoders, manifest]))
}

pub(super) fn pretraining_hash(
    text: [&[String]; 2],
    settings: TrainerSettings,
    encoder: &Value,
) -> u64 {
    hash_run(text.into_iter().flatten(), json!([settings_json(settings), encoder]))
}

pub(super) fn decoder_hash(
    text: [&[String]; 2],
    settings: TrainerSettings,
    lora: Lora,
    is_bf16: bool,
    prompt: &Prompt,
    weights: Option<&[u32]>,
) -> u64 {
    let run = json!([settings_json(settings), lora_json(lora), is_bf16, prompt, weights]);
    hash_run(text.into_iter().flatten(), run)
}

fn hash_run<'a>(text: impl Iterator<Item = &'a String>, run: Value) -> u64 {
    hash_texts(hash_texts(0, text), [run.to_string()])
}

fn settings_json(settings: TrainerSettings) -> Value {
    json!({
        "epochs": settings.epochs,
        "patience": settings.patience,
        "batch_size": settings.batch_size,
        "accumulate": settings.accumulate,
        "learning_rate": settings.learning_rate,
        "warm_up": settings.warm_up,
        "weight_decay": settings.weight_decay,
        "clip": settings.max_grad_norm,
        "seed": settings.seed,
    })
}

fn lora_json(Lora { rank, alpha, dropout }: Lora) -> Value {
    json!({"rank": rank, "alpha": alpha, "dropout": dropout})
}
