//! Words that many reads of a library have near their ends, as those of primers and adapters.
//!
//! Each end is read inwards, so a read's last letters are reverse-complemented. A primer then
//! gives the same words whichever strand was sequenced.

use super::{END, ends};
use crate::words::{Words, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// Short enough to survive a nanopore's errors, and long enough to be rare by chance.
pub const END_WORD: usize = 10;
const END_WORDS: usize = 1 << (2 * END_WORD);

/// Gives `visit` each word of the read's start with +1, and each of its other end with -1.
#[inline(always)]
fn scan_ends(scanner: &mut Words, text: &[u8], mut visit: impl FnMut(usize, i8)) {
    let [start, end] = ends(text);
    scanner.scan(start, |_, words| {
        words.iter().for_each(|&word| visit(word as usize % END_WORDS, 1));
    });
    scanner.scan(end, |_, words| {
        let inwards = words.iter().map(|&word| reverse_complement(word, END_WORD));
        inwards.for_each(|word| visit(word as usize % END_WORDS, -1));
    });
}

/// Whether a word is mostly T or mostly A. Those are left to the search for tails.
fn is_like_a_tail(word: u32) -> bool {
    let count = |bits: u32| (bits & bits >> 1 & 0x5_5555).count_ones();
    count(word).max(count(!word)) >= 7
}

/// Drops the words that are nearly as common in the reads' middles: they are an abundant gene's.
fn keep_those_of_ends(words: &mut Vec<u32>, at_ends: &[u16], texts: &[&[u8]]) {
    if words.is_empty() {
        return;
    }
    let (mut scanner, mut in_middles) = (Words::new(END_WORD), vec![0u16; END_WORDS]);
    let (mut end_letters, mut middle_letters) = (0, 0);
    for text in texts.iter().filter(|text| text.len() > 2 * END) {
        let margin = END.max(text.len() / 2 - END);
        scanner.scan(&text[margin..text.len() - margin], |_, found| {
            middle_letters += found.len();
            for &word in found {
                let count = &mut in_middles[word as usize % END_WORDS];
                *count = count.saturating_add(1);
            }
        });
    }
    texts.iter().for_each(|text| end_letters += 2 * ends(text)[0].len());
    words.retain(|&word| {
        let both = [word, reverse_complement(word, END_WORD)];
        let count: usize = both.iter().map(|&own| usize::from(in_middles[own as usize])).sum();
        3 * count * end_letters <= usize::from(at_ends[word as usize]) * middle_letters
    });
}

/// The words that the reads' ends hold at least `fewest` times, commonest first and `most` in all.
///
/// With them comes a row for each read: +1 for a word at its start alone, -1 for one at its other
/// end alone, and else 0.
pub fn common_end_words(texts: &[&[u8]], fewest: u16, most: u16) -> (Vec<u32>, Vec<i8>) {
    let (mut scanner, mut table) = (Words::new(END_WORD), vec![0u16; END_WORDS]);
    let mut words = Vec::new();
    for text in texts {
        scan_ends(&mut scanner, text, |word, _| {
            table[word] = table[word].saturating_add(1);
            if table[word] == fewest && !is_like_a_tail(word as u32) {
                words.push(word as u32);
            }
        });
    }
    keep_those_of_ends(&mut words, &table, texts);
    words.sort_unstable_by_key(|&word| (u16::MAX - table[word as usize], word));
    words.truncate(most.into());

    table.fill(u16::MAX);
    (0..).zip(&words).for_each(|(column, &word)| table[word as usize] = column);
    let mut rows = vec![0i8; texts.len() * words.len()];
    for (text, row) in texts.iter().zip(rows.chunks_mut(words.len().max(1))) {
        // The low bit marks the start, and the next the other end.
        scan_ends(&mut scanner, text, |word, end| {
            if let Some(marks) = row.get_mut(usize::from(table[word])) {
                *marks |= if end > 0 { 1 } else { 2 };
            }
        });
        row.iter_mut().for_each(|marks| *marks = (*marks & 1) - (*marks >> 1));
    }
    (words, rows)
}

/// Counts the words at a read's ends that speak for each strand.
pub struct EndVotes {
    /// For each word as it stands in a read, two bits for its vote at the start, then two for its
    /// vote at the other end. The lower bit is for sense.
    votes: Box<[u8; END_WORDS]>,
}

impl EndVotes {
    /// A word's side is +1 if it marks a transcript's 5' end, and -1 for its 3' end.
    pub fn new(words: &[u32], sides: &[i8]) -> Self {
        let mut votes = vec![0; END_WORDS];
        for (&word, &side) in words.iter().zip(sides) {
            let (at_start, at_end) = if side > 0 { (0b01, 0b1000) } else { (0b10, 0b0100) };
            votes[word as usize % END_WORDS] |= at_start;
            votes[reverse_complement(word, END_WORD) as usize] |= at_end;
        }
        Self { votes: votes.try_into().expect("an entry for each word") }
    }

    fn of_read(&self, scanner: &mut Words, text: &[u8]) -> [i32; 2] {
        // Each strand's count has its own half.
        const COUNTS: [u32; 4] = [0, 1, 1 << 16, 0];
        let mut counts = 0;
        for (end, shift) in ends(text).into_iter().zip([0, 2]) {
            let vote = |&word: &u32| {
                COUNTS[usize::from(self.votes[word as usize % END_WORDS] >> shift & 3)]
            };
            scanner.scan(end, |_, words| counts += words.iter().map(vote).sum::<u32>());
        }
        [counts as u16, (counts >> 16) as u16].map(i32::from)
    }

    /// For each read, the votes for sense and for antisense.
    pub fn count(&self, texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<[i32; 2]>> {
        let each = texts.par_iter().map_init(
            || Words::new(END_WORD),
            |scanner, text| monitor.check().map(|()| self.of_read(scanner, text)),
        );
        each.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_primer_gives_the_same_word_at_either_end() {
        let texts: [&[u8]; 3] =
            [b"ACGGTCATGCNNNNNNNNNN", b"TTTTTTTTTTGCATGACCGT", b"TTTTTTTTTTCCCCCCCCCC"];
        let (words, rows) = common_end_words(&texts, 2, 100);
        assert_eq!(
            (&words[..], &rows[..]),
            (&[0b00_01_10_10_11_01_00_11_10_01][..], &[1, -1, 0][..])
        );
        let votes = EndVotes::new(&words, &[1]).count(&texts, &Monitor::default()).unwrap();
        assert_eq!(votes, [[1, 0], [0, 1], [0, 0]]);
    }
}
