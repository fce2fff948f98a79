//! Gotoh's recurrence, for any lane type and layout.
//!
//! A cell has three states: it ends in a pair, a deletion or an insertion. A gap opens from
//! either other state, never from itself, which is right even when opening costs less than
//! extending.

use super::lanes::{Frame, Lane, splat};
use super::traceback::{Choice, plane_bytes};
use fearless_simd::prelude::*;

pub(super) struct Recurrence<S: Simd, T: Lane> {
    pub deletion_open: T::Vector<S>,
    pub deletion_extend: T::Vector<S>,
    pub insertion_open: T::Vector<S>,
    pub insertion_extend: T::Vector<S>,
}

/// A column's best state in the last row filled, and its deletion state in the next.
pub(super) type Column<S, T> = [<T as Lane>::Vector<S>; 2];

pub(super) struct Cell<V> {
    pub best: V,
    /// The deletion state of the cell below.
    pub deletion: V,
    /// The insertion state of the cell to the right.
    pub insertion: V,
}

impl<S: Simd, T: Lane> Recurrence<S, T> {
    #[inline(always)]
    pub fn new(simd: S, frame: &Frame) -> Self {
        Self {
            deletion_open: splat::<S, T>(simd, frame.gaps.deletion.open),
            deletion_extend: splat::<S, T>(simd, frame.gaps.deletion.extend),
            insertion_open: splat::<S, T>(simd, frame.gaps.insertion.open),
            insertion_extend: splat::<S, T>(simd, frame.gaps.insertion.extend),
        }
    }

    #[inline(always)]
    fn record(choices: &mut [u8], choice: Choice, left: T::Vector<S>, right: T::Vector<S>) {
        let bytes = plane_bytes(T::Vector::<S>::LEN);
        let bits = right.simd_gt(left).to_bitmask().to_le_bytes();
        choices[choice as usize * bytes..][..bytes].copy_from_slice(&bits[..bytes]);
    }

    /// The pair state. A local alignment starts afresh, from `floor`, where that is no worse.
    #[inline(always)]
    pub fn pair<const TRACE: bool, const LOCAL: bool>(
        diagonal: T::Vector<S>,
        floor: T::Vector<S>,
        score: T::Vector<S>,
        choices: &mut [u8],
    ) -> T::Vector<S> {
        if LOCAL && TRACE {
            Self::record(choices, Choice::Starts, floor, diagonal);
        }
        score + if LOCAL { diagonal.max(floor) } else { diagonal }
    }

    #[inline(always)]
    pub fn cell<const TRACE: bool>(
        &self,
        pair: T::Vector<S>,
        deletion: T::Vector<S>,
        insertion: T::Vector<S>,
        choices: &mut [u8],
    ) -> Cell<T::Vector<S>> {
        let no_insertion = pair.max(deletion);
        let (new_deletion, new_insertion) =
            (pair.max(insertion) - self.deletion_open, no_insertion - self.insertion_open);
        let (longer_deletion, longer_insertion) = match T::INTEGER {
            true => (deletion, insertion),
            false => (deletion - self.deletion_extend, insertion - self.insertion_extend),
        };
        if TRACE {
            Self::record(choices, Choice::PairOverDeletion, pair, deletion);
            Self::record(choices, Choice::PairOverInsertion, pair, insertion);
            Self::record(choices, Choice::DeletionOverInsertion, deletion, insertion);
            Self::record(choices, Choice::DeletionExtends, longer_deletion, new_deletion);
            Self::record(choices, Choice::InsertionExtends, longer_insertion, new_insertion);
        }
        Cell {
            best: no_insertion.max(insertion),
            deletion: new_deletion.max(longer_deletion),
            insertion: new_insertion.max(longer_insertion),
        }
    }
}
