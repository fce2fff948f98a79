//! minimap2's PAF, with cs tags.

use super::edits::{Placement, Rows};
use super::{Described, Options, is_reverse, number};
use crate::format::is_paf_line;
use crate::input::excerpt;
use crate::{Input, LeftOut};
use noodles_sam::alignment::record::Flags;
use seqgrain_core::{Blocks, Result};
use std::ops::Range;

/// The last read that was not a further piece of one. PAF does not flag such pieces, and mates
/// share a name too; but a piece lies mostly outside the first, and a mate over the same numbers.
#[derive(Default)]
pub(super) struct LastRead {
    name: Vec<u8>,
    length: u64,
    span: Range<u64>,
}

impl LastRead {
    fn is_continued_by(&mut self, name: &[u8], length: u64, span: Range<u64>) -> bool {
        let shared = span.end.min(self.span.end).saturating_sub(span.start.max(self.span.start));
        let is_piece =
            name == self.name && length == self.length && 2 * shared < span.end - span.start;
        if !is_piece {
            name.clone_into(&mut self.name);
            (self.length, self.span) = (length, span);
        }
        is_piece
    }
}

/// Adds the rows of the next alignment. False at the end.
pub(super) fn read_block(
    input: &mut Input,
    last: &mut LastRead,
    rows: &mut Rows,
    options: &Options,
    blocks: &mut Blocks,
    left_out: &mut LeftOut,
) -> Result<bool> {
    while input.advance()? {
        let line = input.line();
        if line[0] == b'#' && !is_paf_line(line) {
            continue;
        }
        if let Some(placement) =
            parse(line, last, options, rows, left_out).map_err(|why| input.error(why))?
        {
            rows.finish(&placement, blocks, left_out);
            return Ok(true);
        }
    }
    Ok(false)
}

fn parse<'a>(
    line: &'a [u8],
    last: &mut LastRead,
    options: &Options,
    rows: &mut Rows,
    left_out: &mut LeftOut,
) -> Described<Option<Placement<'a>>> {
    let fields: Vec<&[u8]> = line.split(|&byte| byte == b'\t').collect();
    let Some((fields, tags)) = fields.split_first_chunk::<12>() else {
        return Err(format!("a PAF line needs 12 fields, and this has {}", fields.len()));
    };
    let [read_name, read_length, read_start, read_end, strand, ..] = *fields;
    let [.., target_name, target_length, start, end, _, _, mapq] = *fields;
    let tag = |prefix: &[u8]| tags.iter().find_map(|tag| tag.strip_prefix(prefix));
    let flags = match (strand, tag(b"tp:A:")) {
        (b"*", _) => Flags::UNMAPPED,
        (_, Some(b"S" | b"i")) => Flags::SECONDARY,
        _ => Flags::empty(),
    };
    if let Some(reason) = options.excludes(flags, number(mapq)?.min(255) as u8) {
        left_out.add(reason, 1);
        return Ok(None);
    }
    let Some(cs) = tag(b"cs:Z:") else {
        let has = if tag(b"cg:Z:").is_some() { "only a cg tag" } else { "no cs tag" };
        return Err(format!(
            "this PAF has {has}, so the letters are unknown; map again with: minimap2 -c --cs=long"
        ));
    };
    let (target_start, target_length) = (number(start)?, Some(number(target_length)?));
    let reference = options.reference.as_ref().map(|all| all.get(target_name, target_length));
    let reference = reference.transpose()?;
    let from_start = reference.map(|letters| letters.get(target_start as usize..).unwrap_or(&[]));
    rows.clear();
    rows.add_cs(cs, from_start, None)?;
    if let Some(letters) = reference {
        rows.apply_reference(letters, target_start, Some("cs"))?;
    }
    let (read_start, read_end) = (number(read_start)?, number(read_end)?);
    if target_start + rows.target_size != number(end)? || read_start + rows.query_size != read_end {
        return Err(format!(
            "the cs tag of {} covers {} letters of the reference and {} of the read, unlike its \
             coordinates; is the file cut off?",
            excerpt(read_name),
            rows.target_size,
            rows.query_size
        ));
    }
    let (reverse, rest) = (is_reverse(strand)?, number(read_length)?.saturating_sub(read_end));
    let clipped = if reverse { [rest, read_start] } else { [read_start, rest] };
    let supplementary = last.is_continued_by(read_name, number(read_length)?, read_start..read_end);
    Ok(Some(Placement {
        target_name,
        target_start,
        target_length,
        read_name,
        clipped,
        reverse,
        supplementary,
    }))
}
