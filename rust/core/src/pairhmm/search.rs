//! Finds the related part of a pair of sequences.

use super::guide::{FLANK, Guide};
use crate::align::{Aligner, Hit, MAX_LENGTH, Mode, Scoring, cigar};
use crate::alphabet::reverse_complement;
use crate::locate::{Index, Overlap};
use crate::substitutions::Site;
use crate::{Error, Monitor, Pairs, Result};
use rayon::prelude::*;
use std::sync::OnceLock;

/// Nucleotide pairs with more cells than this are located by seeds first.
const SEED_ABOVE_CELLS: usize = 4_000_000;
/// Without seeds, pairs with more cells than this are not searched.
const MAX_SEARCH_CELLS: usize = 2_000_000_000;
/// A long read without seeds is sought by this many letters first, since most are unrelated.
const PROBE_LETTERS: usize = 1000;

enum Search {
    Found { guides: Vec<Guide>, reversed: bool },
    Unrelated,
    TooLarge,
}

/// A guide, and the pair that it runs through.
pub struct Located {
    pub guide: Guide,
    pub pair: usize,
    /// Whether it follows the target's other strand.
    pub reversed: bool,
    pub target_length: usize,
    pub query_length: usize,
}

#[derive(Default)]
pub struct Guides {
    /// A pair may have none or several.
    pub located: Vec<Located>,
    /// The pairs with no shared words that are too large to search without.
    pub unsearched: usize,
}

/// Searches every pair on the current pool. Errors index them as `Aligner::align_all` does.
/// If the targets are parts of one genome, `starts` says where in it each lies.
pub fn search_all(
    pairs: &Pairs,
    starts: Option<&[i64]>,
    scoring: &Scoring,
    nucleotides: bool,
    monitor: &Monitor,
) -> Result<Guides> {
    let shared = pairs.shared().map(|text| text.map(Side::shared));
    let search_one = |pair: usize| {
        let own = pairs.get(pair).map(Side::new);
        let sides = [0, 1].map(|side| shared[side].as_ref().unwrap_or(&own[side]));
        match search(sides, scoring, nucleotides, monitor) {
            Err(Error::Record { index, message }) => {
                Err(Error::Record { index: 2 * pair + index, message })
            }
            found => monitor.advance(1).and(found),
        }
    };
    let found: Vec<_> = (0..pairs.count).into_par_iter().map(search_one).collect();
    let mut all = Guides::default();
    for (pair, found) in found.into_iter().enumerate() {
        match found? {
            Search::Found { guides, reversed } => {
                let [target_length, query_length] = pairs.get(pair).map(<[u8]>::len);
                let turn = if reversed { target_length as i64 } else { 0 };
                let start = match starts.map(|starts| starts[pair]) {
                    Some(start) => Site::default().ahead(if reversed { -start } else { start }),
                    None => Site::start_of_row(pairs.get(pair)[0]),
                };
                let start = start.ahead(-turn);
                let located = |mut guide: Guide| {
                    guide.site = start.ahead(guide.site.position);
                    Located { guide, pair, reversed, target_length, query_length }
                };
                all.located.extend(guides.into_iter().map(located));
            }
            Search::Unrelated => {}
            Search::TooLarge => all.unsearched += 1,
        }
    }
    Ok(all)
}

/// A sequence, and what is worked out only once however many pairs it is in.
#[derive(Default)]
struct Side<'a> {
    text: &'a [u8],
    shared: bool,
    fault: OnceLock<Option<String>>,
    flipped: OnceLock<Vec<u8>>,
    index: OnceLock<Index>,
}

impl<'a> Side<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, ..Self::default() }
    }

    /// A sequence that is in every pair.
    pub fn shared(text: &'a [u8]) -> Self {
        Self { shared: true, ..Self::new(text) }
    }

    fn fault(&self, scoring: &Scoring) -> Option<String> {
        let fault = self.fault.get_or_init(|| match self.text.len() {
            ..=MAX_LENGTH => scoring.alphabet.check(self.text, 0).err(),
            length => Some(format!(
                "{length} letters are beyond the limit of {MAX_LENGTH}; map to a genome with \
                 minimap2 or LAST, and train on that"
            )),
        });
        fault.clone()
    }

    fn strand(&self, reversed: bool) -> &[u8] {
        if !reversed {
            return self.text;
        }
        self.flipped.get_or_init(|| {
            let mut text = self.text.to_vec();
            reverse_complement(&mut text);
            text
        })
    }
}

