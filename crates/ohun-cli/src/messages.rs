//! Says what went wrong. Libraries know no flags, so the flag that mends a fault is added here.

use std::fmt::Display;
use std::io::{self, Write};

use ohun::text::Error as TextError;
use ohun_document::Error as DocumentError;
use ohun_jobs::Error as JobError;
use ohun_store::WriteError;

/// Tells the user something. That standard error is closed is no reason to stop.
pub fn say(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// The message for any error.
pub fn describe(error: &anyhow::Error) -> String {
    let hint = match (write_error(error), document_error(error), job_error(error)) {
        (Some(WriteError::Exists(_)), ..) => "; give --overwrite to replace it",
        (_, Some(DocumentError::NoColumns { .. }), _) => "; give --column NAME",
        (.., Some(error)) => job_hint(error),
        _ => "",
    };
    format!("{error:#}{hint}")
}

fn job_hint(error: &JobError) -> &'static str {
    match error {
        JobError::NoLanguage => "; give --lang",
        JobError::NoFallback(_) => "; give one with --fallback",
        JobError::NeedsTransformer => "; leave out --device",
        JobError::NeedsLanguageModel => " as --model; --help lists them",
        #[cfg(feature = "train")]
        JobError::OtherSetting { belongs_to, .. } => match belongs_to {
            ohun_jobs::train::JobKind::Ngram => "; it needs --engine ngram",
            ohun_jobs::train::JobKind::FineTune => "; it needs --encoder",
            ohun_jobs::train::JobKind::Decoder => "; it needs --decoder",
            _ => "",
        },
        _ => "",
    }
}

/// The message for an error in reading a document, for which more flags exist.
pub fn describe_input_fault(error: &anyhow::Error) -> String {
    let hint = match (text_error(error), document_error(error)) {
        (Some(TextError::Undecodable { .. }), _) => {
            ", or name its encoding, as in --encoding windows-1256"
        }
        (Some(TextError::NotLegacy { .. }), _) => "; leave out --encoding",
        (Some(TextError::Read { name, cause }), _)
            if cause.kind() != io::ErrorKind::PermissionDenied && looks_like_text(name) =>
        {
            "; give a sentence through a pipe, as in: echo 'Awon omo ti de' | ohun restore --lang yor"
        }
        (_, Some(DocumentError::NotProse { .. })) => "; --input-format text reads it as plain text",
        (_, Some(DocumentError::NoColumns { .. })) => "; give --column NAME, or --all-columns",
        (_, Some(DocumentError::NoFields { .. })) => "; give --field NAME, or --all-fields",
        _ => return describe(error),
    };
    format!("{error:#}{hint}")
}

/// Whether an argument that names no file was more likely meant as text.
fn looks_like_text(argument: &str) -> bool {
    let path = std::path::Path::new(argument);
    let has_ending = path.extension().is_some_and(|ending| (1..=6).contains(&ending.len()));
    argument != "standard input" && !path.exists() && !has_ending && !argument.contains(['/', '\\'])
}

/// Why the output could not be written, if that is the error.
pub fn write_failure(error: &anyhow::Error) -> Option<&io::Error> {
    if let TextError::Write(cause) = text_error(error)? { Some(cause) } else { None }
}

/// Whether an error is the model's, and so would come again for every file.
pub fn is_fatal(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ohun_calls::Error::Model(_))) || error.is::<ohun::Error>()
}

fn text_error(error: &anyhow::Error) -> Option<&TextError> {
    match (error.downcast_ref(), document_error(error)) {
        (Some(ohun_calls::Error::Text(error)), _) | (_, Some(DocumentError::Text(error))) => {
            Some(error)
        }
        _ => error.downcast_ref(),
    }
}

fn document_error(error: &anyhow::Error) -> Option<&DocumentError> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ohun_calls::Error::Document(error)), _)
        | (_, Some(ohun_corpus::Error::Table(error))) => Some(error),
        _ => error.downcast_ref(),
    }
}

fn job_error(error: &anyhow::Error) -> Option<&JobError> {
    #[cfg(feature = "experiments")]
    if let Some(ohun_experiments::Error::Job(error)) = error.downcast_ref() {
        return Some(error);
    }
    error.downcast_ref()
}

fn write_error(error: &anyhow::Error) -> Option<&WriteError> {
    #[cfg(feature = "experiments")]
    if let Some(ohun_experiments::Error::Write(error)) = error.downcast_ref() {
        return Some(error);
    }
    match job_error(error) {
        Some(JobError::Write(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}
