//! Which reads come from one gene, judged by the words that their middles share.

use super::END;
use super::families::Sets;
use crate::words::{Words, hash, reverse_complement};
use std::collections::BTreeMap;

const WORD: usize = 16;
/// Of a long read's middle, only so many letters are looked at.
const LONGEST: usize = 2000;
/// The ends give way to leave this many letters between them, or half of a short read.
const SHORTEST: usize = 120;
/// One word in this many is kept, unless reads are short.
const SAMPLING: u32 = 3;
/// Reads are linked by this many kept words: more than a chance match gives.
const FEWEST_SHARED: usize = 3;
/// Two families are one if a read in this many of the smaller links them. Chimeras are rarer.
const BRIDGE_ONE_IN: usize = 8;
const MERGING_ROUNDS: usize = 6;

/// For each read, the holder before it of each word that it shares. None if it has no middle.
///
/// The ends are passed over, since every read may have the same primers there.
fn links(texts: &[&[u8]]) -> Vec<Option<Vec<usize>>> {
    let mut lengths = Vec::from_iter(texts.iter().map(|text| text.len()));
    lengths.sort_unstable();
    let typical = lengths.get(texts.len() / 2).copied().unwrap_or(0);
    let ends = END.min((typical / 4).max(typical.saturating_sub(SHORTEST) / 2));
    let sampling = if typical < 2 * SHORTEST { 1 } else { SAMPLING };

    // A word, then a read that holds it.
    let (mut scanner, mut entries) = (Words::new(WORD), Vec::new());
    let mut links = vec![None; texts.len()];
    for (read, text) in texts.iter().enumerate().filter(|(_, text)| text.len() > 2 * ends + WORD) {
        links[read] = Some(Vec::new());
        let margin = ends.max(text.len().saturating_sub(LONGEST) / 2);
        scanner.scan(&text[margin..text.len() - margin], |_, words| {
            let hashes = words.iter().map(|&word| hash(word.min(reverse_complement(word, WORD))));
            let kept = hashes.filter(|&hash| hash <= u32::MAX / sampling);
            entries.extend(kept.map(|hash| u64::from(hash) << 32 | read as u64));
        });
    }
    entries.sort_unstable();
    entries.dedup();
    for holders in entries.chunk_by(|a, b| a >> 32 == b >> 32).filter(|all| all.len() > 1) {
        let read = |place: usize| holders[place] as u32 as usize;
        for place in 0..holders.len() {
            links[read(place)].get_or_insert_default().push(read(if place == 0 {
                1
            } else {
                place - 1
            }));
        }
    }
    links
}

/// The families that a read is linked to, each after its number of links. A noisy read shares few
/// words with any one read, so they are counted by family.
fn linked_families<'a>(
    linked: &'a mut [usize],
    sets: &mut Sets,
) -> impl Iterator<Item = (usize, usize)> + use<'a> {
    linked.iter_mut().for_each(|other| *other = sets.label(*other));
    linked.sort_unstable();
    let families = linked.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0]));
    families.filter(|(count, _)| *count >= FEWEST_SHARED)
}

/// A label for each read, shared by reads that overlap on either strand, errors and all. Reads that
/// are too short to tell share one label.
pub fn read_genes(texts: &[&[u8]]) -> Vec<usize> {
    let (mut links, mut sets) = (links(texts), Sets::new(texts.len()));
    let first_short = links.iter().position(Option::is_none);
    // A read on its own joins the family with which it shares most.
    let mut is_alone = vec![true; texts.len()];
    for (read, linked) in links.iter_mut().enumerate() {
        let best = match linked {
            Some(linked) => linked_families(linked, &mut sets).max().map(|(_, family)| family),
            None => first_short,
        };
        if let Some(family) = best.filter(|_| is_alone[read]) {
            sets.join(read, family);
            (is_alone[read], is_alone[family]) = (false, false);
        }
    }
    for _ in 0..MERGING_ROUNDS {
        let (mut sizes, mut bridges) = (vec![0; texts.len()], BTreeMap::new());
        for (read, linked) in links.iter_mut().enumerate() {
            let own = sets.label(read);
            sizes[own] += 1;
            for (_, other) in linked_families(linked.as_deref_mut().unwrap_or_default(), &mut sets)
            {
                *bridges.entry((own.min(other), own.max(other))).or_insert(0) += 1;
            }
        }
        // Each family joins only its best partner, or a small one could tie two large ones.
        let mut partners = vec![(0, 0); texts.len()];
        for ((one, other), count) in bridges {
            let (small, large) =
                if sizes[one] < sizes[other] { (one, other) } else { (other, one) };
            if small != large && count * BRIDGE_ONE_IN >= sizes[small] {
                partners[small] = partners[small].max((count, large));
            }
        }
        for (small, (count, large)) in partners.into_iter().enumerate() {
            if count > 0 {
                sets.join(small, large);
            }
        }
    }
    sets.labels()
}

#[cfg(test)]
mod tests {
    use crate::alphabet::reverse_complement;
    use crate::random::Stream;
    use crate::simulate::miscopy;

    #[test]
    fn noisy_reads_of_a_gene_are_a_family_whatever_their_strand_primers_and_chimeras() {
        let mut random = Stream::new(1, 0);
        let mut text = |length| Vec::from_iter((0..length).map(|_| b"ACGT"[random.below(4)]));
        let (primer, genes) = (text(60), [text(700), text(700)]);
        let reads = Vec::from_iter((0..200).map(|index| {
            let mut read = primer.clone();
            miscopy(&genes[index % 2], 0.1, &mut random, &mut read);
            if index == 151 {
                read.extend(&genes[0][..400]);
            }
            if index % 3 == 0 {
                reverse_complement(&mut read);
            }
            read
        }));
        let labels = super::read_genes(&Vec::from_iter(reads.iter().map(Vec::as_slice)));
        assert!((0..200).all(|index| labels[index] == index % 2 || index == 151));
    }
}
