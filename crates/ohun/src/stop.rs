//! Cancels long work from another thread.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    /// The cancellation token of the work that this thread is running.
    static CURRENT: RefCell<Option<Stop>> = const { RefCell::new(None) };
}

/// A token that cancels restoring, tagging or training, within a fraction of a second. It works
/// by unwinding, which the program must allow.
///
/// ```
/// let (restorer, stop) = (ohun::Restorer::builtin("yor")?, ohun::Stop::default());
/// assert!(stop.guard(|| restorer.restore("omo")).is_some());
/// stop.request();
/// assert_eq!(stop.guard(|| restorer.restore("omo")), None);
/// # Ok::<(), ohun::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

/// What cancelled work unwinds with.
struct Stopped;

impl Stop {
    /// Asks the work that this guards to stop.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Runs `work` on this thread, and gives its result unless it was stopped.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(work));
        CURRENT.set(outer);
        match result {
            Err(cause) if !cause.is::<Stopped>() => resume_unwind(cause),
            result => result.ok(),
        }
    }
}

/// Checks for cancellation: unwinds if a [`Stop`] that guards this thread's work has been
/// requested.
pub fn check_cancelled() {
    let is_requested = |stop: &Stop| stop.0.load(Ordering::Relaxed);
    if CURRENT.with_borrow(|stop| stop.as_ref().is_some_and(is_requested)) {
        resume_unwind(Box::new(Stopped));
    }
}
