//! Targets with their queries.

use crate::{Error, Result};

/// The pairs of two lists, where a list of one serves every pair.
pub struct Pairs<'a> {
    pub targets: Vec<&'a [u8]>,
    pub queries: Vec<&'a [u8]>,
    pub count: usize,
}

impl<'a> Pairs<'a> {
    pub fn new(targets: Vec<&'a [u8]>, queries: Vec<&'a [u8]>) -> Result<Self> {
        match [targets.len(), queries.len()] {
            [1, count] | [count, 1] => Ok(Self { targets, queries, count }),
            [count, other] if count == other => Ok(Self { targets, queries, count }),
            [targets, queries] => Err(Error::Input(format!(
                "{targets} targets and {queries} queries: give as many of each, or one of either"
            ))),
        }
    }

    /// The target, then the query.
    #[inline]
    pub fn get(&self, index: usize) -> [&'a [u8]; 2] {
        [&self.targets, &self.queries].map(|side| side[index.min(side.len() - 1)])
    }

    /// For each side, the one sequence that serves every pair, if there is one.
    pub fn shared(&self) -> [Option<&'a [u8]>; 2] {
        [&self.targets, &self.queries].map(|side| (side.len() == 1).then(|| side[0]))
    }
}
