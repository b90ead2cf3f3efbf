//! CoNLL and CoNLL-U. The tokens of each sentence are a paragraph.

use super::{Scanner, lines};
use crate::conll::{Dialect, Row, rows};
use crate::error::Fault;
use crate::prose::Prose;
use crate::splice::span;

pub struct Conll(pub Dialect);

impl Scanner for Conll {
    fn scan(&mut self, source: &str, is_last: bool, prose: &mut Prose) -> Result<usize, Fault> {
        let mut block = Vec::new();
        let mut read = 0;
        let end = is_last.then_some(source.len()..source.len());
        for bytes in lines(source).chain(end) {
            let line = source[bytes.clone()].trim_end_matches(['\r', '\n']);
            if line.trim_ascii().is_empty() {
                prose.append(sentence(source, &block, self.0)?, 0);
                block.clear();
                read = bytes.end;
            } else {
                block.push(line);
            }
        }
        Ok(read)
    }
}

/// CoNLL-U repeats its tokens in a comment, which must go on agreeing with them.
fn sentence(source: &str, lines: &[&str], dialect: Dialect) -> Result<Prose, Fault> {
    let mut prose = Prose::default();
    let mut repeated = lines.iter().find_map(|line| line.strip_prefix("# text = "));
    for (line, row) in lines.iter().zip(rows(lines, dialect)) {
        match row {
            Row::Token(token, _) => {
                prose.space();
                prose.push(token, span(source, token));
                if let Some((text, at)) = repeated.and_then(|text| Some((text, text.find(token)?)))
                {
                    let (copy, rest) = text[at..].split_at(token.len());
                    prose.repeat_last(span(source, copy));
                    repeated = Some(rest);
                }
            }
            Row::Malformed(fault) => return Err(Fault::at(span(source, line).start, fault)),
            Row::Other | Row::Orphan => {}
        }
    }
    Ok(prose)
}
