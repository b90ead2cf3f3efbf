//! Places in a text, counted in code points. Byte offsets are plain `usize`s.

use serde::Serialize;

/// An offset that counts code points, as Python strings and ohun's JSON do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct CharOffset(pub usize);

/// A place in a text of many lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line, counted from 0.
    pub line: usize,
    /// The offset from the start of the line.
    pub column: CharOffset,
    /// The offset from the start of the text.
    pub offset: CharOffset,
}

impl Position {
    /// The place just past `text`, which starts here and stays on this line.
    #[must_use]
    pub fn after(self, text: &str) -> Self {
        let length = text.chars().count();
        Self {
            line: self.line,
            column: CharOffset(self.column.0 + length),
            offset: CharOffset(self.offset.0 + length),
        }
    }
}
