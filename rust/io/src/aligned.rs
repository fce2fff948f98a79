//! Reads any file of alignments in batches.

use crate::format::Format;
use crate::{Input, Options, Records, SequenceReader, axt, maf, paf, sam};
use seqgrain_core::{Alignments, Error, Result};
use std::collections::BTreeSet;

/// The word in a FASTA header that marks a file as consecutive pairs.
pub(crate) const PAIR_MARK: &str = " pair=";

enum Source {
    Fasta(SequenceReader),
    Maf(Input),
    Axt(Input),
    Sam(Input),
    Bam(Box<sam::Bam>),
    Paf(Input, Vec<u8>),
    /// Blocks that the caller has parsed.
    Parsed(std::vec::IntoIter<Records>),
}

pub struct AlignmentReader {
    pub name: String,
    source: Source,
    options: Options,
    count: usize,
    /// Some of the species met, and which of those wanted.
    met: BTreeSet<String>,
    found: Vec<bool>,
}

impl AlignmentReader {
    /// `parse` turns the text of any other format into its blocks.
    pub fn new<E: From<Error>>(
        mut input: Input,
        options: Options,
        parse: impl FnOnce(&str, String) -> std::result::Result<Vec<Records>, E>,
    ) -> std::result::Result<Self, E> {
        let (name, found) = (input.name.clone(), vec![false; options.species.len()]);
        let source = match Format::of(&mut input)? {
            Format::Fastq if !options.unaligned => {
                let why = "FASTQ holds unaligned reads; `seqgrain train` learns from those";
                return Err(Error::Input(format!("{name}: {why}")).into());
            }
            Format::Fasta | Format::Fastq => Source::Fasta(SequenceReader::new(input)?),
            Format::Maf => Source::Maf(input),
            Format::Axt => Source::Axt(input),
            Format::Sam => Source::Sam(input),
            Format::Bam => Source::Bam(Box::new(sam::Bam::new(input)?)),
            Format::Paf => Source::Paf(input, Vec::new()),
            Format::Other(format) => {
                Source::Parsed(parse(format, input.text(512 << 20)?)?.into_iter())
            }
        };
        Ok(Self { name, source, options, count: 0, met: BTreeSet::new(), found })
    }

    /// The next blocks, until they reach `bytes`. Empty at the end.
    pub fn read(&mut self, bytes: usize) -> Result<Alignments> {
        let mut blocks = Alignments::default();
        blocks.rows.bytes.reserve(bytes.min(1 << 24));
        while blocks.rows.bytes.len() + blocks.names.bytes.len() + 16 * blocks.rows.len() < bytes {
            if !self.read_rows(&mut blocks)? {
                break;
            }
            self.count += 1;
            if self.options.species.is_empty() || self.select_species(&mut blocks) {
                match blocks.close_block() {
                    Err(why) if !self.options.unaligned => return Err(self.block_error(&why)),
                    _ => {}
                }
            }
        }
        Ok(blocks)
    }

    fn block_error(&self, why: &str) -> Error {
        let (name, count) = (&self.name, self.count);
        Error::Input(match &self.source {
            Source::Fasta(_) if !self.options.pairs => format!(
                "{name}: {why}. If the sequences are unaligned, use `seqgrain train` (train_matrix); \
                 if they are aligned in consecutive pairs, pass --pairs (pairs=True)"
            ),
            Source::Maf(input) | Source::Axt(input) => {
                format!("{name}, alignment {count} (up to line {}): {why}", input.line_number)
            }
            _ => format!("{name}, alignment {count}: {why}"),
        })
    }

    fn read_rows(&mut self, blocks: &mut Alignments) -> Result<bool> {
        let options = &mut self.options;
        let records = match &mut self.source {
            Source::Maf(input) => return maf::read_block(input, blocks),
            Source::Axt(input) => return axt::read_block(input, blocks),
            Source::Sam(input) => return sam::read_block(input, options, blocks),
            Source::Bam(bam) => return bam.read_block(options, blocks),
            Source::Paf(input, previous) => {
                return paf::read_block(input, options, previous, blocks);
            }
            Source::Parsed(parsed) => parsed.next().unwrap_or_default(),
            Source::Fasta(reader) => {
                let mut records = reader.read(usize::MAX, 2)?;
                let marked = |header| memchr::memmem::find(header, PAIR_MARK.as_bytes()).is_some();
                options.pairs |= self.count == 0 && records.headers.iter().all(marked);
                if !options.pairs {
                    records.append(&reader.read(usize::MAX, usize::MAX)?);
                } else if records.letters.len() == 1 {
                    return Err(Error::Input(format!("{}: has no partner", records.describe(0))));
                }
                if !options.pairs && dots_repeat_first_row(&records) {
                    return Err(Error::Input(format!(
                        "{}: the first row has no dots and the rest have many, so a dot may mean a gap or \
                         \"as in the first row\"; write the letters out, and gaps as '-'",
                        self.name
                    )));
                }
                records
            }
        };
        blocks.rows.append(&records.letters);
        (0..records.letters.len()).for_each(|index| blocks.names.push(records.name(index)));
        Ok(!records.letters.is_empty())
    }

    /// Keeps the first row of each wanted species in the open block, if that leaves a pair.
    fn select_species(&mut self, blocks: &mut Alignments) -> bool {
        let rows = blocks.block(blocks.len());
        for row in rows.clone().take(if self.count < 1000 { 30 - self.met.len() } else { 0 }) {
            let name = String::from_utf8_lossy(blocks.names.get(row));
            self.met.insert(name.split('.').next().unwrap_or_default().into());
        }
        let mut kept = Vec::new();
        for (species, found) in self.options.species.iter().zip(&mut self.found) {
            let named = |&row: &usize| {
                matches!(
                    blocks.names.get(row).strip_prefix(species.as_bytes()),
                    Some([] | [b'.', ..])
                )
            };
            if let Some(row) = rows.clone().find(named) {
                kept.push([blocks.names.get(row).to_vec(), blocks.rows.get(row).to_vec()]);
                *found = true;
            }
        }
        for (column, ragged) in [&mut blocks.names, &mut blocks.rows].into_iter().enumerate() {
            ragged.bytes.truncate(ragged.start(rows.start));
            ragged.ends.truncate(rows.start);
            kept.iter().filter(|_| kept.len() > 1).for_each(|row| ragged.push(&row[column]));
        }
        kept.len() > 1
    }

    /// Each wanted species not met so far, with a message that says so.
    pub fn absent_species(&self) -> Vec<(String, String)> {
        let met = Vec::from_iter(self.met.clone()).join(", ");
        let absent = self.options.species.iter().zip(&self.found).filter(|(_, found)| !**found);
        let describe = |wanted| format!("{}: has no rows of {wanted:?}; it has {met}", self.name);
        absent.map(|(wanted, _)| (wanted.clone(), describe(wanted))).collect()
    }
}

/// Whether dots stand for the first row's letters, as some editors write them, and not for gaps.
fn dots_repeat_first_row(records: &Records) -> bool {
    let dots = |text: &[u8]| memchr::memchr_iter(b'.', text).count();
    let (first, rest) =
        records.letters.bytes.split_at(records.letters.ends.first().map_or(0, |end| *end));
    rest.len() >= 20 && dots(first) == 0 && 5 * dots(rest) > 2 * rest.len()
}
