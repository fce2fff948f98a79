//! Reads any file of alignments in batches.

use super::edits::Rows;
use super::msa::{Msa, check_not_pairs};
use super::sam::{Purpose, SamReader};
use super::{Options, SequenceReader, axt, clustal, maf, mapped, paf, phylip, species, stockholm};
use crate::write::PAIR_MARK;
use crate::{Format, Input, LeftOut, foreign};
use seqgrain_core::{Blocks, Error, GAP, Result};
use std::collections::BTreeSet;

enum Source {
    Fasta(Box<SequenceReader>),
    Sam(Box<SamReader>),
    Paf(Input, paf::LastRead),
    Maf(Input),
    Axt(Input),
    Stockholm(Input),
    Clustal(Input),
    Phylip(Input),
}

pub struct AlignmentReader {
    file: String,
    source: Source,
    options: Options,
    rows: Rows,
    count: usize,
    /// The wanted species that the file has had so far, and some of its others.
    pub species_met: BTreeSet<String>,
    /// What has been passed over since the caller last took this.
    pub left_out: LeftOut,
}

impl AlignmentReader {
    pub fn new(mut input: Input, options: Options) -> Result<Self> {
        let (file, mut left_out) = (input.name.clone(), LeftOut::default());
        let source = match Format::of(&mut input, &mut left_out)? {
            Some(Format::Fastq) if !options.unaligned => {
                let why = "FASTQ holds unaligned reads; `seqgrain train` learns from those";
                return Err(input.file_error(why));
            }
            format @ (None | Some(Format::Fasta | Format::Fastq)) => {
                Source::Fasta(Box::new(SequenceReader::of_format(input, format, true)?))
            }
            Some(format @ (Format::Sam | Format::Bam)) => {
                Source::Sam(Box::new(SamReader::new(input, format, Purpose::Alignments)?))
            }
            Some(Format::Paf) => Source::Paf(input, Default::default()),
            Some(Format::Maf) => Source::Maf(input),
            Some(Format::Axt) => Source::Axt(input),
            Some(Format::Stockholm) => Source::Stockholm(input),
            Some(Format::Clustal) => Source::Clustal(input),
            Some(Format::Phylip) => Source::Phylip(input),
        };
        let (rows, species_met) = Default::default();
        Ok(Self { file, source, options, rows, count: 0, species_met, left_out })
    }

    /// The next blocks, until they reach `bytes`. Empty at the end.
    pub fn read(&mut self, bytes: usize) -> Result<Blocks> {
        let mut blocks = Blocks::default();
        blocks.rows.bytes.reserve(bytes.min(1 << 24));
        blocks.loci.reserve(bytes.min(1 << 24) / 64);
        // A row's coordinates take about 16 bytes of its file.
        while blocks.rows.bytes.len() + blocks.names.bytes.len() + 16 * blocks.rows.len() < bytes {
            self.count += 1;
            if !self.read_rows(&mut blocks)? {
                break;
            }
            let (wanted, met) = (&self.options.species, &mut self.species_met);
            if wanted.is_empty() || species::select(wanted, &mut blocks, met, &mut self.left_out) {
                self.close_block(&mut blocks)?;
            }
        }
        Ok(blocks)
    }

    fn close_block(&self, blocks: &mut Blocks) -> Result<()> {
        let closed = blocks.close_block();
        let is_whole_fasta = matches!(self.source, Source::Fasta(_)) && !self.options.pairs;
        match closed {
            _ if self.options.unaligned => Ok(()),
            Ok(()) if is_whole_fasta => {
                check_not_pairs(blocks, blocks.len() - 1).map_err(|why| self.error(&why))
            }
            Err(why) if is_whole_fasta => Err(self.error(&format!(
                "{why}. If the sequences are unaligned, use `seqgrain train` (train_matrix); if \
                 they are aligned in consecutive pairs, pass --pairs (pairs=True)"
            ))),
            closed => closed.map_err(|why| self.error(&why)),
        }
    }

    /// An error in the current alignment.
    fn error(&self, why: &str) -> Error {
        let (file, count) = (&self.file, self.count);
        Error::Input(match &self.source {
            Source::Fasta(_) if !self.options.pairs => format!("{file}: {why}"),
            Source::Fasta(_) | Source::Sam(_) | Source::Paf(..) => {
                format!("{file}, alignment {count}: {why}")
            }
            Source::Maf(input)
            | Source::Axt(input)
            | Source::Stockholm(input)
            | Source::Clustal(input)
            | Source::Phylip(input) => {
                format!("{file}, alignment {count} (up to line {}): {why}", input.line_number)
            }
        })
    }

    /// Adds the rows of the next alignment to the open block. False at the end.
    fn read_rows(&mut self, blocks: &mut Blocks) -> Result<bool> {
        let (options, rows, left_out) = (&mut self.options, &mut self.rows, &mut self.left_out);
        let msa = match &mut self.source {
            Source::Maf(input) => return maf::read_block(input, blocks),
            Source::Axt(input) => return axt::read_block(input, blocks),
            Source::Sam(reader) => {
                return mapped::read_block(reader, rows, options, blocks, left_out);
            }
            Source::Paf(input, last) => {
                return paf::read_block(input, last, rows, options, blocks, left_out);
            }
            Source::Stockholm(input) => stockholm::read(input, left_out)?,
            Source::Clustal(input) => clustal::read(input)?,
            Source::Phylip(input) => phylip::read(input)?,
            Source::Fasta(reader) => {
                let msa = read_fasta(reader, options, &self.file, self.count == 1)?;
                let passed = std::mem::take(&mut reader.left_out);
                passed.iter().for_each(|(reason, count)| left_out.add(reason, count as usize));
                msa
            }
        };
        let Some(msa) = msa else { return Ok(false) };
        msa.add_to(blocks).map(|()| true).map_err(|why| self.error(&why))
    }
}

/// The next pair, or else all the records as one alignment.
fn read_fasta(
    reader: &mut SequenceReader,
    options: &mut Options,
    file: &str,
    is_first: bool,
) -> Result<Option<Msa>> {
    let mut records = reader.read(usize::MAX, 2)?;
    let marked = |header| memchr::memmem::find(header, PAIR_MARK.as_bytes()).is_some();
    options.pairs |= is_first && records.headers.iter().all(marked);
    if !options.pairs {
        records.append(&reader.read(usize::MAX, usize::MAX)?);
    } else if records.len() == 1 {
        return Err(Error::Input(format!("{}: has no partner", records.describe(0))));
    }
    let mut msa = Msa {
        names: (0..records.len()).map(|index| records.name(index).to_vec()).collect(),
        rows: records.letters.iter().map(<[u8]>::to_vec).collect(),
        ..Msa::default()
    };
    if !options.unaligned && msa.is_unpadded_a2m() {
        // A3M starts with a bare query, and may hold rows that are annotation and not sequence.
        let is_bare =
            msa.rows[0].iter().all(|&symbol| symbol != GAP && !symbol.is_ascii_lowercase());
        let file_name = file.to_lowercase();
        if file_name.contains(".a3m") || (is_bare && !file_name.contains(".a2m")) {
            return Err(Error::Input(format!("{file}: {}", foreign::a3m())));
        }
        msa.pad_inserts();
    }
    Ok((!msa.rows.is_empty()).then_some(msa))
}
