//! SAM's optional fields, as text after a read's name: the form that `samtools fastq -T` writes,
//! and that `minimap2 -y` reads. Reads from SAM and BAM keep their tags this way too.

mod modifications;
mod text;
mod turning;

pub(crate) use text::{is_of_alignment, parse_value, put_value};
pub(crate) use turning::{turn, turn_letters};

/// A field such as `ML:B:C,250,240`.
#[derive(Clone, Copy)]
pub(crate) struct Tag<'a> {
    pub name: &'a [u8],
    pub kind: u8,
    pub value: &'a [u8],
}

impl<'a> Tag<'a> {
    pub fn parse(field: &'a [u8]) -> Option<Self> {
        let [first, second, b':', kind, b':', value @ ..] = field else { return None };
        let is_named = first.is_ascii_alphabetic() && second.is_ascii_alphanumeric();
        (is_named && b"AifZHB".contains(kind)).then(|| Self {
            name: &field[..2],
            kind: *kind,
            value,
        })
    }
}

/// The words after a header's name, each with the space or tab that comes before it. After a tab,
/// a tag of text may hold spaces.
pub(crate) fn fields(header: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &header[name(header).len()..];
    std::iter::from_fn(move || {
        let (&separator, after) = rest.split_first()?;
        let is_text = separator == b'\t' && Tag::parse(after).is_some_and(|tag| tag.kind == b'Z');
        let end = memchr::memchr2(if is_text { b'\t' } else { b' ' }, b'\t', after);
        rest.split_off(..1 + end.unwrap_or(after.len()))
    })
}

/// The header up to its first space or tab.
pub(crate) fn name(header: &[u8]) -> &[u8] {
    &header[..memchr::memchr2(b' ', b'\t', header).unwrap_or(header.len())]
}

const MOVE_TABLE: &[u8] = b"mv:B:";

/// False if `mark` would change none of these headers, unless told always to.
pub fn may_need_marks(headers: &[u8]) -> bool {
    memchr::memmem::find(headers, MOVE_TABLE).is_some()
}

/// Appends the header of a read that has been oriented, with an `or` tag: `+` if it was sense, `-`
/// if it was not, and `?` if it was undecided. A mark from an earlier run already says how the read
/// stands to the way it was sequenced, since `turn` keeps it so; only `?` is replaced.
///
/// Without `always`, only a turned read with a move table is marked. That table follows the
/// signal, whose direction no edit can change, so it is of use only with the mark.
pub fn mark(header: &[u8], strand: i8, always: bool, marked: &mut Vec<u8>) {
    let has = |tag: &[u8]| fields(header).any(|field| field[1..].starts_with(tag));
    if !(always || strand < 0 && has(MOVE_TABLE)) || has(b"or:A:+") || has(b"or:A:-") {
        return marked.extend_from_slice(header);
    }
    marked.extend_from_slice(name(header));
    let kept = fields(header).filter(|field| !field[1..].starts_with(b"or:A:"));
    kept.for_each(|field| marked.extend_from_slice(field));
    marked.extend_from_slice(b"\tor:A:");
    marked.push(b"-?+"[(strand.signum() + 1) as usize]);
}
