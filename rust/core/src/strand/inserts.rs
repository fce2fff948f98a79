//! The part of a read that is the RNA's own, and not the library's or the sequencer's.

use super::ends;
use super::primers::END_WORD;
use crate::words::{Words, reverse_complement};

/// A run at an end must lead by this much, where any other letter costs three.
const SHORTEST_RUN: i32 = 12;

/// The length of the run of G, or of C, with which the letters begin.
fn dark_run<'a>(letters: impl Iterator<Item = &'a u8> + Clone) -> usize {
    let run_of = |base: u8| {
        let (mut score, mut best) = (0, (SHORTEST_RUN - 1, 0));
        for (length, letter) in (1..).zip(letters.clone()) {
            score += if letter | 0x20 == base { 1 } else { -3 };
            if score < -3 || score < best.0 - 15 {
                break;
            }
            best = if score > best.0 { (score, length) } else { best };
        }
        best.1
    };
    run_of(b'g').max(run_of(b'c'))
}

/// Two-colour sequencers read G once a fragment has ended. In a turned read, that is C at the start.
pub fn without_poly_g(text: &[u8]) -> &[u8] {
    let (start, end) = (dark_run(text.iter()), text.len() - dark_run(text.iter().rev()));
    &text[start.min(end)..end]
}

/// Each read without its ends, as far in as they hold any of these words from `common_end_words`.
pub fn inserts<'a>(texts: &[&'a [u8]], words: &[u32]) -> Vec<&'a [u8]> {
    let (mut scanner, mut table) = (Words::new(END_WORD), vec![false; 1 << (2 * END_WORD)]);
    words.iter().for_each(|&word| table[word as usize] = true);
    let insert = |text: &&'a [u8]| {
        let [first, last] = ends(text);
        let (mut start, mut end) = (0, text.len());
        scanner.scan(first, |at, found| {
            if let Some(inmost) = found.iter().rposition(|&word| table[word as usize]) {
                start = at + inmost + END_WORD;
            }
        });
        scanner.scan(last, |at, found| {
            let is_common = |&word: &u32| table[reverse_complement(word, END_WORD) as usize];
            if let Some(inmost) = found.iter().position(is_common) {
                end = end.min(text.len() - last.len() + at + inmost);
            }
        });
        &text[start..end]
    };
    texts.iter().map(insert).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn poly_g_goes_from_either_end_with_its_errors() {
        let run = "GGGGGGAGGGGGGGGGGGGG";
        assert_eq!(without_poly_g(format!("ACGTTAT{run}").as_bytes()), b"ACGTTAT");
        assert_eq!(without_poly_g(b"CCCCCCCCCCCCATATGGGGGGGG"), b"ATATGGGGGGGG");
        assert_eq!(without_poly_g(run.as_bytes()), b"");
    }

    #[test]
    fn an_insert_lies_between_the_inmost_common_words() {
        let text = b"TTAAAAAAAAACGATTACAGATTACAGTTTTTTTTTCC";
        assert_eq!(inserts(&[text], &[1]), [b"GATTACAGATTACA"]);
    }
}
