//! The one rule for what in a sequence's text is letter, gap, position number or comment.
//! docs/formats.md states it for users.

use crate::records::words;
use crate::{LeftOut, Reason};
use fearless_simd::{dispatch, prelude::*, u8x32, u8x64};
use seqgrain_core::alphabet::describe_letter;
use seqgrain_core::{Error, GAP, Ragged, simd};

#[inline(always)]
pub(crate) fn is_gap(symbol: u8) -> bool {
    (symbol == GAP) | (symbol == b'.') | (symbol == b'~')
}

#[inline]
pub(crate) fn has_gaps(text: &[u8]) -> bool {
    memchr::memchr3(GAP, b'.', b'~', text).is_some()
}

/// Adds an aligned row in upper case, with one symbol for gaps. Returns whether it had a dot.
#[inline]
pub(crate) fn push_tidy(rows: &mut Ragged, row: &[u8]) -> bool {
    let start = rows.bytes.len();
    rows.push(row);
    let copy = &mut rows.bytes[start..];
    if row.len() < 32 {
        copy.iter_mut().for_each(|s| *s = if is_gap(*s) { GAP } else { s.to_ascii_uppercase() });
        return row.contains(&b'.');
    }
    let mut has_dot = false;
    dispatch!(simd::level(), simd => for at in (0..row.len()).step_by(32) {
        // An overlapping last vector is faster than a ragged end.
        let at = at.min(row.len() - 32);
        let bytes = u8x32::from_slice(simd, &row[at..at + 32]);
        let (dots, upper) = (bytes.simd_eq(b'.'), (bytes - b'a').simd_lt(26).select(bytes - 32, bytes));
        has_dot |= dots.any_true();
        let gaps = dots | bytes.simd_eq(b'~');
        gaps.select(u8x32::splat(simd, GAP), upper).store_slice(&mut copy[at..at + 32]);
    });
    has_dot
}

/// Which of 64 bytes are neither letters nor the usual marks for gaps and missing data.
#[inline(always)]
fn unusual<S: Simd>(bytes: u8x64<S>) -> u64 {
    ((bytes - b'?').simd_gt(b'~' - b'?') & (bytes - b'*').simd_gt(b'.' - b'*')).to_bitmask()
}

/// The fast path of [`append_line`]: appends symbols and drops white space, up to the first byte
/// that needs its line to be understood. Returns how many bytes it took.
pub(crate) fn append_usual(text: &[u8], symbols: &mut Vec<u8>) -> usize {
    let mut at = 0;
    dispatch!(simd::level(), simd => loop {
        while let Some(chunk) = text.get(at..at + 64) {
            let usual = unusual(u8x64::from_slice(simd, chunk)).trailing_zeros() as usize;
            symbols.extend_from_slice(chunk);
            symbols.truncate(symbols.len() - 64 + usual);
            at += usual;
            if usual < 64 {
                if text[at] != b'\n' {
                    break;
                }
                at += 1;
            }
        }
        let rest = &text[at..text.len().min(at + 64)];
        let mut padded = u8x64::splat(simd, b' ');
        padded.as_mut_slice()[..rest.len()].copy_from_slice(rest);
        let usual = unusual(padded).trailing_zeros() as usize;
        symbols.extend_from_slice(&rest[..usual]);
        at += usual;
        match text.get(at) {
            Some(byte) if byte.is_ascii_whitespace() => at += 1,
            _ => return at,
        }
    })
}

/// What came just before a line, or before the part of it that is left.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Before {
    LineBreak,
    Space,
    Symbol,
}

/// Appends the symbols of one line to a sequence that starts at `start`. A word that starts with
/// `#`, `;` or `//` opens a comment. A number that stands apart beside letters is a position.
pub(crate) fn append_line(
    line: &[u8],
    before: Before,
    symbols: &mut Vec<u8>,
    start: usize,
    left_out: &mut LeftOut,
) -> Result<(), String> {
    let is_number = |word: &[u8]| word.iter().all(u8::is_ascii_digit);
    let is_letter = |symbol: &u8| symbol.is_ascii_alphabetic() || is_gap(*symbol);
    let follows_letters =
        before != Before::LineBreak && symbols[start..].last().is_some_and(is_letter);
    let beside_letters = follows_letters || line.iter().any(is_letter);
    for (index, word) in words(line).enumerate() {
        let stands_apart = index > 0 || before != Before::Symbol;
        if stands_apart && matches!(word, [b'#' | b';', ..] | [b'/', b'/', ..]) {
            left_out.add(Reason::Comment, 1);
            break;
        }
        if stands_apart && beside_letters && is_number(word) {
            left_out.add(Reason::PositionNumber, 1);
            continue;
        }
        let position = symbols.len() - start;
        symbols.extend_from_slice(word);
        match word.iter().position(|byte| !byte.is_ascii_graphic() || b">;".contains(byte)) {
            None => {}
            Some(at) if word[at].is_ascii_graphic() => {
                let mark = char::from(word[at]);
                return Err(format!("{mark:?} inside a line; is a line break missing?"));
            }
            Some(at) => return Err(not_a_letter(&symbols[start..], position + at)),
        }
    }
    Ok(())
}

