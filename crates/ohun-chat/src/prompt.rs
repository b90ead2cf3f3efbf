//! The prompt that a language model is given.

use ohun::text::{Orthography, Strip};
use serde::{Deserialize, Serialize};

/// Stands for the text in an instruction.
const TEXT: &str = "{text}";

/// An instruction, and examples of following it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    /// `{text}` in it stands for the text, which otherwise goes on the next line.
    pub instruction: String,
    /// Texts without and with their marks, which come before the prompt as earlier turns.
    pub examples: Vec<[String; 2]>,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    /// Whose turn it is.
    pub role: Role,
    /// What is said.
    pub content: String,
}

/// A side of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The one who asks.
    User,
    /// The model.
    Assistant,
}

impl Prompt {
    /// An instruction of one's own. With an empty one, the model is given the text alone.
    pub fn new(instruction: &str) -> Self {
        Self { instruction: instruction.trim().to_owned(), examples: Vec::new() }
    }

    /// The instruction of Toyin et al. Languages other than Arabic get the one for Yorùbá.
    pub fn for_language(orthography: &Orthography) -> Self {
        Self::new(&format!("{}:", request(orthography)))
    }

    /// The instruction of Toyin et al. for a model behind a chat interface.
    pub fn for_chat(orthography: &Orthography) -> Self {
        let request = request(orthography);
        Self::new(&format!("{request}. Don't number the texts or add extra characters:"))
    }

    /// This prompt with each of the marked `lines` as an example.
    #[must_use]
    pub fn with_examples(mut self, orthography: &Orthography, lines: &[String]) -> Self {
        let lines = lines.iter().map(|line| orthography.normalize(line.trim()));
        let pair = |marked: String| [orthography.strip(&marked, Strip::Marks), marked];
        self.examples.extend(lines.filter(|line| !line.is_empty()).map(pair));
        self
    }

    /// The conversation that asks for the marks of `text`.
    pub fn messages(&self, text: &str) -> Vec<Message> {
        let ask = |text: &str| {
            let content = match self.instruction.as_str() {
                "" => text.to_owned(),
                instruction if instruction.contains(TEXT) => instruction.replace(TEXT, text),
                instruction => format!("{instruction}\n{text}"),
            };
            Message { role: Role::User, content }
        };
        let turns = self.examples.iter().flat_map(|[bare, marked]| {
            [ask(bare), Message { role: Role::Assistant, content: marked.clone() }]
        });
        turns.chain([ask(text)]).collect()
    }
}

fn request(orthography: &Orthography) -> String {
    let accents = if orthography.has_vowel_marks() { "" } else { " and accent marks" };
    let language = orthography.strip(orthography.name(), Strip::Marks);
    format!("Add diacritics{accents} to this {language} text")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_are_the_papers_and_take_examples() {
        let [yoruba, arabic] = ["yor", "ara"].map(|code| Orthography::builtin(code).unwrap());
        let said = |prompt: Prompt| -> Vec<_> {
            prompt.messages("a {text}").into_iter().map(|message| message.content).collect()
        };
        assert_eq!(
            said(Prompt::for_language(&arabic)),
            ["Add diacritics to this Arabic text:\na {text}"]
        );
        assert_eq!(
            said(Prompt::for_chat(&yoruba)),
            ["Add diacritics and accent marks to this Yoruba text. Don't number the texts or add \
              extra characters:\na {text}"]
        );
        let own = Prompt::new("[{text}]").with_examples(&yoruba, &["ilé\r".into(), " ".into()]);
        assert_eq!(said(own), ["[ile]", "ilé", "[a {text}]"]);
    }
}
