//! How the `along` kernel lays a row out, and the scores of the query in that layout.
//!
//! A group of `STRIPE` vectors holds consecutive columns, `STRIPE` of them in each lane. Moving
//! one column on is then mostly a step to the next vector, and only once a group across lanes.

use super::job::Job;
use super::lanes::{Frame, Lane, STRIPE, splat};
use fearless_simd::prelude::*;
use std::ops::Range;

pub(super) type Group<V> = [V; STRIPE];

/// The group, vector and lane of a column, counting columns from 1.
#[inline(always)]
pub(super) fn place(column: usize, lanes: usize) -> (usize, usize, usize) {
    let index = column - 1;
    (index / (STRIPE * lanes), index % STRIPE, index / STRIPE % lanes)
}

/// The groups that hold some of these columns. Column 0 is in none.
#[inline(always)]
pub(super) fn groups(columns: &Range<usize>, lanes: usize) -> Range<usize> {
    (columns.start.max(1) - 1) / (STRIPE * lanes)..(columns.end - 1).div_ceil(STRIPE * lanes)
}

/// The last lane of `before`, then all but the last of `vector`.
#[inline(always)]
pub(super) fn preceded<S: Simd, V: SimdBase<S>>(before: V, vector: V) -> V {
    match V::LEN {
        2 => before.slide::<1>(vector),
        4 => before.slide::<3>(vector),
        8 => before.slide::<7>(vector),
        16 => before.slide::<15>(vector),
        _ => before.slide::<31>(vector),
    }
}

/// The insertion states of a group, given what each of its cells offers to the next and what
/// enters from the left in `carry`, which is moved on.
#[inline(always)]
pub(super) fn scan<S: Simd, T: Lane>(
    offered: Group<T::Vector<S>>,
    carry: &mut T::Vector<S>,
    sentinel: T,
    extend: T,
) -> Group<T::Vector<S>> {
    let (simd, lanes, mut states) = (carry.token(), T::Vector::<S>::LEN, offered);
    if !T::INTEGER {
        // One step at a time, so that rounding is the same in every kernel on every CPU.
        let mut state = carry[0];
        for (lane, vector) in (0..lanes * STRIPE).map(|index| (index / STRIPE, index % STRIPE)) {
            states[vector][lane] = state;
            state -= extend;
            state = if offered[vector][lane] > state { offered[vector][lane] } else { state };
        }
        *carry = T::Vector::<S>::splat(simd, state);
        return states;
    }
    let mut highest = offered[0];
    for &next in &offered[1..] {
        highest = highest.max(next);
    }
    highest = highest.max(highest.shift_elements_right::<1>(sentinel));
    highest = highest.max(highest.shift_elements_right::<2>(sentinel));
    if lanes > 4 {
        highest = highest.max(highest.shift_elements_right::<4>(sentinel));
    }
    if lanes > 8 {
        highest = highest.max(highest.shift_elements_right::<8>(sentinel));
    }
    if lanes > 16 {
        highest = highest.max(highest.shift_elements_right::<16>(sentinel));
    }
    states[0] = highest.shift_elements_right::<1>(sentinel).max(*carry);
    *carry = carry.max(T::Vector::<S>::splat(simd, highest[lanes - 1]));
    for vector in 1..STRIPE {
        states[vector] = states[vector - 1].max(offered[vector - 1]);
    }
    states
}

/// The query's scores against each letter that the target uses.
pub(super) struct Profile<V> {
    starts: [u32; 128],
    scores: Vec<Group<V>>,
}

impl<V> Profile<V> {
    #[inline(always)]
    pub fn of(&self, letter: u8) -> &[Group<V>] {
        &self.scores[self.starts[usize::from(letter & 127)] as usize..]
    }
}

/// Looks scores up by byte shuffles where a row of the matrix is short enough to index by bytes.
#[inline(always)]
pub(super) fn profile<S: Simd, T: Lane>(
    simd: S,
    frame: &Frame,
    job: &Job,
) -> Profile<T::Vector<S>> {
    let (lanes, nothing, query) = (T::Vector::<S>::LEN, splat::<S, T>(simd, 0.0), job.query);
    let (count, mut used) = (query.len().div_ceil(STRIPE * lanes), [false; 128]);
    job.target.iter().for_each(|&code| used[usize::from(code & 127)] = true);
    let size = usize::from(query.iter().fold(0, |highest, &code| code.max(highest))) + 1;
    let shuffles = size * size_of::<T>() <= 256;
    let mut indices = Vec::with_capacity(count * STRIPE * usize::from(shuffles));
    for codes in query.chunks(STRIPE * lanes).take_while(|_| shuffles) {
        let mut padded = nothing.to_bytes();
        padded.as_mut_slice()[..codes.len()].copy_from_slice(codes);
        for vector in 0..STRIPE {
            let bytes = <T::Vector<S> as SimdBase<S>>::ByteVector::from_fn;
            let spread = bytes(simd, |byte| (byte / size_of::<T>() * STRIPE + vector) as u8);
            let offsets = <T::Vector<S> as SimdBase<S>>::ByteVector::from_fn(simd, |byte| {
                (byte % size_of::<T>()) as u8
            });
            indices.push(padded.swizzle_dyn(spread.to_bytes()) * size_of::<T>() as u8 + offsets);
        }
    }
    let letters = (0..frame.scoring.size).filter(|&letter| used[letter]);
    let scores = vec![[nothing; STRIPE]; count * letters.clone().count()];
    let (mut profile, mut table) =
        (Profile { starts: [0; 128], scores }, vec![nothing; size.div_ceil(lanes)]);
    for (letter, start) in letters.zip((0..).step_by(count)) {
        profile.starts[letter] = start as u32;
        let scores = &mut profile.scores[start..][..count];
        for (code, score) in
            frame.scoring.table[letter * frame.scoring.size..][..size].iter().enumerate()
        {
            table[code / lanes][code % lanes] = T::of(score + frame.pair_shift);
        }
        for (&code, column) in query.iter().zip(1..).take_while(|_| !shuffles) {
            let ((group, vector, lane), code) = (place(column, lanes), usize::from(code));
            scores[group][vector][lane] = table[code / lanes][code % lanes];
        }
        for (scores, &index) in scores.as_flattened_mut().iter_mut().zip(&indices) {
            let (mut found, mut index) = (nothing.to_bytes(), index);
            for part in &table {
                found += part.to_bytes().swizzle_dyn_precise(index.to_bytes());
                index -= size_of::<T::Vector<S>>() as u8;
            }
            *scores = T::Vector::<S>::from_bytes(found);
        }
    }
    profile
}
