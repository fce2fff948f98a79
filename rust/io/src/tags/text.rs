//! Tags to text, and back.

use super::Tag;
use crate::write::{put, put_field};
use noodles_sam::alignment::record::data::field::Value;
use noodles_sam::alignment::record::data::field::value::Array;
use noodles_sam::alignment::record_buf::data::field::Value as Owned;
use std::io;
use std::str::FromStr;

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

fn number<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// None if the value is not of the tag's type. noodles' own parser refuses an empty array, which a
/// read with no modified bases has.
pub(crate) fn parse_value(tag: Tag) -> Option<Owned> {
    fn all<T: FromStr>(numbers: &[u8]) -> Option<Owned>
    where
        Owned: From<Vec<T>>,
    {
        let mut parts = numbers.split(|&byte| byte == b',');
        parts.next().filter(|before_first| before_first.is_empty())?;
        parts.map(number).collect::<Option<Vec<T>>>().map(Owned::from)
    }
    match (tag.kind, tag.value) {
        (b'A', &[letter]) => Some(Owned::Character(letter)),
        (b'i', value) => number::<i64>(value)?.try_into().ok(),
        (b'f', value) => number(value).map(Owned::Float),
        (b'Z', value) => Some(Owned::String(value.into())),
        (b'H', value) => Some(Owned::Hex(value.into())),
        (b'B', [b'c', numbers @ ..]) => all::<i8>(numbers),
        (b'B', [b'C', numbers @ ..]) => all::<u8>(numbers),
        (b'B', [b's', numbers @ ..]) => all::<i16>(numbers),
        (b'B', [b'S', numbers @ ..]) => all::<u16>(numbers),
        (b'B', [b'i', numbers @ ..]) => all::<i32>(numbers),
        (b'B', [b'I', numbers @ ..]) => all::<u32>(numbers),
        (b'B', [b'f', numbers @ ..]) => all::<f32>(numbers),
        _ => None,
    }
}
