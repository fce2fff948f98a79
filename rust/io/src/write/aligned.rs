//! Alignments as MAF, AXT, aligned FASTA or Stockholm.

use super::{put, put_field};
use seqgrain_core::{Blocks, GAP, Locus, MISSING, count_letters};
use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

/// The word in a FASTA header that marks a file as consecutive pairs.
pub(crate) const PAIR_MARK: &str = " pair=";

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum AlignedFormat {
    Maf,
    Axt,
    /// Pairs are marked as such in their headers, so that they read back as pairs.
    Fasta,
    Stockholm,
}

/// Some blocks as text. `written` blocks came before the first of `all`. An error gives the
/// reason why the format cannot hold a block.
pub fn aligned(
    all: &Blocks,
    range: Range<usize>,
    format: AlignedFormat,
    written: usize,
    nucleotides: bool,
) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    for index in range {
        let number = written + index + 1;
        let rows = all.block(index);
        // AXT keeps the target forward. A format without strands must hold the query's own.
        let wrong_way = match format {
            AlignedFormat::Maf => false,
            AlignedFormat::Axt => all.loci.get(rows.start).is_some_and(|locus| locus.reverse),
            _ => all.has_reversed_query(index),
        };
        let mut turned;
        let block = match wrong_way && nucleotides {
            false => Block { all, index, number },
            true => {
                turned = all.select([index]);
                turned.turn(0);
                Block { all: &turned, index: 0, number }
            }
        };
        match format {
            AlignedFormat::Maf | AlignedFormat::Axt if block.has_inserts() => {
                return Err(format!(
                    "alignment {number} has unaligned insert columns, which only FASTA and \
                     Stockholm can mark"
                ));
            }
            AlignedFormat::Axt if rows.len() != 2 => {
                return Err(format!(
                    "alignment {number} has {} rows, and AXT holds pairs",
                    rows.len()
                ));
            }
            AlignedFormat::Maf | AlignedFormat::Axt => block.put_exons(&mut text, format),
            AlignedFormat::Fasta => block.put_fasta(&mut text),
            AlignedFormat::Stockholm => block.put_stockholm(&mut text),
        }
    }
    Ok(text)
}

struct Block<'a> {
    all: &'a Blocks,
    index: usize,
    number: usize,
}

