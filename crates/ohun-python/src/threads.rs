//! Runs work without the GIL, on threads that a fork does not break, and checks for Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use ohun::Stop;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often Python is asked about signals.
const TICK: Duration = Duration::from_millis(50);

/// This process's pool. A fork copies a pool without its threads, so a child makes its own and
/// never drops the copy. The lock is taken only with the GIL, and so is never held at a fork.
fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == std::process::id()) {
        return Ok(pool);
    }
    let pool =
        ThreadPoolBuilder::new().build().map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(known.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
}

/// The result of `work`, unless a signal handler raises an exception first.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    Ok(run_with(py, &Stop::default(), work)?.expect("only a signal stops it"))
}

/// Like [`run`], but gives `None` if `stop` ends the work for another reason.
pub fn run_with<T: Send>(
    py: Python<'_>,
    stop: &Stop,
    work: impl FnOnce() -> T + Send,
) -> PyResult<Option<T>> {
    let pool = pool(py)?;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn(move |_| drop(sender.send(stop.guard(work))));
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| stop.request())?;
                    }
                    result => return Ok(result.ok().flatten()),
                }
            }
        })
    })
}
