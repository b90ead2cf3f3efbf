//! Threads that take jobs from a channel and answer them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use axum::body::Bytes;
use ohun::Stop;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::call::{Call, answer_all};
use crate::error::ApiError;
use ohun_calls::Models;

pub struct Job {
    pub call: Call,
    /// Its place in the queue, which is held until the answer is sent, since that takes memory too.
    pub room: OwnedSemaphorePermit,
    pub reply: oneshot::Sender<Result<Bytes, ApiError>>,
    /// Asked for when the client leaves.
    pub stop: Stop,
}

/// How a lane's threads share its jobs.
#[derive(Clone, Copy)]
pub struct PoolShape {
    pub workers: usize,
    pub threads_each: usize,
    /// The most jobs that a worker answers together.
    pub batch: usize,
}

/// Its threads end when it is dropped.
pub struct Lane {
    jobs: mpsc::Sender<Job>,
    _workers: Vec<ThreadPool>,
}

struct Answer {
    bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Answer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Lane {
    pub fn new(models: &Arc<Models>, shape: PoolShape) -> Result<Self, ThreadPoolBuildError> {
        let (jobs, waiting) = mpsc::channel();
        let waiting = Arc::new(Mutex::new(waiting));
        let worker = |_| {
            let pool = ThreadPoolBuilder::new().num_threads(shape.threads_each).build()?;
            let models = models.clone();
            let waiting = waiting.clone();
            pool.spawn(move || {
                while let Some(jobs) = take(&waiting, shape.batch) {
                    // A panic drops its jobs, whose clients are told. The service carries on.
                    catch_unwind(AssertUnwindSafe(|| run(&models, jobs))).ok();
                }
            });
            Ok(pool)
        };
        Ok(Self { jobs, _workers: (0..shape.workers).map(worker).collect::<Result<_, _>>()? })
    }

    pub fn send(&self, job: Job) {
        self.jobs.send(job).ok();
    }
}

/// Waits for a job, and takes with it those that are waiting too.
fn take(waiting: &Mutex<mpsc::Receiver<Job>>, most: usize) -> Option<Vec<Job>> {
    let waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let jobs = [waiting.recv().ok()?].into_iter().chain(waiting.try_iter());
    Some(jobs.filter(|job| !job.reply.is_closed()).take(most).collect())
}

fn run(models: &Models, jobs: Vec<Job>) {
    let stop = if let [alone] = &jobs[..] { alone.stop.clone() } else { Stop::default() };
    let (calls, clients): (Vec<_>, Vec<_>) =
        jobs.into_iter().map(|job| (job.call, (job.room, job.reply))).unzip();
    let answers = stop.guard(|| answer_all(models, calls)).unwrap_or_default();
    for ((room, reply), answer) in clients.into_iter().zip(answers) {
        reply.send(answer.map(|bytes| Bytes::from_owner(Answer { bytes, _room: room }))).ok();
    }
}
