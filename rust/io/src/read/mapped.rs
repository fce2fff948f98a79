//! The records of SAM and BAM as alignments.

use super::edits::{Placement, Rows, take};
use super::reference::{WRONG_REFERENCE, differ};
use super::sam::{Record, SamReader};
use super::{Described, Options};
use crate::{LeftOut, Reason};
use noodles_sam::alignment::record::cigar::op::Kind;
use seqgrain_core::{Blocks, GAP, Result};

/// A longer deletion is a damaged record, and its row would take the memory.
const MAX_DELETION: usize = 1 << 28;

/// Adds the rows of the next alignment. False at the end.
pub(super) fn read_block(
    reader: &mut SamReader,
    rows: &mut Rows,
    options: &Options,
    blocks: &mut Blocks,
    left_out: &mut LeftOut,
) -> Result<bool> {
    while reader.advance()? {
        let record = &reader.record;
        let lacks = || match (record.letters.is_empty(), record.cigar.is_empty()) {
            (true, _) => Some(Reason::NoSequence),
            (_, true) => Some(Reason::NoCigar),
            _ => (record.target_name.is_empty() || record.start.is_none())
                .then_some(Reason::Unmapped),
        };
        if let Some(reason) = options.excludes(record.flags, record.mapq).or_else(lacks) {
            left_out.add(reason, 1);
            continue;
        }
        let placement = build_rows(record, options, rows).map_err(|why| reader.error(why))?;
        rows.finish(&placement, blocks, left_out);
        return Ok(true);
    }
    Ok(false)
}

/// Lays the read out by its CIGAR. The reference's row is a copy of it, with N in deletions.
/// Returns the letters clipped from each end.
fn lay_out(record: &Record, rows: &mut Rows) -> Described<[u64; 2]> {
    let (mut rest, mut clipped) = (&record.letters[..], [0; 2]);
    rows.clear();
    for op in &record.cigar {
        let length = op.len();
        let read = if op.kind().consumes_read() { take(&mut rest, length, "read")? } else { &[] };
        match op.kind() {
            _ if length > MAX_DELETION => {
                return Err(format!("a CIGAR operation of {length} letters"));
            }
            Kind::SoftClip | Kind::HardClip => {
                clipped[usize::from(!rows.target.is_empty())] += length as u64
            }
            Kind::Pad => {}
            Kind::Skip => rows.add_intron(length as u64),
            Kind::Insertion => rows.add(&[], read),
            Kind::Deletion => rows.add(&vec![b'N'; length], &[]),
            _ => rows.add(read, read),
        }
    }
    match rest.len() {
        0 => Ok(clipped),
        count => Err(format!("the CIGAR leaves {count} of the read's letters unplaced")),
    }
}

fn build_rows<'a>(
    record: &'a Record,
    options: &Options,
    rows: &mut Rows,
) -> Described<Placement<'a>> {
    let (clipped, target_start) = (lay_out(record, rows)?, record.start.unwrap_or(0));
    let tag = if !record.md.is_empty() {
        rows.apply_md(&record.md).map(|()| "MD")
    } else if !record.cs.is_empty() {
        apply_cs(&record.cs, rows).map(|()| "cs")
    } else {
        Err("no MD or cs tag, so the reference's letters are unknown; give --reference \
             (reference=)"
            .into())
    };
    if let Some(reference) = &options.reference {
        // A tag that does not fit its own CIGAR is stale, as after trimming, and proves nothing.
        if tag.is_err() {
            lay_out(record, rows)?;
        }
        let letters = reference.get(&record.target_name, record.target_length)?;
        rows.apply_reference(letters, target_start, tag.as_deref().ok())?;
        let same = rows.query.iter_mut().zip(&rows.target).filter(|(base, _)| **base == b'=');
        same.for_each(|(base, own)| *base = *own);
        if record.md.is_empty() && record.cs.is_empty() {
            check_edit_distance(record, rows)?;
            check_stated_matches(record, rows)?;
        }
    } else if tag.and(Ok(memchr::memchr(b'=', &rows.query).is_some()))? {
        return Err("SEQ has '=' for the reference's letters; give --reference (reference=)".into());
    }
    Ok(Placement {
        target_name: &record.target_name,
        target_start,
        target_length: record.target_length,
        read_name: &record.name,
        clipped,
        reverse: record.flags.is_reverse_complemented(),
        supplementary: record.flags.is_supplementary(),
    })
}

fn apply_cs(tag: &[u8], rows: &mut Rows) -> Described<()> {
    let read: Vec<u8> = rows.query.iter().copied().filter(|&base| base != GAP).collect();
    let sizes = (rows.target_size, rows.query_size);
    rows.clear();
    rows.add_cs(tag, None, Some(&read))?;
    match sizes == (rows.target_size, rows.query_size) {
        true => Ok(()),
        false => Err("the cs tag disagrees with the CIGAR; give --reference (reference=)".into()),
    }
}

/// A CIGAR's `=` says that the read has the reference's letters there. ART writes it over a few of
/// its own errors, so only a fifth of them, and five at least, show a wrong reference.
fn check_stated_matches(record: &Record, rows: &Rows) -> Described<()> {
    let (mut columns, mut stated, mut found) = (rows.target.iter().zip(&rows.query), 0, 0);
    for op in &record.cigar {
        if matches!(op.kind(), Kind::SoftClip | Kind::HardClip | Kind::Pad | Kind::Skip) {
            continue;
        }
        let own = columns.by_ref().take(op.len());
        let different = own.filter(|&(&a, &b)| differ(a, b.to_ascii_uppercase())).count();
        if op.kind() == Kind::SequenceMatch {
            (stated, found) = (stated + op.len(), found + different);
        }
    }
    match found >= 5.max(stated / 5) {
        true => Err(format!(
            "its CIGAR has {stated} matches, but {found} of them differ from the reference; \
             {WRONG_REFERENCE}"
        )),
        false => Ok(()),
    }
}

/// Without MD, NM can show a wrong reference. Trimming may leave NM too high, never too low.
fn check_edit_distance(record: &Record, rows: &Rows) -> Described<()> {
    let columns = rows.target.iter().zip(&rows.query);
    let found = columns.filter(|&(&a, &b)| differ(a, b.to_ascii_uppercase())).count() as i64;
    match record.edit_distance {
        Some(stated) if found > stated => Err(format!(
            "its NM tag is {stated}, but it has {found} mismatches with the reference; \
             {WRONG_REFERENCE}"
        )),
        _ => Ok(()),
    }
}
