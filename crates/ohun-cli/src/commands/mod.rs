//! One module for each command.

mod check;
mod completions;
mod data;
#[cfg(feature = "experiments")]
mod eval;
#[cfg(feature = "experiments")]
mod fetch;
#[cfg(feature = "transformers")]
mod merge;
mod models;
mod restore;
mod rewrite;
#[cfg(feature = "experiments")]
mod run;
mod score;
#[cfg(feature = "serve")]
mod serve;
mod tag;
#[cfg(feature = "transformers")]
mod train_encoder;
#[cfg(feature = "train")]
mod train_restorer;
#[cfg(feature = "train")]
mod train_tagger;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put the marks back in text
    Restore(Box<restore::Restore>),
    /// List the marks of marked text that are missing, impossible or probably wrong
    Check(check::Check),
    /// Find names and parts of speech
    Tag(tag::Tag),
    /// Run the HTTP service and the review page
    #[cfg(feature = "serve")]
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
    #[cfg(feature = "experiments")]
    Eval(eval::Eval),
    /// Train a model
    #[command(
        subcommand,
        after_help = "Example:\n  ohun train restorer --lang yor --train news.txt --out my.ohun"
    )]
    #[cfg(feature = "train")]
    Train(Train),
    /// Add a LoRA adapter to its encoder, and save the two as one model
    #[cfg(feature = "transformers")]
    Merge(merge::Merge),
    /// Run a recipe that trains and scores models, and write its report
    #[cfg(feature = "experiments")]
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

#[cfg(feature = "train")]
#[derive(clap::Subcommand)]
pub enum Train {
    /// Train a model that restores marks, from marked text
    Restorer(train_restorer::TrainRestorer),
    /// Train a model that finds spans or labels tokens, from tagged text
    Tagger(train_tagger::TrainTagger),
    /// Pre-train a transformer on running text, for `train tagger --encoder`
    #[cfg(feature = "transformers")]
    Encoder(train_encoder::TrainEncoder),
}

#[derive(clap::Subcommand)]
pub enum Data {
    /// Find faulty rows and shared sentences, or measure annotators' agreement
    Check(data::Check),
    /// Get the corpora that recipes name from their upstream repositories
    #[cfg(feature = "experiments")]
    Fetch(fetch::Fetch),
}

impl Command {
    /// Gives the exit code of a command that did not fail.
    pub fn run(self) -> Result<u8> {
        // The service answers the requests in flight before it stops, and writes no file.
        #[cfg(feature = "serve")]
        if let Self::Serve(command) = self {
            return command.run().map(|()| 0);
        }
        crate::signals::clean_up_on_signals()?;
        match self {
            Self::Restore(command) => command.run()?,
            Self::Check(command) => return command.run(),
            Self::Tag(command) => command.run()?,
            #[cfg(feature = "serve")]
            Self::Serve(_) => {}
            Self::Strip(command) => command.run()?,
            Self::Normalize(command) => command.run()?,
            Self::Score(Score::Marks(command)) => command.run()?,
            Self::Score(Score::Tags(command)) => command.run()?,
            #[cfg(feature = "experiments")]
            Self::Eval(command) => command.run()?,
            #[cfg(feature = "train")]
            Self::Train(Train::Restorer(command)) => command.run()?,
            #[cfg(feature = "train")]
            Self::Train(Train::Tagger(command)) => command.run()?,
            #[cfg(feature = "transformers")]
            Self::Train(Train::Encoder(command)) => command.run()?,
            #[cfg(feature = "transformers")]
            Self::Merge(command) => command.run()?,
            #[cfg(feature = "experiments")]
            Self::Run(command) => command.run()?,
            Self::Data(Data::Check(command)) => return command.run(),
            #[cfg(feature = "experiments")]
            Self::Data(Data::Fetch(command)) => command.run()?,
            Self::Completions(command) => command.run()?,
            Self::Models(command) => command.run()?,
        }
        Ok(0)
    }
}
