//! The two reads of a pair, as their headers show them.

use crate::{Records, tags};
use seqgrain_core::{Error, Ragged, Result};

/// What a header says of a read's place in a pair.
#[derive(Clone, Copy)]
struct Mark<'a> {
    /// The name without its number.
    stem: &'a [u8],
    /// 1 or 2, or 0 if the header does not say.
    number: u8,
    has_qualities: bool,
}

/// A name that ends in this separator and digits, as its stem and those digits.
fn numbered(name: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (stem, digits) = name.split_at(name.len() - digits);
    (!digits.is_empty()).then_some((stem.strip_suffix(&[separator])?, digits))
}

/// The mate number that Illumina writes after the name, as in `read 1:N:0:7`.
fn illumina_number(header: &[u8]) -> Option<u8> {
    match &header[tags::name(header).len()..] {
        [_, digit @ (b'1' | b'2'), b':', b'N' | b'Y', b':', ..] => Some(digit - b'0'),
        _ => None,
    }
}

/// Which reads are mates.
pub struct Pairing {
    /// For each read, 1 or 2 if it is known to be of a pair, and else 0.
    pub numbers: Vec<u8>,
    /// The index of each read whose mate comes next.
    pub starts: Vec<usize>,
}

impl Records {
    /// The number ends the name, as in `read/1` or the SRA's `SRR1.7.1`, or it follows the name.
    fn mark(&self, index: usize) -> Mark<'_> {
        let (name, has_qualities) = (self.name(index), !self.qualities_of(index).is_empty());
        let from_sra = || {
            numbered(name, b'.').filter(|(stem, _)| has_qualities && numbered(stem, b'.').is_some())
        };
        let (stem, number) = match illumina_number(self.header(index)) {
            Some(number) if numbered(name, b'/').is_none() => (name, number),
            _ => match numbered(name, b'/').or_else(from_sra) {
                Some((stem, [digit @ (b'1' | b'2')])) => (stem, digit - b'0'),
                Some((stem, _)) => (stem, 0),
                None => (name, 0),
            },
        };
        Mark { stem, number, has_qualities }
    }

    /// Mates are two neighbours with one stem and different numbers. In FASTQ they may have no
    /// numbers, if their whole names are the same. A third neighbour with that stem shows that the
    /// numbers are not those of mates, as in Iso-Seq's `transcript/1`.
    ///
    /// The reads `before` and `after` these show where such runs begin and end. The last read's
    /// mate may be the first of those after.
    pub fn pairing(&self, before: &Self, after: &Self) -> Pairing {
        let mut pairing = Pairing { numbers: vec![0; self.len()], starts: Vec::new() };
        // Without qualities, only a number makes a mate.
        let has_no_numbers = || memchr::memchr2(b'/', b':', &self.headers.bytes).is_none();
        if self.headers.is_empty() || self.qualities.bytes.is_empty() && has_no_numbers() {
            return pairing;
        }
        let places = [before, self, after]
            .into_iter()
            .flat_map(|own| (0..own.len()).map(move |at| (own, at)));
        let reads = Vec::from_iter(places.map(|(own, at)| (own.mark(at), own.name(at))));
        let mut next = 0;
        for run in reads.chunk_by(|(one, _), (next, _)| one.stem == next.stem) {
            let start = next;
            next += run.len();
            let numbers = match run {
                [(lone, _)] => [lone.number, 0],
                [(one, _), (other, _)] if one.number + other.number == 3 => {
                    [one.number, other.number]
                }
                [(one, name), (other, same)]
                    if one.has_qualities
                        && one.number + other.number == 0
                        && name == same
                        && !name.is_empty() =>
                {
                    [1, 2]
                }
                _ => continue,
            };
            let Some(start) = start.checked_sub(before.len()).filter(|&at| at < self.len()) else {
                continue;
            };
            pairing.numbers[start..].iter_mut().zip(numbers).for_each(|(slot, own)| *slot = own);
            pairing.starts.extend((run.len() == 2).then_some(start));
        }
        pairing
    }

    /// What two mates' names have in common. They may end in /1 and /2, .0 and .1, or _F and _R.
    fn shared_name(&self, start: usize) -> Option<&[u8]> {
        match (self.name(start), self.name(start + 1)) {
            (one, other) if one == other || other.is_empty() => Some(one),
            ([], other) => Some(other),
            ([one @ .., separator, _], [other @ .., same, _]) => {
                (one == other && separator == same && b"._/:-".contains(same)).then_some(one)
            }
            _ => None,
        }
    }

    /// A read's name as SAM has it, which is the same for both reads of a pair.
    pub(crate) fn name_of_pair(&self, index: usize) -> &[u8] {
        let (name, mate) = (self.name(index), self.flags_of(index).mate);
        let beside = || match mate {
            1 if index + 1 < self.len() && self.flags_of(index + 1).mate == 2 => {
                self.shared_name(index)
            }
            2 if index > 0 && self.flags_of(index - 1).mate == 1 => self.shared_name(index - 1),
            _ => None,
        };
        let plain = name.strip_suffix(&[b'/', b'0' + mate]).filter(|_| mate > 0);
        plain.or_else(beside).unwrap_or(name)
    }

    /// Refuses pairs at these `starts` whose reads' names do not agree.
    pub fn check_mates(&self, starts: &[usize]) -> Result<()> {
        let Some(&at) = starts.iter().find(|&&at| self.shared_name(at).is_none()) else {
            return Ok(());
        };
        let (one, other) = (self.describe(at), self.describe(at + 1));
        Err(Error::Input(format!("{one} and {other} are not mates; are the reads out of step?")))
    }

    /// With these mate `numbers` in their flags, and the pairs at `swapped` exchanged. Each place
    /// keeps its name and its number. A read whose number is 0 keeps the flags that it had.
    pub fn as_pairs(&self, numbers: &[u8], swapped: &[usize]) -> Self {
        let mut order = Vec::from_iter(0..self.len());
        swapped.iter().for_each(|&start| order.swap(start, start + 1));
        let (mut headers, mut flags) = (Ragged::default(), Ragged::default());
        for (own, &source) in self.headers.iter().zip(&order) {
            let other = self.headers.get(source);
            headers.bytes.extend_from_slice(tags::name(own));
            let digit = headers.bytes.len() + 1;
            headers.bytes.extend_from_slice(&other[tags::name(other).len()..]);
            if let (Some(number), Some(_)) = (illumina_number(own), illumina_number(other)) {
                headers.bytes[digit] = b'0' + number;
            }
            headers.close();
        }
        for (&number, &source) in numbers.iter().zip(&order) {
            let mut kept = self.flags_of(source);
            kept.mate = if number > 0 { number } else { kept.mate };
            flags.push(&[kept.into()]);
        }
        Self { headers, flags, ..self.select(order.iter().copied()) }
    }
}