/// The overlap of the query with one strand of the target. A shared side is indexed, or else
/// the shorter.
fn overlap(sides: [&Side; 2], reversed: bool) -> Option<Overlap> {
    let [of_target, of_query] = sides.map(|side| (!side.shared, side.text.len()));
    let indexed = usize::from(of_query < of_target);
    let index = sides[indexed].index.get_or_init(|| Index::new(sides[indexed].text));
    let mut found = index.overlap(sides[1 - indexed].strand(reversed))?;
    found.waypoints.iter_mut().for_each(|cell| cell.rotate_left(indexed));
    if reversed && indexed == 0 {
        // It was the query that was turned, so the whole overlap turns back.
        found.waypoints.reverse();
        for cell in &mut found.waypoints {
            *cell = [0, 1].map(|side| sides[side].text.len() - cell[side]);
        }
    }
    Some(found)
}

/// Looks on either strand of the target if `nucleotides`. The query is never turned, so that a
/// read's errors keep their direction.
/// `scoring` is in bits. A record error's index says which of the two sides is at fault.
fn search(
    sides: [&Side; 2],
    scoring: &Scoring,
    nucleotides: bool,
    monitor: &Monitor,
) -> Result<Search> {
    for (index, side) in sides.into_iter().enumerate() {
        side.fault(scoring).map_or(Ok(()), |message| Err(Error::Record { index, message }))?;
    }
    let texts @ [target, query] = sides.map(|side| side.text);
    let cells = target.len() * query.len();
    let strand = |reversed: bool| [sides[0].strand(reversed), query];
    let finish = |hit: &Hit, reversed| Search::Found {
        guides: Guide::pieces(hit, strand(reversed), scoring),
        reversed,
    };
    if nucleotides && cells > SEED_ABOVE_CELLS {
        let overlaps = [false, true].map(|reversed| Some((overlap(sides, reversed)?, reversed)));
        let best =
            overlaps.into_iter().flatten().max_by(|a, b| a.0.strength.total_cmp(&b.0.strength));
        if let Some((overlap, reversed)) = best {
            let aligner = Aligner::new(scoring, Mode::GLOBAL);
            let hit = aligner.align_through(strand(reversed), &overlap.waypoints, monitor)?;
            return Ok(finish(&hit, reversed));
        }
    }
    let (significant, local) = ((cells as f64).log2() + 8.0, Aligner::new(scoring, Mode::LOCAL));
    let is_read = nucleotides && query.len() > PROBE_LETTERS && target.len() > 2 * query.len();
    if is_read && target.len() * PROBE_LETTERS <= MAX_SEARCH_CELLS {
        let piece = &query[(query.len() - PROBE_LETTERS) / 2..][..PROBE_LETTERS];
        let score = |target| {
            Ok::<_, Error>(
                Aligner { traceback: false, ..local }.align(target, piece, monitor)?.score,
            )
        };
        if score(target)? < significant && score(sides[0].strand(true))? < significant {
            return Ok(Search::Unrelated);
        }
    }
    if cells == 0 || cells > MAX_SEARCH_CELLS {
        return Ok(if cells == 0 { Search::Unrelated } else { Search::TooLarge });
    }
    // Most pairs are related from end to end, and there a global alignment is much faster.
    if target.len().abs_diff(query.len()) <= FLANK + target.len() / 8 {
        let hit = Aligner::new(scoring, Mode::GLOBAL).align(target, query, monitor)?;
        if hit.score > significant && scoring.real(worst_stretch(&hit, texts, scoring)) > -30.0 {
            // With no poor stretch, there is no valley to cut it at.
            let guides = vec![Guide::along(&hit, texts, scoring)];
            return Ok(Search::Found { guides, reversed: false });
        }
    }
    let forward = local.align(target, query, monitor)?;
    if nucleotides && forward.score < significant {
        let backward = local.align(sides[0].strand(true), query, monitor)?;
        if backward.score >= significant {
            return Ok(finish(&backward, true));
        }
    }
    Ok(finish(&forward, false))
}

/// The lowest score of any consecutive runs of an alignment.
fn worst_stretch(hit: &Hit, texts: [&[u8]; 2], scoring: &Scoring) -> f64 {
    let stretches =
        cigar::gains(&hit.cigar, texts, scoring).scan(0.0, |sum: &mut f64, (gain, _)| {
            *sum = sum.min(0.0) + gain;
            Some(*sum)
        });
    stretches.fold(0.0, f64::min)
}