impl Block<'_> {
    fn rows(&self) -> Range<usize> {
        self.all.block(self.index)
    }

    fn has_inserts(&self) -> bool {
        let has =
            |row: &[u8]| row.iter().fold(false, |seen, symbol| seen | symbol.is_ascii_lowercase());
        self.rows().any(|row| has(self.all.rows.get(row)))
    }

    fn name(&self, row: usize) -> Cow<'_, [u8]> {
        if !self.all.names.is_empty() && !self.all.names.get(row).is_empty() {
            return self.all.names.get(row).into();
        }
        let role = if row == self.rows().start { "target" } else { "query" };
        [role, ".", itoa::Buffer::new().format(self.number)].concat().into_bytes().into()
    }

    /// Neither MAF nor AXT can skip an intron, so each exon is a block of its own.
    fn put_exons(&self, text: &mut Vec<u8>, format: AlignedFormat) {
        let introns = self.all.introns_of(self.index);
        let mut loci: Vec<Locus> = self.rows().map(|row| self.locus(row)).collect();
        let ends = introns.iter().map(|intron| (intron.column, intron.length));
        let mut start = 0;
        for (end, skipped) in ends.chain([(self.all.width(self.index), 0)]) {
            let parts = self.rows().map(|row| &self.all.rows.get(row)[start..end]);
            if !introns.is_empty() {
                loci.iter_mut()
                    .zip(parts.clone())
                    .for_each(|(locus, part)| locus.size = count_letters(part));
            }
            match format {
                // Neither has a way to write an empty row.
                _ if start == end => {}
                AlignedFormat::Axt => self.put_axt(text, &loci, parts),
                _ => self.put_maf(text, &loci, parts),
            }
            loci.iter_mut().for_each(|locus| locus.start += locus.size);
            if let Some(target) = loci.first_mut() {
                target.start += skipped;
            }
            start = end;
        }
    }

    fn locus(&self, row: usize) -> Locus {
        let whole = || Locus::whole(count_letters(self.all.rows.get(row)));
        let locus = self.all.loci.get(row).copied().unwrap_or_else(whole);
        Locus { source_length: Some(locus.least_source_length()), ..locus }
    }

    fn put_maf<'a>(
        &self,
        text: &mut Vec<u8>,
        loci: &[Locus],
        parts: impl Iterator<Item = &'a [u8]>,
    ) {
        text.extend_from_slice(b"\na\n");
        for ((row, locus), part) in self.rows().zip(loci).zip(parts) {
            text.extend_from_slice(b"s ");
            text.extend_from_slice(&self.name(row));
            put_field(text, b' ', locus.start);
            put_field(text, b' ', locus.size);
            text.extend_from_slice(&[b' ', locus.strand() as u8]);
            put_field(text, b' ', locus.least_source_length());
            text.push(b' ');
            text.extend_from_slice(part);
            text.push(b'\n');
        }
    }

    fn put_axt<'a>(
        &self,
        text: &mut Vec<u8>,
        loci: &[Locus],
        parts: impl Iterator<Item = &'a [u8]>,
    ) {
        put!(text, "{}", self.number - 1);
        for (row, locus) in self.rows().zip(loci) {
            text.push(b' ');
            text.extend_from_slice(&self.name(row));
            put!(text, " {} {}", locus.start + 1, locus.start + locus.size);
        }
        put!(text, " {} 0\n", loci[1].strand());
        for part in parts {
            text.extend_from_slice(part);
            text.push(b'\n');
        }
        text.push(b'\n');
    }

    /// Whether each column is an insert. Empty if none is.
    fn insert_columns(&self) -> Vec<bool> {
        let is_insert =
            |at: usize| self.rows().any(|row| self.all.rows.get(row)[at].is_ascii_lowercase());
        (0..if self.has_inserts() { self.all.width(self.index) } else { 0 })
            .map(is_insert)
            .collect()
    }

    /// As A2M has it, with `?` for missing data.
    fn put_row(&self, text: &mut Vec<u8>, row: usize, inserts: &[bool]) {
        let start = text.len();
        text.extend(self.all.rows.get(row).iter().map(|&s| if s == MISSING { b'?' } else { s }));
        for (symbol, _) in text[start..].iter_mut().zip(inserts).filter(|(_, insert)| **insert) {
            *symbol = if *symbol == GAP { b'.' } else { symbol.to_ascii_lowercase() };
        }
        text.push(b'\n');
    }

    fn put_fasta(&self, text: &mut Vec<u8>) {
        let inserts = self.insert_columns();
        for row in self.rows() {
            text.push(b'>');
            text.extend_from_slice(&self.name(row));
            if self.rows().len() == 2 {
                put!(text, "{PAIR_MARK}{}", self.number);
            }
            text.push(b'\n');
            self.put_row(text, row, &inserts);
        }
    }

    fn put_stockholm(&self, text: &mut Vec<u8>) {
        let (inserts, mut taken) = (self.insert_columns(), HashSet::new());
        text.extend_from_slice(b"# STOCKHOLM 1.0\n");
        for (row, number) in self.rows().zip(1..) {
            // A repeated name would continue its row, and one that starts with # would be markup.
            let mut name = self.name(row).into_owned();
            while name[0] == b'#' || !taken.insert(name.clone()) {
                name.splice(..0, format!("{number}|").bytes());
            }
            text.extend(name.iter().chain(b" "));
            self.put_row(text, row, &inserts);
        }
        if !inserts.is_empty() {
            text.extend_from_slice(b"#=GC RF ");
            text.extend(
                inserts.iter().map(|&insert| if insert { b'.' } else { b'x' }).chain(*b"\n"),
            );
        }
        text.extend_from_slice(b"//\n");
    }
}
