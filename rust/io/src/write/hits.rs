//! The aligner's results as a table, PAF, SAM or aligned FASTA.

use super::blocks::put_fasta_row;
use super::{put, put_cell};
use crate::Records;
use rayon::prelude::*;
use seqgrain_core::align::Hit;
use seqgrain_core::align::cigar::{self, Op};

#[derive(Clone, Copy)]
pub enum HitFormat {
    Table,
    /// The first four columns of the table.
    Scores,
    Paf,
    Sam,
    Fasta,
}

pub const TABLE_HEADER: [&str; 10] = [
    "target",
    "query",
    "score",
    "optimal",
    "target_start",
    "target_end",
    "query_start",
    "query_end",
    "identity",
    "cigar",
];

/// A single target, or a single query, is that of every pair.
pub fn hits(all: &[Hit], sides: [&Records; 2], format: HitFormat) -> Vec<u8> {
    let chunks = all.par_chunks(1024).enumerate().map(|(chunk, hits)| {
        let mut text = Vec::new();
        for (hit, pair) in hits.iter().zip(chunk * 1024..) {
            put_hit(&mut text, hit, sides.map(|side| (side, pair % side.letters.len())), format);
        }
        text
    });
    chunks.collect::<Vec<_>>().concat()
}

/// The long form of minimap2's tag, which spells out both rows.
fn put_cs(text: &mut Vec<u8>, cigar: &str, aligned: [&[u8]; 2]) {
    let ([target, query], mut start) = (cigar::rows(cigar, aligned), 0);
    for (length, op) in cigar::runs(cigar) {
        let [target, query] = [&target, &query].map(|row| row[start..start + length].iter());
        let lower = u8::to_ascii_lowercase;
        match op {
            Op::Match => text.extend(b"=".iter().chain(target)),
            Op::Mismatch => {
                text.extend(target.zip(query).flat_map(|(a, b)| [b'*', lower(a), lower(b)]))
            }
            Op::Insertion => text.extend(b"+".iter().chain(query).map(lower)),
            Op::Deletion => text.extend(b"-".iter().chain(target).map(lower)),
        }
        start += length;
    }
}

/// SAM's tag for the target's letters where they differ from the query's.
fn put_md(text: &mut Vec<u8>, cigar: &str, mut target: &[u8]) {
    let mut matches = 0;
    for (length, op) in cigar::runs(cigar) {
        let letters = target.split_off(..length * op.steps().0).unwrap_or_default();
        match op {
            Op::Match => matches += length,
            Op::Mismatch => {
                for &letter in letters {
                    put!(text, "{}{}", std::mem::take(&mut matches), sam_letter(letter) as char);
                }
            }
            Op::Deletion => {
                put!(text, "{}^", std::mem::take(&mut matches));
                text.extend(letters.iter().copied().map(sam_letter));
            }
            Op::Insertion => {}
        }
    }
    put!(text, "{matches}");
}

fn sam_letter(letter: u8) -> u8 {
    match letter.to_ascii_uppercase() {
        b'U' => b'T',
        upper => upper,
    }
}

fn put_hit(text: &mut Vec<u8>, hit: &Hit, sides: [(&Records, usize); 2], format: HitFormat) {
    let Hit { score, optimal, target, query, matches, columns, cigar } = hit;
    let names = sides
        .map(|(records, at)| if records.name(at).is_empty() { b"*" } else { records.name(at) });
    let letters = sides.map(|(records, at)| records.letters.get(at));
    let aligned = [&letters[0][target.start as usize..], &letters[1][query.start as usize..]];
    let put_tags = |text: &mut Vec<u8>| {
        put!(text, "\tNM:i:{}\tAS:i:{}", columns - matches, score.round() as i32);
        put!(text, "\tZS:f:{score}\tZO:i:{}", u8::from(*optimal));
    };
    let has_pairs = target.len() + query.len() > *columns as usize;
    match format {
        HitFormat::Table | HitFormat::Scores => {
            for name in names {
                put_cell(text, name);
                text.push(b'\t');
            }
            put!(text, "{score}\t{optimal}");
            if matches!(format, HitFormat::Table) {
                let identity = (10_000 * u64::from(*matches) + u64::from(columns / 2))
                    / u64::from(*columns).max(1);
                put!(text, "\t{}\t{}\t{}\t{}", target.start, target.end, query.start, query.end);
                put!(text, "\t{}.{:04}\t{cigar}", identity / 10_000, identity % 10_000);
            }
        }
        HitFormat::Paf => {
            text.extend_from_slice(names[1]);
            put!(text, "\t{}\t{}\t{}\t+\t", letters[1].len(), query.start, query.end);
            text.extend_from_slice(names[0]);
            put!(
                text,
                "\t{}\t{}\t{}\t{matches}\t{columns}\t255",
                letters[0].len(),
                target.start,
                target.end
            );
            put_tags(text);
            put!(text, "\tcg:Z:{cigar}\tcs:Z:");
            put_cs(text, cigar, aligned);
        }
        HitFormat::Sam => {
            text.extend_from_slice(names[1]);
            if has_pairs {
                let clip =
                    |length: usize| if length > 0 { format!("{length}S") } else { String::new() };
                let (before, after) =
                    (clip(query.start as usize), clip(letters[1].len() - query.end as usize));
                text.extend_from_slice(b"\t0\t");
                text.extend_from_slice(names[0]);
                put!(text, "\t{}\t255\t{before}{cigar}{after}\t*\t0\t0\t", target.start + 1);
            } else {
                text.extend_from_slice(b"\t4\t*\t0\t0\t*\t*\t0\t0\t");
            }
            let (records, at) = sides[1];
            let or_star =
                |field: &'_ [u8]| if field.is_empty() { b"*".to_vec() } else { field.to_vec() };
            text.extend(or_star(letters[1]).into_iter().map(sam_letter));
            text.push(b'\t');
            text.extend(or_star(if records.qualities.is_empty() {
                &[]
            } else {
                records.qualities.get(at)
            }));
            put_tags(text);
            if has_pairs {
                text.extend_from_slice(b"\tMD:Z:");
                put_md(text, cigar, aligned[0]);
            }
        }
        HitFormat::Fasta => {
            let pair = sides.iter().map(|(records, at)| records.first + at).max();
            for (name, row) in names.into_iter().zip(cigar::rows(cigar, aligned)) {
                put_fasta_row(text, name, pair, &row);
            }
            return;
        }
    }
    text.push(b'\n');
}
