//! Reads as unaligned SAM or BAM, with the tags of their headers.

use super::hits::sam_base;
use super::sam::{LONGEST_QUERY_NAME, bam_header};
use super::{put, put_field};
use crate::{Records, SamHeader, sam_names, tags};
use noodles_sam::alignment::io::Write;
use noodles_sam::alignment::record::Flags;
use seqgrain_core::{Error, Result};

pub fn unaligned_header(header: &SamHeader, binary: bool) -> Vec<u8> {
    if binary { bam_header(&header.text(), &Default::default()) } else { header.text() }
}

/// With `binary`, the bytes of BAM before compression. Records without headers are numbered, after
/// the `written` that came before them.
pub(super) fn unaligned(records: &Records, binary: bool, written: usize) -> Result<Vec<u8>> {
    // Which read of a pair each is, where its mate is beside it.
    let mut numbers = vec![0; records.len()];
    records.pair_starts().iter().for_each(|&at| numbers[at..at + 2].copy_from_slice(&[1, 2]));
    let (mut bytes, mut line) = (Vec::new(), Vec::new());
    let (mut parsed, header) = (noodles_sam::Record::default(), noodles_sam::Header::default());
    for (index, number) in numbers.into_iter().enumerate() {
        let refuse = |why: String| Error::Input(format!("{}: {why}", records.describe(index)));
        line.clear();
        put_record(&mut line, records, index, number, written).map_err(refuse)?;
        // SAM is encoded too, so that a record that other tools would refuse is never written.
        let start = bytes.len();
        noodles_sam::io::Reader::new(&line[..])
            .read_record(&mut parsed)
            .and_then(|_| {
                noodles_bam::io::Writer::from(&mut bytes).write_alignment_record(&header, &parsed)
            })
            .map_err(|why| refuse(format!("has a tag that SAM and BAM cannot hold ({why})")))?;
        if !binary {
            bytes.truncate(start);
            bytes.extend_from_slice(&line);
        }
    }
    Ok(bytes)
}

fn put_record(
    line: &mut Vec<u8>,
    records: &Records,
    index: usize,
    place_in_pair: u8,
    written: usize,
) -> std::result::Result<(), String> {
    let mate = records.mate(index);
    match mate.name {
        [] => put!(line, "{}", written + index + 1),
        name => line.extend_from_slice(&sam_names::query(name)),
    }
    if line.len() > LONGEST_QUERY_NAME {
        return Err(format!("SAM allows a name of {LONGEST_QUERY_NAME} characters at most"));
    }
    let mut flags = Flags::UNMAPPED | records.flags_of(index);
    if mate.is_suffixed || place_in_pair > 0 {
        let number = if mate.number > 0 { mate.number } else { place_in_pair };
        flags |= Flags::SEGMENTED | Flags::MATE_UNMAPPED;
        flags |= if number == 1 { Flags::FIRST_SEGMENT } else { Flags::LAST_SEGMENT };
    }
    put_field(line, b'\t', flags.bits());
    line.extend_from_slice(b"\t*\t0\t0\t*\t*\t0\t0\t");
    let (letters, qualities) = (records.letters.get(index), records.qualities_of(index));
    line.extend(letters.iter().copied().map(sam_base));
    line.extend_from_slice(if letters.is_empty() { b"*\t" } else { b"\t" });
    line.extend_from_slice(if qualities.is_empty() { b"*" } else { qualities });

    let header = if records.headers.is_empty() { &[] } else { records.headers.get(index) };
    let (tags, comment) = tags::tags_and_comment(header);
    let mut comment = sam_names::comment(&comment).into_owned();
    for tag in tags {
        line.push(b'\t');
        line.extend_from_slice(tag);
        if tag.starts_with(b"CO:Z:") && !comment.is_empty() {
            line.push(b' ');
            line.append(&mut comment);
        }
    }
    if !comment.is_empty() {
        line.extend([b"\tCO:Z:", &comment[..]].concat());
    }
    line.push(b'\n');
    Ok(())
}
