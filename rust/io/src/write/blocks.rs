//! Alignments as MAF or aligned FASTA.

use super::put;
use crate::aligned::PAIR_MARK;
use seqgrain_core::{Alignments, GAP};
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum BlockFormat {
    Maf,
    /// Pairs are marked as such in their headers, so that they read back as pairs.
    Fasta,
}

pub(super) fn put_fasta_row(text: &mut Vec<u8>, name: &[u8], pair: Option<usize>, row: &[u8]) {
    text.push(b'>');
    text.extend_from_slice(name);
    if let Some(index) = pair {
        put!(text, "{PAIR_MARK}{}", index + 1);
    }
    text.push(b'\n');
    text.extend_from_slice(row);
    text.push(b'\n');
}

pub fn blocks(all: &Alignments, range: Range<usize>, format: BlockFormat) -> Vec<u8> {
    let (mut text, mut name) = (Vec::new(), Vec::new());
    for block in range {
        // MAF has no way to write an empty row.
        if matches!(format, BlockFormat::Maf) && all.width(block) == 0 {
            continue;
        }
        let rows = all.block(block);
        for (place, row) in rows.clone().enumerate() {
            name.clear();
            match all.names.is_empty() || all.names.get(row).is_empty() {
                true => {
                    put!(&mut name, "{}.{}", if place == 0 { "target" } else { "query" }, block + 1)
                }
                false => name.extend_from_slice(all.names.get(row)),
            }
            let row = all.rows.get(row);
            match format {
                BlockFormat::Fasta => {
                    put_fasta_row(&mut text, &name, (rows.len() == 2).then_some(block), row)
                }
                BlockFormat::Maf => {
                    let letters = row.iter().filter(|&&letter| letter != GAP).count();
                    text.extend_from_slice(if place == 0 { b"\na\ns " } else { b"s " });
                    text.extend_from_slice(&name);
                    put!(&mut text, " 0 {letters} + {letters} ");
                    text.extend_from_slice(row);
                    text.push(b'\n');
                }
            }
        }
    }
    text
}
