//! A sample of one genome, and its places in another.

use crate::align::Scoring;
use crate::errors::Outcome;
use crate::records::Records;
use crate::texts::Texts;
use crate::workers::Workers;
use pyo3::prelude::*;
use seqgrain_core::{Error, Ragged, locate};
use seqgrain_io::Joiner;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Sampler>()?;
    module.add_class::<Placer>()
}

/// Whether a batch's first sequence is more of the last one of the batch before.
fn continues(joiner: &mut Joiner, texts: &Texts) -> bool {
    matches!(texts, Texts::Records(records) if joiner.continues(&records.get().0))
}

#[pyclass(module = "seqgrain._native")]
struct Sampler(locate::Sampler, Joiner);

#[pymethods]
impl Sampler {
    #[new]
    #[pyo3(signature = (*, letters))]
    fn new(letters: usize) -> Self {
        Self(locate::Sampler::new(letters), Joiner::default())
    }

    /// Every letter must be one of `scoring`'s. A message calls sequences in memory `role`.
    #[pyo3(signature = (texts, *, scoring, role))]
    fn add(&mut self, py: Python, texts: Texts, scoring: &Scoring, role: &str) -> Outcome<()> {
        let (continues, source, texts) = (continues(&mut self.1, &texts), &texts, texts.slices()?);
        for (at, text) in texts.iter().enumerate() {
            let before = if at == 0 && continues { self.0.census().latest } else { 0 };
            let locate = |fault| Error::Input(format!("{}: {fault}", source.describe(role, at)));
            scoring.0.alphabet.check(text, before as usize).map_err(locate)?;
        }
        py.detach(|| {
            texts.iter().enumerate().for_each(|(at, text)| self.0.add(text, at == 0 && continues))
        });
        Ok(())
    }

    #[getter]
    fn records(&self) -> u64 {
        self.0.census().records
    }

    #[getter]
    fn letters(&self) -> u64 {
        self.0.census().letters
    }

    #[getter]
    fn longest(&self) -> u64 {
        self.0.census().longest
    }
}

#[pyclass(module = "seqgrain._native")]
struct Placer(locate::Placer, Joiner);

/// The pieces that were found, the parts of the genome around them, and where each of both starts.
#[derive(IntoPyObject)]
struct Placed {
    pieces: Records,
    piece_starts: Vec<u64>,
    loci: Records,
    locus_starts: Vec<u64>,
    sampled_pieces: usize,
    sampled_letters: usize,
}

#[pymethods]
impl Placer {
    #[new]
    #[pyo3(signature = (sample, workers, *, genome_letters))]
    fn new(
        py: Python,
        sample: &mut Sampler,
        workers: Workers,
        genome_letters: u64,
    ) -> Outcome<Self> {
        let pieces = sample.0.finish();
        Ok(Self(
            workers.run(py, |_| Ok(locate::Placer::new(pieces, genome_letters)))?,
            Joiner::default(),
        ))
    }

    fn add(&mut self, py: Python, texts: Texts, workers: Workers) -> Outcome<()> {
        let (continues, texts) = (continues(&mut self.1, &texts), texts.slices()?);
        workers.run(py, |monitor| self.0.add(&texts, continues, monitor))
    }

    fn finish(&mut self, py: Python, workers: Workers) -> Outcome<Placed> {
        workers.run(py, |_| {
            let sampled = self.0.pieces();
            let (sampled_pieces, sampled_letters) =
                (sampled.len(), sampled.iter().map(|piece| piece.text.len()).sum());
            let found = Vec::from_iter(self.0.finish());
            Ok(Placed {
                pieces: Ragged::from_iter(found.iter().map(|(piece, _)| &piece.text)).into(),
                piece_starts: found.iter().map(|(piece, _)| piece.start).collect(),
                loci: Ragged::from_iter(found.iter().map(|(_, locus)| &locus.text)).into(),
                locus_starts: found.iter().map(|(_, locus)| locus.start).collect(),
                sampled_pieces,
                sampled_letters,
            })
        })
    }
}
