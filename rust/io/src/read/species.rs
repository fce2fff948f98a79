//! Keeps the rows of the species that the user asked for.

use crate::{LeftOut, Reason};
use seqgrain_core::Blocks;
use std::collections::BTreeSet;

/// How many other names are remembered, to suggest when a species is not found.
const NAMES_SHOWN: usize = 30;

/// Keeps the first row of each `wanted` species in the open block, if that leaves a pair.
/// Adds to `met` those that it has, and the first few of the others.
pub(super) fn select(
    wanted: &[String],
    blocks: &mut Blocks,
    met: &mut BTreeSet<String>,
    left_out: &mut LeftOut,
) -> bool {
    let rows = blocks.block(blocks.len());
    let is_of = |row: usize, species: &String| {
        matches!(blocks.names.get(row).strip_prefix(species.as_bytes()), Some([] | [b'.', ..]))
    };
    let mut kept = Vec::new();
    for species in wanted {
        if let Some(row) = rows.clone().find(|&row| is_of(row, species)) {
            kept.push(row);
            if !met.contains(species) {
                met.insert(species.clone());
            }
        }
    }
    for row in rows.filter(|row| !kept.contains(row)) {
        let is_copy = wanted.iter().any(|species| is_of(row, species));
        if !is_copy && met.len() < NAMES_SHOWN {
            let name = String::from_utf8_lossy(blocks.names.get(row));
            met.insert(name.split('.').next().unwrap_or_default().into());
        }
        if kept.len() > 1 {
            left_out.add(if is_copy { Reason::RepeatedSpecies } else { Reason::OtherSpecies }, 1);
        }
    }
    if kept.len() < 2 {
        left_out.add(Reason::LacksSpecies, 1);
        kept.clear();
    }
    blocks.keep_open_rows(&kept);
    !kept.is_empty()
}
