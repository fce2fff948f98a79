//! Every way to group a few cells into classes.

use std::sync::LazyLock;

/// Partitions in the order of their codes, which number classes by first appearance.
pub struct Partitions {
    pub codes: Vec<Vec<u8>>,
    /// Each partition's classes, as sets of cells.
    classes: Vec<Vec<u8>>,
    cells: usize,
}

impl Partitions {
    /// The most cells that are enumerated: the six DNA pairs, with 203 partitions.
    pub const MAX_CELLS: usize = 6;

    /// None if there are too many cells.
    pub fn of(cells: usize) -> Option<&'static Self> {
        static ALL: LazyLock<Vec<Partitions>> =
            LazyLock::new(|| (0..=Partitions::MAX_CELLS).map(Partitions::new).collect());
        ALL.get(cells)
    }

    fn new(cells: usize) -> Self {
        let class_count = |code: &[u8]| code.iter().max().map_or(0, |last| last + 1);
        let mut codes = vec![Vec::new()];
        for _ in 0..cells {
            codes = (codes.iter())
                .flat_map(|code| (0..=class_count(code)).map(|class| [code, &[class][..]].concat()))
                .collect();
        }
        let members =
            |code: &[u8], class| code.iter().rfold(0, |set, &c| set << 1 | u8::from(c == class));
        let classes = (codes.iter())
            .map(|code| (0..class_count(code)).map(|class| members(code, class)).collect())
            .collect();
        Self { codes, classes, cells }
    }

    /// The sum of `values` over every set of cells.
    pub fn set_sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; 1 << self.cells];
        for set in 1..sums.len() {
            sums[set] = sums[set & (set - 1)] + values[set.trailing_zeros() as usize];
        }
        sums
    }

    /// Every partition's score, given what each set of cells scores as a class.
    pub fn scores(&self, by_set: &[f64]) -> Vec<f64> {
        let score = |sets: &Vec<u8>| sets.iter().map(|&set| by_set[usize::from(set)]).sum();
        self.classes.iter().map(score).collect()
    }
}

/// A class's log-likelihood in bits, up to a term that all partitions share.
#[inline]
pub fn class_likelihood(observed: f64, expected: f64) -> f64 {
    if observed > 0.0 { observed * (observed / expected).log2() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn there_are_as_many_as_the_bell_numbers_say() {
        let counts = (1..=6).map(|cells| super::Partitions::new(cells).codes.len());
        assert!(counts.eq([1, 2, 5, 15, 52, 203]));
    }
}
