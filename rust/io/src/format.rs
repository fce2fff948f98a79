//! Recognises a file of alignments by its first lines.

use crate::{Input, axt};
use seqgrain_core::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Fasta,
    Fastq,
    Maf,
    Axt,
    Sam,
    Bam,
    Paf,
    /// A format that the caller parses, by its usual name.
    Other(&'static str),
}

impl Format {
    /// Looks at the first lines, and leaves the first one that matters unread.
    pub fn of(input: &mut Input) -> Result<Self> {
        match input.peek(4)? {
            [b'B', b'A', b'M', 1, ..] => return Ok(Self::Bam),
            [0, ..] => return Err(Error::Input(format!("{}: is not a text file", input.name))),
            _ => {}
        }
        while input.advance()? {
            let line = input.line();
            let head = String::from_utf8_lossy(&line[..line.len().min(200)]).to_uppercase();
            let words: Vec<&str> = head.split_whitespace().collect();
            let columns: Vec<&[u8]> = line.split(|&byte| byte == b'\t').take(12).collect();
            let format = match (line[0], &words[..]) {
                (b'#', ["#", "STOCKHOLM", ..]) => Self::Other("stockholm"),
                (b'#', ["##MAF", ..]) => Self::Maf,
                (b'#' | b';', _) => continue,
                (b'>', _) => Self::Fasta,
                (b'@', _) if line.get(3) == Some(&b'\t') => Self::Sam,
                (b'@', _) => Self::Fastq,
                _ if columns.len() == 12 && matches!(columns[4], b"+" | b"-" | b"*") => Self::Paf,
                _ if columns.len() >= 11 => Self::Sam,
                (b'a' | b't', ["A" | "TRACK", ..]) => Self::Maf,
                _ if axt::names(line).is_some() => Self::Axt,
                _ if head.contains("CLUSTAL") || head.contains("SEQUENCE ALIGNMENT") => {
                    Self::Other("clustal")
                }
                (_, [rows, width]) if [rows, width].iter().all(|n| n.parse::<u32>().is_ok()) => {
                    Self::Other("phylip")
                }
                _ => {
                    let known =
                        "aligned FASTA, MAF, AXT, SAM, BAM, PAF, Stockholm, Clustal or PHYLIP";
                    return Err(input.error(format!("{} does not start {known}", input.excerpt())));
                }
            };
            input.retreat();
            return Ok(format);
        }
        Err(Error::Input(format!("{}: holds no alignments", input.name)))
    }
}
