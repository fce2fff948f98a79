//! A scoring matrix in the form that the kernels need.

use super::cigar::Op;
use super::job::Mode;
use super::losses::Losses;
use super::path::Span;
use crate::alphabet::Alphabet;
use std::sync::OnceLock;

/// A gap of k letters costs `open + (k - 1) * extend`.
#[derive(Clone, Copy)]
pub struct GapCosts {
    pub open: f64,
    pub extend: f64,
}

impl GapCosts {
    pub fn of_length(self, length: usize) -> f64 {
        if length == 0 { 0.0 } else { self.open + (length - 1) as f64 * self.extend }
    }
}

/// A deletion leaves letters of the target unpaired, and an insertion letters of the query.
#[derive(Clone, Copy)]
pub struct Gaps {
    pub deletion: GapCosts,
    pub insertion: GapCosts,
}

impl Gaps {
    pub fn alike(costs: GapCosts) -> Self {
        Self { deletion: costs, insertion: costs }
    }

    pub(super) fn of(self, op: Op) -> Option<GapCosts> {
        match op {
            Op::Deletion => Some(self.deletion),
            Op::Insertion => Some(self.insertion),
            Op::Match | Op::Mismatch => None,
        }
    }

    /// Whether a gap's first letter costs at least as much as any other, and none gains.
    pub(super) fn are_affine(self) -> bool {
        self.both().iter().all(|own| own.open >= own.extend && own.extend >= 0.0)
    }

    pub(super) fn both(self) -> [GapCosts; 2] {
        [self.deletion, self.insertion]
    }

    pub(super) fn map(self, change: impl Fn(GapCosts) -> GapCosts) -> Self {
        Self { deletion: change(self.deletion), insertion: change(self.insertion) }
    }
}

/// Scores that rank global alignments as edit distance does.
#[derive(Clone, Copy)]
pub(super) struct UnitCosts {
    /// What a mismatch or a gap letter loses.
    pub edit: f64,
    /// The codes below this match themselves, and no other pair matches.
    pub matching_codes: u8,
    per_row: f64,
    per_column: f64,
}

impl UnitCosts {
    fn of(table: &[f64], size: usize, Gaps { deletion, insertion }: Gaps) -> Option<Self> {
        let (best, other) = (table[0], *table.get(1)?);
        let matching = (0..size).take_while(|code| table[code * (size + 1)] == best).count();
        let is_match = |cell: usize| cell / size == cell % size && cell / size < matching;
        let edit = best - other;
        let applies = edit > 0.0
            && (deletion.open, insertion.open) == (deletion.extend, insertion.extend)
            && best + deletion.extend + insertion.extend == 2.0 * edit
            && (0..table.len()).all(|cell| is_match(cell) || table[cell] == other);
        applies.then_some(Self {
            edit,
            matching_codes: matching as u8,
            per_row: edit - deletion.extend,
            per_column: edit - insertion.extend,
        })
    }

    /// Of a cell at this edit distance from the first.
    #[inline]
    pub fn score(self, row: usize, column: usize, distance: isize) -> f64 {
        self.per_row * row as isize as f64 + self.per_column * column as isize as f64
            - self.edit * distance as f64
    }
}

/// Scores and gap costs, in units that make them small integers where that is possible.
pub struct Scoring {
    pub alphabet: Alphabet,
    pub size: usize,
    /// Row-major; rows are the target's letters.
    pub table: Vec<f64>,
    pub gaps: Gaps,
    /// The codes below this are ordinary letters, and the rest stand for ambiguity.
    pub common: u8,
    pub(super) integral: bool,
    pub(super) unit_costs: Option<UnitCosts>,
    pub(super) lowest: f64,
    pub(super) highest: f64,
    pub(super) target_ceilings: Ceilings,
    pub(super) query_ceilings: Ceilings,
    /// Whether each ordinary letter scores more against itself than against any other.
    diagonal_wins: bool,
    /// The greatest size of a score or a cost.
    magnitude: f64,
    /// With shares for the query's letters alone, and for both sequences'.
    losses: [OnceLock<Losses>; 2],
    multiplier: f64,
    divisor: f64,
}

/// The most that each letter of one sequence can score.
pub(super) struct Ceilings {
    pub by_letter: [f64; 256],
    /// No ceiling is below this, so a letter left unpaired forgoes at least this much.
    pub least: f64,
    uniform: bool,
}

impl Ceilings {
    /// Raising a ceiling keeps it valid, so rare low-scoring codes need not weaken `least`.
    pub fn new(best: Vec<f64>, common: u8) -> Self {
        let least = best[..usize::from(common)].iter().copied().fold(f64::INFINITY, f64::min);
        let by_letter = std::array::from_fn(|code| best.get(code).map_or(least, |b| b.max(least)));
        Self { by_letter, least, uniform: by_letter.iter().all(|&ceiling| ceiling == least) }
    }

    #[inline]
    pub fn total(&self, codes: &[u8]) -> f64 {
        match codes {
            [] => 0.0,
            _ if self.uniform => self.least * codes.len() as isize as f64,
            &[code] => self.by_letter[usize::from(code)],
            _ => self.sum(codes),
        }
    }

