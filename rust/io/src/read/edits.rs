//! Gapped rows from the descriptions of a mapped read that SAM and PAF share.

use super::reference::{WRONG_REFERENCE, differ};
use super::{Described, number};
use crate::input::excerpt;
use crate::symbols::push_tidy;
use crate::{LeftOut, Reason};
use seqgrain_core::{Blocks, GAP, Intron, Locus};

pub(super) fn take<'a>(letters: &mut &'a [u8], count: usize, of: &str) -> Described<&'a [u8]> {
    letters
        .split_off(..count)
        .ok_or_else(|| format!("the alignment runs beyond the end of the {of}"))
}

/// Where an alignment starts, along the reference's forward strand.
pub(super) struct Placement<'a> {
    pub target_name: &'a [u8],
    pub target_start: u64,
    pub target_length: Option<u64>,
    pub read_name: &'a [u8],
    /// The read's letters before and after the alignment, as it lies on the reference.
    pub clipped: [u64; 2],
    pub reverse: bool,
    /// Whether this is a further piece of a split read, which its first piece shows as clipped.
    pub supplementary: bool,
}

/// The two rows of a mapped read, along the reference's forward strand. Its buffers are reused.
#[derive(Default)]
pub(super) struct Rows {
    pub target: Vec<u8>,
    pub query: Vec<u8>,
    /// The letters of each sequence that the rows span.
    pub target_size: u64,
    pub query_size: u64,
    introns: Vec<Intron>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.target.clear();
        self.query.clear();
        self.introns.clear();
        (self.target_size, self.query_size) = (0, 0);
    }

    /// Adds columns. An empty side is a gap.
    #[inline]
    pub fn add(&mut self, target: &[u8], query: &[u8]) {
        let length = self.target.len() + target.len().max(query.len());
        for (row, letters) in [(&mut self.target, target), (&mut self.query, query)] {
            row.extend_from_slice(letters);
            row.resize(length, GAP);
        }
        self.target_size += target.len() as u64;
        self.query_size += query.len() as u64;
    }

    pub fn add_intron(&mut self, length: u64) {
        self.introns.push(Intron { block: 0, column: self.target.len(), length });
        self.target_size += length;
    }

    /// From minimap2's cs tag. Its short form omits the matched letters, so it needs the
    /// aligned part of the reference or of the read.
    pub fn add_cs(
        &mut self,
        tag: &[u8],
        mut reference: Option<&[u8]>,
        mut read: Option<&[u8]>,
    ) -> Described<()> {
        for edit in tag.chunk_by(|_, next| next.is_ascii_alphanumeric()) {
            let (target, query): (&[u8], &[u8]) = match edit {
                [b':', digits @ ..] => {
                    let mut known = reference.or(read).ok_or(
                        "a short cs tag omits the matched letters: give --reference \
                         (reference=), or map with --cs=long",
                    )?;
                    let same = take(&mut known, number(digits)? as usize, "sequence")?;
                    (same, same)
                }
                [b'=', same @ ..] => (same, same),
                [b'*', _, _] => (&edit[1..2], &edit[2..]),
                [b'+', inserted @ ..] => (&[], inserted),
                [b'-', deleted @ ..] => (deleted, &[]),
                [b'~', _, _, digits @ .., _, _] => {
                    let length = number(digits)?;
                    let skip = |rest| take(rest, length as usize, "reference");
                    reference.as_mut().map(skip).transpose()?;
                    self.add_intron(length);
                    continue;
                }
                _ => return Err(format!("{} is not part of a cs tag", excerpt(edit))),
            };
            reference.as_mut().map(|rest| take(rest, target.len(), "reference")).transpose()?;
            read.as_mut().map(|rest| take(rest, query.len(), "read")).transpose()?;
            self.add(target, query);
        }
        Ok(())
    }

    /// Writes the mismatched and deleted letters of an MD tag into the reference's row.
    pub fn apply_md(&mut self, tag: &[u8]) -> Described<()> {
        const DISAGREES: &str = "the MD tag disagrees with the CIGAR; `samtools calmd` renews it";
        let (row, mut column) = (&mut self.target[..], 0);
        let skipped: u64 = self.introns.iter().map(|intron| intron.length).sum();
        let has_gaps = row.len() as u64 != self.target_size - skipped;
        // Moves over this many of the reference's letters, and then over any gap.
        let pass = |row: &[u8], column: usize, count: usize| match has_gaps {
            false => Some(column + count).filter(|&end| end <= row.len()),
            true => (column..=row.len()).filter(|&at| row.get(at) != Some(&GAP)).nth(count),
        };
        let mut matches: usize = 0;
        for &symbol in tag {
            if symbol.is_ascii_digit() {
                matches = (10 * matches + usize::from(symbol - b'0')).min(1 << 40);
            } else if symbol != b'^' {
                column = pass(row, column, std::mem::take(&mut matches)).ok_or(DISAGREES)?;
                *row.get_mut(column).ok_or(DISAGREES)? = symbol;
                column += 1;
            }
        }
        if pass(row, column, matches) == Some(row.len()) { Ok(()) } else { Err(DISAGREES.into()) }
    }

    /// Puts the reference's own letters in its row. If a `tag` gave the letters that are there,
    /// they must agree.
    pub fn apply_reference(
        &mut self,
        letters: &[u8],
        start: u64,
        tag: Option<&str>,
    ) -> Described<()> {
        if start + self.target_size > letters.len() as u64 {
            return Err(format!(
                "the alignment runs beyond the reference's end; {WRONG_REFERENCE}"
            ));
        }
        let (mut position, mut introns) = (start as usize, self.introns.iter().peekable());
        for (column, symbol) in self.target.iter_mut().enumerate() {
            while let Some(intron) = introns.next_if(|intron| intron.column == column) {
                position += intron.length as usize;
            }
            if *symbol == GAP {
                continue;
            }
            let Some(own) = letters.get(position).map(u8::to_ascii_uppercase) else { break };
            let stated = std::mem::replace(symbol, own).to_ascii_uppercase();
            position += 1;
            if let Some(tag) = tag.filter(|_| stated != own && differ(stated, own)) {
                let (stated, own) = (char::from(stated), char::from(own));
                return Err(format!(
                    "the {tag} tag disagrees with the reference at position {position}, where it \
                     has {stated} and the reference {own}; {WRONG_REFERENCE}"
                ));
            }
        }
        Ok(())
    }

    /// Adds the rows to `blocks`, in the orientation in which the read was sequenced.
    pub fn finish(&mut self, placement: &Placement, blocks: &mut Blocks, left_out: &mut LeftOut) {
        let Placement { target_start, clipped: [before, after], reverse, .. } = *placement;
        let target = Locus {
            start: target_start,
            size: self.target_size,
            reverse: false,
            source_length: placement.target_length,
        };
        let source_length = Some(before + self.query_size + after);
        let query = Locus { start: before, size: self.query_size, reverse, source_length };
        match placement.supplementary {
            true => left_out.take_back(Reason::Clipped, self.query_size as usize),
            false => left_out.add(Reason::Clipped, (before + after) as usize),
        }
        for intron in &self.introns {
            left_out.add(Reason::Intron, intron.length as usize);
            blocks.introns.push(Intron { block: blocks.len(), ..*intron });
        }
        blocks.loci.extend([target, query]);
        for (name, row) in
            [(placement.target_name, &self.target), (placement.read_name, &self.query)]
        {
            blocks.names.push(name);
            push_tidy(&mut blocks.rows, row);
        }
        if reverse {
            blocks.turn(blocks.len());
        }
    }
}
