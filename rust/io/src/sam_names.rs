//! Names in the form that SAM can hold. Any other byte is written as `%` and two hex digits.

use std::borrow::Cow;

fn escaped(name: &[u8], is_allowed: impl Fn(u8) -> bool) -> Cow<'_, [u8]> {
    // Alone, these mean "none" and "the same".
    let is_allowed = |byte: u8| is_allowed(byte) && !matches!(name, b"*" | b"=");
    if name.iter().all(|&byte| is_allowed(byte)) {
        return name.into();
    }
    let spell = |&byte: &u8| match is_allowed(byte) {
        true => vec![byte],
        false => format!("%{byte:02X}").into_bytes(),
    };
    name.iter().flat_map(spell).collect()
}

pub(crate) fn query(name: &[u8]) -> Cow<'_, [u8]> {
    escaped(name, |byte| byte.is_ascii_graphic() && byte != b'@')
}

/// As little is changed as will read back, since other tools look the name up in the FASTA file.
pub(crate) fn target(name: &[u8]) -> Cow<'_, [u8]> {
    let is_text = str::from_utf8(name).is_ok();
    escaped(name, |byte| byte.is_ascii_graphic() || (is_text && !byte.is_ascii()))
}

pub(crate) fn comment(text: &[u8]) -> Cow<'_, [u8]> {
    escaped(text, |byte| byte.is_ascii_graphic() || byte == b' ')
}