    fn sum(&self, codes: &[u8]) -> f64 {
        let mut sums = [0.0; 8];
        for chunk in codes.chunks(8) {
            for (sum, &code) in sums.iter_mut().zip(chunk) {
                *sum += self.by_letter[usize::from(code)];
            }
        }
        sums.iter().sum()
    }
}

fn gcd(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { gcd(b, a % b) }
}

impl Scoring {
    /// The real scores are those given over `divisor`. The first `common` codes are ordinary
    /// letters, and the rest stand for ambiguity.
    pub fn new(alphabet: Alphabet, common: usize, table: &[f64], gaps: Gaps, divisor: f64) -> Self {
        let size = table.len().isqrt();
        let all = || {
            table
                .iter()
                .copied()
                .chain(gaps.both().into_iter().flat_map(|own| [own.open, own.extend]))
        };
        let integral = all().all(|score| score.fract() == 0.0 && score.abs() < 1e9);
        let multiplier = if integral { all().map(f64::abs).fold(0.0, gcd).max(1.0) } else { 1.0 };
        let magnitude = all().map(f64::abs).fold(0.0, f64::max) / multiplier;
        let table: Vec<f64> = table.iter().map(|score| score / multiplier).collect();
        let ceilings = |own: usize, other: usize| {
            let best = |a| (0..size).map(|b| table[a * own + b * other]).fold(f64::MIN, f64::max);
            Ceilings::new((0..size).map(best).collect(), common as u8)
        };
        let gaps = gaps.map(|own| GapCosts {
            open: own.open / multiplier, // Adding zero turns -0.0, which would divide to the wrong infinity, into 0.0.
            extend: own.extend / multiplier + 0.0,
        });
        let wins = |a: usize, b: usize| {
            a == b || table[a * size + a] > table[a * size + b].max(table[b * size + a])
        };
        Self {
            common: common as u8,
            diagonal_wins: common > 1 && (0..common).all(|a| (0..size).all(|b| wins(a, b))),
            magnitude,
            losses: Default::default(),
            target_ceilings: ceilings(size, 1),
            query_ceilings: ceilings(1, size),
            lowest: table.iter().copied().fold(f64::MAX, f64::min),
            highest: table.iter().copied().fold(f64::MIN, f64::max),
            unit_costs: UnitCosts::of(&table, size, gaps).filter(|_| integral),
            gaps,
            alphabet,
            size,
            table,
            integral,
            multiplier,
            divisor,
        }
    }

    #[inline]
    pub fn score(&self, target: u8, query: u8) -> f64 {
        self.table[usize::from(target) * self.size + usize::from(query)]
    }

    /// How often a text has each ordinary letter.
    pub fn count_letters(&self, text: &[u8]) -> Vec<i64> {
        let (mut counts, mut codes) = (vec![0; usize::from(self.common)], Vec::new());
        // In parts, so that the sums fit in bytes and run in vectors.
        for part in text.chunks(192) {
            codes.clear();
            self.alphabet.encode(part, &mut codes);
            for (count, letter) in counts.iter_mut().zip(0..) {
                *count += i64::from(codes.iter().map(|&code| u8::from(code == letter)).sum::<u8>());
            }
        }
        counts
    }

    /// Whether `losses` exist. For that nothing may score as well as a match: no other pair, no
    /// gap, and no end of the query.
    pub(super) fn has_losses(&self, mode: Mode) -> bool {
        let (Gaps { deletion, insertion }, least) = (self.gaps, self.query_ceilings.least);
        let unpaired = match mode {
            Mode::GLOBAL => deletion.extend + insertion.extend,
            Mode::LOCAL => 0.0,
            _ => insertion.extend,
        };
        self.diagonal_wins
            && (mode.local || !(mode.query_start || mode.query_end))
            && self.gaps.are_affine()
            && least + unpaired > 0.0
    }

    /// Whether no sum of scores over a span, even in sixteenths, is rounded. Otherwise ties depend
    /// on the order of the sums, so that a pair cannot be cut into pieces.
    #[inline]
    pub(super) fn sums_are_exact(&self, span: &Span) -> bool {
        let letters = (span.target.len() + span.query.len()) as isize as f64;
        self.integral && self.magnitude * letters < (1u64 << 46) as f64
    }

    /// The most letters of a target of this length in an alignment of `query` that scores `goal`.
    /// Each deleted letter costs at least an extension, if gaps are affine.
    pub(super) fn reach(&self, query: &[u8], goal: f64, length: usize) -> usize {
        let ceilings = &self.query_ceilings;
        let ceiling = ceilings.total(query) - ceilings.least.min(0.0) * query.len() as f64;
        query.len() + ((ceiling - goal) / self.gaps.deletion.extend).min(length as f64) as usize
    }

    /// Only for scores that `has_losses` accepts.
    pub(super) fn losses(&self, target_has_shares: bool) -> &Losses {
        let part = if target_has_shares { 0.5 } else { 0.0 };
        self.losses[usize::from(target_has_shares)].get_or_init(|| Losses::new(self, part))
    }

    /// Converts from the user's units to these.
    pub(super) fn units(&self, real: f64) -> f64 {
        let units = real * self.divisor / self.multiplier;
        if self.integral { units.round() } else { units }
    }

    /// Converts from these units to the user's.
    pub fn real(&self, score: f64) -> f64 {
        score * self.multiplier / self.divisor + 0.0
    }
}
