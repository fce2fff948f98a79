//! What the rows of a multiple alignment mean, whether from FASTA, Stockholm, Clustal, PHYLIP or
//! memory: which dots are gaps, and which letters are not aligned at all.

use super::Described;
use crate::symbols::{is_gap, push_tidy, resolve_dots};
use seqgrain_core::{Blocks, GAP};

/// Rows as they were written.
#[derive(Default, PartialEq)]
pub(super) struct Msa {
    /// One a row, or none at all.
    pub names: Vec<Vec<u8>>,
    pub rows: Vec<Vec<u8>>,
    /// Stockholm's RF line, which has a gap in each insert column.
    pub reference_columns: Vec<u8>,
    /// Set where the format leaves no doubt.
    pub dots_are_gaps: bool,
}

fn is_insert(symbol: u8) -> bool {
    symbol.is_ascii_lowercase() || symbol == b'.'
}

/// Adds rows in memory to the open block.
pub fn add_rows(rows: &[&[u8]], blocks: &mut Blocks) -> Described<()> {
    let first = blocks.rows.len();
    // Without a dot there is nothing to interpret.
    if rows.iter().all(|row| !push_tidy(&mut blocks.rows, row)) {
        return Ok(());
    }
    blocks.rows.truncate(first);
    Msa { rows: rows.iter().map(|row| row.to_vec()).collect(), ..Msa::default() }.add_to(blocks)
}

impl Msa {
    /// Adds the rows to the open block. Only unaligned letters stay in lower case.
    pub fn add_to(mut self, blocks: &mut Blocks) -> Described<()> {
        let inserts = self.insert_columns();
        if inserts.is_none()
            && !self.dots_are_gaps
            && let [first, others @ ..] = &mut self.rows[..]
        {
            resolve_dots(first, &mut Vec::from_iter(others.iter_mut().map(Vec::as_mut_slice)))?;
        }
        self.names.iter().for_each(|name| blocks.names.push(name));
        for written in self.rows {
            push_tidy(&mut blocks.rows, &written);
            let row = blocks.rows.get_mut(blocks.rows.len() - 1);
            for ((symbol, was), insert) in row.iter_mut().zip(written).zip(inserts.iter().flatten())
            {
                if *insert && was.is_ascii_lowercase() {
                    *symbol = was;
                }
            }
        }
        Ok(())
    }

    fn has_one_width(&self) -> bool {
        self.rows.iter().all(|row| row.len() == self.rows[0].len())
    }

    /// Profile aligners write the letters between a model's columns in lower case, padded with
    /// dots, and do not align them. Lower case that keeps no such columns is only masking.
    fn insert_columns(&self) -> Option<Vec<bool>> {
        let first = self.rows.first()?;
        if self.reference_columns.len() == first.len() && !first.is_empty() {
            return Some(self.reference_columns.iter().map(|&symbol| is_gap(symbol)).collect());
        }
        let has = |kind: fn(&u8) -> bool| self.rows.iter().any(|row| row.iter().any(kind));
        let like_first =
            |row: &Vec<u8>| row.iter().zip(first).all(|(&a, &b)| is_insert(a) == is_insert(b));
        (self.rows.iter().any(|row| row.contains(&b'.'))
            && self.rows.iter().all(like_first)
            && has(u8::is_ascii_uppercase))
        .then(|| first.iter().map(|&symbol| is_insert(symbol)).collect())
    }

    /// Whether the rows differ in length only by their lower case, as in A2M without its dots.
    pub(super) fn is_unpadded_a2m(&self) -> bool {
        let columns = |row: &Vec<u8>| row.iter().filter(|&&symbol| !is_insert(symbol)).count();
        !self.has_one_width()
            && columns(&self.rows[0]) > 0
            && self.rows.iter().all(|row| columns(row) == columns(&self.rows[0]))
    }

    /// Pads each run of inserted letters with dots, to the longest at its place.
    pub(super) fn pad_inserts(&mut self) {
        let mut longest: Vec<usize> = Vec::new();
        for row in &self.rows {
            for (place, run) in row.split(|&symbol| !is_insert(symbol)).enumerate() {
                longest.resize(longest.len().max(place + 1), 0);
                longest[place] = longest[place].max(run.len());
            }
        }
        for row in &mut self.rows {
            let (mut padded, mut rest) = (Vec::new(), &row[..]);
            for width in &longest {
                let run = rest.iter().take_while(|&&symbol| is_insert(symbol)).count();
                padded.extend(rest[..run].iter().chain(std::iter::repeat_n(&b'.', width - run)));
                padded.extend(rest.get(run));
                rest = rest.get(run + 1..).unwrap_or_default();
            }
            *row = padded;
        }
    }
}

/// The columns in which two rows both have a letter, and those in which it is the same one.
#[derive(Default)]
pub(super) struct Agreement {
    pub columns: f64,
    pub same: f64,
}

impl Agreement {
    pub fn of<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> Self {
        let mut total = Self::default();
        for (&a, &b) in pairs.flat_map(|(first, second)| first.iter().zip(second)) {
            if !is_gap(a) && !is_gap(b) {
                total.columns += 1.0;
                total.same += f64::from(a == b);
            }
        }
        total
    }
}

/// Refuses a block in which each row resembles only its partner, as pairwise alignments of one
/// width do. Counting those as one alignment would mostly count unrelated letters.
pub fn check_not_pairs(blocks: &Blocks, block: usize) -> Described<()> {
    // A sample of this size settles it.
    const ROWS: usize = 200;
    const COLUMNS: usize = 10_000;
    let (all, width) = (blocks.block(block), blocks.width(block).min(COLUMNS));
    if all.len() < 4 || !all.len().is_multiple_of(2) {
        return Ok(());
    }
    let rows: Vec<&[u8]> = all.take(ROWS).map(|row| &blocks.rows.get(row)[..width]).collect();
    let within = Agreement::of(rows.as_chunks().0.iter().map(|&[one, other]| (one, other)));
    let across = Agreement::of(rows.windows(3).map(|three| (three[0], three[2])));
    let mut seen = [0.0; 256];
    rows.iter().copied().flatten().for_each(|&symbol| seen[usize::from(symbol)] += 1.0);
    seen[usize::from(GAP)] = 0.0;
    let chance = seen.iter().map(|n| n * n).sum::<f64>() / seen.iter().sum::<f64>().powi(2);
    // How far identity is from chance towards 1, and the standard error of that by chance.
    let excess = |found: &Agreement| (found.same / found.columns - chance) / (1.0 - chance);
    let error = |found: &Agreement| (chance / (1.0 - chance) / found.columns).sqrt();
    let unrelated = across.columns >= 30.0 && excess(&across) < 0.02 + 3.0 * error(&across);
    if unrelated && excess(&within) > excess(&across).max(0.0) + 0.15 + 3.0 * error(&within) {
        return Err(format!(
            "each row is {:.0}% identical to its partner, but unrelated to the other rows; if these \
             are pairwise alignments, pass --pairs (pairs=True)",
            100.0 * within.same / within.columns
        ));
    }
    Ok(())
}
