//! Formats that people bring and seqgrain does not read, and what to do with each.

const MAP_AGAIN: &str = "it lacks the aligned letters, so write MAF, SAM or PAF with --cs instead";
const BASECALL: &str = "it holds raw signal, so basecall it first, as with `dorado basecaller`";
const PIR_CODES: [&str; 10] =
    [">P1;", ">F1;", ">D1;", ">DL;", ">DC;", ">RL;", ">RC;", ">N1;", ">N3;", ">XX;"];
const NO_SEQUENCES: &str = "it holds positions, not sequences; `bedtools getfasta` extracts those";

/// The message for a format that has another's name in Biopython.
fn biopython(name: &str, key: &str) -> String {
    let call = format!("SeqIO.convert('FILE', '{key}', 'out.fa', 'fasta')");
    advice(name, &format!("convert it with: python -c \"from Bio import SeqIO; {call}\""))
}

fn advice(name: &str, remedy: &str) -> String {
    format!("is {name}, which seqgrain does not read; {remedy}")
}

pub(crate) fn a3m() -> String {
    advice("A3M", "convert it with: esl-reformat --informat a2m stockholm FILE > out.sto")
}

/// By the first bytes of a file that is not text.
pub(crate) fn by_magic(head: &[u8]) -> Option<String> {
    let starts = |magic: &[u8]| head.starts_with(magic);
    Some(if starts(b"CRAM") {
        advice("CRAM", "convert it with: samtools view -b -T GENOME.fa -o out.bam FILE")
    } else if starts(b"\x43\x27\x41\x1a") || starts(b"\x1a\x41\x27\x43") {
        advice("2bit", "convert it with: twoBitToFa FILE out.fa")
    } else if starts(b"NCBI.sra") {
        advice("SRA", "convert it with: fasterq-dump FILE")
    } else if starts(b"\x8bPOD") {
        advice("POD5", BASECALL)
    } else if starts(b"\x89HDF") {
        advice("HDF5, perhaps FAST5", BASECALL)
    } else if starts(b"ABIF") {
        biopython("an ABI trace", "abi")
    } else if starts(b"BAI\x01") || starts(b"CSI\x01") || starts(b"TBI\x01") {
        "is an index; give the file that it belongs to".into()
    } else if starts(b"PK\x03\x04") {
        advice("a zip archive or an Office document", "unpack it, or save it as plain text")
    } else if head.get(257..262) == Some(b"ustar") {
        advice("a tar archive", "unpack it with: tar xf FILE")
    } else if head.contains(&0) {
        "is not a text file, nor BAM".into()
    } else {
        return None;
    })
}

/// By the upper-case start of a line at the top of a file.
pub(crate) fn by_first_line(line: &str) -> Option<String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    Some(match words[..] {
        ["#NEXUS", ..] => biopython("NEXUS", "nexus"),
        ["LOCUS", ..] => biopython("GenBank", "genbank"),
        ["ID", .., "AA."] => biopython("UniProt text", "swiss"),
        ["ID", _, ..] if line.starts_with("ID   ") => biopython("EMBL", "embl"),
        ["PILEUP" | "!!AA_MULTIPLE_ALIGNMENT" | "!!NA_MULTIPLE_ALIGNMENT", ..] => {
            biopython("MSF", "msf")
        }
        _ if words.contains(&"MSF:") => biopython("MSF", "msf"),
        _ if PIR_CODES.iter().any(|code| line.starts_with(code)) => biopython("PIR", "pir"),
        ["#MEGA", ..] => advice("MEGA", "convert it with: seqret -sformat mega FILE out.fa"),
        ["#A3M#", ..] | [">SS_PRED" | ">SS_DSSP" | ">SS_CONF", ..] => a3m(),
        ["#FORMATVERSION", ..] => advice("XMFA", "convert it with: xmfa2maf FILE out.maf"),
        ["PSLAYOUT", ..] => advice("PSL", MAP_AGAIN),
        ["##ART_ILLUMINA" | "##ART_454", ..] => advice("ART's own format", "run ART with -sam"),
        ["#SCORE", "NAME1", ..] | ["#NAME1", ..] => advice("LASTZ's table", MAP_AGAIN),
        ["#:LAV", ..] => advice("LAV", MAP_AGAIN),
        ["CHAIN", _, _, _, "+" | "-", ..] => advice("a UCSC chain", "convert it with chainToAxt"),
        ["##GFF-VERSION", ..] => advice("GFF", NO_SEQUENCES),
        _ if line.starts_with("##FILEFORMAT=VCF") => {
            advice("VCF", "make sequences from it with: bcftools consensus -f GENOME.fa FILE")
        }
        _ if line.starts_with("H\tVN:Z:") => advice("GFA", "convert it with: gfatools gfa2fa FILE"),
        _ if line.starts_with("{\\RTF") => advice("rich text", "save it as plain text"),
        ["<!DOCTYPE" | "<HTML>" | "<HTML", ..] => "is a web page; did the download fail?".into(),
        _ => return None,
    })
}
