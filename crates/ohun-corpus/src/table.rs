//! Tables with a sentence in each row: JSON Lines and Parquet, as Hugging Face exports them.

use ohun_document::Table;
use ohun_text::Sentence;
use serde_json::Value;

const TOKENS: [&str; 2] = ["tokens", "words"];
/// The names of the columns of tags: those for entities, those for parts of speech, and those that
/// may be either.
const TAGS: [&[&str]; 3] =
    [&["ner_tags", "ner"], &["upos", "pos_tags", "pos"], &["tags", "labels"]];

/// Whether a table has a column of tags.
pub(crate) fn has_tags(table: &Table) -> bool {
    !tag_columns(table).is_empty()
}

/// The names of the columns of tags that the first row has.
pub(crate) fn tag_columns(table: &Table) -> Vec<&'static str> {
    let has = |name: &&str| table.rows.first().is_some_and(|(_, row)| row[name].is_array());
    TAGS.iter().filter_map(|names| names.iter().copied().find(has)).collect()
}

/// One row as a sentence. Numbered tags are named by the table or else by `labels`.
pub(crate) fn sentence(
    table: &Table,
    (line, row): &(usize, Value),
    column: &str,
    labels: &[String],
) -> Result<Sentence, String> {
    let tokens = TOKENS
        .iter()
        .find_map(|name| row[name].as_array())
        .ok_or("there is no list of `tokens`")?;
    let tags = row[column].as_array().ok_or_else(|| format!("there is no list of `{column}`"))?;
    if tokens.len() != tags.len() {
        return Err(format!("there are {} tokens but {} `{column}`", tokens.len(), tags.len()));
    }
    let token = |token: &Value| {
        token.as_str().map(str::to_owned).ok_or_else(|| format!("the token {token} is not text"))
    };
    let tag = |tag: &Value| {
        let named = |number: u64| {
            let own = table.features[column]["feature"]["names"][number as usize].as_str();
            own.or(labels.get(number as usize).map(String::as_str))
        };
        let name = tag.as_str().or_else(|| named(tag.as_u64()?));
        name.map(str::to_owned)
            .ok_or_else(|| format!("the tag {tag} has no name; give the labels in order"))
    };
    Ok(Sentence {
        tokens: tokens.iter().map(token).collect::<Result<_, _>>()?,
        tags: tags.iter().map(tag).collect::<Result<_, _>>()?,
        lines: vec![*line; tokens.len()],
    })
}
