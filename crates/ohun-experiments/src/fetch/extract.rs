//! Takes the running text out of an upstream file.

use ohun::text::{TextReader, clusters, sentences};
use ohun_document::Table;

use super::catalogue::Entry;
use crate::error::Error;
use crate::pattern::rewrite;

impl Entry {
    /// The lines that the upstream file called `name` gives. None is blank.
    pub(super) fn extract(&self, name: &str, bytes: &[u8]) -> Result<Vec<String>, Error> {
        let text = rewrite(TextReader::new(name, bytes).into_string()?, &self.before);
        let cells = if self.columns.is_empty() { vec![text] } else { self.cells(name, &text)? };
        let mut lines = Vec::new();
        for line in cells.iter().flat_map(|cell| cell.split(['\n', '\r'])) {
            for line in rewrite(line.to_owned(), &self.rules).lines() {
                if self.sentences {
                    lines.extend(sentences(line).map(|bytes| line[bytes].to_owned()));
                } else {
                    lines.push(line.trim().to_owned());
                }
            }
        }
        let [least, most] = self.marked.unwrap_or([0.0, 1.0]);
        lines.retain(|line| !line.is_empty() && (least..=most).contains(&share_marked(line)));
        Ok(lines)
    }

    fn cells(&self, name: &str, text: &str) -> Result<Vec<String>, Error> {
        let read = |column: &String| Table::read_column(name, text.as_bytes(), column);
        Ok(self.columns.iter().map(read).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// The share of a line's letters that have a combining mark.
fn share_marked(line: &str) -> f32 {
    let letters = clusters(line).filter(|letter| letter.starts_with(char::is_alphabetic));
    let (marked, all) = letters.fold((0, 0), |(marked, all), letter| {
        (marked + letter.chars().nth(1).map_or(0, |_| 1), all + 1)
    });
    marked as f32 / all.max(1) as f32
}
