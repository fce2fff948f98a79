//! UCSC's AXT: a summary line, then two rows.

use crate::Input;
use seqgrain_core::{Alignments, Result};

/// The two names on a summary line.
pub(crate) fn names(line: &[u8]) -> Option<[&[u8]; 2]> {
    let fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    match fields.take(8).collect::<Vec<_>>()[..] {
        [number, target, _, _, query, _, _, b"+" | b"-"] if number[0].is_ascii_digit() => {
            Some([target, query])
        }
        _ => None,
    }
}

/// Adds the rows of the next block. False at the end.
pub(crate) fn read_block(input: &mut Input, blocks: &mut Alignments) -> Result<bool> {
    while input.advance()? {
        if input.line()[0] == b'#' {
            continue;
        }
        let Some(names) = names(input.line()) else {
            return Err(input.error(format!("{} is not an AXT summary line", input.excerpt())));
        };
        names.iter().for_each(|name| blocks.names.push(name));
        for _ in 0..2 {
            if !input.advance()? || input.line()[0].is_ascii_digit() {
                return Err(input.error("a block lacks a row; is the file cut off?"));
            }
            blocks.rows.push(input.line());
        }
        return Ok(true);
    }
    Ok(false)
}
