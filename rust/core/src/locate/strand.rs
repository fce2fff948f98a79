//! Guesses which strand of a query is the related one.

use crate::Pairs;
use crate::words::{Words, hash};
use rayon::prelude::*;

/// Below this many cells, aligning the wrong strand first costs less than guessing would.
const GUESS_ABOVE_CELLS: usize = 20_000;
/// Words this long are mostly shared only by related parts, yet survive 20% of differences.
const WORD: usize = 11;
/// The guess reads about this much of a query, from its middle.
const SAMPLE: usize = 2000;

/// A hashed set of a text's words, which may hold a few others too.
struct WordSet(Vec<u64>);

impl WordSet {
    fn of(text: &[u8], words: &mut Words) -> Self {
        let mut set = Self(vec![0; (text.len() / 4).next_power_of_two()]);
        words.scan(text, |_, run| {
            for &word in run {
                let (slot, bit) = set.place(word);
                set.0[slot] |= bit;
            }
        });
        set
    }

    fn place(&self, word: u32) -> (usize, u64) {
        let mixed = (hash(word) >> 6) as usize;
        ((mixed >> 6) & (self.0.len() - 1), 1 << (mixed & 63))
    }

    fn shared_with(&self, text: &[u8], words: &mut Words) -> usize {
        let (mut count, has) = (0, |(slot, bit): (usize, u64)| self.0[slot] & bit != 0);
        words.scan(text, |_, run| {
            count += run.iter().filter(|&&word| has(self.place(word))).count()
        });
        count
    }
}

/// Whether each query's other strand shares more words with its target. Only speed depends on it.
pub fn guess_reversed<'a>(pairs: &Pairs, other: impl Fn(usize) -> &'a [u8] + Sync) -> Vec<bool> {
    let shared = pairs.shared()[0].map(|target| WordSet::of(target, &mut Words::new(WORD)));
    let guess = |words: &mut Words, at: usize| {
        let [target, query] = pairs.get(at);
        if target.len() * query.len() <= GUESS_ABOVE_CELLS {
            return false;
        }
        let own = shared.is_none().then(|| WordSet::of(target, words));
        let set = shared.as_ref().or(own.as_ref()).expect("one of the two is made");
        let margin = query.len().saturating_sub(SAMPLE) / 2;
        let mut votes = |text: &[u8]| set.shared_with(&text[margin..text.len() - margin], words);
        votes(other(at)) > votes(query)
    };
    (0..pairs.count).into_par_iter().map_init(|| Words::new(WORD), guess).collect()
}
