//! The records of SAM and BAM, through noodles, in one form.
//!
//! Of the header only the references' names and lengths are parsed, so a flaw elsewhere in it, which
//! samtools would pass over, does not stop a file here.

use super::{Described, number};
use crate::input::excerpt;
use crate::{Format, Input, SamHeader, tags};
use noodles_sam::alignment::record::Flags;
use noodles_sam::alignment::record::cigar::Op;
use noodles_sam::alignment::record::data::field::{Tag, Value};
use seqgrain_core::{Error, Result};
use std::collections::HashMap;
use std::fmt::Display;
use std::io;

const MAX_BAM_RECORD: usize = 1 << 30;

/// Which fields to decode beyond the name, flags and letters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Reads,
    ReadsWithTags,
    Alignments,
}

/// Its buffers are reused. A field that the file leaves out is empty.
#[derive(Default)]
pub(super) struct Record {
    pub name: Vec<u8>,
    pub flags: Flags,
    pub letters: Vec<u8>,
    /// As FASTQ writes them.
    pub qualities: Vec<u8>,
    /// As SAM writes them, each after a tab.
    pub tags: Vec<u8>,
    pub target_name: Vec<u8>,
    pub target_length: Option<u64>,
    /// Counted from 0.
    pub start: Option<u64>,
    pub mapq: u8,
    pub cigar: Vec<Op>,
    pub md: Vec<u8>,
    pub cs: Vec<u8>,
    pub edit_distance: Option<i64>,
}

fn replace(field: &mut Vec<u8>, value: &[u8]) {
    field.clear();
    field.extend_from_slice(value);
}

fn bad<E: Display>(field: &'static str) -> impl Fn(E) -> String {
    move |error| format!("its {field} is not valid ({error})")
}

impl Record {
    #[inline(always)]
    fn set_tags<'a>(
        &mut self,
        tags: impl Iterator<Item = io::Result<(Tag, Value<'a>)>>,
    ) -> Described<()> {
        self.md.clear();
        self.cs.clear();
        self.edit_distance = None;
        for tag in tags {
            let (tag, value) = tag.map_err(bad("list of tags"))?;
            match (tag.as_ref(), value) {
                (b"MD", Value::String(text)) => replace(&mut self.md, text),
                (b"cs", Value::String(text)) => replace(&mut self.cs, text),
                (b"NM", value) => self.edit_distance = value.as_int(),
                _ => {}
            }
        }
        Ok(())
    }
}

enum Encoding {
    Sam { raw: noodles_sam::Record, lengths: HashMap<Vec<u8>, u64> },
    Bam { raw: noodles_bam::Record, targets: Vec<(Vec<u8>, u64)> },
}

pub(super) struct SamReader {
    input: Input,
    encoding: Encoding,
    pub purpose: Purpose,
    pub record: Record,
    pub header: SamHeader,
    /// The records read so far.
    pub count: usize,
}

impl SamReader {
    pub fn new(mut input: Input, format: Format, purpose: Purpose) -> Result<Self> {
        let mut header = SamHeader::default();
        let encoding = match format {
            Format::Bam => Encoding::Bam {
                raw: Default::default(),
                targets: bam_header(&mut input, &mut header)?,
            },
            _ => Encoding::Sam { raw: Default::default(), lengths: HashMap::new() },
        };
        Ok(Self { input, encoding, purpose, record: Record::default(), header, count: 0 })
    }

    /// An error in the current record.
    pub fn error(&self, message: impl Display) -> Error {
        let place = match self.encoding {
            Encoding::Sam { .. } => format!("line {}", self.input.line_number),
            Encoding::Bam { .. } => format!("record {}", self.count),
        };
        let name = match &self.record.name[..] {
            [] => String::new(),
            name => format!(" ({})", excerpt(name)),
        };
        Error::Input(format!("{}, {place}{name}: {message}", self.input.name))
    }

