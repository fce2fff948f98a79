//! Batches of results as text. The caller owns the files.

mod blocks;
mod hits;
mod reads;

pub use blocks::{BlockFormat, blocks};
pub use hits::{HitFormat, TABLE_HEADER, hits};
pub use reads::{calls, oriented};

use flate2::{Compression, write::GzEncoder};
use rayon::prelude::*;
use std::io::Write;

/// Appends formatted text to a `Vec`, which cannot fail.
macro_rules! put {
    ($text:expr, $($arguments:tt)*) => {
        std::io::Write::write_fmt($text, format_args!($($arguments)*)).expect("a Vec takes all")
    };
}
use put;

/// Adds a name to a table so that a spreadsheet reads it as text, never as a formula.
fn put_cell(text: &mut Vec<u8>, name: &[u8]) {
    if matches!(name.first(), Some(b'=' | b'+' | b'-' | b'@' | b'"')) {
        text.push(b'\'');
    }
    text.extend_from_slice(name);
}

/// Table lines for the k-mers from number `first` on, leaving out those never seen.
pub fn kmers(k: usize, first: usize, counts: &[u64]) -> Vec<u8> {
    let mut text = Vec::new();
    for (word, count) in (first..).zip(counts).filter(|(_, count)| **count > 0) {
        text.extend((0..k).rev().map(|place| b"ACGT"[word >> (2 * place) & 3]));
        text.push(b'\t');
        text.extend_from_slice(itoa::Buffer::new().format(*count).as_bytes());
        text.push(b'\n');
    }
    text
}

/// Compresses on the current pool, as several gzip members.
pub fn gzip(text: &[u8]) -> Vec<u8> {
    let member = |chunk: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(chunk).and_then(|()| encoder.finish()).expect("a Vec takes all")
    };
    if text.is_empty() {
        member(text)
    } else {
        text.par_chunks(1 << 18).map(member).collect::<Vec<_>>().concat()
    }
}
