//! The `ohun` command line: arguments and files in, results out.

mod commands;
mod diff;
mod files;
mod inputs;
mod language;
mod left_out;
mod messages;
#[cfg(feature = "train")]
mod meter;
mod options;
mod render;
mod rewriting;
mod signals;
#[cfg(feature = "train")]
mod training;

use std::ffi::OsString;
use std::io;

use clap::Parser;

use commands::Command;

/// The exit code of every failure, as it is of clap's usage errors.
const FAILURE: u8 = 2;
/// The exit code of a check that worked and found something.
const FINDINGS: u8 = 1;

/// candle walks a graph by recursion, and on a GPU an LSTM's is as deep as its sentence is long.
const STACK: usize = 64 << 20;

/// Restores the diacritics (marks) of languages that people type without them, and tags their text.
#[derive(Parser)]
#[command(name = "ohun", version)]
#[command(after_help = "Example:\n  echo 'Awon omo naa ti lo si ile' | ohun restore --lang yor")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Runs a command line, whose first argument is the program's name, and gives its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            match left_out::explain(&usage) {
                Some(message) => messages::say(format!("ohun: {message}")),
                None => drop(usage.print()),
            }
            return if usage.use_stderr() { FAILURE } else { 0 };
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    let pool = pool.stack_size(STACK);
    let result = pool.build().map_err(Into::into).and_then(|p| p.install(|| cli.command.run()));
    match result {
        Err(error) if !reader_has_left(&error) => {
            messages::say(format!("ohun: {}", messages::describe(&error)));
            FAILURE
        }
        result => result.unwrap_or(0),
    }
}

/// Whether the output is a pipe whose reader has seen enough, as `head` does.
fn reader_has_left(error: &anyhow::Error) -> bool {
    let cause = messages::write_failure(error).or_else(|| error.downcast_ref());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
