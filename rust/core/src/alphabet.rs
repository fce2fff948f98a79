//! Letters as small codes.

use crate::simd;
use fearless_simd::{dispatch, prelude::*, u8x16};
use std::sync::LazyLock;

/// The code of a byte that the alphabet lacks.
pub const UNKNOWN: u8 = 255;

/// ACGT as 0 to 3, with U as T.
pub static DNA: LazyLock<Alphabet> = LazyLock::new(|| Alphabet::new(b"ACGT").with(b"U", 3));

/// A map from bytes to codes that ignores case.
#[derive(Clone, Debug)]
pub struct Alphabet {
    codes: [u8; 256],
}

impl Alphabet {
    /// Codes the letters by their order.
    pub fn new(letters: &[u8]) -> Self {
        let empty = Self { codes: [UNKNOWN; 256] };
        letters.iter().zip(0..).fold(empty, |all, (&letter, code)| all.with(&[letter], code))
    }

    /// Each string holds the ways to write one code.
    pub fn spelled(spellings: &[String]) -> Self {
        let add = |all: Self, (letters, code): (&String, u8)| all.with(letters.as_bytes(), code);
        spellings.iter().zip(0..).fold(Self::new(&[]), add)
    }

    /// Gives one code to those of the letters that have none yet.
    pub fn with(mut self, letters: &[u8], code: u8) -> Self {
        for letter in letters {
            if self.code(*letter) == UNKNOWN {
                self.codes[usize::from(letter.to_ascii_uppercase())] = code;
                self.codes[usize::from(letter.to_ascii_lowercase())] = code;
            }
        }
        self
    }

    #[inline]
    pub fn code(&self, letter: u8) -> u8 {
        self.codes[usize::from(letter)]
    }

    /// Appends the codes of `text`, and returns the highest of them.
    pub fn encode(&self, text: &[u8], codes: &mut Vec<u8>) -> u8 {
        let start = codes.len();
        codes.resize(start + text.len(), 0);
        let codes = &mut codes[start..];
        dispatch!(simd::level(), simd => match text.len() {
            64.. => self.encode_vectors::<_, fearless_simd::u8x64<_>>(simd, text, codes),
            16.. => self.encode_vectors::<_, u8x16<_>>(simd, text, codes),
            _ => self.encode_bytes(text, codes),
        })
    }

    fn encode_bytes(&self, text: &[u8], codes: &mut [u8]) -> u8 {
        codes.iter_mut().zip(text).fold(0, |highest, (code, &letter)| {
            *code = self.code(letter);
            highest.max(*code)
        })
    }

    /// Looks A-Z up by their low five bits. Any other byte takes the scalar path.
    #[inline(always)]
    fn encode_vectors<S: Simd, V>(&self, simd: S, text: &[u8], codes: &mut [u8]) -> u8
    where
        V: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = V>,
    {
        let low = V::block_splat(u8x16::from_slice(simd, &self.codes[64..80]));
        let high = V::block_splat(u8x16::from_slice(simd, &self.codes[80..96]));
        let mut highest = V::splat(simd, 0);
        for start in (0..text.len()).step_by(V::LEN) {
            let start = start.min(text.len() - V::LEN);
            let (text, codes) = (&text[start..start + V::LEN], &mut codes[start..start + V::LEN]);
            let upper = V::from_slice(simd, text) & 0xdf;
            if (upper - b'A').simd_lt(26).all_true() {
                let index = upper & 15;
                let found = upper.simd_lt(80).select(
                    low.swizzle_dyn_within_blocks(index),
                    high.swizzle_dyn_within_blocks(index),
                );
                found.store_slice(codes);
                highest = highest.max(found);
            } else {
                highest = highest.max(self.encode_bytes(text, codes));
            }
        }
        highest.reduce_max()
    }

    /// As `complaint`, if there is cause, for a text of any length that has `before` letters before it.
    pub fn check(&self, text: &[u8], before: usize) -> Result<(), String> {
        let mut codes = Vec::new();
        let is_foreign = |part: &[u8]| {
            codes.clear();
            self.encode(part, &mut codes) == UNKNOWN
        };
        if text.chunks(1 << 14).any(is_foreign) {
            Err(self.complaint_after(text, before))
        } else {
            Ok(())
        }
    }

    /// Names the first byte of `text` that has no code.
    pub fn complaint(&self, text: &[u8]) -> String {
        self.complaint_after(text, 0)
    }

    fn complaint_after(&self, text: &[u8], before: usize) -> String {
        let position = text.iter().position(|&letter| self.code(letter) == UNKNOWN).unwrap_or(0);
        format!("{} is not in the alphabet", describe_after(text, position, before))
    }
}

/// The character that starts at a byte of `text`, and its position, for a message.
pub fn describe_letter(text: &[u8], position: usize) -> String {
    describe_after(text, position, 0)
}

fn describe_after(text: &[u8], position: usize, before: usize) -> String {
    let window = &text[position..text.len().min(position + 4)];
    let letter = String::from_utf8_lossy(window).chars().next().unwrap_or_default();
    format!("{letter:?} at position {}", before + position + 1)
}

