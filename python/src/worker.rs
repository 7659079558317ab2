//! Runs the library without the GIL, so that Ctrl-C stops it and a panic becomes an exception.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use coulee::internal::Interrupt;
use pyo3::prelude::*;

use crate::errors::{Raising, SimulationError};

/// How often signals are checked and progress is shown.
const GLANCE: Duration = Duration::from_millis(100);

/// Runs `work` without the GIL.
pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> coulee::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| guarded(work))
}

fn guarded<T>(work: impl FnOnce() -> coulee::Result<T>) -> PyResult<T> {
    let ended = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        SimulationError::new_err(format!(
            "coulee has met a fault of its own: {}; report this, with the scene",
            cause.unwrap_or("it gave no cause")
        ))
    });
    ended?.or_raise()
}

/// Runs `work` on another thread, while this one heeds signals and calls `progress` with the time
/// that the work has reached. If either raises an exception, the work is interrupted.
pub fn interruptible(
    py: Python<'_>,
    interrupt: &Interrupt,
    progress: &Py<PyAny>,
    work: impl FnOnce(&mut dyn FnMut(f64)) -> coulee::Result<()> + Send,
) -> PyResult<()> {
    let reached = AtomicU64::new(0);
    let glance = |py: Python<'_>| {
        py.check_signals()?;
        progress.call1(py, (f64::from_bits(reached.load(Relaxed)),)).map(drop)
    };
    py.detach(|| {
        let (sender, receiver) = channel();
        let report = &mut |time: f64| reached.store(time.to_bits(), Relaxed);
        std::thread::scope(|scope| {
            scope.spawn(move || sender.send(guarded(|| work(report))));
            let mut raised = Ok(());
            let ended = loop {
                match receiver.recv_timeout(GLANCE) {
                    Ok(ended) => break ended,
                    Err(RecvTimeoutError::Timeout) if raised.is_ok() => {
                        raised = Python::attach(glance).inspect_err(|_| interrupt.raise());
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break Ok(()),
                }
            };
            interrupt.lower();
            ended.and(raised)
        })
    })
}

/// Runs `work` with threads of its own. Those of rayon's shared pool are missing after a fork.
pub fn with_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
