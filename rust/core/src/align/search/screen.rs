//! Scores one query against a target in each byte of a vector, after Rognes (2011).
//!
//! Scores that do not fit are rounded up and costs down, and sums stop at the ends of the range.
//! So the result is always a bound from above, and it is the true score unless either happened.
//! That needs saturating sums, so this cannot use the recurrence in `cell`.

use crate::align::{Aligner, Mode, Scoring};
use crate::simd::transposed;
use crate::{Monitor, Result};
use fearless_simd::{dispatch, prelude::*};

/// The letters of the targets that are filled side by side, so that their sums overlap in time.
const STRIDE: usize = 4;
/// The matrix's range is about this many steps at most, which leaves room for sums.
const SCORE_STEPS: f64 = 15.0;

/// Each position of a group of targets. A code past the alphabet's fills out the shorter ones.
pub(super) struct Columns(Vec<u8>);

impl Columns {
    pub fn of(targets: &[&[u8]], aligner: &Aligner) -> Self {
        dispatch!(aligner.level, simd => Self::with(simd, targets, aligner.scoring.size as u8))
    }

    #[inline(always)]
    fn with<S: Simd>(simd: S, targets: &[&[u8]], padding: u8) -> Self {
        let longest = targets.iter().map(|codes| codes.len()).max().unwrap_or(0);
        let (lanes, length) = (<S::u8s as SimdBase<S>>::LEN, longest.next_multiple_of(STRIDE));
        let mut bytes = Vec::with_capacity((length + lanes) * lanes);
        for start in (0..length).step_by(lanes) {
            let tile = transposed::<S, S::u8s, 64>(simd, targets.iter().copied(), start, padding);
            tile[..lanes].iter().for_each(|column| bytes.extend_from_slice(column.as_slice()));
        }
        bytes.truncate(length * lanes);
        Self(bytes)
    }
}

/// What is known of one target.
pub(super) struct Screened {
    pub bound: f64,
    /// If the bound is the score: the alignment ends at most `STRIDE` letters before this.
    pub end: Option<usize>,
}

/// A matrix in bytes. A local cell counts up from the lowest byte. A semiglobal one counts down
/// from the highest, since each letter of the query is charged the highest score.
pub(super) struct Screen {
    local: bool,
    step: f64,
    charged: f64,
    is_exact: bool,
    /// By the query's code, then the target's.
    scores: Vec<[i8; 128]>,
    deletion: [i8; 2],
    insertion: [i8; 2],
}

impl Screen {
    pub fn new(scoring: &Scoring, mode: Mode) -> Option<Self> {
        let step = ((scoring.highest - scoring.lowest) / SCORE_STEPS).max(scoring.highest / 60.0);
        let step = if scoring.integral { step.ceil().max(1.0) } else { step };
        if !((mode.local || mode == Mode::SEMIGLOBAL)
            && scoring.gaps.are_affine()
            && step.is_normal()
            && step > 0.0)
        {
            return None;
        }
        let charged = if mode.local { 0.0 } else { (scoring.highest / step).ceil().max(0.0) };
        let mut is_exact = scoring.integral && step == 1.0;
        let mut byte = |value: f64| {
            is_exact &= value.abs() < 127.0;
            value.clamp(-127.0, 127.0) as i8
        };
        let mut scores = vec![[-127; 128]; scoring.size];
        for (cell, score) in scoring.table.iter().enumerate() {
            scores[cell % scoring.size][cell / scoring.size] =
                byte((score / step).ceil() - charged);
        }
        let [deletion, insertion] =
            [(scoring.gaps.deletion, 0.0), (scoring.gaps.insertion, charged)].map(|(own, more)| {
                [own.open, own.extend].map(|cost| byte((cost / step).floor() + more))
            });
        Some(Self { local: mode.local, step, charged, is_exact, scores, deletion, insertion })
    }

    /// The lowest bound that a query of this length can be given.
    pub fn lowest_bound(&self, length: usize, scoring: &Scoring) -> f64 {
        self.bound(i8::MIN, length, scoring)
    }

    fn bound(&self, cell: i8, length: usize, scoring: &Scoring) -> f64 {
        let start = if self.local { i8::MIN } else { i8::MAX };
        let steps = f64::from(cell) - f64::from(start) + self.charged * length as f64;
        let rounding = if scoring.integral { 0.0 } else { 1e-3 };
        if self.local && cell == i8::MAX {
            f64::INFINITY
        } else {
            scoring.real((steps + rounding) * self.step)
        }
    }

    /// For each lane in turn. A score below `goal` may be given as any bound that is.
    pub fn run(
        &self,
        query: &[u8],
        columns: &Columns,
        goal: f64,
        aligner: &Aligner,
        monitor: &Monitor,
    ) -> Result<impl Iterator<Item = Screened>> {
        let bound = move |cell: i8, length: usize| self.bound(cell, length, aligner.scoring);
        let length = query.len();
        let hopeless = (i8::MIN..=i8::MAX)
            .take_while(|&cell| !self.local && bound(cell, length) < goal)
            .last();
        let found = dispatch!(aligner.level, simd => match self.local {
            true => self.fill::<_, true>(simd, query, columns, None, monitor),
            false => self.fill::<_, false>(simd, query, columns, hopeless, monitor),
        })?;
        let floor = hopeless.unwrap_or(i8::MIN);
        let stuck = if self.local { i8::MAX } else { floor };
        Ok(found.into_iter().map(move |(cell, end)| Screened {
            bound: bound(cell.max(floor), length),
            end: (self.is_exact && cell.max(floor) != stuck).then_some(end),
        }))
    }

