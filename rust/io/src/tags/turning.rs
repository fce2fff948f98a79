//! Keeps a read's tags true when the read is reverse-complemented.

use super::modifications::Turned;
use super::{Tag, fields, name};
use seqgrain_core::alphabet::reverse_complement;

/// PacBio's kinetics for each strand of the molecule, each in that strand's own direction.
const BY_STRAND: [[&[u8]; 2]; 3] = [[b"fi", b"ri"], [b"fp", b"rp"], [b"fn", b"rn"]];

/// Turns a tag that has a quality, or a second choice, for each letter. Any other is left alone.
pub(crate) fn turn_letters(field: &mut [u8]) {
    match field.get(..5) {
        Some(b"OQ:Z:" | b"BQ:Z:" | b"U2:Z:") => field[5..].reverse(),
        Some(b"E2:Z:") => reverse_complement(&mut field[5..]),
        _ => {}
    }
}

/// Appends the header that the read will need once its `letters` have been turned.
pub(crate) fn turn(header: &[u8], letters: &[u8], turned: &mut Vec<u8>) -> Result<(), String> {
    let tags = || fields(header).filter_map(|field| Tag::parse(&field[1..]));
    let mut modifications = None;
    if let Some(tag) = tags().find(|tag| matches!((tag.name, tag.kind), (b"MM" | b"Mm", b'Z'))) {
        let advice =
            |why| format!("{why}; if the read was trimmed, repair or remove its MM and ML");
        let length = letters.len().to_string();
        if tags().any(|tag| tag.name == b"MN" && tag.value != length.as_bytes()) {
            return Err(advice(format!(
                "its MN tag says that MM is not for these {length} letters"
            )));
        }
        modifications = Some(Turned::new(tag.value, letters).map_err(advice)?);
    }

    turned.extend_from_slice(name(header));
    for field in fields(header) {
        let Some(tag) = Tag::parse(&field[1..]) else {
            turned.extend_from_slice(field);
            continue;
        };
        let is_pacbio = |pair: &&[&[u8]; 2]| pair.contains(&tag.name) && tag.kind != b'Z';
        let pair = BY_STRAND.iter().find(is_pacbio);
        turned.push(field[0]);
        let start = turned.len();
        turned.extend(pair.map_or(tag.name, |pair| pair[usize::from(pair[0] == tag.name)]));
        turned.extend([b':', tag.kind, b':']);
        match (tag.name, tag.kind, &modifications) {
            (b"MM" | b"Mm", b'Z', Some(new)) => turned.extend(&new.positions),
            (b"ML" | b"Ml", b'B', Some(new)) => new.put_probabilities(tag.value, turned)?,
            // PacBio's numbers for each letter, after their type.
            (b"ip" | b"pw" | b"sm" | b"sx", b'B', _) => {
                let mut parts = Vec::from_iter(tag.value.split(|&byte| byte == b','));
                parts[1..].reverse();
                turned.extend(parts.join(&b','));
            }
            // The strand of the transcript, from this read's point of view.
            (b"TS" | b"ts", b'A', _) if tag.value == b"+" => turned.push(b'-'),
            (b"TS" | b"ts", b'A', _) if tag.value == b"-" => turned.push(b'+'),
            (b"or", b'A', _) => turned.push(if tag.value == b"-" { b'+' } else { b'-' }),
            _ => {
                turned.extend(tag.value);
                turn_letters(&mut turned[start..]);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    fn turned(header: &str, letters: &str) -> Result<String, String> {
        let mut text = Vec::new();
        super::turn(header.as_bytes(), letters.as_bytes(), &mut text)?;
        Ok(String::from_utf8(text).unwrap())
    }

    #[test]
    fn modifications_move_to_the_other_strand() {
        let header = "r x\tML:B:C,1,2,3,4,5\tMM:Z:C+mh?,1,0;A+17596.,0;T+g;\tTS:A:-";
        let expected = "r x\tML:B:C,3,4,1,2,5\tMM:Z:G-mh?,2,0;T-17596.,1;A-g;\tTS:A:+";
        assert_eq!(turned(header, "CCACCAc").unwrap(), expected);
        assert_eq!(turned(expected, "gTGGTGG").unwrap(), header);
        assert!(turned(header, "CCA").unwrap_err().contains("does not fit its 3 letters"));
    }

    #[test]
    fn values_for_each_letter_or_strand_follow() {
        let header = "r\tOQ:Z:AB#\tfi:B:C,1,2,3\tri:B:C,4,5,6\tip:B:C,7,8,9\tfn:Z:a.pod5\tts:i:10";
        let expected =
            "r\tOQ:Z:#BA\tri:B:C,1,2,3\tfi:B:C,4,5,6\tip:B:C,9,8,7\tfn:Z:a.pod5\tts:i:10";
        assert_eq!(turned(header, "ACG").unwrap(), expected);
    }
}
