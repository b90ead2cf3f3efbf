//! One module for each command.

mod check;
mod completions;
mod data;
mod eval;
mod fetch;
mod merge;
mod models;
mod restore;
mod rewrite;
mod run;
mod score;
mod serve;
mod tag;
mod train_encoder;
mod train_restorer;
mod train_tagger;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put the marks back in text
    Restore(restore::Restore),
    /// List the marks of marked text that are missing, impossible or probably wrong
    Check(check::Check),
    /// Find names and parts of speech
    Tag(tag::Tag),
    /// Run the HTTP service and the review page
    Serve(serve::Serve),
    /// Remove marks
    Strip(rewrite::Strip),
    /// Give each marked letter one encoding
    Normalize(rewrite::Normalize),
    /// Score an output against a reference
    #[command(
        subcommand,
        after_help = "Example:\n  ohun score marks --lang yor gold.txt restored.txt"
    )]
    Score(Score),
    /// Score and rank models on a test file, typed in several ways
    Eval(eval::Eval),
    /// Train a model
    #[command(
        subcommand,
        after_help = "Example:\n  ohun train restorer --lang yor --train news.txt --out my.ohun"
    )]
    Train(Train),
    /// Add a LoRA adapter to its encoder, and save the two as one model
    Merge(merge::Merge),
    /// Run a recipe that trains and scores models, and write its report
    Run(run::Run),
    /// Work on corpora
    #[command(subcommand, after_help = "Example:\n  ohun data check train.conll test.conll")]
    Data(Data),
    /// Show what models learnt from and how they scored
    Models(models::Models),
    /// Write a script with which a shell completes ohun's commands
    Completions(completions::Completions),
}

#[derive(clap::Subcommand)]
pub enum Score {
    /// Score restored text against marked text, line by line
    Marks(score::Marks),
    /// Score tags against a tagged file, or compare two systems
    Tags(score::Tags),
}

#[derive(clap::Subcommand)]
pub enum Train {
    /// Train a model that restores marks, from marked text
    Restorer(train_restorer::Restorer),
    /// Train a model that finds spans or labels tokens, from tagged text
    Tagger(train_tagger::Tagger),
    /// Pre-train a transformer on running text, for `train tagger --encoder`
    Encoder(train_encoder::Encoder),
}

#[derive(clap::Subcommand)]
pub enum Data {
    /// Find faulty rows and shared sentences, or measure annotators' agreement
    Check(data::Check),
    /// Get the corpora that recipes name from their upstream repositories
    Fetch(fetch::Fetch),
}

impl Command {
    /// Gives the exit code of a command that did not fail.
    pub fn run(self) -> Result<u8> {
        // The service answers the requests in flight before it stops, and writes no file.
        if !matches!(self, Self::Serve(_)) {
            crate::signals::clean_up_on_signals()?;
        }
        match self {
            Self::Restore(command) => command.run()?,
            Self::Check(command) => return command.run(),
            Self::Tag(command) => command.run()?,
            Self::Serve(command) => command.run()?,
            Self::Strip(command) => command.run()?,
            Self::Normalize(command) => command.run()?,
            Self::Score(Score::Marks(command)) => command.run()?,
            Self::Score(Score::Tags(command)) => command.run()?,
            Self::Eval(command) => command.run()?,
            Self::Train(Train::Restorer(command)) => command.run()?,
            Self::Train(Train::Tagger(command)) => command.run()?,
            Self::Train(Train::Encoder(command)) => command.run()?,
            Self::Merge(command) => command.run()?,
            Self::Run(command) => command.run()?,
            Self::Data(Data::Check(command)) => return command.run(),
            Self::Data(Data::Fetch(command)) => command.run()?,
            Self::Completions(command) => command.run()?,
            Self::Models(command) => command.run()?,
        }
        Ok(0)
    }
}