fn not_a_letter(text: &[u8], position: usize) -> String {
    format!("{} is not a sequence letter", describe_letter(text, position))
}

/// Removes the gaps of a sequence that starts at `start`.
pub(crate) fn ungap(symbols: &mut Vec<u8>, start: usize, left_out: &mut LeftOut) {
    let mut end = start;
    for at in start..symbols.len() {
        symbols[end] = symbols[at];
        end += usize::from(!is_gap(symbols[at]));
    }
    left_out.add(Reason::GapSymbol, symbols.len() - end);
    symbols.truncate(end);
}

/// A letter, or the `*` or `?` that stands for an unknown one.
#[inline(always)]
fn is_plain(symbol: u8) -> bool {
    symbol.is_ascii_alphabetic() | (symbol == b'*') | (symbol == b'?')
}

#[inline(always)]
fn are_plain<S: Simd>(simd: S, text: &[u8]) -> bool {
    let Some(last) = text.len().checked_sub(32) else {
        return text.iter().all(|&symbol| is_plain(symbol));
    };
    let mut plain = true;
    for at in (0..text.len()).step_by(32) {
        let bytes = u8x32::from_slice(simd, &text[at.min(last)..][..32]);
        let letters = ((bytes & 0xdf) - b'A').simd_lt(26);
        plain &= (letters | bytes.simd_eq(b'*') | bytes.simd_eq(b'?')).all_true();
    }
    plain
}

/// The letters of each text, as a file that held it would give them, or None if the texts are all
/// plain. Work with no alphabet to check against needs this, or it would take any symbol for an
/// unknown letter.
pub fn only_letters(
    texts: &[&[u8]],
    left_out: &mut LeftOut,
) -> seqgrain_core::Result<Option<Ragged>> {
    let mut plain = true;
    dispatch!(simd::level(), simd => for text in texts {
        plain &= are_plain(simd, text);
    });
    if plain {
        return Ok(None);
    }
    let mut letters = Ragged::default();
    for (index, text) in texts.iter().enumerate() {
        let (start, fault) = (letters.bytes.len(), |message| Error::Record { index, message });
        for line in text.split(|&byte| byte == b'\n') {
            append_line(line, Before::LineBreak, &mut letters.bytes, start, left_out)
                .map_err(fault)?;
        }
        ungap(&mut letters.bytes, start, left_out);
        if let Some(at) = letters.open().iter().position(|&symbol| !is_plain(symbol)) {
            return Err(fault(not_a_letter(letters.open(), at)));
        }
        letters.close();
    }
    Ok(Some(letters))
}

/// Replaces dots by the first row's letters, where that is what they stand for.
///
/// A program that writes dots for agreement never spells an agreement out, whereas related rows
/// agree in many places. So the letters beside the dots show which is meant.
pub(crate) fn resolve_dots(first: &[u8], rows: &mut [&mut [u8]]) -> Result<(), String> {
    if first.contains(&b'.') {
        return Ok(());
    }
    let (mut dots, mut same, mut different) = (0, 0, 0);
    for row in rows.iter().filter(|row| row.len() == first.len() && row.contains(&b'.')) {
        for (&symbol, above) in row.iter().zip(first) {
            match symbol.to_ascii_uppercase() {
                b'.' => dots += 1,
                GAP | b'~' | b'?' | b'N' | b'X' => {}
                _ if symbol.eq_ignore_ascii_case(above) => same += 1,
                _ => different += 1,
            }
        }
    }
    // Rows of nothing but dots prove nothing, if the other rows spell their agreement out.
    let agrees =
        |row: &[u8]| row.iter().zip(first).any(|(a, b)| !is_gap(*a) && a.eq_ignore_ascii_case(b));
    if different == 0 && rows.iter().any(|row| agrees(row)) {
        return Ok(());
    }
    // Dots for agreement would be at least a tenth of even very distant rows.
    if same == 0 && 9 * dots > different && dots + different >= 4 {
        rows.iter_mut().for_each(|row| copy_into_dots(first, row));
    } else if 10 * same < different && dots > different && different >= 10 {
        return Err("a dot may mean a gap or \"as in the first row\"; write the letters out, and \
                    gaps as '-'"
            .into());
    }
    Ok(())
}

pub(crate) fn copy_into_dots(first: &[u8], row: &mut [u8]) {
    for (symbol, above) in row.iter_mut().zip(first).filter(|(symbol, _)| **symbol == b'.') {
        *symbol = *above;
    }
}
