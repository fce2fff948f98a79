//! The two reads of a pair, as their headers show them.

use crate::{Records, tags};
use seqgrain_core::{Error, Ragged, Result};

/// What a header says of a read's place in a pair.
#[derive(Clone, Copy)]
pub(crate) struct Mate<'a> {
    /// The name that both reads share.
    pub name: &'a [u8],
    /// 1 or 2, or 0 if the header does not say.
    pub number: u8,
    /// Whether the name itself ends in `/1` or `/2`.
    pub is_suffixed: bool,
}

impl<'a> Mate<'a> {
    /// The number ends the name, as in `read/1`, or follows it as Illumina writes: `read 1:N:0:7`.
    pub fn of(header: &'a [u8]) -> Self {
        let name = tags::name(header);
        match (name, &header[name.len()..]) {
            ([name @ .., b'/', digit @ (b'1' | b'2')], _) => {
                Self { name, number: digit - b'0', is_suffixed: true }
            }
            (_, [_, digit @ (b'1' | b'2'), b':', b'N' | b'Y', b':', ..]) => {
                Self { name, number: digit - b'0', is_suffixed: false }
            }
            _ => Self { name, number: 0, is_suffixed: false },
        }
    }
}

impl Records {
    pub(crate) fn mate(&self, index: usize) -> Mate<'_> {
        Mate::of(if index < self.headers.len() { self.headers.get(index) } else { &[] })
    }

    /// For each read, 1 or 2 if its header says which mate it is, and else 0.
    pub fn mate_numbers(&self) -> Vec<u8> {
        (0..self.len()).map(|index| self.mate(index).number).collect()
    }

    /// The index of each read whose mate comes next.
    ///
    /// Mates have one name, and different numbers. In FASTQ they may have no numbers, as from the
    /// SRA, if no third read beside them has that name.
    pub fn pair_starts(&self) -> Vec<usize> {
        let (mut starts, mut start) = (Vec::new(), 0);
        let mates = Vec::from_iter((0..self.headers.len()).map(|index| self.mate(index)));
        for run in mates.chunk_by(|one, next| one.name == next.name) {
            if let [one, other] = run {
                let has_qualities = !self.qualities_of(start).is_empty();
                let numbers = one.number + other.number;
                if numbers == 3 || (numbers == 0 && has_qualities && !one.name.is_empty()) {
                    starts.push(start);
                }
            }
            start += run.len();
        }
        starts
    }

    /// Refuses pairs at these `starts` whose reads' names do not agree.
    pub fn check_mates(&self, starts: &[usize]) -> Result<()> {
        // Other tools end mates' names in .1 and .2, /0 and /1, or _F and _R.
        let agree = |one: &[u8], other: &[u8]| match (one, other) {
            _ if one == other || one.is_empty() || other.is_empty() => true,
            ([one @ .., _], [other @ .., _]) => {
                one == other && matches!(one.last(), Some(b'.' | b'_' | b'/' | b':' | b'-'))
            }
            _ => false,
        };
        let differs = |&&at: &&usize| {
            !agree(self.name(at), self.name(at + 1)) && self.mate(at).name != self.mate(at + 1).name
        };
        let Some(&at) = starts.iter().find(differs) else { return Ok(()) };
        let (one, other) = (self.describe(at), self.describe(at + 1));
        Err(Error::Input(format!("{one} and {other} are not mates; are the reads out of step?")))
    }

    /// With the pairs at these `starts` swapped. Each place keeps its name and its mate number.
    pub fn swapped(&self, starts: &[usize]) -> Self {
        let mut order = Vec::from_iter(0..self.len());
        starts.iter().for_each(|&start| order.swap(start, start + 1));
        let mut headers = Ragged::default();
        for (own, &source) in self.headers.iter().zip(&order) {
            let other = self.headers.get(source);
            headers.bytes.extend_from_slice(tags::name(own));
            let digit = headers.bytes.len() + 1;
            headers.bytes.extend_from_slice(&other[tags::name(other).len()..]);
            if let (
                Mate { number: number @ 1.., .. },
                Mate { number: 1.., is_suffixed: false, .. },
            ) = (Mate::of(own), Mate::of(other))
            {
                headers.bytes[digit] = b'0' + number;
            }
            headers.close();
        }
        Self { headers, ..self.select(order.iter().copied()) }
    }
}
