//! minimap2's PAF, with cs tags.

use crate::edits::{Described, Rows, number, reference_from};
use crate::{Input, Options};
use seqgrain_core::{Alignments, GAP, Result};

/// Adds the rows of the next alignment. False at the end. `previous` is the last read's name.
pub(crate) fn read_block(
    input: &mut Input,
    options: &Options,
    previous: &mut Vec<u8>,
    blocks: &mut Alignments,
) -> Result<bool> {
    while input.advance()? {
        if input.line()[0] != b'#'
            && parse(input.line(), options, previous, blocks).map_err(|why| input.error(why))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn parse(
    line: &[u8],
    options: &Options,
    previous: &mut Vec<u8>,
    blocks: &mut Alignments,
) -> Described<bool> {
    let fields: Vec<&[u8]> = line.split(|&byte| byte == b'\t').collect();
    let [read, _, _, _, strand, target, _, start, end, _, _, _, ref tags @ ..] = fields[..] else {
        return Err(format!("a PAF line needs 12 fields, and this has {}", fields.len()));
    };
    let tag = |prefix: &[u8]| tags.iter().find_map(|tag| tag.strip_prefix(prefix));
    // PAF marks the further parts of a split read as primary too; they follow the first.
    let extra = matches!(tag(b"tp:A:"), Some(b"S" | b"i")) || read == previous;
    if strand == b"*" || (options.primary_only && extra) {
        return Ok(false);
    }
    read.clone_into(previous);
    let cs =
        tag(b"cs:Z:").ok_or("no cs tag, so the letters are unknown; run minimap2 with -c --cs")?;
    let (start, end) = (number(start)?, number(end)?);
    let reference =
        options.reference.as_ref().map(|all| reference_from(all, target, start)).transpose()?;
    let rows = Rows::from_cs(cs, reference, None)?;
    let covered = rows.target.iter().filter(|&&letter| letter != GAP).count();
    if start + covered != end && !cs.contains(&b'~') {
        return Err(format!(
            "the cs tag covers {covered} letters, not {start} to {end}; is the file cut off?"
        ));
    }
    rows.finish([target, read], strand == b"-", blocks);
    Ok(true)
}