    /// Moves to the next record. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        let (input, record) = (&mut self.input, &mut self.record);
        record.name.clear();
        let decoded = match &mut self.encoding {
            Encoding::Sam { raw, lengths } => {
                if !advance_past_header(input, lengths, &mut self.header)? {
                    return Ok(false);
                }
                decode_sam(input.line(), raw, lengths, self.purpose, record)
            }
            Encoding::Bam { raw, targets } => {
                let Some(size) = input.peek(4)?.first_chunk().map(|size| u32::from_le_bytes(*size))
                else {
                    return if input.peek(1)?.is_empty() { Ok(false) } else { Err(cut_off(input)) };
                };
                let size = 4 + size as usize;
                let bytes = exactly(input, size)?;
                let decoded = decode_bam(bytes, raw, targets, self.purpose, record);
                input.skip(size);
                decoded
            }
        };
        self.count += 1;
        decoded.map(|()| true).map_err(|why| self.error(why))
    }
}

fn cut_off(input: &Input) -> Error {
    input.file_error("ends inside a record; is it cut off or damaged?")
}

fn exactly(input: &mut Input, size: usize) -> Result<&[u8]> {
    if size > MAX_BAM_RECORD || input.peek(size)?.len() < size {
        return Err(cut_off(input));
    }
    Ok(&input.peek(size)?[..size])
}

fn bam_header(input: &mut Input, header: &mut SamHeader) -> Result<Vec<(Vec<u8>, u64)>> {
    let next = |input: &mut Input, size: usize| -> Result<Vec<u8>> {
        let bytes = exactly(input, size)?.to_vec();
        input.skip(size);
        Ok(bytes)
    };
    let count = |input: &mut Input| -> Result<usize> {
        Ok(u32::from_le_bytes(next(input, 4)?.try_into().expect("four bytes")) as usize)
    };
    input.skip(b"BAM\x01".len());
    let text = count(input)?;
    next(input, text)?.split(|byte| b"\r\n\0".contains(byte)).for_each(|line| header.add(line));
    let target = |input: &mut Input| {
        let size = count(input)?;
        let mut name = next(input, size)?;
        name.pop();
        Ok((name, count(input)? as u64))
    };
    (0..count(input)?).map(|_| target(input)).collect()
}

/// Joined files have header lines between their records, so these are taken wherever they come.
fn advance_past_header(
    input: &mut Input,
    lengths: &mut HashMap<Vec<u8>, u64>,
    header: &mut SamHeader,
) -> Result<bool> {
    while input.advance()? {
        let line = input.line();
        if line[0] != b'@' {
            return Ok(true);
        }
        header.add(line);
        let field =
            |key: &[u8]| line.split(|&byte| byte == b'\t').find_map(|f| f.strip_prefix(key));
        if line.starts_with(b"@SQ")
            && let (Some(name), Some(length)) = (field(b"SN:"), field(b"LN:"))
        {
            lengths.insert(name.to_vec(), number(length).map_err(|why| input.error(why))?);
        }
    }
    Ok(false)
}

fn decode_sam(
    line: &[u8],
    raw: &mut noodles_sam::Record,
    lengths: &HashMap<Vec<u8>, u64>,
    purpose: Purpose,
    record: &mut Record,
) -> Described<()> {
    if memchr::memchr_iter(b'\t', line).nth(9).is_none()
        || noodles_sam::io::Reader::new(line).read_record(raw).is_err()
    {
        return Err(format!("{} lacks the 11 fields of SAM; is the file cut off?", excerpt(line)));
    }
    replace(&mut record.name, raw.name().map_or(&[], |name| name));
    record.flags = raw.flags().map_err(bad("FLAG"))?;
    replace(&mut record.letters, raw.sequence().as_ref());
    replace(&mut record.qualities, raw.quality_scores().as_ref());
    let (letters, qualities) = (record.letters.len(), record.qualities.len());
    if qualities != 0 && qualities != letters {
        return Err(format!("{qualities} qualities for {letters} letters"));
    }
    // SAM allows a dot for an unknown base.
    record.letters.iter_mut().for_each(|base| *base = if *base == b'.' { b'N' } else { *base });
    if purpose != Purpose::Alignments {
        record.tags.clear();
        if purpose == Purpose::ReadsWithTags && !raw.data().is_empty() {
            record.tags.push(b'\t');
            record.tags.extend_from_slice(raw.data().as_ref());
        }
        return Ok(());
    }
    replace(&mut record.target_name, raw.reference_sequence_name().map_or(&[], |name| name));
    record.target_length = lengths.get(&record.target_name).copied();
    let start = raw.alignment_start().transpose().map_err(bad("POS"))?;
    record.start = start.map(|start| start.get() as u64 - 1);
    record.mapq = raw.mapping_quality().transpose().map_err(bad("MAPQ"))?.map_or(255, u8::from);
    record.cigar.clear();
    for op in raw.cigar().iter() {
        record.cigar.push(op.map_err(bad("CIGAR"))?);
    }
    let data = raw.data();
    let fields = data.as_ref().split(|&byte| byte == b'\t').filter(|field| !field.is_empty());
    record.set_tags(fields.filter_map(|field| text_or_integer(field).transpose()))
}

