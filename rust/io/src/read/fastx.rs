//! FASTA and FASTQ, wrapped or not.

use crate::symbols::{Before, append_line, append_usual, has_gaps, is_gap, resolve_dots, ungap};
use crate::{Input, LeftOut, Reason, Records};
use seqgrain_core::{Error, Result};

/// A first record longer than this is no alignment with dots for its letters, and is not kept.
const LONGEST_FIRST_ROW: usize = 1 << 24;

/// An error in the record being read.
fn fault(records: &Records, message: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {message}", records.describe(records.headers.len() - 1)))
}

pub(super) struct Fasta {
    input: Input,
    keeps_gaps: bool,
    /// The first record with its gaps, which dots in later ones may stand for.
    first_row: Option<Vec<u8>>,
    before: Before,
    /// The header and last letters of a record that the previous batch cut short.
    unfinished: Option<(Vec<u8>, Vec<u8>)>,
}

/// How a long record is cut: after about `length` letters, with `overlap` of them repeated.
#[derive(Clone, Copy)]
pub(super) struct Pieces {
    pub length: usize,
    pub overlap: usize,
}

impl Fasta {
    pub fn new(input: Input, keeps_gaps: bool) -> Self {
        Self { input, keeps_gaps, first_row: None, before: Before::LineBreak, unfinished: None }
    }

    /// Whether the next read goes on with the last record.
    pub fn is_inside_record(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Adds the next record, or piece of one. False at the end.
    pub fn read(
        &mut self,
        records: &mut Records,
        pieces: Option<Pieces>,
        left_out: &mut LeftOut,
    ) -> Result<bool> {
        if let Some((header, letters)) = self.unfinished.take() {
            records.headers.push(&header);
            records.letters.bytes.extend(letters);
        } else if self.input.advance()? {
            records.headers.push(&self.input.line()[1..]);
            self.before = Before::LineBreak;
        } else {
            return Ok(false);
        }
        let start = records.letters.start(records.len());
        let longest = pieces.map_or(usize::MAX, |pieces| pieces.length);
        let is_whole = self.read_symbols(records, longest, left_out)?;
        if !self.keeps_gaps {
            let row = &mut records.letters.bytes[start..];
            let is_first = self.first_row.is_none();
            let first = self.first_row.get_or_insert_with(|| match row.len() {
                ..=LONGEST_FIRST_ROW => row.to_vec(),
                _ => Vec::new(),
            });
            if has_gaps(row) {
                if !is_first {
                    resolve_dots(first, &mut [row]).map_err(|why| fault(records, why))?;
                }
                ungap(&mut records.letters.bytes, start, left_out);
            }
        }
        if let Some(Pieces { overlap, .. }) = pieces.filter(|_| !is_whole) {
            let (header, open) = (records.headers.get(records.len()), records.letters.open());
            self.unfinished =
                Some((header.to_vec(), open[open.len().saturating_sub(overlap)..].to_vec()));
        }
        records.letters.close();
        Ok(true)
    }

    /// Reads up to the next header. False if it stopped early, with more than `longest` symbols.
    fn read_symbols(
        &mut self,
        records: &mut Records,
        longest: usize,
        left_out: &mut LeftOut,
    ) -> Result<bool> {
        let start = records.letters.start(records.len());
        loop {
            let text = self.input.peek(1)?;
            let taken = append_usual(text, &mut records.letters.bytes);
            self.before = match text[..taken].last() {
                None => self.before,
                Some(b'\n' | b'\r') => Before::LineBreak,
                Some(byte) if byte.is_ascii_whitespace() => Before::Space,
                Some(_) => Before::Symbol,
            };
            let next = text.get(taken).copied();
            self.input.skip(taken);
            match next {
                None if taken == 0 => return Ok(true),
                Some(b'>') if self.before != Before::Symbol => return Ok(true),
                None => {}
                Some(_) => {
                    self.input.advance()?;
                    let symbols = &mut records.letters.bytes;
                    append_line(self.input.line(), self.before, symbols, start, left_out)
                        .map_err(|why| fault(records, why))?;
                    self.before = Before::LineBreak;
                }
            }
            if records.letters.open().len() > longest {
                return Ok(false);
            }
        }
    }
}

/// Adds the next FASTQ record. False at the end.
pub(super) fn read_fastq(
    input: &mut Input,
    records: &mut Records,
    left_out: &mut LeftOut,
) -> Result<bool> {
    loop {
        if !input.advance()? {
            return Ok(false);
        }
        match input.line() {
            [b'@', header @ ..] => break records.headers.push(header),
            [b'#', ..] => left_out.add(Reason::Comment, 1),
            _ => return Err(input.error(format!("expected '@', found {}", input.excerpt()))),
        }
    }
    let start = records.letters.bytes.len();
    loop {
        if !input.advance()? || input.line()[0] == b'@' {
            return Err(fault(records, "no '+' line and no qualities; is the file cut off?"));
        }
        let (line, symbols) = (input.line(), &mut records.letters.bytes);
        if line[0] == b'+' {
            break;
        }
        let taken = append_usual(line, symbols);
        if taken < line.len() {
            append_line(&line[taken..], Before::Symbol, symbols, start, left_out)
                .map_err(|why| fault(records, why))?;
        }
    }
    read_qualities(input, records)?;
    if has_gaps(records.letters.open()) {
        // A dot with a quality is a base that was not called. A gap's quality goes with it.
        let read = &mut records.letters.bytes[start..];
        read.iter_mut().filter(|symbol| **symbol == b'.').for_each(|symbol| *symbol = b'N');
        let all = records.qualities.bytes.split_off(records.qualities.bytes.len() - read.len());
        let kept = all.into_iter().zip(read).filter(|(_, symbol)| !is_gap(**symbol));
        records.qualities.bytes.extend(kept.map(|(quality, _)| quality));
        ungap(&mut records.letters.bytes, start, left_out);
    }
    records.letters.close();
    records.qualities.close();
    Ok(true)
}

/// A line of qualities may start with '@' or '+', so only their number ends them.
fn read_qualities(input: &mut Input, records: &mut Records) -> Result<()> {
    let letters = records.letters.open().len();
    while records.qualities.open().len() < letters && input.advance()? {
        let (line, so_far) = (input.line(), records.qualities.open().len());
        if so_far > 0 && line[0] == b'@' && (so_far + line.len() > letters || line.contains(&b' '))
        {
            break;
        }
        if !line.iter().fold(true, |all, byte| all & byte.is_ascii_graphic()) {
            return Err(fault(records, format!("{} is not a line of qualities", input.excerpt())));
        }
        records.qualities.bytes.extend_from_slice(line);
    }
    match records.qualities.open().len() {
        count if count == letters => Ok(()),
        count => Err(fault(records, format!("{count} qualities for {letters} letters"))),
    }
}
