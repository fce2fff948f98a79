//! The kernel for batches of nucleotides: one pair in each lane, all in one band.

use super::band::{Band, ROWS_BETWEEN_NARROWINGS};
use super::cell::{Column, Recurrence};
use super::job::{End, Job};
use super::lanes::{Frame, Lane, MAX_LANES, splat};
use super::traceback::{Trace, slot_bytes};
use crate::simd::transposed;
use fearless_simd::{prelude::*, u8x32};

/// The kernel takes the codes below this: A, C, G, T and N.
pub(super) const LETTERS: u8 = 5;
/// The code of the lanes' positions beyond the end of their sequence.
const PADDING: u8 = 8;

type Mask<S, T> = <<T as Lane>::Vector<S> as SimdBase<S>>::Mask;

/// One position of every lane's sequence, as the bits of its codes.
#[derive(Clone, Copy)]
struct Letters<S: Simd, T: Lane> {
    bits: [Mask<S, T>; 3],
    padding: Mask<S, T>,
}

impl<S: Simd, T: Lane> Letters<S, T> {
    #[inline(always)]
    fn bit(simd: S, codes: u8x32<S>, bit: u8) -> Mask<S, T> {
        Mask::<S, T>::from_bitmask(simd, (codes & bit).simd_eq(bit).to_bitmask())
    }

    /// Each lane's own choice of the options.
    #[inline(always)]
    fn pick(&self, options: &[T::Vector<S>; 5]) -> T::Vector<S> {
        let low = self.bits[0].select(options[1], options[0]);
        let high = self.bits[0].select(options[3], options[2]);
        self.bits[2].select(options[4], self.bits[1].select(high, low))
    }

    #[inline(always)]
    fn transpose<'a>(
        simd: S,
        sequences: impl Iterator<Item = &'a [u8]> + Clone,
        length: usize,
    ) -> Vec<Self> {
        let mut letters = Vec::with_capacity(length.next_multiple_of(MAX_LANES));
        for start in (0..length).step_by(MAX_LANES) {
            for codes in
                transposed::<S, u8x32<S>, MAX_LANES>(simd, sequences.clone(), start, PADDING)
            {
                letters.push(Self {
                    bits: [
                        Self::bit(simd, codes, 1),
                        Self::bit(simd, codes, 2),
                        Self::bit(simd, codes, 4),
                    ],
                    padding: Self::bit(simd, codes, PADDING),
                });
            }
        }
        letters.truncate(length);
        letters
    }

    /// For each position, the most that the letters from there on can gain.
    #[inline(always)]
    fn gains_ahead(simd: S, letters: &[Self], gain: impl Fn(u8) -> f64) -> Vec<T::Vector<S>> {
        let nothing = splat::<S, T>(simd, 0.0);
        let (mut gains, mut ahead) = ([nothing; 5], vec![nothing; letters.len() + 1]);
        for (slot, code) in gains.iter_mut().zip(0..) {
            *slot = splat::<S, T>(simd, gain(code));
        }
        let mut sum = nothing;
        for (slot, letters) in ahead.iter_mut().zip(letters).rev() {
            sum += letters.padding.select(nothing, letters.pick(&gains));
            *slot = sum;
        }
        ahead
    }
}

