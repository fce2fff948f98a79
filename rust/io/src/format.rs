//! Recognises a file by its first lines. Every reader is chosen here.

use crate::{Input, LeftOut, Reason, foreign};
use seqgrain_core::Result;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Format {
    Fasta,
    Fastq,
    Sam,
    Bam,
    Paf,
    Maf,
    Axt,
    #[strum(serialize = "Stockholm")]
    Stockholm,
    #[strum(serialize = "Clustal")]
    Clustal,
    Phylip,
}

impl Format {
    /// Leaves the first line that matters unread. None if there is no such line.
    pub fn of(input: &mut Input, left_out: &mut LeftOut) -> Result<Option<Self>> {
        let head = input.peek(512)?;
        if head.starts_with(b"BAM\x01") {
            return Ok(Some(Self::Bam));
        }
        if let Some(advice) = foreign::by_magic(&head[..head.len().min(512)]) {
            return Err(input.file_error(advice));
        }
        let mut comments = 0;
        while input.advance()? {
            let line = input.line();
            let start = String::from_utf8_lossy(&line[..line.len().min(200)]).to_uppercase();
            if let Some(advice) = foreign::by_first_line(&start) {
                return Err(input.file_error(advice));
            }
            match Self::starting_with(line, &start) {
                Some(format) => {
                    // Elsewhere such lines are the format's own header.
                    if matches!(format, Self::Fasta | Self::Fastq) {
                        left_out.add(Reason::Comment, comments);
                    }
                    input.retreat();
                    return Ok(Some(format));
                }
                None if matches!(line[0], b'#' | b';') => comments += 1,
                None => {
                    return Err(input.error(format!(
                        "{} does not start FASTA ('>'), FASTQ ('@'), SAM, PAF, MAF, AXT, \
                         Stockholm, Clustal or PHYLIP",
                        input.excerpt()
                    )));
                }
            }
        }
        Ok(None)
    }

    fn starting_with(line: &[u8], upper_case: &str) -> Option<Self> {
        let words: Vec<&str> = upper_case.split_whitespace().collect();
        let is_count = |word: &str| word.parse::<u32>().is_ok();
        Some(match (line[0], &words[..]) {
            (b'#', ["#", "STOCKHOLM", ..]) => Self::Stockholm,
            (b'#', ["##MAF", ..]) => Self::Maf,
            // The name of a read may start with any character.
            _ if is_paf_line(line) => Self::Paf,
            _ if is_sam_line(line) => Self::Sam,
            (b'#' | b';', _) => return None,
            (b'>', _) => Self::Fasta,
            (b'@', ["@HD" | "@SQ" | "@RG" | "@PG" | "@CO", ..]) if line.get(3) == Some(&b'\t') => {
                Self::Sam
            }
            (b'@', _) => Self::Fastq,
            (b'a' | b't', ["A" | "TRACK", ..]) => Self::Maf,
            (_, [number, _, _, _, _, _, _, "+" | "-", ..]) if is_count(number) => Self::Axt,
            _ if is_clustal_title(upper_case) => Self::Clustal,
            (_, [rows, width, options @ ..]) if is_count(rows) && is_count(width) => {
                options.iter().all(|word| word.len() <= 2).then_some(Self::Phylip)?
            }
            _ => return None,
        })
    }
}

pub(crate) fn is_clustal_title(upper_case: &str) -> bool {
    upper_case.contains("CLUSTAL") || upper_case.contains("SEQUENCE ALIGNMENT")
}

fn is_number(field: &[u8]) -> bool {
    !field.is_empty() && field.iter().all(u8::is_ascii_digit)
}

fn fields(line: &[u8]) -> Vec<&[u8]> {
    line.split(|&byte| byte == b'\t').take(12).collect()
}

pub(crate) fn is_paf_line(line: &[u8]) -> bool {
    let fields = fields(line);
    fields.len() == 12 && is_number(fields[1]) && matches!(fields[4], b"+" | b"-" | b"*")
}

fn is_sam_line(line: &[u8]) -> bool {
    let fields = fields(line);
    let is_cigar = |field: &[u8]| field.last().is_some_and(|op| b"MIDNSHP=X*".contains(op));
    fields.len() >= 11 && [1, 3, 4].iter().all(|&at| is_number(fields[at])) && is_cigar(fields[5])
}
