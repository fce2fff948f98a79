//! SAM and BAM, through noodles.

use crate::edits::{Described, Rows, number, reference_from, take};
use crate::{Input, Options};
use noodles_sam::alignment::Record;
use noodles_sam::alignment::record::cigar::op::Kind;
use noodles_sam::alignment::record::data::field::{Tag, Value};
use seqgrain_core::{Alignments, Error, GAP, Result};

/// Adds the rows of the next SAM alignment. False at the end.
pub(crate) fn read_block(
    input: &mut Input,
    options: &Options,
    blocks: &mut Alignments,
) -> Result<bool> {
    while input.advance()? {
        if input.line()[0] == b'@' {
            continue;
        }
        let record = noodles_sam::Record::try_from(input.line())
            .map_err(|_| input.error(format!("{} is not a SAM record", input.excerpt())))?;
        let target = record.reference_sequence_name().map_or(&[][..], |name| name);
        if add(&record, target, options, blocks).map_err(|why| input.error(why))? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) struct Bam {
    reader: noodles_bam::io::Reader<Input>,
    header: noodles_sam::Header,
    record: noodles_bam::Record,
    count: usize,
}

impl Bam {
    pub fn new(input: Input) -> Result<Self> {
        let (name, mut reader) = (input.name.clone(), noodles_bam::io::Reader::from(input));
        let header = reader
            .read_header()
            .map_err(|why| Error::Input(format!("{name}: a bad BAM header: {why}")))?;
        Ok(Self { reader, header, record: Default::default(), count: 0 })
    }

    pub fn read_block(&mut self, options: &Options, blocks: &mut Alignments) -> Result<bool> {
        let mut next = || loop {
            self.count += 1;
            if self.reader.read_record(&mut self.record).map_err(text)? == 0 {
                return Ok(false);
            }
            let target = self.record.reference_sequence(&self.header).transpose().map_err(text)?;
            if add(&self.record, target.map_or(&[][..], |(name, _)| name), options, blocks)? {
                return Ok(true);
            }
        };
        next().map_err(|why: String| {
            Error::Input(format!("{}, record {}: {why}", self.reader.get_ref().name, self.count))
        })
    }
}

fn text(error: std::io::Error) -> String {
    error.to_string()
}

fn add(
    record: &impl Record,
    target: &[u8],
    options: &Options,
    blocks: &mut Alignments,
) -> Described<bool> {
    let flags = record.flags().map_err(text)?;
    let extra = flags.is_secondary() || flags.is_supplementary();
    let read: Vec<u8> = record.sequence().iter().collect();
    if flags.is_unmapped() || (extra && (options.primary_only || read.is_empty())) {
        return Ok(false);
    }
    let start = record
        .alignment_start()
        .transpose()
        .map_err(text)?
        .ok_or("a mapped read has no position")?;
    let mut reference = options
        .reference
        .as_ref()
        .map(|all| reference_from(all, target, start.get() - 1))
        .transpose()?;
    let data = record.data();
    let tag = |tag: Tag| match data.get(&tag) {
        Some(Ok(Value::String(value))) => Ok(Some(value.to_vec())),
        Some(Err(error)) => Err(text(error)),
        _ => Ok(None),
    };

    // Without a reference, its row starts as a copy of the read's, with N in deletions.
    let (mut rows, mut rest) = (Rows::default(), &read[..]);
    for op in record.cigar().iter() {
        let op = op.map_err(text)?;
        let query =
            if op.kind().consumes_read() { take(&mut rest, op.len(), "read")? } else { &[] };
        let length = if op.kind().consumes_reference() { op.len() } else { 0 };
        let known = reference.as_mut().map(|rest| take(rest, length, "reference")).transpose()?;
        match (op.kind(), known) {
            (Kind::SoftClip | Kind::HardClip | Kind::Skip | Kind::Pad, _) => {}
            (_, Some(letters)) => rows.add(letters, query),
            (Kind::Deletion, None) if length > 1 << 24 => {
                return Err(format!("a deletion of {length} letters"));
            }
            (Kind::Deletion, None) => rows.add(&vec![b'N'; length], query),
            (_, None) => rows.add(&query[..length], query),
        }
    }
    if !rest.is_empty() {
        return Err(format!("the CIGAR leaves {} of the read's letters unplaced", rest.len()));
    }
    if reference.is_some() {
        let same = rows.query.iter_mut().zip(&rows.target).filter(|(letter, _)| **letter == b'=');
        same.for_each(|(letter, other)| *letter = *other);
    } else if let Some(differences) = tag(Tag::MISMATCHED_POSITIONS)? {
        apply_md(&differences, &mut rows.target)?;
    } else if let Some(cs) = tag(Tag::new(b'c', b's'))? {
        rows.query.retain(|&letter| letter != GAP);
        rows = Rows::from_cs(&cs, None, Some(&rows.query))?;
    } else {
        return Err(
            "no MD or cs tag, so the reference's letters are unknown; give the reference".into()
        );
    }
    rows.finish(
        [target, record.name().map_or(&[][..], |name| name)],
        flags.is_reverse_complemented(),
        blocks,
    );
    Ok(true)
}

/// Writes the mismatched and deleted letters of an MD tag into the reference's row.
fn apply_md(tag: &[u8], row: &mut [u8]) -> Described<()> {
    const DISAGREES: &str = "the MD tag disagrees with the CIGAR";
    let mut letters = row.iter_mut().filter(|letter| **letter != GAP);
    for part in tag.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if part[0].is_ascii_digit() {
            if let Some(more) = number(part)?.checked_sub(1) {
                letters.nth(more).ok_or(DISAGREES)?;
            }
            continue;
        }
        for &letter in part.iter().filter(|&&letter| letter != b'^') {
            *letters.next().ok_or(DISAGREES)? = letter;
        }
    }
    letters.next().map_or(Ok(()), |_| Err(DISAGREES.into()))
}
