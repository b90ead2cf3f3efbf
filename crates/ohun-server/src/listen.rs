//! Accepts connections, times out those that stall, and shuts down gracefully.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutWriter;

/// Further clients wait in the system's backlog, and cost no memory here.
const MOST_CONNECTIONS: usize = 4096;
/// The most bytes that are buffered for a connection, and so the longest that headers may be.
const BUFFER: usize = 1 << 15;
/// The wait after a connection could not be accepted, as when the process is out of files.
const BACKOFF: Duration = Duration::from_millis(50);

pub async fn listen(
    listener: std::net::TcpListener,
    app: Router,
    timeout: Duration,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(BUFFER);
    let connections = GracefulShutdown::new();
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));

    let accept = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            let Ok((socket, _)) = listener.accept().await else {
                tokio::time::sleep(BACKOFF).await;
                continue;
            };
            socket.set_nodelay(true).ok();
            let mut socket = TimeoutWriter::new(socket);
            socket.set_timeout(Some(timeout));
            let socket = TokioIo::new(Box::pin(socket));
            let app = TowerToHyperService::new(app.clone());
            let connection = connections.watch(http.serve_connection(socket, app));
            tokio::spawn(async move { (connection.await, place) });
        }
    };
    let ended = termination()?;
    on_ready();
    tokio::select! {
        () = accept => {}
        () = ended => {}
    }
    drop(listener);
    let impatient = termination()?;
    tokio::select! {
        () = connections.shutdown() => Ok(()),
        () = impatient => Err(io::Error::other("stopped with requests unanswered")),
    }
}

#[cfg(unix)]
fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
