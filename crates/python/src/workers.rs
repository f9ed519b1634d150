//! Running work without the GIL, on threads that Ctrl-C stops and that a forked process replaces.
//!
//! Each call has a pool to itself, so that it has its own interrupt, log and progress. The calling thread waits, and
//! passes all three between the pool and Python.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use ocellus::Result;
use ocellus::core::Interrupt;
use ocellus::train::progress::Bars;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tracing::field::Field;
use tracing::{Dispatch, Level, Subscriber};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::error::exception;

/// How often signals are checked and progress is shown.
const TICK: Duration = Duration::from_millis(50);
/// Workers wait when Python is so many messages behind, which bounds the memory of a search's scores.
const BACKLOG: usize = 8;

/// Only locked under the GIL, so never at a fork.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Runs `work` on a pool. `watcher` is a `Watcher` of `_watcher.py`.
pub fn run<T: Send>(watcher: &Bound<PyAny>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    run_with_messages(watcher, |_| work())
}

/// The same for work that has more to tell the watcher.
pub fn run_with_messages<T: Send>(
    watcher: &Bound<PyAny>,
    work: impl FnOnce(&Messages) -> Result<T> + Send,
) -> PyResult<T> {
    let mut pool = Pool::take(watcher.getattr("threads")?.extract()?)?;
    let outcome = pool.run(watcher, work);
    IDLE.lock().expect("pushing does not panic").push(pool);
    let closed = watcher.call_method0("close");
    outcome.and_then(|value| closed.map(|_| value))
}

/// Runs brief work on the calling thread, which spares it the waking of another. It takes help from rayon's global
/// pool. `None` if that may have started before a fork, and so has no threads here.
pub fn run_here<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Option<PyResult<T>> {
    static OWNER: OnceLock<u32> = OnceLock::new();
    let process = std::process::id();
    (*OWNER.get_or_init(|| process) == process).then(|| py.detach(work).map_err(exception))
}

struct Pool {
    threads: ThreadPool,
    /// As it was asked for: 0 is one thread per core.
    size: usize,
    process: u32,
    interrupt: Interrupt,
    bars: Bars,
    messages: Messages,
    inbox: Receiver<Message>,
}

enum Message {
    Call(Box<Call>),
    Done,
}

type Call = dyn FnOnce(&Bound<PyAny>) -> PyResult<()> + Send;

#[derive(Clone)]
pub struct Messages(SyncSender<Message>);

impl Messages {
    /// Has the waiting thread run `call` on the watcher. An exception from it stops the work.
    pub fn send(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<()> + Send + 'static) {
        _ = self.0.send(Message::Call(Box::new(call)));
    }
}

impl Pool {
    fn take(size: usize) -> PyResult<Self> {
        let (mut idle, process) = (IDLE.lock().expect("taking does not panic"), std::process::id());
        // The parent's pools have no threads here, and their locks may be held.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        match idle.iter().position(|pool| pool.size == size) {
            Some(position) => Ok(idle.swap_remove(position)),
            None => Self::new(size),
        }
    }

    fn new(size: usize) -> PyResult<Self> {
        let (sender, inbox) = sync_channel(BACKLOG);
        let (interrupt, bars, messages) = (Interrupt::default(), Bars::default(), Messages(sender));
        let log =
            Dispatch::new(tracing_subscriber::registry().with(messages.clone()).with(LevelFilter::INFO));
        let attached = (interrupt.clone(), bars.clone());
        let threads = ThreadPoolBuilder::new().num_threads(size).start_handler(move |_| {
            attached.0.attach();
            attached.1.attach();
            std::mem::forget(tracing::dispatcher::set_default(&log));
        });
        let threads = threads.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        Ok(Self { threads, size, process: std::process::id(), interrupt, bars, messages, inbox })
    }

    fn run<T: Send>(
        &mut self,
        watcher: &Bound<PyAny>,
        work: impl FnOnce(&Messages) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self { threads, interrupt, bars, messages, inbox, .. } = self;
        let mut outcome = None;
        interrupt.set(false);
        threads.in_place_scope(|scope| {
            scope.spawn(|_| {
                outcome = Some(catch_unwind(AssertUnwindSafe(|| work(messages))));
                _ = messages.0.send(Message::Done);
            });
            watch(watcher, inbox, bars).inspect_err(|_| {
                interrupt.set(true);
                watcher.py().detach(move || inbox.iter().any(|message| matches!(message, Message::Done)));
            })
        })?;
        outcome.expect("the work is done").unwrap_or_else(|panic| resume_unwind(panic)).map_err(exception)
    }
}

/// Serves the workers until they are done, or Python raises an exception.
fn watch(watcher: &Bound<PyAny>, inbox: &mut Receiver<Message>, bars: &Bars) -> PyResult<()> {
    let (py, mut shown) = (watcher.py(), Instant::now());
    loop {
        let inbox = &mut *inbox;
        match py.detach(move || inbox.recv_timeout(TICK)) {
            Ok(Message::Done) => return Ok(()),
            Ok(Message::Call(call)) => call(watcher)?,
            Err(_) => {}
        }
        py.check_signals()?;
        if shown.elapsed() >= TICK {
            shown = Instant::now();
            let bar = bars.oldest().map(|it| (it.message(), it.position(), it.length(), it.eta().as_secs()));
            watcher.call_method1("show", (bar,))?;
        }
    }
}

impl<S: Subscriber> Layer<S> for Messages {
    fn on_event(&self, event: &tracing::Event, _: Context<S>) {
        let (is_warning, mut line) = (*event.metadata().level() <= Level::WARN, String::new());
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| line += &format!("{value:?}"));
        self.send(move |watcher| watcher.call_method1("log", (line, is_warning)).map(drop));
    }
}