const COMPLEMENT: [u8; 256] = {
    let (from, to) = (b"ACGTURYKMBVDH", b"TGCAAYRMKVBHD");
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 {
        table[index] = index as u8;
        index += 1;
    }
    index = 0;
    while index < from.len() {
        table[from[index] as usize] = to[index];
        table[from[index] as usize + 32] = to[index] + 32;
        index += 1;
    }
    table
};

/// Reverse-complements IUPAC text in place. Case is kept, and RNA stays RNA.
pub fn reverse_complement(text: &mut [u8]) {
    let found = dispatch!(simd::level(), simd => match text.len() {
        64.. => turn_vectors::<_, fearless_simd::u8x32<_>>(simd, text),
        _ => turn_bytes(text),
    });
    // Every U has become A, as has every T. The text is RNA only if it had no T.
    if found == (Pyrimidines { thymine: false, uracil: true }) {
        text.iter_mut().for_each(|letter| *letter += u8::from(*letter & 0xdf == b'T'));
    }
}

/// Which of T and U a text had.
#[derive(PartialEq)]
struct Pyrimidines {
    thymine: bool,
    uracil: bool,
}

#[inline(always)]
fn turn_bytes(text: &mut [u8]) -> Pyrimidines {
    let has = |letter: u8| text.iter().fold(false, |seen, byte| seen | (byte & 0xdf == letter));
    let found = Pyrimidines { thymine: has(b'T'), uracil: has(b'U') };
    text.reverse();
    text.iter_mut().for_each(|letter| *letter = COMPLEMENT[usize::from(*letter)]);
    found
}

#[inline(always)]
fn turned<S: Simd, V>(simd: S, part: &[u8], found: &mut Pyrimidines) -> V
where
    V: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = V>,
{
    let low = V::block_splat(u8x16::from_slice(simd, &COMPLEMENT[64..80]));
    let high = V::block_splat(u8x16::from_slice(simd, &COMPLEMENT[80..96]));
    let bytes = V::from_slice(simd, part);
    let (upper, index) = (bytes & 0xdf, bytes & 15);
    found.thymine |= upper.simd_eq(b'T').any_true();
    found.uracil |= upper.simd_eq(b'U').any_true();
    let other = upper
        .simd_lt(80)
        .select(low.swizzle_dyn_within_blocks(index), high.swizzle_dyn_within_blocks(index));
    (upper - b'A').simd_lt(26).select(other | (bytes & 0x20), bytes).reverse()
}

/// Swaps vectors from the two ends inwards. The last two may overlap, so they are read first.
#[inline(always)]
fn turn_vectors<S: Simd, V>(simd: S, text: &mut [u8]) -> Pyrimidines
where
    V: SimdInt<S, Element = u8, Block = u8x16<S>, ByteVector = V>,
{
    let mut found = Pyrimidines { thymine: false, uracil: false };
    let (length, half) = (text.len(), text.len().div_ceil(2));
    let (inner, outer) = (half - V::LEN, length - half);
    let middle = [
        turned::<S, V>(simd, &text[outer..][..V::LEN], &mut found),
        turned::<S, V>(simd, &text[inner..][..V::LEN], &mut found),
    ];
    for start in (0..inner).step_by(V::LEN) {
        let end = length - start - V::LEN;
        let (front, back) = (
            turned::<S, V>(simd, &text[end..][..V::LEN], &mut found),
            turned::<S, V>(simd, &text[start..][..V::LEN], &mut found),
        );
        front.store_slice(&mut text[start..][..V::LEN]);
        back.store_slice(&mut text[end..][..V::LEN]);
    }
    middle[0].store_slice(&mut text[inner..][..V::LEN]);
    middle[1].store_slice(&mut text[outer..][..V::LEN]);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_encode_every_byte_as_the_table_does() {
        let alphabet = Alphabet::new(b"ACDWZ*@").with(b"-", 9);
        for byte in 0..=255 {
            for length in [1, 16, 40, 64, 150] {
                let mut text: Vec<u8> = b"aCdWz".iter().copied().cycle().take(length).collect();
                text[length * 2 / 3] = byte;
                let mut codes = Vec::new();
                let highest = alphabet.encode(&text, &mut codes);
                assert!(text.iter().map(|&letter| alphabet.code(letter)).eq(codes.clone()));
                assert_eq!(Some(&highest), codes.iter().max());
            }
        }
    }

    #[test]
    fn vectors_turn_every_length_as_bytes_do() {
        for length in 0..300 {
            let text: Vec<u8> = (0..length).map(|at| (at * 37 + length) as u8).collect();
            let (mut found, mut expected) = (text.clone(), text);
            let turned = turn_bytes(&mut expected);
            reverse_complement(&mut found);
            assert!(found == expected || (turned.uracil && !turned.thymine), "{length}");
        }
    }

    #[test]
    fn reverse_complement_keeps_case_and_uracil() {
        for (text, expected) in [("AAcgRN-t", "a-NYcgTT"), ("AAcguU", "AacgUU")] {
            let mut text = text.as_bytes().to_vec();
            reverse_complement(&mut text);
            assert_eq!(text, expected.as_bytes());
        }
    }
}
