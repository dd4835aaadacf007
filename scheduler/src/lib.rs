//! Aipo's deterministic task scheduler and virtual clock.
//!
//! The scheduler decides which task runs next, and knows nothing else about tasks. Its host gives
//! each one a payload, runs the task that [`Scheduler::step`] names, and reports how it stopped: by
//! one of the operations that suspend it, or by [`Scheduler::finish`]. Only unfinished tasks are
//! here. Outcomes, and the order in which they came, are the host's to keep.
//!
//! Sleeping within the next thousand ticks, spawning, waking and finishing take constant time and
//! allocate nothing once the tables have grown; the rest is logarithmic, or linear in a join's size.
//!
//! ```
//! use aipo_scheduler::{Scheduler, Step};
//!
//! let mut scheduler = Scheduler::new();
//! let slow = scheduler.spawn("slow");
//! let quick = scheduler.spawn("quick");
//! let mut step = |scheduler: &mut Scheduler<_>| scheduler.step(|_cancelled| {});
//!
//! assert_eq!(step(&mut scheduler), Step::Run(slow));
//! scheduler.sleep(5);
//! assert_eq!(step(&mut scheduler), Step::Run(quick));
//! scheduler.finish(quick);
//! assert_eq!(step(&mut scheduler), Step::Run(slow));
//! assert_eq!(scheduler.now(), 5);
//! scheduler.finish(slow);
//! assert_eq!(step(&mut scheduler), Step::Idle);
//! ```

#![forbid(unsafe_code)]

mod arena;
mod await_forest;
mod clock;
mod cycles;
mod semaphores;
mod shuffle;
mod tasks;
mod waits;

pub use clock::{LAST_TICK, Tick};
pub use cycles::Cycle;
pub use semaphores::Semaphore;
pub use tasks::{Notice, Scheduler, Step, TaskId};
