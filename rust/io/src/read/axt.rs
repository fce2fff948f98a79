//! UCSC's AXT: a summary line, then two rows.

use super::{Described, is_reverse, number};
use crate::Input;
use crate::records::words;
use crate::symbols::push_tidy;
use seqgrain_core::{Blocks, Locus, Result};

/// Coordinates count from 1, include their end, and run along the row's own strand.
fn add_summary(line: &[u8], blocks: &mut Blocks) -> Described<()> {
    let fields: Vec<&[u8]> = words(line).take(8).collect();
    let [_, target, target_start, target_end, query, query_start, query_end, strand] = fields[..]
    else {
        return Err("it has too few fields".into());
    };
    for (name, start, end, reverse) in [
        (target, target_start, target_end, false),
        (query, query_start, query_end, is_reverse(strand)?),
    ] {
        let start = number(start)?.saturating_sub(1);
        let size = number(end)?.saturating_sub(start);
        blocks.names.push(name);
        blocks.loci.push(Locus { start, size, reverse, source_length: None });
    }
    Ok(())
}

/// Adds the rows of the next block. False at the end.
pub(super) fn read_block(input: &mut Input, blocks: &mut Blocks) -> Result<bool> {
    while input.advance()? {
        if input.line()[0] == b'#' {
            continue;
        }
        add_summary(input.line(), blocks).map_err(|why| {
            input.error(format!("{} is not an AXT summary line: {why}", input.excerpt()))
        })?;
        for _ in 0..2 {
            if !input.advance()? || input.line()[0].is_ascii_digit() {
                return Err(input.error("a block lacks a row; is the file cut off?"));
            }
            push_tidy(&mut blocks.rows, input.line());
        }
        return Ok(true);
    }
    Ok(false)
}
