//! The HTTP service and the review page of ohun. `docs/service.md` describes them.
//!
//! One thread speaks HTTP. It hands each request's bytes to a bounded queue, whose threads parse
//! them, run the models and write the answer.

mod body;
mod call;
mod error;
mod form;
mod guard;
mod lane;
mod listen;
mod page;
mod queue;
mod routes;

use std::io;
use std::net::TcpListener;
use std::time::Duration;

pub use ohun_calls::Models;

/// The limits of a service.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most bytes in a request's body, and in the running text of a document.
    pub body: usize,
    /// The time that a client has to send its headers and then its body, and for which it may stop
    /// reading its answer.
    pub timeout: Duration,
}

/// Serves `models` until SIGTERM or Ctrl-C, and then until the requests in flight are answered.
/// `on_ready` is called once those signals are handled. Each of the queue's two lanes has as many
/// threads as rayon's current pool.
pub fn serve(
    listener: TcpListener,
    models: Models,
    limits: Limits,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    let is_local = listener.local_addr()?.ip().is_loopback();
    let queue = queue::Queue::new(models, limits).map_err(io::Error::other)?;
    let app = routes::router(queue, is_local);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(listen::listen(listener, app, limits.timeout, on_ready))
}
