//! Which transcripts come from one gene, judged by the words that they share.

use crate::words::{Words, hash};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// Sets that can be joined. Each is labelled by its first member.
pub(super) struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn label(&mut self, mut member: usize) -> usize {
        let parents = &mut self.0;
        while parents[member] != member {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        member
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.label(one), self.label(other));
        self.0[one.max(other)] = one.min(other);
    }

    pub fn labels(mut self) -> Vec<usize> {
        (0..self.0.len()).map(|member| self.label(member)).collect()
    }
}

/// A label for each text, shared by texts that have much sequence in common, as isoforms do:
/// those joined by any of their few lowest-hashing words.
pub fn families(texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<usize>> {
    const SKETCH: usize = 6;
    let sketches = texts.par_iter().map_init(
        || Words::new(16),
        |words, text| {
            let mut lowest = [u32::MAX; SKETCH];
            words.scan(text, |_, words| {
                for value in words.iter().map(|&word| hash(word)) {
                    if value < lowest[SKETCH - 1] && !lowest.contains(&value) {
                        lowest[SKETCH - 1] = value;
                        lowest.sort_unstable();
                    }
                }
            });
            monitor.check().map(|()| lowest)
        },
    );
    let (mut sets, mut first_holders) = (Sets::new(texts.len()), std::collections::HashMap::new());
    for (index, sketch) in sketches.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
        for value in sketch.into_iter().filter(|&value| value != u32::MAX) {
            sets.join(index, *first_holders.entry(value).or_insert(index));
        }
    }
    Ok(sets.labels())
}
