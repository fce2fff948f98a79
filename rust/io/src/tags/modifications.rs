//! The MM and ML tags of modified bases, for a read's reverse complement.
//!
//! MM has a group for each kind of modification, such as `C+m?,3,5;`: the base, its strand, the
//! modifications, and how many such bases to skip before each modified one. ML has a probability
//! for each modification of each base, in the same order.

use crate::input::excerpt;
use crate::write::put_field;
use seqgrain_core::alphabet::reverse_complement;

pub(super) struct Turned {
    /// The value of MM.
    pub positions: Vec<u8>,
    /// For each group, the bases listed and the probabilities that each has.
    shapes: Vec<(usize, usize)>,
}

fn count(letters: &[u8], base: u8) -> usize {
    let plain = |letter: u8| letter.to_ascii_uppercase() - u8::from(letter | 0x20 == b'u');
    letters.iter().filter(|&&letter| base == b'N' || plain(letter) == plain(base)).count()
}

impl Turned {
    /// Each modification moves to the complementary base, on the other strand.
    pub fn new(value: &[u8], letters: &[u8]) -> Result<Self, String> {
        let mut turned = Self { positions: Vec::new(), shapes: Vec::new() };
        for group in value.split(|&byte| byte == b';').filter(|group| !group.is_empty()) {
            turned.add(group, letters).ok_or_else(|| {
                format!(
                    "its MM tag, {}, does not fit its {} letters",
                    excerpt(group),
                    letters.len()
                )
            })?;
        }
        Ok(turned)
    }

    fn add(&mut self, group: &[u8], letters: &[u8]) -> Option<()> {
        let mut parts = group.split(|&byte| byte == b',');
        let [base, strand @ (b'+' | b'-'), kinds @ ..] = parts.next()? else { return None };
        let skips: Vec<usize> =
            parts.map(|part| str::from_utf8(part).ok()?.parse().ok()).collect::<Option<_>>()?;
        let mut after_last = count(letters, *base).checked_sub(skips.len())?;
        for skip in &skips {
            after_last = after_last.checked_sub(*skip)?;
        }
        let mut base = [*base];
        reverse_complement(&mut base);
        self.positions.extend([base[0], if *strand == b'+' { b'-' } else { b'+' }]);
        self.positions.extend(kinds);
        for skip in [&after_last].into_iter().chain(skips.iter().rev()).take(skips.len()) {
            put_field(&mut self.positions, b',', *skip);
        }
        self.positions.push(b';');
        // A modification is a letter, or else the group has one, known by its number.
        let modifications = kinds.iter().filter(|kind| kind.is_ascii_alphabetic()).count();
        self.shapes.push((skips.len(), modifications.max(1)));
        Some(())
    }

    /// Appends the value of ML, with each group's bases in the new order.
    pub fn put_probabilities(&self, value: &[u8], text: &mut Vec<u8>) -> Result<(), String> {
        let mut parts = value.split(|&byte| byte == b',');
        text.extend(parts.next().unwrap_or_default());
        let numbers = Vec::from_iter(parts);
        let needed: usize = self.shapes.iter().map(|(bases, each)| bases * each).sum();
        if numbers.len() != needed {
            return Err(format!("its ML tag has {} values, and MM needs {needed}", numbers.len()));
        }
        let mut rest = &numbers[..];
        for &(bases, each) in &self.shapes {
            let own = rest.split_off(..bases * each).expect("the total was checked");
            for number in own.rchunks(each).flatten() {
                text.push(b',');
                text.extend_from_slice(number);
            }
        }
        Ok(())
    }
}
