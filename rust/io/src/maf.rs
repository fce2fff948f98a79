//! The multiple alignment format of UCSC and LAST.

use crate::Input;
use crate::records::first_word;
use fearless_simd::dispatch;
use seqgrain_core::{Alignments, Result, simd};

/// The name and text of an `s` line, if it has seven fields.
fn row(line: &[u8]) -> Option<(&[u8], &[u8])> {
    // The starts and ends of the fields after the first, found from masks of 64 bytes.
    let (mut edges, mut found, mut blank_before) = ([0; 12], 0, 0);
    dispatch!(simd::level(), simd => for start in (0..line.len()).step_by(64) {
        let [spaces, tabs] = simd::masks(simd, line, start, *b" \t");
        let blank = spaces | tabs;
        let mut changes = blank ^ (blank << 1 | blank_before);
        while changes != 0 {
            edges[found.min(11)] = start + changes.trailing_zeros() as usize;
            (found, changes) = (found + 1, changes & (changes - 1));
        }
        blank_before = blank >> 63;
    });
    (found == 12).then(|| (&line[edges[1]..edges[2]], &line[edges[11]..]))
}

/// Adds the rows of the next block. False at the end.
pub(crate) fn read_block(input: &mut Input, blocks: &mut Alignments) -> Result<bool> {
    let (first, mut started) = (blocks.rows.len(), false);
    while input.advance()? {
        let kind = match input.line() {
            [letter, b' ', ..] => std::slice::from_ref(letter),
            line => first_word(line),
        };
        match kind {
            b"a" if started => {
                input.hold();
                break;
            }
            b"a" => started = true,
            b"s" if started => {
                let Some((name, text)) = row(input.line()) else {
                    return Err(
                        input.error(format!("an 's' line needs 7 fields: {}", input.excerpt()))
                    );
                };
                let start = blocks.rows.bytes.len();
                blocks.names.push(name);
                blocks.rows.push(text);
                // A dot repeats the first row's letter.
                if blocks.rows.len() > first + 1 && memchr::memchr(b'.', text).is_some() {
                    let above = blocks.rows.get(first).to_vec();
                    let letters = blocks.rows.bytes[start..].iter_mut().zip(above);
                    letters
                        .filter(|(letter, _)| **letter == b'.')
                        .for_each(|(letter, above)| *letter = above);
                }
            }
            [b'#', ..] | b"track" | b"i" | b"e" | b"q" | b"p" | b"c" | b"r" => {}
            _ => {
                return Err(
                    input.error(format!("{} is not a line of a MAF block", input.excerpt()))
                );
            }
        }
    }
    if started && blocks.rows.len() == first {
        return Err(input.error("a block has no 's' lines; is the file cut off?"));
    }
    Ok(started)
}
