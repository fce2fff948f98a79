//! The file formats of seqgrain.
//!
//! Every reader takes its bytes from [`Input`], learns its format from [`Format`], and counts what
//! it passes over in [`LeftOut`]. The writers turn batches into bytes; the caller owns the files.

pub mod compression;
mod flags;
mod foreign;
mod format;
mod input;
mod left_out;
mod mates;
pub mod read;
mod read_ahead;
mod records;
mod sam_header;
mod sam_names;
pub mod symbols;
pub mod tags;
pub mod write;

pub use format::Format;
pub use input::Input;
pub use left_out::{LeftOut, Reason};
pub use mates::Pairing;
pub use records::{Joiner, Origin, Records};
pub use sam_header::SamHeader;
