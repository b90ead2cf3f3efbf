//! The text layer of ohun: orthographies as data, words and sentences with offsets into the
//! original, and text files as people save them.
//!
//! ```
//! use ohun_text::{Orthography, Strip};
//!
//! let yoruba = Orthography::builtin("yo")?;
//! assert_eq!(yoruba.strip("Ọ̀rọ̀ ẹ̀kọ́", Strip::Tones), "Ọrọ ẹkọ");
//! # Ok::<(), ohun_text::Error>(())
//! ```

mod encoding;
mod error;
mod non_words;
mod offsets;
mod orthography;
mod overlap;
mod settings;
mod tagged;
mod tokens;
mod verbatim;
mod windows;

pub use encoding::{Encoding, TextReader, TextWriter, open_file, read_lines};
pub use error::{Error, full_message};
pub use non_words::non_words;
pub use offsets::{CharOffset, Position};
pub use orthography::{
    Clitics, Endings, Form, MOST_RIVALS, Marks, Orthography, StandIn, Strip, Syllable, clusters,
};
pub use overlap::{Overlap, letters_only};
pub use settings::parse_toml;
pub use tagged::{OUTSIDE, Place, Sentence, Span, Task, iob2, spans};
pub use tokens::{Token, TokenKind, sentences, tokenize};
pub use windows::{Cutter, Window};
