//! The lines of a SAM header that stay true of reads without their alignments.

use crate::write::put;
use borsh::{BorshDeserialize, BorshSerialize};

/// The first line, read groups, programs and comments.
#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct SamHeader(Vec<Vec<u8>>);

/// A line's type and its ID, or all of a line that has none.
fn identity(line: &[u8]) -> (&[u8], &[u8]) {
    let id = line.split(|&byte| byte == b'\t').find_map(|field| field.strip_prefix(b"ID:"));
    (&line[..3], id.unwrap_or(if line.starts_with(b"@HD") { b"" } else { line }))
}

impl SamHeader {
    pub(crate) fn add(&mut self, line: &[u8]) {
        if [b"@HD", b"@RG", b"@PG", b"@CO"].iter().any(|kind| line.starts_with(*kind)) {
            self.0.push(line.to_vec());
        }
    }

    /// Of the lines with one ID, the first is kept.
    pub fn merge(&mut self, other: &Self) {
        if self != other {
            let mut seen = std::collections::HashSet::new();
            let all = self.0.iter().chain(&other.0);
            self.0 = all.filter(|line| seen.insert(identity(line))).cloned().collect();
        }
    }

    /// The whole header of a file of unaligned reads, with seqgrain as the last program.
    pub fn text(&self) -> Vec<u8> {
        let mut text = b"@HD\tVN:1.6\tSO:unknown".to_vec();
        let (first, others): (Vec<_>, _) = self.0.iter().partition(|line| line.starts_with(b"@HD"));
        // A maker's own fields, such as PacBio's version, are in lower case.
        for field in first.iter().take(1).flat_map(|line| line.split(|&byte| byte == b'\t')) {
            if field.first().is_some_and(u8::is_ascii_lowercase) {
                text.extend([b"\t", field].concat());
            }
        }
        text.push(b'\n');
        others.into_iter().for_each(|line| text.extend([line, &b"\n"[..]].concat()));
        let programs = self.0.iter().map(|line| identity(line)).filter(|(kind, _)| kind == b"@PG");
        let programs = Vec::from_iter(programs.map(|(_, id)| String::from_utf8_lossy(id)));
        put!(&mut text, "@PG\tID:seqgrain");
        if programs.iter().any(|id| id == "seqgrain") {
            put!(&mut text, ".{}", programs.len());
        }
        programs.last().into_iter().for_each(|id| put!(&mut text, "\tPP:{id}"));
        put!(&mut text, "\tPN:seqgrain\tVN:{}\n", env!("CARGO_PKG_VERSION"));
        text
    }
}
