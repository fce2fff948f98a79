//! Targets of like length, prepared once for all the queries.

use super::Search;
use super::presence::Presence;
use super::screen::Columns;
use crate::Ragged;
use crate::simd::vector_bytes;
use std::cmp::Reverse;
use std::sync::OnceLock;

/// The most targets on a shelf, and about the most letters.
pub(super) const SHELF_TARGETS: usize = if cfg!(test) { 128 } else { 512 };
const SHELF_LETTERS: usize = 4_000_000;

/// The targets of each shelf, longest first.
pub(super) fn divide(targets: &[&[u8]]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..targets.len());
    order.sort_by_key(|&at| Reverse(targets[at].len()));
    let (mut shelves, mut rest) = (Vec::new(), &order[..]);
    while let Some(&first) = rest.first() {
        let size = (SHELF_LETTERS / (targets[first].len() + 1) + 1).next_power_of_two();
        shelves
            .extend(rest.split_off(..size.min(SHELF_TARGETS).min(rest.len())).map(<[_]>::to_vec));
    }
    shelves
}

pub(super) struct Shelf {
    /// Their places among all the targets.
    pub members: Vec<usize>,
    pub codes: Ragged,
    pub highest: u8,
    /// How many targets share a vector, and each such group's columns, made when first needed.
    pub lanes: usize,
    groups: Vec<OnceLock<Columns>>,
    pub presence: Option<Presence>,
}

impl Shelf {
    pub fn new(search: &Search, members: Vec<usize>) -> Self {
        let (mut codes, mut highest) = (Ragged::default(), 0);
        codes.bytes.reserve(members.iter().map(|&member| search.targets[member].len()).sum());
        for &member in &members {
            let alphabet = &search.aligner.scoring.alphabet;
            highest = alphabet.encode(search.targets[member], &mut codes.bytes).max(highest);
            codes.close();
        }
        let lanes = vector_bytes(search.aligner.level);
        let groups = members.chunks(lanes).map(|_| OnceLock::new()).collect();
        let presence = Presence::is_worthwhile(search, &codes).then(|| Presence::of(&codes));
        Self { members, codes, highest, lanes, groups, presence }
    }

    pub fn columns(&self, group: usize, search: &Search) -> &Columns {
        self.groups[group].get_or_init(|| {
            let places = group * self.lanes..self.members.len().min((group + 1) * self.lanes);
            Columns::of(&Vec::from_iter(places.map(|at| self.codes.get(at))), &search.aligner)
        })
    }
}
