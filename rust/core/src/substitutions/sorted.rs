//! The best partitions of many types, by Fisher's dynamic programme for grouping sorted values.

use super::partitions::class_likelihood;

/// For each number of classes from 1 to `most`, the classes of the partition that maximises
/// the log-likelihood plus `naming * Σ log2(class size!)`.
///
/// The most likely partition is contiguous once types are sorted by observed over expected, so
/// with `naming` 0 the answer is exact. Otherwise it is the best contiguous one.
pub fn best_partitions(
    observed: &[f64],
    expected: &[f64],
    naming: f64,
    most: usize,
) -> Vec<Vec<usize>> {
    let types = observed.len();
    let mut order: Vec<usize> = (0..types).collect();
    order.sort_by(|&a, &b| (observed[a] / expected[a]).total_cmp(&(observed[b] / expected[b])));
    // gains[end][start] scores the sorted types start..end as one class.
    let mut gains = vec![Vec::new(); types + 1];
    for (end, gains) in gains.iter_mut().enumerate() {
        let (mut class_observed, mut class_expected, mut orderings) = (0.0, 0.0, 0.0);
        for (&kind, size) in order[..end].iter().rev().zip(1u32..) {
            (class_observed, class_expected) =
                (class_observed + observed[kind], class_expected + expected[kind]);
            orderings += f64::from(size).log2();
            gains.push(class_likelihood(class_observed, class_expected) + naming * orderings);
        }
        gains.reverse();
    }
    let mut best = vec![f64::NEG_INFINITY; types + 1];
    best[0] = 0.0;
    let (mut starts, mut partitions) = (Vec::new(), Vec::new());
    for _ in 0..most.min(types) {
        let extend = |gains: &Vec<f64>| {
            let options = best.iter().zip(gains).map(|(before, gain)| before + gain).zip(0usize..);
            options
                .fold((f64::NEG_INFINITY, 0), |top, next| if next.0 > top.0 { next } else { top })
        };
        let (scores, last_starts): (Vec<f64>, Vec<usize>) = gains.iter().map(extend).unzip();
        best = scores;
        starts.push(last_starts);
        let (mut classes, mut end) = (vec![0; types], types);
        for (class, starts) in starts.iter().enumerate().rev() {
            order[starts[end]..end].iter().for_each(|&kind| classes[kind] = class);
            end = starts[end];
        }
        partitions.push(classes);
    }
    partitions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::substitutions::Partitions;

    #[test]
    fn each_class_count_matches_brute_force() {
        let all = Partitions::of(6).unwrap();
        for case in 0..500 {
            let mut random = Stream::new(2, case);
            let observed: Vec<f64> = (0..6).map(|_| random.below(3 + case) as f64).collect();
            let expected: Vec<f64> = (0..6).map(|_| 1.0 + 50.0 * random.unit()).collect();
            let likelihood = |classes: &[usize]| -> f64 {
                let sum = |of: &[f64], class| {
                    (0..6).filter(|&c| classes[c] == class).map(|c| of[c]).sum()
                };
                (0..6)
                    .map(|class| class_likelihood(sum(&observed, class), sum(&expected, class)))
                    .sum()
            };
            for (last, found) in best_partitions(&observed, &expected, 0.0, 6).iter().enumerate() {
                let best = (all.codes.iter())
                    .map(|code| code.iter().map(|&class| usize::from(class)).collect::<Vec<_>>())
                    .filter(|code| code.iter().max() == Some(&last))
                    .map(|code| likelihood(&code))
                    .fold(f64::MIN, f64::max);
                assert!((likelihood(found) - best).abs() < 1e-9, "case {case}");
            }
        }
    }
}
