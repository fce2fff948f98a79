//! The multiple alignment format of UCSC and LAST.

use crate::Input;
use seqgrain_core::{Alignments, Result};

/// The fields of a line, where the last may be long.
pub(crate) fn fields(mut line: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        line = line.trim_ascii_start();
        let near = line.iter().take(16).position(u8::is_ascii_whitespace);
        let end = near.or_else(|| memchr::memchr2(b' ', b'\t', line)).unwrap_or(line.len());
        line.split_off(..end).filter(|field| !field.is_empty())
    })
}

/// Adds the rows of the next block. False at the end.
pub(crate) fn read_block(input: &mut Input, blocks: &mut Alignments) -> Result<bool> {
    let (first, mut started) = (blocks.rows.len(), false);
    while input.advance()? {
        if started && fields(input.line()).next() == Some(b"a") {
            input.retreat();
            break;
        }
        let mut fields = fields(input.line());
        match fields.next().unwrap_or_default() {
            b"a" => started = true,
            b"s" if started => {
                let (Some(name), Some(text), None) = (fields.next(), fields.nth(4), fields.next()) else {
                    return Err(input.error(format!("an 's' line needs 7 fields: {}", input.excerpt())));
                };
                let start = blocks.rows.bytes.len();
                blocks.names.push(name);
                blocks.rows.push(text);
                // A dot repeats the first row's letter.
                if blocks.rows.len() > first + 1 && memchr::memchr(b'.', text).is_some() {
                    let above = blocks.rows.get(first).to_vec();
                    let letters = blocks.rows.bytes[start..].iter_mut().zip(above);
                    letters.filter(|(letter, _)| **letter == b'.').for_each(|(letter, above)| *letter = above);
                }
            }
            [b'#', ..] | b"track" | b"i" | b"e" | b"q" | b"p" | b"c" | b"r" => {}
            _ => return Err(input.error(format!("{} is not a line of a MAF block", input.excerpt()))),
        }
    }
    if started && blocks.rows.len() == first {
        return Err(input.error("a block has no 's' lines; is the file cut off?"));
    }
    Ok(started)
}
