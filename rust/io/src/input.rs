//! The one opener: any compression and text encoding in, trimmed lines out.

use crate::compression::{Stream, decompressed};
use crate::read_ahead::ReadAhead;
use seqgrain_core::{Error, Result};
use std::fmt::Display;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

const BUFFER: usize = 1 << 17;
const MAX_LINE: usize = 1 << 30;

pub struct Input {
    pub name: String,
    source: Stream,
    buffer: Vec<u8>,
    unread: Range<usize>,
    line: Range<usize>,
    held: bool,
    pub line_number: usize,
}

fn unreadable(name: &str, error: impl Display) -> Error {
    Error::Input(format!("{name}: cannot be read to its end; is it cut off or damaged? ({error})"))
}

/// Waits for a pipe that has nothing yet, even if another program has made it non-blocking.
struct Patient(Stream);

impl Read for Patient {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(into) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                result => return result,
            }
        }
    }
}

/// The start of some text, for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let start = &text[..text.len().min(40)];
    match start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        true => "binary data".into(),
        false => format!("{:?}", String::from_utf8_lossy(start)),
    }
}

impl Input {
    /// Opens a path, or standard input for `-`. With `read_ahead`, a second thread decompresses.
    pub fn open(path: &Path, read_ahead: bool) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input".into(), Box::new(io::stdin()), read_ahead);
        }
        let name = path.display().to_string();
        match std::fs::File::open(path) {
            Ok(_) if path.is_dir() => Err(Error::Input(format!("{name}: is a folder, not a file"))),
            Ok(file) => Self::new(name, Box::new(file), read_ahead),
            Err(error) => Err(Error::Input(format!("{name}: {error}"))),
        }
    }

    pub fn new(name: String, raw: Stream, read_ahead: bool) -> Result<Self> {
        let failed = |error| unreadable(&name, error);
        let (mut bytes, compressed) = decompressed(Box::new(Patient(raw))).map_err(failed)?;
        if compressed && read_ahead {
            bytes = Box::new(ReadAhead::new(bytes).map_err(failed)?);
        }
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let source = Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes));
        Ok(Self {
            name,
            source,
            buffer: vec![0; BUFFER],
            unread: 0..0,
            line: 0..0,
            held: false,
            line_number: 0,
        })
    }

    /// An error at the current line.
    pub fn error(&self, message: impl Display) -> Error {
        Error::Input(format!("{}, line {}: {message}", self.name, self.line_number))
    }

    /// An error in the file as a whole.
    pub fn file_error(&self, message: impl Display) -> Error {
        Error::Input(format!("{}: {message}", self.name))
    }

    /// Reads more, keeping what is unread. False at the end.
    fn refill(&mut self) -> Result<bool> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        if self.unread.end == self.buffer.len() {
            if self.buffer.len() >= MAX_LINE {
                return Err(self.error("the next line is beyond the limit of 1 GiB"));
            }
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        let count = self.source.read(&mut self.buffer[self.unread.end..]);
        let count = count.map_err(|error| unreadable(&self.name, error))?;
        self.unread.end += count;
        Ok(count > 0)
    }

    /// The unread bytes: at least `wanted`, unless the input ends first.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.unread.len() < wanted && self.refill()? {}
        Ok(&self.buffer[self.unread.clone()])
    }

    #[inline]
    pub fn skip(&mut self, count: usize) {
        self.unread.start += count;
    }

    /// Moves to the next line that is not blank. Lines end in LF, CRLF or CR.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.held) {
            return Ok(true);
        }
        if self.buffer[self.unread.clone()].first() == Some(&b'\n') {
            self.unread.start += 1;
            self.line_number += 1;
        }
        let mut searched = 0;
        loop {
            let bytes = &self.buffer[self.unread.clone()];
            let found = memchr::memchr2(b'\n', b'\r', &bytes[searched..]).map(|at| searched + at);
            let (length, ending) = match found {
                Some(at) if at + 1 < bytes.len() => {
                    (at, 1 + usize::from(bytes[at..at + 2] == *b"\r\n"))
                }
                _ => {
                    searched = found.unwrap_or(bytes.len());
                    if self.refill()? {
                        continue;
                    }
                    if self.unread.is_empty() {
                        return Ok(false);
                    }
                    (self.unread.len(), 0)
                }
            };
            let text = self.buffer[self.unread.start..][..length].trim_ascii_end();
            let end = self.unread.start + text.len();
            self.line = end - text.trim_ascii_start().len()..end;
            self.unread.start += length + ending;
            self.line_number += 1;
            if !self.line.is_empty() {
                return Ok(true);
            }
            searched = 0;
        }
    }

    /// The line that `advance` found, without the white space around it.
    #[inline]
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// Makes the next `advance` stay on this line.
    pub fn hold(&mut self) {
        self.held = true;
    }

    /// Puts the current line back among the unread bytes.
    pub fn retreat(&mut self) {
        self.unread.start = self.line.start;
        self.line_number -= 1;
    }

    /// The start of the current line, for a message.
    pub fn excerpt(&self) -> String {
        excerpt(self.line())
    }

    /// All that is left, for files that are parsed whole.
    pub fn rest(&mut self, limit: usize) -> Result<&[u8]> {
        if self.peek(limit + 1)?.len() > limit {
            let size = limit >> 20;
            return Err(
                self.file_error(format!("beyond the limit of {size} MiB for this kind of file"))
            );
        }
        self.peek(0)
    }
}
