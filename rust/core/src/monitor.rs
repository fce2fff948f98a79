//! The link between long work and whoever waits for it.

use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

#[derive(Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    done: AtomicU64,
}

impl Monitor {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Long loops call this at least a few times a second.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Records finished items, then checks for cancellation.
    pub fn advance(&self, items: usize) -> Result<()> {
        self.done.fetch_add(items as u64, Relaxed);
        self.check()
    }

    /// The items finished since the last call.
    pub fn take_progress(&self) -> u64 {
        self.done.swap(0, Relaxed)
    }
}
