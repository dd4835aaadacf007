//! The scheduling rules written as plainly as possible: everything is a scan of a vector.

use aipo_scheduler::{LAST_TICK, Tick};

/// Tasks are numbered from 0 and numbers are never reused.
pub type Task = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Await,
    All,
    Any,
    Timeout,
    Permit(u64),
}

struct Wait {
    waiter: Task,
    kind: Kind,
    targets: Vec<Task>,
    deadline: Option<Tick>,
}

#[derive(Default)]
pub struct Naive {
    pub now: Tick,
    pub finished: Vec<bool>,
    pub timed_out: Vec<bool>,
    withdrawn: Vec<Task>,
    queue: Vec<Task>,
    sleepers: Vec<(Tick, Task)>,
    waits: Vec<Wait>,
    pub held: Vec<(u64, Task)>,
}

impl Naive {
    pub fn spawn(&mut self, runs: bool) -> Task {
        let task = self.finished.len();
        self.finished.push(false);
        self.timed_out.push(false);
        self.queue.extend(runs.then_some(task));
        task
    }

    fn after(&self, ticks: Tick) -> Tick {
        (self.now + ticks).min(LAST_TICK)
    }

    pub fn sleep(&mut self, task: Task, ticks: Tick) {
        self.timed_out[task] = false;
        match self.after(ticks) {
            tick if tick == self.now => self.queue.push(task),
            tick => self.sleepers.push((tick, task)),
        }
    }

    pub fn wait(&mut self, waiter: Task, kind: Kind, targets: &[Task], limit: Option<Tick>) {
        self.timed_out[waiter] = false;
        let deadline = limit.map(|ticks| self.after(ticks));
        self.waits.push(Wait { waiter, kind, targets: targets.to_vec(), deadline });
        if kind == Kind::Await {
            let mut end = targets[0];
            while let Some(position) = self.wait_of(end, Kind::Await) {
                end = self.waits[position].targets[0];
            }
            self.queue.sort_by_key(|task| *task != end);
            self.sleepers.sort_by_key(|(_, task)| *task != end);
        }
    }

    fn wait_of(&self, task: Task, kind: Kind) -> Option<usize> {
        self.waits.iter().position(|wait| wait.waiter == task && wait.kind == kind)
    }

    pub fn extend_wait(&mut self, waiter: Task, target: Task) -> bool {
        self.wait_of(waiter, Kind::All).map(|position| self.waits[position].targets.push(target)).is_some()
    }

    pub fn wake(&mut self, task: Task) -> bool {
        self.wait_of(task, Kind::Any).map(|position| self.resolve(position)).is_some()
    }

    fn resolve(&mut self, position: usize) {
        let waiter = self.waits.remove(position).waiter;
        self.make_runnable(waiter);
    }

    fn make_runnable(&mut self, task: Task) {
        if !self.withdrawn.contains(&task) {
            self.queue.push(task);
        }
    }

    pub fn cycle(&self, caller: Task, targets: &[Task]) -> Option<Vec<Task>> {
        self.path(caller, targets).map(|path| [vec![caller], path].concat())
    }

    fn path(&self, caller: Task, targets: &[Task]) -> Option<Vec<Task>> {
        targets.iter().filter(|target| !self.finished[**target]).find_map(|&target| {
            if target == caller {
                return Some(vec![caller]);
            }
            let position = self.wait_of(target, Kind::Await).or(self.wait_of(target, Kind::All))?;
            Some([vec![target], self.path(caller, &self.waits[position].targets)?].concat())
        })
    }

    pub fn release(&mut self, task: Task, semaphore: u64) -> bool {
        let Some(position) = self.held.iter().position(|held| *held == (semaphore, task)) else {
            return false;
        };
        self.held.remove(position);
        if let Some(position) = self.waits.iter().position(|wait| wait.kind == Kind::Permit(semaphore)) {
            self.held.push((semaphore, self.waits[position].waiter));
            self.resolve(position);
        }
        true
    }

    pub fn withdraw(&mut self, task: Task) {
        self.withdrawn.push(task);
        self.queue.retain(|queued| *queued != task);
        self.sleepers.retain(|(_, sleeper)| *sleeper != task);
        self.waits.retain(|wait| wait.waiter != task || wait.kind == Kind::Timeout);
    }

    pub fn end(&mut self, task: Task, cancelled: bool) {
        self.withdraw(task);
        self.finished[task] = true;
        while let Some(&(semaphore, _)) = self.held.iter().filter(|held| held.1 == task).min() {
            self.release(task, semaphore);
        }
        for awaits in [true, false] {
            while let Some(position) = self.waits.iter().position(|wait| {
                let all_finished = wait.targets.iter().all(|target| self.finished[*target]);
                (wait.kind == Kind::Await) == awaits
                    && wait.targets.contains(&task)
                    && (wait.kind != Kind::All || cancelled || all_finished)
            }) {
                self.resolve(position);
            }
        }
    }

    /// The tasks that can run next, in order, after as much time has passed as that takes.
    pub fn runnable(&mut self, horizon: Tick, cancelled: &mut Vec<Task>) -> &mut Vec<Task> {
        while self.queue.is_empty() {
            let deadlines = self.waits.iter().filter_map(|wait| wait.deadline);
            match deadlines.chain(self.sleepers.iter().map(|sleeper| sleeper.0)).min() {
                Some(tick) if tick == self.now => self.expire_deadlines(cancelled),
                Some(tick) if tick <= horizon => {
                    self.now = tick;
                    self.queue.extend(self.sleepers.extract_if(.., |due| due.0 == tick).map(|due| due.1));
                }
                _ => break,
            }
        }
        &mut self.queue
    }

    fn expire_deadlines(&mut self, cancelled: &mut Vec<Task>) {
        while let Some(position) = self.waits.iter().position(|wait| wait.deadline == Some(self.now)) {
            let wait = self.waits.remove(position);
            if wait.kind == Kind::Timeout {
                cancelled.push(wait.targets[0]);
                self.end(wait.targets[0], true);
            }
            self.timed_out[wait.waiter] = true;
            self.make_runnable(wait.waiter);
        }
    }
}
