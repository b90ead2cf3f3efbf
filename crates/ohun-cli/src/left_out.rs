//! Says which feature a command or an option needs, in a build that lacks it.

use clap::error::ContextKind;

/// Each feature, whether this build has it, and the commands and options that it brings.
const FEATURES: [(&str, bool, &[&str]); 4] = [
    ("train", cfg!(feature = "train"), &["train"]),
    (
        "transformers",
        cfg!(feature = "transformers"),
        &["encoder", "merge", "--decoder", "--encoder", "--lora"],
    ),
    ("experiments", cfg!(feature = "experiments"), &["eval", "fetch", "run"]),
    ("serve", cfg!(feature = "serve"), &["serve"]),
];

/// The message for a usage error that is about something which was left out.
pub fn explain(usage: &clap::Error) -> Option<String> {
    let unknown = usage.get(ContextKind::InvalidSubcommand).or(usage.get(ContextKind::InvalidArg));
    let name = unknown?.to_string();
    let lacking = FEATURES.iter().filter(|(_, is_built, _)| !is_built);
    let (feature, ..) = lacking.into_iter().find(|(.., names)| names.contains(&name.as_str()))?;
    Some(format!("`{name}` needs a build with the `{feature}` feature"))
}
