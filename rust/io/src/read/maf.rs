//! The multiple alignment format of UCSC and LAST.

use super::{Described, is_reverse, number};
use crate::Input;
use crate::records::first_word;
use crate::symbols::{is_gap, push_tidy};
use fearless_simd::dispatch;
use seqgrain_core::{Blocks, Locus, MISSING, Result, simd};
use std::ops::Range;

/// The six fields after the `s` of a line, found from masks of 64 bytes.
fn fields(line: &[u8]) -> Option<[Range<usize>; 6]> {
    // The end of the `s`, then each field's start and end. The last one ends with the line.
    let (mut edges, mut found, mut blank_before) = ([line.len(); 13], 0, 0);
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
    (found == 12).then(|| std::array::from_fn(|at| edges[2 * at + 1]..edges[2 * at + 2]))
}

/// Reads up to eight digits as one word, with no branch on their number.
#[inline(always)]
fn number_at(line: &[u8], field: Range<usize>) -> Described<u64> {
    const EACH: u64 = u64::MAX / 255;
    if let (Some(word), 1..=8) = (line[field.start..].first_chunk(), field.len()) {
        let digits = (u64::from_le_bytes(*word) ^ (0x30 * EACH)) << (64 - 8 * field.len());
        if (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH) == 0 {
            let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
            let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
            return Ok((fours & 0xffff) * 10_000 + (fours >> 32));
        }
    }
    number(&line[field])
}

fn count_letters(row: &[u8]) -> u64 {
    row.iter().filter(|&&symbol| !is_gap(symbol)).count() as u64
}

fn add_row(line: &[u8], blocks: &mut Blocks) -> Described<()> {
    let [name, start, size, strand, length, text] =
        fields(line).ok_or("an 's' line needs 7 fields")?;
    let (start, size) = (number_at(line, start)?, number_at(line, size)?);
    let (reverse, length) = (is_reverse(&line[strand])?, number_at(line, length)?);
    let text = &line[text];
    blocks.names.push(&line[name]);
    blocks.loci.extend([Locus { start, size, reverse, source_length: Some(length) }]);
    if !push_tidy(&mut blocks.rows, text) {
        return Ok(());
    }
    let first_start = blocks.rows.start(blocks.block(blocks.len()).start);
    let own_start = blocks.rows.bytes.len() - text.len();
    let (above, row) = blocks.rows.bytes[first_start..].split_at_mut(own_start - first_start);
    // Some programs write a dot for missing data and others for the first row's letter. The size
    // field shows which, since it counts only real letters.
    let are_missing = count_letters(text) == size;
    for column in memchr::memchr_iter(b'.', text) {
        row[column] = above.get(column).copied().filter(|_| !are_missing).unwrap_or(MISSING);
    }
    match count_letters(row) == size {
        true => Ok(()),
        false => Err(format!(
            "a size of {} fits neither dots for missing data nor dots for the first row's letters",
            size
        )),
    }
}

/// Adds the rows of the next block. False at the end.
pub(super) fn read_block(input: &mut Input, blocks: &mut Blocks) -> Result<bool> {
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
            b"s" if started => add_row(input.line(), blocks)
                .map_err(|why| input.error(format!("{why}: {}", input.excerpt())))?,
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
    // Among several rows, one that is cut off shows by its length. A translated row spans codons.
    if blocks.rows.len() == first + 1 {
        let (letters, size) = (count_letters(blocks.rows.get(first)), blocks.loci[first].size);
        if size != letters && size != 3 * letters {
            let why = format!("a row of size {size} has {letters} letters; is the file cut off?");
            return Err(input.error(why));
        }
    }
    Ok(started)
}