    /// Each lane's best cell, and the end of the first stride that has it.
    ///
    /// A semiglobal cell is no better than the one before it on its diagonal. So once the last
    /// letters of the query are `hopeless` in every lane, they are left until they might not be.
    #[inline(always)]
    fn fill<S: Simd, const LOCAL: bool>(
        &self,
        simd: S,
        query: &[u8],
        columns: &Columns,
        hopeless: Option<i8>,
        monitor: &Monitor,
    ) -> Result<[(i8, usize); 64]> {
        let (lanes, splat) = (<S::i8s as SimdBase<S>>::LEN, |value: i8| S::i8s::splat(simd, value));
        let start = splat(if LOCAL { i8::MIN } else { i8::MAX });
        let (deletion_open, deletion_extend) = (splat(self.deletion[0]), splat(self.deletion[1]));
        let (insertion_open, insertion_extend) =
            (splat(self.insertion[0]), splat(self.insertion[1]));
        // For each letter of the query: its best state, and its deletion state in the next column.
        let (mut cells, mut edge, mut cost) =
            (Vec::with_capacity(query.len()), start, insertion_open);
        let mut is_used = [false; 128];
        for &code in query {
            (edge, cost) = (edge.saturating_sub(cost), insertion_extend);
            cells.push([edge, edge.saturating_sub(deletion_open)]);
            is_used[usize::from(code & 127)] = true;
        }
        let used = Vec::from_iter((0..self.scores.len()).filter(|&code| is_used[code]));
        let (mut profile, mut best, mut ends) =
            (vec![[start; STRIDE]; self.scores.len()], edge, [0; 64]);
        let mut alive = query.len();
        for (index, stride) in columns.0.chunks_exact(STRIDE * lanes).enumerate() {
            monitor.check()?;
            self.look_up(simd, stride, &used, &mut profile);
            let (mut diagonal, mut peak) = ([start; STRIDE], splat(i8::MIN));
            let mut insertion = [start.saturating_sub(insertion_open); STRIDE];
            for (cell, &code) in cells[..alive].iter_mut().zip(query) {
                let ([mut before, mut deletion], scores) = (*cell, &profile[usize::from(code)]);
                for at in 0..STRIDE {
                    let here =
                        diagonal[at].saturating_add(scores[at]).max(insertion[at]).max(deletion);
                    (diagonal[at], before) = (before, here);
                    deletion = here
                        .saturating_sub(deletion_open)
                        .max(deletion.saturating_sub(deletion_extend));
                    insertion[at] = here
                        .saturating_sub(insertion_open)
                        .max(insertion[at].saturating_sub(insertion_extend));
                    if LOCAL {
                        peak = peak.max(here);
                    }
                }
                *cell = [before, deletion];
            }
            if let (false, Some([last, _])) = (LOCAL || alive < query.len(), cells.last()) {
                peak = last.max(diagonal[1]).max(diagonal[2].max(diagonal[3]));
            }
            let mut better = peak.simd_gt(best).to_bitmask();
            while better != 0 {
                ends[better.trailing_zeros() as usize % 64] = (index + 1) * STRIDE;
                better &= better - 1;
            }
            best = best.max(peak);
            if let Some(hopeless) = hopeless {
                while alive > 0 && !cells[alive - 1][0].simd_gt(hopeless).any_true() {
                    alive -= 1;
                }
                alive = query.len().min(alive + STRIDE);
            }
        }
        Ok(std::array::from_fn(|lane| (best[lane % lanes], ends[lane])))
    }

    /// The scores of some columns against each code that the query uses.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        stride: &[u8],
        used: &[usize],
        profile: &mut [[S::i8s; STRIDE]],
    ) {
        let lanes = <S::i8s as SimdBase<S>>::LEN;
        let parts = (self.scores.len() + 1).div_ceil(lanes);
        for &code in used {
            for (scores, codes) in profile[code].iter_mut().zip(stride.chunks_exact(lanes)) {
                let (codes, row) = (S::u8s::from_slice(simd, codes), &self.scores[code]);
                let mut found = S::i8s::from_slice(simd, &row[..lanes]).swizzle_dyn(codes);
                for part in 1..parts {
                    let (table, first) = (
                        S::i8s::from_slice(simd, &row[part * lanes..][..lanes]),
                        (part * lanes) as u8,
                    );
                    found = codes.simd_ge(first).select(table.swizzle_dyn(codes - first), found);
                }
                *scores = found;
            }
        }
    }
}

impl Screened {
    /// The part of a target that holds an alignment of `reach` letters or fewer.
    pub fn window(end: usize, reach: usize, length: usize) -> std::ops::Range<usize> {
        end.saturating_sub(reach + STRIDE).min(length)..end.min(length)
    }
}
