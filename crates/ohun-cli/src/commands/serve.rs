//! `ohun serve`.

use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::value_parser;
use ohun::Model;
use ohun_server::{Limits, Models};

use crate::language::open_model;
use crate::progress::say;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ohun serve --port 8080 --model house.ohun")]
pub struct Serve {
    /// The port to listen on. With 0, any free one
    #[arg(short, long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on. There is no authentication, so any other belongs behind a proxy
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// Also serve this model file, in place of any built-in model of its language. May be repeated
    #[arg(short, long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// The largest request
    #[arg(long, value_name = "MB", default_value_t = 10, value_parser = value_parser!(u16).range(1..=1000))]
    max_body: u16,
    /// The time after which a client that stalls is dropped
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let Self { host, port, .. } = &self;
        let mut models = Models::default();
        let builtin = Model::builtin_languages().map(|language| Ok(Model::builtin(language)?));
        for model in builtin.chain(self.model.iter().map(|path| open_model(path))) {
            models.add(model?)?;
        }
        let listener = TcpListener::bind((host.as_str(), *port))
            .with_context(|| format!("cannot listen on {host}, port {port}"))?;
        let address = listener.local_addr()?;
        let limits = Limits {
            body: usize::from(self.max_body) * 1_000_000,
            patience: Duration::from_secs(self.timeout.into()),
        };
        Ok(ohun_server::serve(listener, models, limits, || {
            say(format!("listening on http://{address}"))
        })?)
    }
}
