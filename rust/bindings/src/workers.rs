//! Runs work on our own threads while the caller stays awake for Ctrl-C and progress.

use crate::errors::Outcome;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use seqgrain_core::{Error, Monitor, Result};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How a call is to run: Python's `Workers`.
#[derive(FromPyObject, Default)]
pub struct Workers {
    /// Zero means one for each core.
    threads: usize,
    /// Is given the number of items finished since it was last called.
    advance: Option<Py<PyAny>>,
}

/// Pools by process and size. A forked child has its parent's pools but not their threads, so it
/// makes its own. The lock is only taken with the GIL, so a fork never finds it held.
static POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

struct Pool {
    process: u32,
    threads: usize,
    pool: Arc<ThreadPool>,
}

fn thread_pool(_gil: Python, threads: usize) -> Result<Arc<ThreadPool>> {
    let (mut pools, process) = (POOLS.lock().expect("no panic with the lock"), std::process::id());
    // A call never queues behind another Python thread's, where Ctrl-C could not reach it.
    let is_idle = |pool: &Arc<ThreadPool>| Arc::strong_count(pool) == 1;
    if let Some(found) = pools
        .iter()
        .find(|own| (own.process, own.threads) == (process, threads) && is_idle(&own.pool))
    {
        return Ok(found.pool.clone());
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    let pool = Arc::new(built.map_err(|why| Error::Input(format!("cannot start threads: {why}")))?);
    pools.push(Pool { process, threads, pool: pool.clone() });
    Ok(pool)
}

impl Workers {
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> Outcome<T> {
        let (pool, monitor) = (thread_pool(py, self.threads)?, &Monitor::default());
        let attend = |py: Python| -> PyResult<()> {
            py.check_signals()?;
            self.advance
                .iter()
                .try_for_each(|advance| advance.call1(py, (monitor.take_progress(),)).map(drop))
        };
        let result = py.detach(|| {
            let (sender, receiver) = channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work(monitor)));
                loop {
                    match receiver.recv_timeout(Duration::from_millis(50)) {
                        Ok(result) => return PyResult::Ok(result),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(attend).inspect_err(|_| monitor.cancel())?
                        }
                        // The work panicked, and the end of the scope passes that on.
                        Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::Cancelled)),
                    }
                }
            })
        })?;
        attend(py)?;
        Ok(result?)
    }
}
