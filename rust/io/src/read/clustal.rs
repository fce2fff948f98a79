//! Clustal, which MAFFT, MUSCLE, Kalign and T-Coffee also write.

use super::msa::Msa;
use crate::format::is_clustal_title;
use crate::input::excerpt;
use crate::records::{first_word, words};
use crate::symbols::{Before, append_line};
use crate::{Input, LeftOut};
use seqgrain_core::Result;

struct Line {
    number: usize,
    name: Vec<u8>,
    symbols: Vec<u8>,
    /// Whether a blank or consensus line came before it.
    follows_break: bool,
}

fn read_lines(input: &mut Input) -> Result<Vec<Line>> {
    let (mut lines, mut previous) = (Vec::new(), 0);
    while input.advance()? {
        let (line, number) = (input.line(), input.line_number);
        let start = String::from_utf8_lossy(&line[..line.len().min(200)]).to_uppercase();
        // A row may be named "clustal", but it has no more than a name, letters and a count.
        let is_row = previous > 0 && first_word(line) != b"CLUSTAL" && words(line).count() <= 3;
        if is_clustal_title(&start) && !is_row {
            if !lines.is_empty() {
                input.hold();
                break;
            }
            previous = number;
        } else if !line.iter().all(|symbol| b"*:. \t".contains(symbol)) {
            let (name, mut symbols) = (first_word(line), Vec::new());
            // The counts at the ends of lines belong to the format, so they are not reported.
            let counts = &mut LeftOut::default();
            append_line(&line[name.len()..], Before::LineBreak, &mut symbols, 0, counts)
                .map_err(|why| input.error(why))?;
            let follows_break = number > previous + 1;
            lines.push(Line { number, name: name.to_vec(), symbols, follows_break });
            previous = number;
        }
    }
    Ok(lines)
}

/// The next alignment, or None at the end.
pub(super) fn read(input: &mut Input) -> Result<Option<Msa>> {
    let lines = read_lines(input)?;
    let Some(first) = lines.first() else { return Ok(None) };
    // Names are cut short, so several rows may share one, and rows are known by their places. A
    // block ends at a break. Where every line or none follows one, it ends when the names repeat.
    let after_break = lines.iter().skip(1).position(|line| line.follows_break);
    let repeats = |&depth: &usize| {
        lines[depth].name == first.name
            && lines.len().is_multiple_of(depth)
            && lines.iter().zip(&lines[depth..]).all(|(a, b)| a.name == b.name)
    };
    let depth = match after_break {
        Some(at @ 1..) if lines[at + 1].name == first.name => at + 1,
        None if lines.iter().all(|line| line.symbols.len() == first.symbols.len())
            && first.follows_break =>
        {
            lines.len()
        }
        _ => (1..lines.len()).find(repeats).unwrap_or(lines.len()),
    };
    let names: Vec<Vec<u8>> = lines[..depth].iter().map(|line| line.name.clone()).collect();
    let mut rows = vec![Vec::new(); depth];
    for (index, line) in lines.iter().enumerate() {
        let expected = &names[index % depth];
        if line.name != *expected {
            input.line_number = line.number;
            let (expected, found) = (excerpt(expected), excerpt(&line.name));
            return Err(input.error(format!("expected the row {expected}, found {found}")));
        }
        rows[index % depth].extend(&line.symbols);
    }
    Ok(Some(Msa { names, rows, ..Msa::default() }))
}
