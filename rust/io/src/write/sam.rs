//! The aligner's results as SAM or BAM, through noodles.

use super::hits::{Pair, PairedHits, sam_base};
use super::put;
use crate::input::excerpt;
use crate::sam_names;
use noodles_core::Position;
use noodles_sam::Header;
use noodles_sam::alignment::RecordBuf;
use noodles_sam::alignment::io::Write;
use noodles_sam::alignment::record::Flags;
use noodles_sam::alignment::record::cigar::op::{Kind, Op};
use noodles_sam::alignment::record::data::field::Tag;
use noodles_sam::alignment::record_buf::data::field::Value;
use noodles_sam::header::ReferenceSequences;
use noodles_sam::header::record::value::{Map, map::ReferenceSequence};
use seqgrain_core::align::cigar;
use seqgrain_core::{Error, Result};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;
use std::ops::Range;

pub(super) const LONGEST_QUERY_NAME: usize = 254;

/// The header lists every target, so it is complete only after the last record.
pub struct SamWriter {
    binary: bool,
    header: Header,
    /// A hash of each target's letters, to tell a repeated target from another of its name.
    hashes: Vec<u64>,
    /// The records in which a name had to be respelled.
    pub respelled: usize,
}

impl SamWriter {
    /// With `binary`, it gives the bytes of BAM before compression.
    pub fn new(binary: bool) -> Self {
        Self { binary, header: Header::default(), hashes: Vec::new(), respelled: 0 }
    }

    pub fn records(&mut self, all: &PairedHits, pairs: Range<usize>) -> Result<Vec<u8>> {
        let mut added = HashSet::new();
        for index in pairs.clone() {
            let Pair { target, query, .. } = all.as_given(index);
            if added.insert(target.index) {
                self.add_target(target.name, &target.letters).map_err(|why| {
                    let place = all.targets.describe(target.index);
                    Error::Input(format!("{place}: {why}"))
                })?;
            }
            let name = sam_names::query(query.name);
            if name.len() > LONGEST_QUERY_NAME {
                let place = all.queries.describe(query.index);
                return Err(Error::Input(format!(
                    "{place}: SAM allows a name of {LONGEST_QUERY_NAME} characters at most"
                )));
            }
            self.respelled += usize::from(
                *name != *query.name || *sam_names::target(target.name) != *target.name,
            );
        }
        Ok(all.text(pairs, |bytes, pair| {
            let record = self.record(&pair);
            match self.binary {
                true => noodles_bam::io::Writer::from(bytes)
                    .write_alignment_record(&self.header, &record),
                false => noodles_sam::io::Writer::new(bytes)
                    .write_alignment_record(&self.header, &record),
            }
            .expect("the record is valid, and a Vec takes all")
        }))
    }

    fn add_target(&mut self, name: &[u8], letters: &[u8]) -> std::result::Result<(), String> {
        // An empty target has no aligned letter, so no record refers to it.
        let Some(length) = NonZero::new(letters.len()) else { return Ok(()) };
        let mut hasher = DefaultHasher::new();
        letters.to_ascii_uppercase().hash(&mut hasher);
        let entry = self.header.reference_sequences_mut().entry(sam_names::target(name)[..].into());
        let index = entry.index();
        entry.or_insert_with(|| Map::<ReferenceSequence>::new(length));
        self.hashes.resize(self.hashes.len().max(index + 1), hasher.finish());
        match !name.is_empty() && self.hashes[index] == hasher.finish() {
            true => Ok(()),
            false => Err(format!(
                "SAM needs a name of its own for each target, and {} is not",
                excerpt(name)
            )),
        }
    }

    fn record(&self, pair: &Pair) -> RecordBuf {
        let Pair { hit, target, query, significance, is_secondary } = pair;
        let mut record = RecordBuf::default();
        *record.name_mut() =
            (!query.name.is_empty()).then(|| sam_names::query(query.name)[..].into());
        *record.sequence_mut() = Vec::from_iter(query.letters.iter().copied().map(sam_base)).into();
        *record.quality_scores_mut() =
            query.qualities.iter().map(|quality| quality - b'!').collect();
        *record.mapping_quality_mut() = None;
        let mut flags = Flags::empty();
        flags.set(Flags::REVERSE_COMPLEMENTED, hit.reversed);
        flags.set(Flags::SECONDARY, *is_secondary);
        let (edits, md) = pair.differences();
        let data = record.data_mut();
        data.insert(Tag::EDIT_DISTANCE, Value::from(edits));
        data.insert(Tag::ALIGNMENT_SCORE, Value::from(hit.score.round() as i32));
        data.insert(
            Tag::new(b'Z', b'S'),
            Value::from((hit.score as f32).clamp(f32::MIN, f32::MAX)),
        );
        data.insert(Tag::new(b'Z', b'O'), Value::from(u8::from(hit.optimal)));
        if let Some(significance) = significance {
            data.insert(Tag::new(b'Z', b'E'), Value::from(significance.evalue as f32));
        }
        if target.span.len() + query.span.len() == hit.columns as usize {
            // No letter is paired with another.
            *record.flags_mut() = Flags::UNMAPPED | flags;
            *record.mapping_quality_mut() = 0.try_into().ok();
            return record;
        }
        data.insert(Tag::MISMATCHED_POSITIONS, Value::String(md.into()));
        let runs = cigar::runs(&hit.cigar).map(|(length, op)| {
            let kind = match op {
                cigar::Op::Match => Kind::SequenceMatch,
                cigar::Op::Mismatch => Kind::SequenceMismatch,
                cigar::Op::Insertion => Kind::Insertion,
                cigar::Op::Deletion => Kind::Deletion,
            };
            Op::new(kind, length)
        });
        let clip = |length: usize| (length > 0).then(|| Op::new(Kind::SoftClip, length));
        let (before, after) = (clip(query.span.start), clip(query.letters.len() - query.span.end));
        *record.cigar_mut() = before.into_iter().chain(runs).chain(after).collect();
        *record.flags_mut() = flags;
        *record.reference_sequence_id_mut() =
            self.header.reference_sequences().get_index_of(&sam_names::target(target.name)[..]);
        *record.alignment_start_mut() = Position::new(target.span.start + 1);
        record
    }

    /// noodles' own header writer refuses names such as `chr1:1-9(+)`, which samtools takes and
    /// which must match the user's FASTA file.
    pub fn header(&self) -> Vec<u8> {
        let targets = self.header.reference_sequences();
        let mut text = b"@HD\tVN:1.6\tSO:unsorted\n".to_vec();
        for (name, target) in targets {
            put!(&mut text, "@SQ\tSN:{name}\tLN:{}\n", target.length());
        }
        put!(&mut text, "@PG\tID:seqgrain\tPN:seqgrain\tVN:{}\n", env!("CARGO_PKG_VERSION"));
        if self.binary { bam_header(&text, targets) } else { text }
    }
}

pub(super) fn bam_header(text: &[u8], targets: &ReferenceSequences) -> Vec<u8> {
    let count = |number: usize| (number as u32).to_le_bytes();
    let mut bytes = [&b"BAM\x01"[..], &count(text.len()), text, &count(targets.len())].concat();
    for (name, target) in targets {
        bytes.extend(
            [&count(name.len() + 1)[..], name, b"\0", &count(target.length().get())].concat(),
        );
    }
    bytes
}
