//! The bounded queue that model work waits in.
//!
//! Short requests and long ones have their own lanes and threads, so none waits behind a long one.
//! The short requests that are waiting are answered together, which fills the model's batches.

use std::sync::Arc;

use axum::body::Bytes;
use axum::http::StatusCode;
use ohun::Stop;
use rayon::ThreadPoolBuildError;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::Limits;
use crate::call::Call;
use crate::error::ApiError;
use crate::lane::{Job, Lane, PoolShape};
use ohun_calls::Models;

/// The largest body of a short request.
const SHORT: usize = 1 << 14;
/// The most short requests that are in hand at once, and that are answered together.
const MOST_SHORT: usize = 512;
const BATCH: usize = 16;
/// The long requests in hand may hold this many times the largest body, which bounds their wait.
const LONG_BODIES: usize = 2;

/// A place in the queue.
pub struct Ticket {
    room: OwnedSemaphorePermit,
    is_long: bool,
}

pub struct Queue {
    models: Arc<Models>,
    limits: Limits,
    short: Lane,
    long: Lane,
    /// The short lane's room is in requests, and the long one's in bytes.
    short_room: Arc<Semaphore>,
    long_room: Arc<Semaphore>,
}

impl Queue {
    pub fn new(models: Models, limits: Limits) -> Result<Arc<Self>, ThreadPoolBuildError> {
        let models = Arc::new(models);
        let threads = rayon::current_num_threads();
        let short = PoolShape { workers: threads, threads_each: 1, batch: BATCH };
        let long = PoolShape { workers: 1, threads_each: threads, batch: 1 };
        Ok(Arc::new(Self {
            short: Lane::new(&models, short)?,
            long: Lane::new(&models, long)?,
            short_room: Arc::new(Semaphore::new(MOST_SHORT)),
            long_room: Arc::new(Semaphore::new(LONG_BODIES * limits.body.max(SHORT))),
            models,
            limits,
        }))
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// A place for a body of this many bytes. A packed document may hold much more text than that.
    pub fn ticket(&self, bytes: usize, is_document: bool) -> Result<Ticket, ApiError> {
        self.check(bytes)?;
        let is_long = is_document || bytes > SHORT;
        let room = if is_long {
            take(&self.long_room, bytes.max(SHORT))
        } else {
            take(&self.short_room, 1)
        };
        Ok(Ticket { room: room?, is_long })
    }

    /// Makes a place fit a body that has grown to this many bytes.
    pub fn extend(&self, ticket: &mut Ticket, bytes: usize) -> Result<(), ApiError> {
        self.check(bytes)?;
        if !ticket.is_long && bytes > SHORT {
            *ticket = self.ticket(bytes, false)?;
        } else if ticket.is_long && bytes > ticket.room.num_permits() {
            ticket.room.merge(take(&self.long_room, bytes - ticket.room.num_permits())?);
        }
        Ok(())
    }

    fn check(&self, bytes: usize) -> Result<(), ApiError> {
        if bytes > self.limits.body {
            Err(ApiError::too_large("the body", self.limits.body))
        } else {
            Ok(())
        }
    }

    /// Waits for the answer to a call. Long work is abandoned if its client leaves.
    pub async fn answer(&self, call: Call, ticket: Ticket) -> Result<Bytes, ApiError> {
        let (reply, answer) = oneshot::channel();
        let leaving = StopOnDrop::default();
        let lane = if ticket.is_long { &self.long } else { &self.short };
        lane.send(Job { call, room: ticket.room, reply, stop: leaving.0.clone() });
        let failed =
            |_| Err(ApiError(StatusCode::INTERNAL_SERVER_ERROR, "the model failed".to_owned()));
        answer.await.unwrap_or_else(failed)
    }
}

fn take(room: &Arc<Semaphore>, wanted: usize) -> Result<OwnedSemaphorePermit, ApiError> {
    let taken =
        u32::try_from(wanted).ok().and_then(|n| room.clone().try_acquire_many_owned(n).ok());
    taken.ok_or_else(ApiError::busy)
}

#[derive(Default)]
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}
