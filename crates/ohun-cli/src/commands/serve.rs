//! `ohun serve`.

use std::net::TcpListener;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::value_parser;
use ohun::{Model, ModelRef};
use ohun_jobs::{LoadOptions, Purpose};
use ohun_server::{Limits, Models};

use crate::language::LanguageOption;
use crate::messages::say;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun serve --port 8080 --model house.ohun")]
#[command(mut_arg("timeout", |arg| arg.long("request-timeout")))]
#[command(mut_arg("cache", |arg| arg.help("Where replies are cached. By default, they are not")))]
pub struct Serve {
    /// The port to listen on. With 0, any free one
    #[arg(short, long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on. There is no authentication, so any other belongs behind a proxy
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// Also serve this model, in place of its language's built-in one: a file, a transformer's
    /// folder, hf:NAME, or chat:NAME@URL, which clients' text is sent to. May be repeated
    #[arg(short, long = "model", value_name = "MODEL")]
    models: Vec<ModelRef>,
    #[command(flatten)]
    language: LanguageOption,
    /// The largest request
    #[arg(long, value_name = "MB", default_value_t = 10, value_parser = value_parser!(u16).range(1..=1000))]
    max_body: u16,
    /// The time after which a client that stalls is dropped
    #[arg(long = "timeout", value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    client_timeout: u16,
    #[command(flatten)]
    loading: LoadOptions,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let Self { host, port, .. } = &self;
        let models = self.load()?;
        let listener = TcpListener::bind((host.as_str(), *port))
            .with_context(|| format!("cannot listen on {host}, port {port}"))?;
        let address = listener.local_addr()?;
        let limits = Limits {
            body: usize::from(self.max_body) * 1_000_000,
            timeout: Duration::from_secs(self.client_timeout.into()),
        };
        Ok(ohun_server::serve(listener, models, limits, || {
            say(format!("listening on http://{address}"))
        })?)
    }

    fn load(&self) -> Result<Models> {
        let mut loader = self.language.loader_with(self.loading.clone());
        // The service keeps nothing of its clients' text, unless it is told where to.
        loader.options.endpoint.no_cache = self.loading.endpoint.cache.is_none();
        loader.check_all(&self.models)?;
        let mut models = Models::default();
        for language in Model::builtin_languages() {
            models.add(&Model::builtin(language)?)?;
        }
        for model in &self.models {
            loader.open(model, Purpose::Any)?.add_to(&mut models)?;
        }
        Ok(models)
    }
}
