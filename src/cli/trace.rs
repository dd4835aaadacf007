//! Writes the scheduler's events as Chrome trace-event JSON, which Perfetto opens.
//!
//! A task is a thread and a tick is a millisecond. Running takes no virtual time, so a `run` slice
//! has no length; it is there for the arrows to start and end at.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use aipo_vm::Vm;
use aipo_vm::tasks::{Happening, TaskEvent};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::Outcome;
use super::files::cannot;

/// The file of `--trace`, while the program runs.
pub struct Trace {
    path: PathBuf,
    writer: Rc<RefCell<TraceWriter<BufWriter<File>>>>,
    /// Where the JavaScript scheduler logs its events.
    log: Option<NamedTempFile>,
}

impl Trace {
    pub fn create(path: &Path) -> Outcome<Trace> {
        let file = BufWriter::new(File::create(path).map_err(cannot("write", path))?);
        Ok(Trace { path: path.to_owned(), writer: Rc::new(TraceWriter::new(file).into()), log: None })
    }

    pub fn follow(&self, vm: &mut Vm) {
        let writer = self.writer.clone();
        vm.listen_to_tasks(move |event| writer.borrow_mut().add(&event));
    }

    /// Gives the file for `runtime/tasks/trace.js` to append to.
    pub fn follow_javascript(&mut self) -> Outcome<&Path> {
        let log = NamedTempFile::new().map_err(cannot("write", &std::env::temp_dir()))?;
        Ok(self.log.insert(log).path())
    }

    pub fn finish(self) -> Outcome {
        let mut writer = self.writer.borrow_mut();
        let replayed = self.log.map_or(Ok(()), |log| replay(log.as_file(), |event| writer.add(&event)));
        replayed.and_then(|()| writer.finish()).map_err(cannot("write", &self.path))
    }
}

fn replay(log: &File, mut add: impl FnMut(TaskEvent)) -> io::Result<()> {
    if log.metadata()?.len() == 0 {
        // A script without tasks has no scheduler.
        add(TaskEvent { tick: 0, what: Happening::Spawn, task: 0, detail: "main".to_owned() });
        add(TaskEvent { tick: 0, what: Happening::Run, task: 0, detail: String::new() });
    }
    let mut events = serde_json::Deserializer::from_reader(BufReader::new(log)).into_iter();
    events.try_for_each(|event| event.map(&mut add).map_err(io::Error::from))
}

struct TraceWriter<W> {
    out: W,
    /// The first error. Nothing is written after it.
    written: io::Result<()>,
    running: Option<u64>,
    /// The tasks that are inside a slice for a sleep or a wait.
    waiting: HashSet<u64>,
    /// The arrow that will end where a task next runs, and its name.
    arrows: HashMap<u64, (u64, &'static str)>,
    arrow_count: u64,
    tick: u64,
}

impl<W: Write> TraceWriter<W> {
    fn new(mut out: W) -> TraceWriter<W> {
        let process = json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "tasks"}});
        TraceWriter {
            written: write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}"),
            out,
            running: None,
            waiting: HashSet::new(),
            arrows: HashMap::new(),
            arrow_count: 0,
            tick: 0,
        }
    }

    fn add(&mut self, event: &TaskEvent) {
        let TaskEvent { tick, what, task, ref detail } = *event;
        self.tick = tick;
        match what {
            Happening::Spawn => {
                let name = format!("{} #{task}", if detail.is_empty() { "<fn>" } else { detail });
                self.write(task, json!({"ph": "M", "name": "thread_name", "args": {"name": name}}));
                self.start_arrow(task, "spawn");
            }
            Happening::Run => {
                self.end_wait(task);
                self.running = Some(task);
                self.write(task, json!({"ph": "B", "name": "run"}));
                if let Some((id, name)) = self.arrows.remove(&task) {
                    self.write(task, json!({"ph": "f", "bp": "e", "cat": "task", "name": name, "id": id}));
                }
            }
            Happening::Stop => {
                self.running = None;
                self.write(task, json!({"ph": "E"}));
                if !detail.is_empty() {
                    self.waiting.insert(task);
                    self.write(task, json!({"ph": "B", "name": detail}));
                }
            }
            Happening::Wake => self.start_arrow(task, "wake"),
            Happening::End if task == 0 => {}
            Happening::End => {
                self.end_wait(task);
                self.arrows.remove(&task);
                self.write(task, json!({"ph": "i", "s": "t", "name": detail}));
            }
        }
    }

    /// Closes the slices of the tasks that the program left behind.
    fn finish(&mut self) -> io::Result<()> {
        let mut open: Vec<u64> = self.waiting.drain().chain(self.running.take()).collect();
        open.sort_unstable();
        open.into_iter().for_each(|task| self.write(task, json!({"ph": "E"})));
        std::mem::replace(&mut self.written, Ok(()))?;
        writeln!(self.out, "\n]}}")?;
        self.out.flush()
    }

    fn start_arrow(&mut self, to: u64, name: &'static str) {
        let Some(from) = self.running else { return };
        self.arrow_count += 1;
        self.arrows.insert(to, (self.arrow_count, name));
        self.write(from, json!({"ph": "s", "cat": "task", "name": name, "id": self.arrow_count}));
    }

    fn end_wait(&mut self, task: u64) {
        if self.waiting.remove(&task) {
            self.write(task, json!({"ph": "E"}));
        }
    }

    fn write(&mut self, task: u64, mut event: Value) {
        // To a viewer, thread 0 means that the processor is idle.
        (event["pid"], event["tid"], event["ts"]) = (1.into(), (task + 1).into(), (self.tick * 1000).into());
        if self.written.is_ok() {
            self.written = write!(self.out, ",\n{event}");
        }
    }
}