/// Fills the band for at most one vector's worth of jobs, and finds where each ends.
#[inline(always)]
pub(super) fn fill<S: Simd, T: Lane, const TRACE: bool, const LOCAL: bool>(
    simd: S,
    frame: &Frame,
    jobs: &[Job],
    mut band: Band,
    trace: &mut Trace,
) -> [End; MAX_LANES] {
    let (mode, scoring) = (frame.mode, frame.scoring);
    let shortest = jobs.iter().map(|job| job.target.len()).min().unwrap_or(0);
    let rows = jobs.iter().map(|job| job.target.len()).max().unwrap_or(0);
    let last = jobs.iter().map(|job| job.query.len()).max().unwrap_or(0);
    let target = Letters::<S, T>::transpose(simd, jobs.iter().map(|job| job.target), rows);
    let query = Letters::<S, T>::transpose(simd, jobs.iter().map(|job| job.query), last);
    let recurrence = Recurrence::<S, T>::new(simd, frame);
    let (sentinel, shift) =
        (splat::<S, T>(simd, frame.sentinel), splat::<S, T>(simd, frame.column_shift));
    let mut by_query_letter = [[sentinel; 5]; 5];
    for index in 0..25 {
        by_query_letter[index / 5][index % 5] =
            splat::<S, T>(simd, frame.pair(index % 5, index / 5));
    }
    let narrows = frame.narrows && jobs[0].known.is_some() && rows > 4 * ROWS_BETWEEN_NARROWINGS;
    let (mut target_ahead, mut query_ahead) = (Vec::new(), Vec::new());
    if narrows {
        let (of_target, of_query) = (&scoring.target_ceilings, &scoring.query_ceilings);
        target_ahead = Letters::gains_ahead(simd, &target, |code| frame.gain(of_target, code));
        query_ahead = Letters::gains_ahead(simd, &query, |code| frame.gain(of_query, code));
    }

    let mut cells = Vec::with_capacity(last + 1);
    for column in 0..=last {
        let edge = splat::<S, T>(simd, frame.top_edge(column));
        cells.push([edge, edge - recurrence.deletion_open]);
    }
    let (mut ends, mut next_end) = ([End::new(mode); MAX_LANES], shortest);
    let mut peak = Peak::<S, T>::new(simd, frame);
    trace.restart(1, T::Vector::<S>::LEN, LOCAL);

    for row in 0..=rows {
        let inside = band.columns(row, last);
        let (first, end) = (inside.start.max(1), inside.end);
        if row > 0 {
            let letters = &target[row - 1];
            let mut scores = [sentinel; 5];
            for (score, options) in scores.iter_mut().zip(&by_query_letter) {
                *score = letters.pick(options);
            }
            let (diagonal, mut insertion) = (cells[first - 1][0], sentinel);
            if inside.start == 0 {
                cells[0][0] = splat::<S, T>(simd, frame.left_edge(row));
                insertion = cells[0][0] - recurrence.insertion_open;
            }
            if let Some(newcomer) = cells.get_mut(row + band.high as usize) {
                newcomer[1] = sentinel;
            }
            let floor = splat::<S, T>(simd, frame.level(row - 1, first - 1));
            let choices = if TRACE { trace.next_row(first, end - first) } else { &mut [] };
            let (cells, query) = (&mut cells[first..end], &query[first - 1..]);
            let entering = [diagonal, insertion, floor, shift];
            fill_row::<S, T, TRACE, LOCAL>(
                simd,
                &recurrence,
                &scores,
                &entering,
                cells,
                query,
                choices,
            );
            if LOCAL {
                let cells = cells.iter().zip(query);
                peak.offer_row::<TRACE>(simd, frame, row, first, letters, cells);
            }
        }
        if !LOCAL && (row == next_end || mode.target_end) {
            if row == next_end {
                let lengths = jobs.iter().map(|job| job.target.len());
                next_end = lengths.filter(|&length| length > row).min().unwrap_or(0);
            }
            for (lane, (job, end)) in jobs.iter().zip(&mut ends).enumerate() {
                end.offer_row(job, mode, band, row, |column| {
                    cells[column][0][lane].value() - frame.level(row, column)
                });
            }
        }
        if narrows && row % ROWS_BETWEEN_NARROWINGS == 0 && row < shortest {
            let (mut highest, mut by_query) = (sentinel, sentinel);
            for (column, &ahead) in cells[inside.clone()].iter().zip(&query_ahead[inside]) {
                (highest, by_query) = (highest.max(column[0]), by_query.max(column[0] + ahead));
            }
            let by_target = highest + target_ahead[row];
            let needed = jobs.iter().enumerate().map(|(lane, job)| {
                frame.narrowed(job, by_target[lane].value(), by_query[lane].value())
            });
            band = band.intersection(needed.reduce(Band::union).unwrap_or(band));
        }
    }
    if LOCAL {
        for (lane, end) in ends.iter_mut().enumerate().take(jobs.len()) {
            let (row, column) = (peak.row[lane].value(), peak.column[lane].value());
            let score = peak.value[lane].value() - frame.zero;
            *end = End { score, row: row as usize, column: column as usize };
        }
    }
    ends
}

/// Kept out of line, so that the calls around it do not push its state out of the registers.
#[inline(never)]
fn fill_row<S: Simd, T: Lane, const TRACE: bool, const LOCAL: bool>(
    simd: S,
    recurrence: &Recurrence<S, T>,
    scores: &[T::Vector<S>; 5],
    entering: &[T::Vector<S>; 4],
    cells: &mut [Column<S, T>],
    query: &[Letters<S, T>],
    choices: &mut [u8],
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (recurrence, scores) = (Recurrence::<S, T> { ..*recurrence }, *scores);
            let [mut diagonal, mut insertion, mut floor, shift] = *entering;
            let mut slots = choices.chunks_exact_mut(slot_bytes(T::Vector::<S>::LEN, LOCAL));
            for (column, letters) in cells.iter_mut().zip(query) {
                let Some(choices) = (if TRACE { slots.next() } else { Some(&mut [][..]) }) else {
                    break;
                };
                let score = letters.pick(&scores);
                let pair =
                    Recurrence::<S, T>::pair::<TRACE, LOCAL>(diagonal, floor, score, choices);
                let cell = recurrence.cell::<TRACE>(pair, column[1], insertion, choices);
                (diagonal, insertion) = (column[0], cell.insertion);
                *column = [cell.best, cell.deletion];
                floor += shift;
            }
        },
    );
}

/// Each lane's best cell so far in a local alignment, with the shift taken off.
struct Peak<S: Simd, T: Lane> {
    value: T::Vector<S>,
    row: T::Vector<S>,
    column: T::Vector<S>,
}

impl<S: Simd, T: Lane> Peak<S, T> {
    #[inline(always)]
    fn new(simd: S, frame: &Frame) -> Self {
        let origin = splat::<S, T>(simd, 0.0);
        Self { value: splat::<S, T>(simd, frame.zero), row: origin, column: origin }
    }

    #[inline(always)]
    fn offer_row<'a, const TRACE: bool>(
        &mut self,
        simd: S,
        frame: &Frame,
        row: usize,
        first: usize,
        target: &Letters<S, T>,
        cells: impl Iterator<Item = (&'a Column<S, T>, &'a Letters<S, T>)>,
    ) where
        T: 'a,
    {
        let (zero, shift) =
            (splat::<S, T>(simd, frame.zero), splat::<S, T>(simd, frame.column_shift));
        let mut ramp = splat::<S, T>(simd, frame.level(row, first) - frame.zero);
        let mut column = splat::<S, T>(simd, first as f64);
        let (mut value, mut found) = (self.value, self.column);
        for (cell, query) in cells {
            let here = query.padding.select(zero, cell[0].max(zero + ramp) - ramp);
            if TRACE {
                found = here.simd_gt(value).select(column, found);
                column += T::of(1.0);
            }
            value = value.max(here);
            ramp += shift;
        }
        let better = target.padding.select(zero, value).simd_gt(self.value);
        self.value = better.select(value, self.value);
        self.row = better.select(splat::<S, T>(simd, row as f64), self.row);
        self.column = better.select(found, self.column);
    }
}
