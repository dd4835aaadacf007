//! Where compilation happens: on a thread of its own, or at once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use aipo_vm::native::Addresses;

use crate::backend::{Backend, Compiled, Job};

/// The code that it has given lives until it is dropped.
pub enum Worker {
    Immediate(Box<Backend>, VecDeque<Compiled>),
    Background(Thread),
}

pub struct Thread {
    jobs: Option<Sender<Job>>,
    finished: Receiver<Compiled>,
    /// The jobs that still wait are not wanted.
    cancelled: Arc<AtomicBool>,
    handle: Option<JoinHandle<Option<Backend>>>,
}

/// Cranelift needs more stack than a host's thread may have left.
fn with_room<T>(compile: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 4 << 20, compile)
}

impl Worker {
    pub fn start(background: bool, addresses: Addresses) -> Result<Worker, String> {
        if !background {
            let backend = with_room(|| Backend::new(addresses).map(Box::new))?;
            return Ok(Worker::Immediate(backend, VecDeque::new()));
        }
        let ((jobs, waiting), (results, finished)) = (channel(), channel());
        let cancelled = Arc::new(AtomicBool::new(false));
        let is_cancelled = cancelled.clone();
        // The thread hands its backend to whoever joins it, so the code outlives even a panic.
        let work = move || {
            let mut backend = Backend::new(addresses).ok()?;
            for job in waiting.iter().take_while(|_| !is_cancelled.load(Ordering::Relaxed)) {
                let Ok(compiled) =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| backend.compile(job)))
                else {
                    break;
                };
                _ = results.send(compiled);
            }
            Some(backend)
        };
        let handle = std::thread::Builder::new()
            .name("aipo-jit".into())
            .spawn(work)
            .map_err(|error| error.to_string())?;
        Ok(Worker::Background(Thread { jobs: Some(jobs), finished, cancelled, handle: Some(handle) }))
    }

    pub fn submit(&mut self, job: Job) {
        match self {
            Worker::Immediate(backend, finished) => finished.push_back(with_room(|| backend.compile(job))),
            Worker::Background(thread) => _ = thread.jobs.as_ref().is_some_and(|jobs| jobs.send(job).is_ok()),
        }
    }

    pub fn take_finished(&mut self) -> Option<Compiled> {
        match self {
            Worker::Immediate(_, finished) => finished.pop_front(),
            Worker::Background(thread) => thread.finished.try_recv().ok(),
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        self.jobs = None;
        _ = self.handle.take().map(JoinHandle::join);
    }
}
