//! A model's chat template.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind};
use ohun_chat::Message;
use serde_json::{Value, json};

use crate::checkpoint::{ModelFiles, read_text};
use crate::error::Result;

/// The most steps of one rendering. A template is untrusted code, and may never end.
const FUEL: u64 = 5_000_000;
const NAME: &str = "chat template";

pub(super) struct Template {
    environment: Environment<'static>,
    /// What a template may use besides the messages.
    variables: Value,
}

/// The spelling of a special token, such as `eos_token`, in `tokenizer_config.json`.
pub(super) fn named_token<'a>(settings: &'a Value, role: &str) -> Option<&'a str> {
    settings[role].as_str().or(settings[role]["content"].as_str())
}

impl Template {
    /// The template that `files` hold, given their `tokenizer_config.json`.
    pub fn open(files: &ModelFiles, settings: &Value) -> Result<Option<Self>> {
        let listed = settings["chat_template"].as_array().into_iter().flatten();
        let mut listed =
            listed.filter(|entry| entry["name"] == "default").map(|entry| &entry["template"]);
        let configured = listed.next().unwrap_or(&settings["chat_template"]);
        let source = match (configured, files.find("chat_template.jinja")?) {
            (_, Some(path)) => read_text(&path)?,
            (Value::String(source), None) => source.clone(),
            _ => return Ok(None),
        };
        let variables = ["bos_token", "eos_token", "unk_token", "pad_token"]
            .map(|role| (role, named_token(settings, role).unwrap_or_default()));
        let environment =
            environment(source).map_err(files.caused("its chat template is invalid"))?;
        Ok(Some(Self { environment, variables: Value::from_iter(variables) }))
    }

    /// The conversation as the model reads it and, if it `is_open`, the start of the model's turn.
    pub fn render(
        &self,
        messages: &[Message],
        is_open: bool,
    ) -> std::result::Result<String, minijinja::Error> {
        let mut variables = self.variables.clone();
        variables["messages"] = json!(messages);
        variables["add_generation_prompt"] = json!(is_open);
        self.environment.get_template(NAME)?.render(Serde(variables))
    }
}

/// Jinja as `transformers` sets it up, but with no clock, so that a prompt is the same every day.
fn environment(source: String) -> std::result::Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.set_fuel(Some(FUEL));
    environment.add_function("raise_exception", |message: String| {
        Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
    });
    // Only the trainer of `transformers` has a use for these tags.
    let source = ["generation", "endgeneration"]
        .iter()
        .fold(source, |source, tag| source.replace(&format!("{{% {tag} %}}"), ""));
    environment.add_template_owned(NAME, source)?;
    Ok(environment)
}
