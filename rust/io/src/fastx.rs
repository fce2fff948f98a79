//! FASTA and FASTQ, wrapped or not.

use crate::{Input, Records};
use fearless_simd::{dispatch, prelude::*, u8x64};
use seqgrain_core::alphabet::describe_letter;
use seqgrain_core::{Error, Result, simd};

pub struct SequenceReader {
    input: Input,
    count: usize,
    fastq: bool,
    /// If set, a long FASTA record comes in pieces that share this many letters.
    pub overlap: Option<usize>,
    /// The header and last letters of a record that the previous batch cut short.
    unfinished: Option<(Vec<u8>, Vec<u8>)>,
}

/// Appends `text` without its white space. Stops at a byte that is neither that nor printable
/// ASCII, after appending it and a little more for a message, and returns where it was put.
fn append_letters(text: &[u8], letters: &mut Vec<u8>) -> Option<usize> {
    let mut at = 0;
    letters.reserve(text.len() + 64);
    dispatch!(simd::level(), simd => loop {
        while let Some(chunk) = text.get(at..at + 64) {
            let odd = (u8x64::from_slice(simd, chunk) - b'!').simd_gt(b'~' - b'!').to_bitmask();
            let clean = odd.trailing_zeros() as usize;
            letters.extend_from_slice(chunk);
            letters.truncate(letters.len() - 64 + clean);
            at += clean;
            if clean < 64 {
                if text[at] != b'\n' {
                    break;
                }
                at += 1;
            }
        }
        let rest = &text[at..text.len().min(at + 64)];
        let mut padded = u8x64::splat(simd, b' ');
        padded.as_mut_slice()[..rest.len()].copy_from_slice(rest);
        let clean = (padded - b'!').simd_gt(b'~' - b'!').to_bitmask().trailing_zeros() as usize;
        letters.extend_from_slice(&rest[..clean]);
        at += clean;
        match text.get(at) {
            None => return None,
            Some(byte) if byte.is_ascii_whitespace() => at += 1,
            Some(byte) if byte.is_ascii_graphic() => {}
            Some(_) => {
                let position = letters.len();
                letters.extend(text[at..].iter().take(4));
                return Some(position);
            }
        }
    })
}

/// An error in the record being read.
fn fault(records: &Records, message: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {message}", records.describe(records.headers.len() - 1)))
}

fn add_letters(text: &[u8], records: &mut Records) -> Result<()> {
    let Some(at) = append_letters(text, &mut records.letters.bytes) else { return Ok(()) };
    let letters = &records.letters;
    let letter = describe_letter(letters.open(), at - letters.start(letters.len()));
    Err(fault(records, format!("{letter} is not a sequence letter")))
}

impl SequenceReader {
    pub fn new(mut input: Input) -> Result<Self> {
        let mut fastq = false;
        if input.peek(1)?.first() == Some(&0) {
            return Err(Error::Input(format!("{}: is not a text file", input.name)));
        }
        while input.advance()? {
            match input.line()[0] {
                b';' | b'#' => continue,
                marker @ (b'>' | b'@') => fastq = marker == b'@',
                _ => {
                    let found = input.excerpt();
                    return Err(
                        input.error(format!("expected FASTA ('>') or FASTQ ('@'), found {found}"))
                    );
                }
            }
            input.retreat();
            break;
        }
        Ok(Self { input, count: 0, fastq, overlap: None, unfinished: None })
    }

    /// The next records: at most `most`, and only until they reach `bytes`. Empty at the end.
    pub fn read(&mut self, bytes: usize, most: usize) -> Result<Records> {
        let first = self.count - usize::from(self.unfinished.is_some());
        let mut records = Records { source: self.input.name.clone(), first, ..Records::default() };
        records.letters.bytes.reserve(if bytes < 1 << 24 { bytes + (1 << 18) } else { 0 });
        let size =
            |r: &Records| r.letters.bytes.len() + r.headers.bytes.len() + 16 * r.letters.len();
        while size(&records) < bytes && records.letters.len() < most {
            if let Some((header, letters)) = self.unfinished.take() {
                records.headers.push(&header);
                records.letters.bytes.extend(letters);
            } else if self.input.advance()? {
                let line = self.input.line();
                if self.fastq && line[0] != b'@' {
                    let (after, found) = (self.count, self.input.excerpt());
                    return Err(self
                        .input
                        .error(format!("expected '@' after record {after}, found {found}")));
                }
                records.headers.push(&line[1..]);
                self.count += 1;
            } else {
                break;
            }
            match self.fastq {
                true => self.read_fastq(&mut records)?,
                false => self.read_fasta(&mut records, bytes)?,
            }
            records.letters.close();
        }
        Ok(records)
    }

    fn read_fasta(&mut self, records: &mut Records, bytes: usize) -> Result<()> {
        let mut previous = b'\n';
        loop {
            let text = self.input.peek(1)?;
            let length = memchr::memchr2(b'>', b';', text).unwrap_or(text.len());
            add_letters(&text[..length], records)?;
            previous = text[..length].last().copied().unwrap_or(previous);
            let marker = text.get(length).copied();
            self.input.skip(length);
            match marker {
                Some(marker) if !previous.is_ascii_whitespace() => {
                    let marker = char::from(marker);
                    return Err(fault(
                        records,
                        format!("{marker:?} inside a line; is a line break missing?"),
                    ));
                }
                Some(b';') => _ = self.input.advance()?,
                Some(_) => return Ok(()),
                None if length == 0 => return Ok(()),
                None => {
                    let open = records.letters.open();
                    if let Some(overlap) =
                        self.overlap.filter(|&overlap| open.len() > bytes.max(overlap))
                    {
                        let header = records.headers.get(records.headers.len() - 1).to_vec();
                        self.unfinished = Some((header, open[open.len() - overlap..].to_vec()));
                        return Ok(());
                    }
                }
            }
        }
    }

    /// A quality line may start with '@' or '+', so only their number ends the qualities.
    fn read_fastq(&mut self, records: &mut Records) -> Result<()> {
        loop {
            if !self.input.advance()? || self.input.line()[0] == b'@' {
                return Err(fault(records, "no '+' line and no qualities; is the file cut off?"));
            }
            if self.input.line()[0] == b'+' {
                break;
            }
            add_letters(self.input.line(), records)?;
        }
        let (letters, qualities) = (records.letters.open().len(), &mut records.qualities);
        while qualities.open().len() < letters && self.input.advance()? {
            let (line, so_far) = (self.input.line(), qualities.open().len());
            if so_far > 0
                && line[0] == b'@'
                && (so_far + line.len() > letters || line.contains(&b' '))
            {
                break;
            }
            if !line.iter().fold(true, |all, byte| all & byte.is_ascii_graphic()) {
                return Err(fault(
                    records,
                    format!("{} is not a line of qualities", self.input.excerpt()),
                ));
            }
            qualities.bytes.extend_from_slice(line);
        }
        let count = qualities.open().len();
        qualities.close();
        if count == letters {
            Ok(())
        } else {
            Err(fault(records, format!("{count} qualities for {letters} letters")))
        }
    }
}
