//! Reads any file of sequences in batches.

use super::fastx::{Fasta, Pieces, read_fastq};
use super::sam::{Purpose, SamReader};
use crate::flags::Kept;
use crate::tags::{Tag, is_of_alignment, turn_letters};
use crate::{Format, Input, LeftOut, Origin, Reason, Records};
use seqgrain_core::Result;
use seqgrain_core::alphabet::reverse_complement;

enum Source {
    Empty,
    Fasta(Fasta),
    Fastq(Input),
    Sam(Box<SamReader>),
}

pub struct SequenceReader {
    file: String,
    source: Source,
    /// The records started so far.
    count: usize,
    /// If set, a long FASTA record comes in pieces that share this many letters.
    pub overlap: Option<usize>,
    /// What has been passed over since the caller last took this.
    pub left_out: LeftOut,
}

impl SequenceReader {
    /// Gives the sequences without their gaps.
    pub fn new(mut input: Input) -> Result<Self> {
        let mut left_out = LeftOut::default();
        let format = Format::of(&mut input, &mut left_out)?;
        Ok(Self { left_out, ..Self::of_format(input, format, false)? })
    }

    pub(super) fn of_format(
        input: Input,
        format: Option<Format>,
        keeps_gaps: bool,
    ) -> Result<Self> {
        let file = input.name.clone();
        let source = match format {
            None => Source::Empty,
            Some(Format::Fasta) => Source::Fasta(Fasta::new(input, keeps_gaps)),
            Some(Format::Fastq) => Source::Fastq(input),
            Some(format @ (Format::Sam | Format::Bam)) => {
                Source::Sam(Box::new(SamReader::new(input, format, Purpose::Reads)?))
            }
            Some(format) => {
                return Err(input.file_error(format!(
                    "is {format}, which holds alignments; sequences come from FASTA, FASTQ, SAM or BAM"
                )));
            }
        };
        Ok(Self { file, source, count: 0, overlap: None, left_out: LeftOut::default() })
    }

    /// Reads from SAM and BAM will have their tags in their headers, and the file's own header.
    pub fn keep_tags(&mut self) {
        if let Source::Sam(reader) = &mut self.source {
            reader.purpose = Purpose::ReadsWithTags;
        }
    }

    /// The next records: at most `most`, and only until they reach `bytes`. Empty at the end.
    pub fn read(&mut self, bytes: usize, most: usize) -> Result<Records> {
        let is_inside =
            |source: &Source| matches!(source, Source::Fasta(f) if f.is_inside_record());
        let skipped = self.count - usize::from(is_inside(&self.source));
        let origins = vec![Origin { file: self.file.clone(), skipped, start: 0 }];
        let mut records = Records { origins, ..Records::default() };
        records.letters.bytes.reserve(if bytes < 1 << 24 { bytes + (1 << 18) } else { 0 });
        let pieces = self.overlap.map(|overlap| Pieces { length: bytes.max(overlap), overlap });
        let size = |r: &Records| r.letters.bytes.len() + r.headers.bytes.len() + 16 * r.len();
        while size(&records) < bytes && records.len() < most {
            let left_out = &mut self.left_out;
            let more = match &mut self.source {
                Source::Empty => false,
                Source::Fasta(fasta) => fasta.read(&mut records, pieces, left_out)?,
                Source::Fastq(input) => read_fastq(input, &mut records, left_out)?,
                Source::Sam(reader) => read_as_sequenced(reader, &mut records, left_out)?,
            };
            if !more || is_inside(&self.source) {
                break;
            }
        }
        if let Source::Sam(reader) = &self.source
            && reader.purpose == Purpose::ReadsWithTags
        {
            records.sam_header.merge(&reader.header);
        }
        self.count = skipped + records.len();
        Ok(records)
    }
}

/// Adds the next read of SAM or BAM as it came from the sequencer, as `samtools fastq` does.
fn read_as_sequenced(
    reader: &mut SamReader,
    records: &mut Records,
    left_out: &mut LeftOut,
) -> Result<bool> {
    while reader.advance()? {
        let record = &mut reader.record;
        let flags = record.flags;
        if flags.is_secondary() {
            left_out.add(Reason::Secondary, 1);
        } else if flags.is_supplementary() {
            left_out.add(Reason::Supplementary, 1);
        } else if record.letters.is_empty() {
            left_out.add(Reason::NoSequence, 1);
        } else if memchr::memchr(b'=', &record.letters).is_some() {
            return Err(reader.error("SEQ has '=' in place of the reference's letters"));
        } else {
            if flags.is_reverse_complemented() {
                reverse_complement(&mut record.letters);
                record.qualities.reverse();
                // MM and ML always refer to the read as it was sequenced.
                record.tags.split_mut(|&byte| byte == b'\t').for_each(turn_letters);
            }
            let kept = Kept::of(flags);
            if kept.mate > 0 {
                record.name.extend([b'/', b'0' + kept.mate]);
            }
            records.headers.bytes.extend_from_slice(&record.name);
            for field in record.tags.split(|&byte| byte == b'\t').filter(|field| !field.is_empty())
            {
                if !flags.is_unmapped() && Tag::parse(field).is_some_and(is_of_alignment) {
                    left_out.add(Reason::AlignmentTag, 1);
                } else {
                    records.headers.bytes.push(b'\t');
                    records.headers.bytes.extend_from_slice(field);
                }
            }
            records.headers.close();
            records.flags.push(&[kept.into()]);
            records.letters.push(&record.letters);
            records.qualities.push(&record.qualities);
            return Ok(true);
        }
    }
    Ok(false)
}
