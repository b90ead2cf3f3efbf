//! The bounded queue that model work waits in.
//!
//! Short requests and long ones have their own lanes and threads, so none waits behind a long one.
//! The short requests that are waiting are answered together, which fills the model's batches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::http::StatusCode;
use ohun::Stop;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::Limits;
use crate::calls::{Call, answer_all};
use crate::models::Models;
use crate::refusal::Refusal;

/// The largest body of a short request.
const SHORT: usize = 1 << 14;
/// The most short requests that are in hand at once, and that are answered together.
const MOST_SHORT: usize = 512;
const BATCH: usize = 32;
/// The long requests in hand may hold this many times the largest body.
const LONG_BODIES: usize = 3;

/// A place in the queue. It is held until the answer has been sent, since that takes memory too.
pub struct Ticket {
    room: OwnedSemaphorePermit,
    is_long: bool,
}

struct Job {
    call: Call,
    ticket: Ticket,
    reply: oneshot::Sender<Result<Bytes, Refusal>>,
}

struct Answer(Vec<u8>, #[expect(dead_code, reason = "it is held until it is dropped")] Ticket);

impl AsRef<[u8]> for Answer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub struct Queue {
    models: Models,
    limits: Limits,
    short: Lane,
    long: Lane,
    /// The short requests that no thread has taken yet.
    waiting: Mutex<VecDeque<Job>>,
    /// Long requests take turns, and each has all the lane's threads.
    turn: Arc<Semaphore>,
}

struct Lane {
    threads: ThreadPool,
    /// Requests in the short lane, and bytes in the long one.
    room: Arc<Semaphore>,
}

impl Lane {
    fn new(room: usize) -> Result<Self, ThreadPoolBuildError> {
        let threads = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        // A panic drops its jobs, whose clients are told. The service carries on.
        Ok(Self {
            threads: threads.panic_handler(drop).build()?,
            room: Arc::new(Semaphore::new(room)),
        })
    }

    fn take(&self, room: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        let room =
            u32::try_from(room).ok().and_then(|n| self.room.clone().try_acquire_many_owned(n).ok());
        room.ok_or_else(Refusal::busy)
    }
}

impl Queue {
    pub fn new(models: Models, limits: Limits) -> Result<Arc<Self>, ThreadPoolBuildError> {
        Ok(Arc::new(Self {
            models,
            limits,
            short: Lane::new(MOST_SHORT)?,
            long: Lane::new(LONG_BODIES * limits.body.max(SHORT))?,
            waiting: Mutex::default(),
            turn: Arc::new(Semaphore::new(1)),
        }))
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// A place for a body of this many bytes. A packed document may hold much more text than that.
    pub fn ticket(&self, bytes: usize, is_document: bool) -> Result<Ticket, Refusal> {
        self.check(bytes)?;
        let is_long = is_document || bytes > SHORT;
        let room = if is_long { self.long.take(bytes.max(SHORT)) } else { self.short.take(1) };
        Ok(Ticket { room: room?, is_long })
    }

    /// Makes a place fit a body that has grown to this many bytes.
    pub fn extend(&self, ticket: &mut Ticket, bytes: usize) -> Result<(), Refusal> {
        self.check(bytes)?;
        if !ticket.is_long && bytes > SHORT {
            *ticket = self.ticket(bytes, false)?;
        } else if ticket.is_long && bytes > ticket.room.num_permits() {
            ticket.room.merge(self.long.take(bytes - ticket.room.num_permits())?);
        }
        Ok(())
    }

    fn check(&self, bytes: usize) -> Result<(), Refusal> {
        if bytes > self.limits.body {
            Err(Refusal::too_large("the body", self.limits.body))
        } else {
            Ok(())
        }
    }

    /// Waits for the answer to a call. Long work is abandoned if its client leaves.
    pub async fn answer(self: Arc<Self>, call: Call, ticket: Ticket) -> Result<Bytes, Refusal> {
        let ((reply, answer), queue) = (oneshot::channel(), self.clone());
        let (job, leaving) = (Job { call, ticket, reply }, StopOnDrop::default());
        if job.ticket.is_long {
            let (turn, stop) = (self.turn.clone().acquire_owned().await, leaving.0.clone());
            self.long.threads.spawn(move || {
                stop.guard(|| queue.run(vec![job]));
                drop(turn);
            });
        } else {
            self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push_back(job);
            self.short.threads.spawn(move || queue.run(queue.take_waiting()));
        }
        let failed =
            |_| Err(Refusal(StatusCode::INTERNAL_SERVER_ERROR, "the model failed".to_owned()));
        answer.await.unwrap_or_else(failed)
    }

    fn take_waiting(&self) -> Vec<Job> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let jobs = std::iter::from_fn(|| waiting.pop_front());
        jobs.filter(|job| !job.reply.is_closed()).take(BATCH).collect()
    }

    fn run(&self, jobs: Vec<Job>) {
        let calls: Vec<_> = jobs.iter().map(|job| &job.call).collect();
        let answers = answer_all(&self.models, self.limits, &calls);
        for (Job { ticket, reply, .. }, answer) in jobs.into_iter().zip(answers) {
            reply.send(answer.map(|bytes| Bytes::from_owner(Answer(bytes, ticket)))).ok();
        }
    }
}

#[derive(Default)]
struct StopOnDrop(Stop);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.request();
    }
}
