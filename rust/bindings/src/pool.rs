//! Runs work on our own threads while the caller stays awake for Ctrl-C and progress.

use crate::errors::Outcome;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use seqgrain_core::{Error, Monitor, Result};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The number of threads, with 0 for all, and a function to tell of finished items.
#[derive(FromPyObject, Default)]
pub struct Workers(usize, Option<Py<PyAny>>);

/// Pools by process and size. A forked child has its parent's pools but not their threads, so it
/// makes its own. The lock is only taken with the GIL, so a fork never finds it held.
static POOLS: Mutex<Vec<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

fn pool(_gil: Python, threads: usize) -> Result<Arc<ThreadPool>> {
    let (mut pools, process) = (POOLS.lock().expect("no panic with the lock"), std::process::id());
    // A call never queues behind another Python thread's, where Ctrl-C could not reach it.
    let is_idle = |pool: &Arc<ThreadPool>| Arc::strong_count(pool) == 1;
    if let Some(found) =
        pools.iter().find(|pool| (pool.0, pool.1) == (process, threads) && is_idle(&pool.2))
    {
        return Ok(found.2.clone());
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    let pool = Arc::new(built.map_err(|why| Error::Input(format!("cannot start threads: {why}")))?);
    pools.push((process, threads, pool.clone()));
    Ok(pool)
}

impl Workers {
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Monitor) -> Result<T> + Send,
    ) -> Outcome<T> {
        let (pool, monitor) = (pool(py, self.0)?, &Monitor::default());
        let attend = |py: Python| -> PyResult<()> {
            py.check_signals()?;
            self.1.iter().try_for_each(|tell| tell.call1(py, (monitor.take_progress(),)).map(drop))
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