/// A tag, if it is of a type that an alignment is read from. noodles would also parse the arrays,
/// and refuses an empty one.
fn text_or_integer(field: &[u8]) -> io::Result<Option<(Tag, Value<'_>)>> {
    let invalid = || io::Error::other(excerpt(field));
    let tag = tags::Tag::parse(field).ok_or_else(invalid)?;
    let value = match (tag.kind, tag.name) {
        (b'Z', _) => Value::String(tag.value.into()),
        (b'i', b"NM") => Value::UInt32(number(tag.value).map_err(|_| invalid())? as u32),
        _ => return Ok(None),
    };
    Ok(Some((Tag::new(tag.name[0], tag.name[1]), value)))
}

/// The two bases of each byte of BAM's SEQ.
const BASES: [[u8; 2]; 256] = {
    let (mut pairs, mut byte) = ([[0; 2]; 256], 0);
    while byte < 256 {
        pairs[byte] = [b"=ACMGRSVTWYHKDBN"[byte >> 4], b"=ACMGRSVTWYHKDBN"[byte & 15]];
        byte += 1;
    }
    pairs
};

fn decode_bam(
    bytes: &[u8],
    raw: &mut noodles_bam::Record,
    targets: &[(Vec<u8>, u64)],
    purpose: Purpose,
    record: &mut Record,
) -> Described<()> {
    noodles_bam::io::Reader::from(bytes).read_record(raw).map_err(|_| "is damaged")?;
    replace(&mut record.name, raw.name().map_or(&[], |name| name));
    record.flags = raw.flags();
    let sequence = raw.sequence();
    record.letters.resize(2 * sequence.as_bytes().len(), 0);
    for (pair, &byte) in record.letters.as_chunks_mut().0.iter_mut().zip(sequence.as_bytes()) {
        *pair = BASES[usize::from(byte)];
    }
    record.letters.truncate(sequence.len());
    if purpose != Purpose::Alignments {
        record.tags.clear();
        for tag in raw.data().iter().take_while(|_| purpose == Purpose::ReadsWithTags) {
            let (tag, value) = tag.map_err(bad("list of tags"))?;
            record.tags.extend([b'\t', tag.as_ref()[0], tag.as_ref()[1], b':']);
            tags::put_value(&mut record.tags, value).map_err(bad("list of tags"))?;
        }
        if memchr::memchr2(b'\n', b'\r', &record.tags).is_some() {
            return Err("has a line break in a tag".into());
        }
        record.qualities.clear();
        record.qualities.extend(raw.quality_scores().as_bytes().iter().map(|q| q.min(&93) + b'!'));
        return Ok(());
    }
    record.target_name.clear();
    record.target_length = None;
    if let Some(index) = raw.reference_sequence_id().transpose().map_err(bad("RNAME"))? {
        let (name, length) = targets.get(index).ok_or("its reference is not in the header")?;
        record.target_name.extend_from_slice(name);
        record.target_length = Some(*length);
    }
    let start = raw.alignment_start().transpose().map_err(bad("POS"))?;
    record.start = start.map(|start| start.get() as u64 - 1);
    record.mapq = raw.mapping_quality().map_or(255, u8::from);
    record.cigar.clear();
    for op in raw.cigar().iter() {
        record.cigar.push(op.map_err(bad("CIGAR"))?);
    }
    record.set_tags(raw.data().iter())
}
