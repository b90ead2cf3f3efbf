//! Tables with a sentence in each row: JSON Lines and Parquet, as Hugging Face exports them.

use std::fs::File;
use std::path::Path;

use ohun_text::Sentence;
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;

const TOKENS: [&str; 2] = ["tokens", "words"];
/// The names of the columns of tags: those for entities, those for parts of speech, and those that
/// may be either.
const TAGS: [&[&str]; 3] =
    [&["ner_tags", "ner"], &["upos", "pos_tags", "pos"], &["tags", "labels"]];

/// The rows of a table, each with its number.
pub(crate) struct Table {
    pub rows: Vec<(usize, Value)>,
    /// Hugging Face's description of the columns, which names the classes of numbered tags.
    pub features: Value,
}

impl Table {
    pub fn from_parquet(path: &Path) -> parquet::errors::Result<Self> {
        let reader = SerializedFileReader::new(File::open(path)?)?;
        let metadata = reader.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        let mut described = metadata.filter(|pair| pair.key == "huggingface");
        let info =
            described.find_map(|pair| serde_json::from_str::<Value>(pair.value.as_ref()?).ok());
        let rows = reader
            .get_row_iter(None)?
            .zip(1..)
            .map(|(row, number)| Ok((number, row?.to_json_value())));
        Ok(Self {
            rows: rows.collect::<parquet::errors::Result<_>>()?,
            features: info.map_or(Value::Null, |info| info["info"]["features"].clone()),
        })
    }

    /// The names of the columns of tags that the first row has.
    pub fn tag_columns(&self) -> Vec<&'static str> {
        let has = |name: &&str| self.rows.first().is_some_and(|(_, row)| row[name].is_array());
        TAGS.iter().filter_map(|names| names.iter().copied().find(has)).collect()
    }

    /// One row as a sentence. Numbered tags are named by the table or else by `labels`.
    pub fn sentence(
        &self,
        (line, row): &(usize, Value),
        column: &str,
        labels: &[String],
    ) -> Result<Sentence, String> {
        let tokens = TOKENS
            .iter()
            .find_map(|name| row[name].as_array())
            .ok_or("there is no list of `tokens`")?;
        let tags =
            row[column].as_array().ok_or_else(|| format!("there is no list of `{column}`"))?;
        if tokens.len() != tags.len() {
            return Err(format!("there are {} tokens but {} `{column}`", tokens.len(), tags.len()));
        }
        let token = |token: &Value| {
            token
                .as_str()
                .map(str::to_owned)
                .ok_or_else(|| format!("the token {token} is not text"))
        };
        let tag = |tag: &Value| {
            let named = |number: u64| {
                let own = self.features[column]["feature"]["names"][number as usize].as_str();
                own.or(labels.get(number as usize).map(String::as_str))
            };
            let name = tag.as_str().or_else(|| named(tag.as_u64()?));
            name.map(str::to_owned).ok_or_else(|| {
                format!("the tag {tag} has no name; list the names in order with --labels")
            })
        };
        Ok(Sentence {
            tokens: tokens.iter().map(token).collect::<Result<_, _>>()?,
            tags: tags.iter().map(tag).collect::<Result<_, _>>()?,
            lines: vec![*line; tokens.len()],
        })
    }
}
