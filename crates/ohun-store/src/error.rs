/// Why an archive cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is of another kind.
    #[error("not an ohun {0} file")]
    WrongKind(&'static str),
    /// A later release wrote the file.
    #[error("written in format {found}, but this ohun reads up to format {known}; upgrade ohun")]
    Newer {
        /// The file's format version.
        found: u32,
        /// The newest version that this release reads.
        known: u32,
    },
    /// The file ends early.
    #[error("the file is cut short; copy or download it again")]
    Cut,
    /// The file's bytes are not those that were written.
    #[error("the file is corrupt: its checksum does not match")]
    Checksum,
    /// A section is missing, or does not fit the others.
    #[error("the file is corrupt: {0} is missing or malformed")]
    Section(String),
}
