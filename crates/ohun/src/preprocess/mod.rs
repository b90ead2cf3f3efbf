//! What a restorer finds out about a passage before its engine sees it: which words are of another
//! language, which letters were meant, and which words are names. Any engine can have these.

mod identifier;
mod names;
mod respeller;
#[cfg(feature = "train")]
pub(crate) mod train;
mod weights;

use ohun_store::{Archive, Error};
use ohun_text::Orthography;

pub(crate) use identifier::Identifier;
pub(crate) use names::{KnownNames, WordClass};
pub(crate) use respeller::Respeller;

/// Each part is there only if the model has learnt it.
#[derive(Default)]
pub(crate) struct Preprocessor {
    pub identifier: Option<Identifier>,
    pub respeller: Option<Respeller>,
    pub names: Option<KnownNames>,
}

impl Preprocessor {
    pub fn load(archive: &Archive, orthography: &Orthography) -> Result<Self, Error> {
        Ok(Self {
            identifier: Identifier::load(archive)?,
            respeller: Respeller::load(archive)?,
            names: KnownNames::load(archive, orthography)?,
        })
    }
}
