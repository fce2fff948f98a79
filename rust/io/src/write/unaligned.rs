//! Reads as unaligned SAM or BAM, with the tags of their headers.

use super::hits::sam_base;
use super::sam::{LONGEST_QUERY_NAME, bam_header};
use crate::input::excerpt;
use crate::{Records, SamHeader, sam_names, tags};
use noodles_sam::alignment::RecordBuf;
use noodles_sam::alignment::io::Write;
use noodles_sam::alignment::record::data::field::Tag;
use noodles_sam::alignment::record_buf::data::field::Value;
use seqgrain_core::{Error, Result};

pub fn unaligned_header(header: &SamHeader, binary: bool) -> Vec<u8> {
    if binary { bam_header(&header.text(), &Default::default()) } else { header.text() }
}

/// With `binary`, the bytes of BAM before compression. Records without headers are numbered, after
/// the `written` that came before them.
pub(super) fn unaligned(records: &Records, binary: bool, written: usize) -> Result<Vec<u8>> {
    let (mut bytes, header) = (Vec::new(), noodles_sam::Header::default());
    for index in 0..records.len() {
        let refuse = |why: String| Error::Input(format!("{}: {why}", records.describe(index)));
        let record = record(records, index, written).map_err(refuse)?;
        match binary {
            true => {
                noodles_bam::io::Writer::from(&mut bytes).write_alignment_record(&header, &record)
            }
            false => {
                noodles_sam::io::Writer::new(&mut bytes).write_alignment_record(&header, &record)
            }
        }
        .map_err(|why| refuse(format!("has a tag that SAM and BAM cannot hold ({why})")))?;
    }
    Ok(bytes)
}

fn record(
    records: &Records,
    index: usize,
    written: usize,
) -> std::result::Result<RecordBuf, String> {
    let name = match records.name_of_pair(index) {
        [] => (written + index + 1).to_string().into_bytes(),
        name => sam_names::query(name).into_owned(),
    };
    if name.len() > LONGEST_QUERY_NAME {
        return Err(format!("SAM allows a name of {LONGEST_QUERY_NAME} characters at most"));
    }
    let mut record = RecordBuf::default();
    *record.name_mut() = Some(name.into());
    *record.flags_mut() = records.flags_of(index).when_unaligned();
    *record.mapping_quality_mut() = 0.try_into().ok();
    let letters = records.letters.get(index).iter().copied().map(sam_base);
    *record.sequence_mut() = Vec::from_iter(letters).into();
    *record.quality_scores_mut() =
        records.qualities_of(index).iter().map(|quality| quality - b'!').collect();

    // Words that are not tags join the comment.
    let mut comment = Vec::new();
    for field in tags::fields(records.header(index)).map(|field| &field[1..]) {
        match tags::Tag::parse(field) {
            Some(tag) if (tag.name, tag.kind) == (b"CO", b'Z') => comment.push(tag.value),
            Some(tag) => {
                let value = tags::parse_value(tag).ok_or_else(|| {
                    format!("has a tag that SAM and BAM cannot hold ({})", excerpt(field))
                })?;
                if record.data_mut().insert(Tag::new(tag.name[0], tag.name[1]), value).is_some() {
                    return Err(format!("has two tags named {}", excerpt(tag.name)));
                }
            }
            None => comment.extend((!field.is_empty()).then_some(field)),
        }
    }
    if !comment.is_empty() {
        let text = sam_names::comment(&comment.join(&b' ')).into_owned();
        record.data_mut().insert(Tag::COMMENT, Value::String(text.into()));
    }
    Ok(record)
}
