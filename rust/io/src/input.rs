//! The one opener: any compression and text encoding in, trimmed lines out.

use liblzma::read::XzDecoder;
use seqgrain_core::{Error, Result};
use std::fmt::Display;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

const BUFFER: usize = 1 << 17;
const MAX_LINE: usize = 1 << 30;

pub struct Input {
    pub name: String,
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    line: Range<usize>,
    held: bool,
    pub line_number: usize,
}

fn unreadable(name: &str, error: impl Display) -> Error {
    Error::Input(format!("{name}: cannot be read to its end; is it cut off or damaged? ({error})"))
}

fn decompressed(
    raw: Box<dyn Read + Send>,
) -> std::result::Result<Box<dyn Read + Send>, niffler::Error> {
    Ok(match niffler::send::sniff(raw)? {
        // niffler's own decoder would stop, silently, after the first of several xz streams.
        (raw, niffler::send::compression::Format::Lzma) => {
            Box::new(XzDecoder::new_multi_decoder(raw))
        }
        (raw, _) => niffler::send::get_reader(raw)?.0,
    })
}

impl Input {
    /// Opens a path, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input".into(), Box::new(io::stdin()));
        }
        let name = path.display().to_string();
        match std::fs::File::open(path) {
            Ok(_) if path.is_dir() => Err(Error::Input(format!("{name}: is a folder, not a file"))),
            Ok(file) => Self::new(name, Box::new(file)),
            Err(error) => Err(Error::Input(format!("{name}: {error}"))),
        }
    }

    pub fn new(name: String, mut raw: Box<dyn Read + Send>) -> Result<Self> {
        // niffler refuses input shorter than the five bytes that it looks at.
        let mut head = Vec::new();
        raw.by_ref().take(5).read_to_end(&mut head).map_err(|error| unreadable(&name, error))?;
        let short = head.len() < 5;
        let mut bytes: Box<dyn Read + Send> = Box::new(io::Cursor::new(head).chain(raw));
        if !short {
            bytes = decompressed(bytes).map_err(|error| unreadable(&name, error))?;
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
        loop {
            match self.source.read(&mut self.buffer[self.unread.end..]) {
                Ok(count) => {
                    self.unread.end += count;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(&self.name, error)),
            }
        }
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
        format!("{:?}", String::from_utf8_lossy(&self.line()[..self.line.len().min(40)]))
    }

    /// All that is left, for formats that are parsed whole.
    pub fn text(&mut self, limit: usize) -> Result<String> {
        if self.peek(limit + 1)?.len() > limit {
            let (name, size) = (&self.name, limit >> 20);
            return Err(Error::Input(format!(
                "{name}: beyond the limit of {size} MiB for this kind of file"
            )));
        }
        Ok(String::from_utf8_lossy(self.peek(0)?).into_owned())
    }
}

impl Read for Input {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1).map_err(io::Error::other)?.read(into)?;
        self.skip(count);
        Ok(count)
    }
}
