//! CIGAR strings of `=`, `X`, `I` and `D`, with the target as the reference.

use super::Scoring;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Op {
    Match = b'=',
    Mismatch = b'X',
    Insertion = b'I',
    Deletion = b'D',
}

impl Op {
    #[inline(always)]
    pub fn pair(target: u8, query: u8) -> Self {
        std::hint::select_unpredictable(target == query, Self::Match, Self::Mismatch)
    }

    /// The letters of the target, and of the query, that one column uses.
    #[inline]
    pub fn steps(self) -> (usize, usize) {
        (usize::from(self != Self::Insertion), usize::from(self != Self::Deletion))
    }
}

/// Runs of columns, with neighbours of one kind merged.
#[derive(Default)]
pub struct Runs(Vec<(u32, Op)>);

impl Runs {
    #[inline]
    pub fn push(&mut self, op: Op, length: usize) {
        match self.0.last_mut() {
            _ if length == 0 => {}
            Some((before, last)) if *last == op => *before += length as u32,
            _ => self.0.push((length as u32, op)),
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, Op)> + Clone {
        self.0.iter().copied()
    }
}

/// Writes runs as text, leaving out empty ones.
pub fn format(runs: impl ExactSizeIterator<Item = (u32, Op)>) -> String {
    let mut text = Vec::with_capacity(3 * runs.len() + 3);
    for (length, op) in runs {
        match length {
            0 => {}
            1..100 => {
                // Without a branch on the number of digits, which is as good as random.
                let short = usize::from(length < 10);
                let word = [b'0' + (length / 10) as u8, b'0' + (length % 10) as u8, op as u8, 0];
                let word = u32::from_le_bytes(word) >> (8 * short);
                text.extend_from_slice(&word.to_le_bytes());
                text.truncate(text.len() - 1 - short);
            }
            _ => {
                text.extend_from_slice(length.to_string().as_bytes());
                text.push(op as u8);
            }
        }
    }
    String::from_utf8(text).expect("a CIGAR is ASCII")
}

/// The runs of a string that `format` wrote.
pub fn runs(cigar: &str) -> impl Iterator<Item = (usize, Op)> {
    cigar.split_inclusive(['=', 'X', 'I', 'D']).map(|run| {
        let (digits, op) = run.split_at(run.len() - 1);
        let op = match op {
            "=" => Op::Match,
            "X" => Op::Mismatch,
            "I" => Op::Insertion,
            _ => Op::Deletion,
        };
        (digits.parse().unwrap_or(0), op)
    })
}

/// The gapped, upper-case rows of the aligned parts of two sequences.
pub fn rows(cigar: &str, mut sequences: [&[u8]; 2]) -> [Vec<u8>; 2] {
    let mut rows = [Vec::new(), Vec::new()];
    for (length, op) in runs(cigar) {
        let steps: [usize; 2] = op.steps().into();
        for ((row, rest), step) in rows.iter_mut().zip(&mut sequences).zip(steps) {
            let letters = rest.split_off(..length * step).unwrap_or_default();
            row.extend(letters.iter().map(u8::to_ascii_uppercase));
            row.resize(row.len() + length - letters.len(), b'-');
        }
    }
    rows
}

/// What each run scores, and the letters of the two texts used once it has ended.
pub fn gains<'a>(
    cigar: &'a str,
    [target, query]: [&'a [u8]; 2],
    scoring: &'a Scoring,
) -> impl Iterator<Item = (f64, [usize; 2])> + 'a {
    runs(cigar).scan([0, 0], move |[row, column], (length, op)| {
        let code = |letter: &u8| scoring.alphabet.code(*letter);
        let gain = match op {
            Op::Insertion => -scoring.gaps.insertion.of_length(length),
            Op::Deletion => -scoring.gaps.deletion.of_length(length),
            _ => (target[*row..][..length].iter().zip(&query[*column..]))
                .map(|(a, b)| scoring.score(code(a), code(b)))
                .sum(),
        };
        *row += length * op.steps().0;
        *column += length * op.steps().1;
        Some((gain, [*row, *column]))
    })
}
