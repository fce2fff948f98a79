//! Batches of results as bytes. The caller owns the files.

mod aligned;
mod hits;
mod listings;
mod reads;
mod sam;
mod table;
mod unaligned;

pub(crate) use aligned::PAIR_MARK;
pub use aligned::{AlignedFormat, aligned};
pub use hits::{PairedHits, TABLE_HEADER, TableColumns};
pub use listings::{Listing, SEARCH_HEADER, Significance};
pub use reads::{SequenceFormat, sequences};
pub use sam::SamWriter;
pub use table::{Column, Dialect};
pub use unaligned::unaligned_header;

/// Appends formatted text to a `Vec`, which cannot fail.
macro_rules! put {
    ($text:expr, $($arguments:tt)*) => {
        std::io::Write::write_fmt($text, format_args!($($arguments)*)).expect("a Vec takes all")
    };
}
pub(crate) use put;

/// A separator, then a number. It is several times as fast as `put!`.
#[inline]
pub(crate) fn put_field(text: &mut Vec<u8>, separator: u8, number: impl itoa::Integer) {
    text.push(separator);
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
