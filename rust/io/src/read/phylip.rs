//! PHYLIP, in the dialects of PHYLIP itself, RAxML and PAML.
//!
//! The header does not say how names end, or whether rows are interleaved. So each layout is
//! tried, and one stands if it gives every row the stated length and uses every line.

use super::msa::{Agreement, Msa};
use crate::records::{first_word, words};
use crate::symbols::{Before, append_line, copy_into_dots};
use crate::{Input, LeftOut};
use seqgrain_core::Result;

/// Splits a row's first line into its name and the rest.
type Naming = fn(&[u8]) -> (&[u8], &[u8]);

/// In order of preference, where two give the same rows.
const NAMINGS: [Naming; 4] = [
    // Relaxed: a name ends at a space.
    |line| line.split_at(first_word(line).len()),
    // PAML: a name ends at two spaces, or with its line.
    |line| line.split_at(memchr::memmem::find(line, b"  ").unwrap_or(line.len())),
    // Strict: a name has ten characters, or ten bytes.
    |line| {
        let mut starts = (0..line.len()).filter(|&at| line[at] & 0xc0 != 0x80);
        line.split_at(starts.nth(10).unwrap_or(line.len()))
    },
    |line| line.split_at(line.len().min(10)),
];

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    depth: usize,
    width: usize,
}

impl Shape {
    fn of(header: &[u8]) -> Option<Self> {
        let mut words = words(header);
        let mut count = || str::from_utf8(words.next()?).ok()?.parse().ok();
        let shape = Self { depth: count()?, width: count()? };
        words.all(|option| option.len() <= 2).then_some(shape)
    }
}

#[derive(Clone, Copy)]
enum Layout {
    Sequential,
    Interleaved,
    /// PAML lets the names stand first, a line each, and some programs repeat them in each block.
    InterleavedWithNames,
}

fn reading(lines: &[Vec<u8>], shape: Shape, layout: Layout, naming: Naming) -> Option<Msa> {
    let mut msa = Msa::default();
    // PAML numbers its interleaved blocks on lines of their own.
    let is_ruler = |line: &&Vec<u8>| {
        !matches!(layout, Layout::Sequential)
            && line.len() < 10
            && line.iter().all(u8::is_ascii_digit)
            && lines.iter().any(|line| line.last().is_some_and(u8::is_ascii_alphabetic))
    };
    for (index, line) in lines.iter().filter(|line| !is_ruler(line)).enumerate() {
        let starts_row = match layout {
            Layout::Sequential => msa.rows.last().is_none_or(|row| row.len() >= shape.width),
            _ => index < shape.depth,
        };
        let (name, mut text) = naming(line);
        let name = words(name).collect::<Vec<_>>().join(&b'_');
        if starts_row {
            msa.names.push(name.clone());
            msa.rows.push(Vec::new());
        }
        let row = match layout {
            Layout::Sequential => msa.rows.len() - 1,
            _ => index % shape.depth,
        };
        match layout {
            _ if starts_row => {}
            Layout::InterleavedWithNames => (name == msa.names[row]).then_some(())?,
            _ => text = line,
        }
        append_line(text, Before::LineBreak, &mut msa.rows[row], 0, &mut LeftOut::default())
            .ok()?;
        (msa.rows[row].len() <= shape.width && msa.rows.len() <= shape.depth).then_some(())?;
    }
    let is_whole =
        msa.rows.len() == shape.depth && msa.rows.iter().all(|row| row.len() == shape.width);
    is_whole.then_some(msa)
}

/// The next alignment, or None at the end.
pub(super) fn read(input: &mut Input) -> Result<Option<Msa>> {
    if !input.advance()? {
        return Ok(None);
    }
    let shape = Shape::of(input.line()).filter(|shape| shape.depth > 0);
    let shape = shape.ok_or_else(|| input.error("expected the numbers of rows and columns"))?;
    // PAML's option G says that the next line assigns the columns to genes.
    let mut has_genes = words(input.line()).skip(2).any(|option| option.contains(&b'G'));
    let (header, mut lines, mut symbols) = (input.line_number, Vec::new(), 0);
    let readings = loop {
        let more = input.advance()?;
        // A line of numbers starts the next alignment, unless this one is still unfinished.
        let may_end = !more || Shape::of(input.line()).is_some() || input.line().starts_with(b"//");
        if may_end && (!more || symbols >= shape.depth.saturating_mul(shape.width)) {
            let layouts = [Layout::Sequential, Layout::Interleaved, Layout::InterleavedWithNames];
            let all = NAMINGS.iter().flat_map(|&naming| layouts.map(|layout| (layout, naming)));
            let found: Vec<Msa> =
                all.filter_map(|(layout, naming)| reading(&lines, shape, layout, naming)).collect();
            if !more || !found.is_empty() {
                // PAML takes whatever follows `//` for notes.
                let has_notes = more && input.line().starts_with(b"//");
                while has_notes && input.advance()? {}
                if more && !has_notes {
                    input.hold();
                }
                break found;
            }
        }
        if !(std::mem::take(&mut has_genes) && first_word(input.line()) == b"G") {
            symbols += input.line().len();
            lines.push(input.line().to_vec());
        }
    };
    match best(readings) {
        Ok(msa) => Ok(Some(msa)),
        Err(why) => {
            input.line_number = header;
            let Shape { depth, width } = shape;
            Err(input.error(format!("PHYLIP of {depth} rows and {width} columns {why}")))
        }
    }
}

/// A wrong reading shifts the letters, so its rows agree far less than the right one's.
fn best(mut readings: Vec<Msa>) -> std::result::Result<Msa, &'static str> {
    for msa in &mut readings {
        // In PHYLIP and PAML a dot repeats the first row.
        if let [first, others @ ..] = &mut msa.rows[..] {
            others.iter_mut().for_each(|row| copy_into_dots(first, row));
        }
        msa.dots_are_gaps = true;
    }
    let identity = |msa: &Msa| {
        let found = Agreement::of(msa.rows.windows(2).map(|two| (&two[0][..], &two[1][..])));
        found.same / found.columns.max(1.0)
    };
    readings.sort_by(|a, b| identity(b).total_cmp(&identity(a)));
    let mut readings = readings.into_iter();
    let best = readings.next().ok_or("should follow, and does not; is the file cut off?")?;
    match readings.find(|other| other.rows != best.rows) {
        Some(other) if identity(&other) > identity(&best) - 0.1 => {
            Err("reads differently as interleaved and as sequential; save it as FASTA")
        }
        _ => Ok(best),
    }
}
