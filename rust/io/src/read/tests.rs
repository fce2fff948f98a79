//! Malformed input with its expected message, and fuzzing of every parser.

use super::{AlignmentReader, Options, SequenceReader};
use crate::compression::Compression;
use crate::{Input, Records};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use seqgrain_core::{Blocks, Result};

const SAMPLES: [&str; 11] = [
    ">a one\nAC-T\nGG\n>b\nACGT\nG-\n",
    "@a\nACGT\nAC\n+\nIIII\n@I\n@b\n\n+\n\n@c\nG\n+c\n+\n",
    "##maf\na score=1\ns x.1 0 3 + 9 AC-T\ns y.1 0 4 - 9 A.gT\ni y\n\na\ns x.1 0 1 + 9 A\ns z 0 1 + 9 C\n",
    "# note\n0 x 1 3 y 1 4 + 10\nAC-T\nACGT\n\n1 x 1 1 y 1 1 - 3\nA\nC\n",
    "@SQ\tSN:x\tLN:9\nr\t16\tx\t2\t60\t1S2M1I1M2D1M\t*\t0\t0\tTACGTA\t*\tMD:Z:1G1^CC1\n",
    "r\t0\tx\t1\t60\t2M1N1M\t*\t0\t0\tACG\tIII\tcs:Z::1*tc~gt1ag:1\n",
    "r\t5\t0\t5\t-\tx\t9\t1\t7\t3\t7\t60\ttp:A:P\tcs:Z:=A*gc+g=T-cc=A\n",
    "# STOCKHOLM 1.0\na AC.t\nb AGgt\n#=GC RF xx..\n\na G\nb -\n#=GC RF x\n//\n",
    "CLUSTAL W\n\na ACGT 4\na A..- 3\n  *\n\na GG\na .G\n",
    "2 6\na  ACG\nb  A.T\n\nTTT\nT-T\n2 1\nc  A\nd  C\n",
    "#note\n>a\n 1 acGT-c 6\n; note\n>b\nGTaaAT #end\n",
];

/// Hands over a few bytes at a time, so that every token meets the end of a buffer.
struct Trickle(std::io::Cursor<Vec<u8>>, usize);

impl std::io::Read for Trickle {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        let count = into.len().min(self.1);
        self.0.read(&mut into[..count])
    }
}

fn input(bytes: &[u8], step: usize) -> Result<Input> {
    Input::new("f".into(), Box::new(Trickle(std::io::Cursor::new(bytes.to_vec()), step)), step > 99)
}

fn sequences(bytes: &[u8], step: usize) -> Result<Records> {
    SequenceReader::new(input(bytes, step)?)?.read(usize::MAX, usize::MAX)
}

fn alignments(bytes: &[u8], step: usize) -> Result<Blocks> {
    AlignmentReader::new(input(bytes, step)?, Options::default())?.read(usize::MAX)
}

#[test]
fn mapped_reads_come_in_their_own_orientation() {
    for sample in [SAMPLES[4], SAMPLES[6]] {
        let rows = alignments(sample.as_bytes(), 99).unwrap().rows;
        assert_eq!([rows.get(0), rows.get(1)], [b"TGGA-CT", b"T--ACGT"]);
    }
}

#[test]
fn faults_are_named() {
    for (text, message) in [
        (
            "@r12\nACGT\n+\nIII\n@next\nA\n+\nI\n",
            "f, record 1 (\"r12\"): 3 qualities for 4 letters",
        ),
        (
            "@a\nA\n+\nI\n@b\nAC",
            "f, record 2 (\"b\"): no '+' line and no qualities; is the file cut off?",
        ),
        (">a\nAC>b\nG\n", "f, record 1 (\"a\"): '>' inside a line; is a line break missing?"),
        (">a\nA\nCé\n", "f, record 1 (\"a\"): 'é' at position 3 is not a sequence letter"),
        (
            "\nACGT\n",
            "f, line 2: \"ACGT\" does not start FASTA ('>'), FASTQ ('@'), SAM, PAF, MAF, AXT, Stockholm, Clustal or PHYLIP",
        ),
    ] {
        assert_eq!(sequences(text.as_bytes(), 99).unwrap_err().to_string(), message);
    }
    for (text, message) in [
        (
            "a\ns x 0 2 + 9 AC\ns y 0 1 + 9 A\n",
            "f, alignment 1 (up to line 3): the rows differ in length",
        ),
        ("a\ns x 0 2 + AC\n", "f, line 2: an 's' line needs 7 fields"),
        ("0 x 1 1 y 1 1 + 3\nA\n", "f, line 2: a block lacks a row"),
        (
            "r\t0\tx\t1\t0\t2M\t*\t0\t0\tAC\t*\tMD:Z:3\n",
            "f, line 1 (\"r\"): the MD tag disagrees with the CIGAR",
        ),
        ("r\t1\t0\t1\t+\tx\t9\t0\t1\t1\t1\t0\tcs:Z::1\n", "f, line 1: a short cs tag omits"),
    ] {
        let found = alignments(text.as_bytes(), 99).unwrap_err().to_string();
        assert!(found.starts_with(message), "{found}");
    }
}

fn config() -> Config {
    let cases = std::env::var("SEQGRAIN_CASES").map_or(5000, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damage_never_panics_and_buffering_never_matters(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<usize>(), 0..3, prop_oneof![any::<u8>(), prop::sample::select(&b"\n\r\t @>+;:*^~09-.a"[..])]), 0..5),
        step in 1..9usize,
    ) {
        let mut bytes = SAMPLES[sample].as_bytes().to_vec();
        for (at, kind, byte) in edits {
            let at = at % bytes.len();
            match kind {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => _ = bytes.remove(at),
            }
        }
        prop_assert_eq!(sequences(&bytes, step).ok(), sequences(&bytes, 999).ok());
        let blocks = alignments(&bytes, 999).ok();
        prop_assert_eq!(&alignments(&bytes, step).ok(), &blocks);
        for (blocks, block) in blocks.iter().flat_map(|all| (0..all.len()).map(move |at| (all, at))) {
            prop_assert!(blocks.block(block).all(|row| blocks.rows.get(row).len() == blocks.width(block)));
        }
    }

    #[test]
    fn any_way_of_saving_gives_the_same_letters(
        letters in prop::collection::vec("[A-Za-z*?]{0,200}", 1..4),
        width in 1..150usize,
        ending in prop::sample::select(vec!["\n", "\r\n", "\r", " \n", "\n\n"]),
        fastq: bool,
        gzip: bool,
    ) {
        let wrap = |text: &str| -> String {
            text.as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line) + ending).collect()
        };
        let record = |text: &String| match fastq {
            true => format!("@r{ending}{}+{ending}{}", wrap(text), wrap(&"@".repeat(text.len()))),
            false => format!(">r{ending}{}", wrap(text)),
        };
        let text = letters.iter().map(record).collect::<String>().into_bytes();
        let found = sequences(&if gzip { [Compression::Gzip.compress(&text), Compression::Gzip.ending()].concat() } else { text }, 777).unwrap();
        prop_assert_eq!(found.letters, letters.iter().collect());
    }
}
