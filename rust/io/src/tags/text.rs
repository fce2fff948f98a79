//! Tags to text, and back.

use super::{Tag, fields, name};
use crate::write::{put, put_field};
use noodles_sam::alignment::record::data::field::Value;
use noodles_sam::alignment::record::data::field::value::Array;
use std::io;

/// Whether a tag describes an alignment, and so is false of the read without it.
pub(crate) fn is_of_alignment(tag: Tag) -> bool {
    let names =
        b"AS CC CG CP H0 H1 H2 HI IH MC MD MQ NH NM SA XA XS cg cm cs de dv ms nn rl s1 s2 tp ";
    names.chunks(3).any(|name| &name[..2] == tag.name) || (tag.name, tag.kind) == (b"ts", b'A')
}

/// Appends a tag's type and value, as in `i:7`.
pub(crate) fn put_value(text: &mut Vec<u8>, value: Value) -> io::Result<()> {
    macro_rules! numbers {
        ($kind:literal, $values:expr) => {{
            put!(text, "B:{}", $kind);
            $values.iter().try_for_each(|value| value.map(|value| put_field(text, b',', value)))?
        }};
    }
    match value {
        Value::Character(letter) => text.extend([b'A', b':', letter]),
        Value::Float(number) => put!(text, "f:{number}"),
        Value::String(string) => text.extend(b"Z:".iter().chain(string.iter())),
        Value::Hex(digits) => text.extend(b"H:".iter().chain(digits.iter())),
        Value::Array(Array::Int8(values)) => numbers!('c', values),
        Value::Array(Array::UInt8(values)) => numbers!('C', values),
        Value::Array(Array::Int16(values)) => numbers!('s', values),
        Value::Array(Array::UInt16(values)) => numbers!('S', values),
        Value::Array(Array::Int32(values)) => numbers!('i', values),
        Value::Array(Array::UInt32(values)) => numbers!('I', values),
        Value::Array(Array::Float(values)) => {
            text.extend(b"B:f");
            values.iter().try_for_each(|value| value.map(|value| put!(text, ",{value}")))?
        }
        integer => put!(text, "i:{}", integer.as_int().expect("every other type is above")),
    }
    Ok(())
}

/// A header's tags, and the rest of its words. Text in a `Z` tag may hold spaces where tabs divide
/// the tags.
pub(crate) fn tags_and_comment(header: &[u8]) -> (Vec<&[u8]>, Vec<u8>) {
    let (mut tags, mut comment) = (Vec::new(), Vec::new());
    for (place, part) in header[name(header).len()..].split(|&byte| byte == b'\t').enumerate() {
        if Tag::parse(part).is_some_and(|tag| tag.kind == b'Z' || !part.contains(&b' ')) {
            tags.push(part);
            continue;
        }
        let first = (place > 0).then(|| name(part));
        for word in first.into_iter().chain(fields(part).map(|field| &field[1..])) {
            match Tag::parse(word) {
                Some(_) => tags.push(word),
                None if comment.is_empty() => comment.extend(word),
                None => comment.extend([b" ", word].concat()),
            }
        }
    }
    (tags, comment)
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_that_are_not_tags_make_the_comment() {
        let header = b"r1 ch=7 qs:i:9 1:N:0\tCO:Z:a b\tlate word\tst:A:+";
        let (tags, comment) = super::tags_and_comment(header);
        assert_eq!(tags, [&b"qs:i:9"[..], b"CO:Z:a b", b"st:A:+"]);
        assert_eq!(comment, b"ch=7 1:N:0 late word");
    }
}
