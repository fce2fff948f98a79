//! The genome that reads were mapped to.

use super::Described;
use crate::input::excerpt;
use crate::{Records, sam_names};
use seqgrain_core::{Error, GAP, Result};
use std::collections::HashMap;
use std::sync::Arc;

pub struct Reference {
    records: Arc<Records>,
    by_name: HashMap<Vec<u8>, usize>,
}

pub(super) const WRONG_REFERENCE: &str = "is this the reference that was mapped to?";

impl Reference {
    pub fn new(records: Arc<Records>) -> Result<Self> {
        let mut by_name = HashMap::new();
        for (index, letters) in records.letters.iter().enumerate() {
            let name = sam_names::target(records.name(index)).into_owned();
            if let Some(other) = by_name.insert(name, index)
                && !records.letters.get(other).eq_ignore_ascii_case(letters)
            {
                let place = records.describe(index);
                return Err(Error::Input(format!("{place}: two references have this name")));
            }
        }
        Ok(Self { records, by_name })
    }

    /// A sequence, which must be as long as the alignment says, where it says.
    pub(super) fn get(&self, name: &[u8], length: Option<u64>) -> Described<&[u8]> {
        let Some(&index) = self.by_name.get(&*sam_names::target(name)) else {
            let first = (!self.records.is_empty()).then(|| self.records.describe(0));
            let has = first.map_or("is empty".into(), |first| format!("starts with {first}"));
            return Err(format!("the reference has no {}; it {has}", excerpt(name)));
        };
        let letters = self.records.letters.get(index);
        match length {
            Some(length) if length != letters.len() as u64 => Err(format!(
                "{} has {length} letters by this file (@SQ LN in SAM), but {} in the reference; \
                 {WRONG_REFERENCE}",
                excerpt(name),
                letters.len()
            )),
            _ => Ok(letters),
        }
    }
}

/// Whether two symbols are certainly different bases. Aligners replace ambiguous letters as they
/// please, so those never are.
pub(super) fn differ(first: u8, second: u8) -> bool {
    let base =
        |symbol: u8| b"ACGTU".iter().position(|&base| base == symbol).map(|code| code.min(3));
    first != second && first != GAP && base(first).zip(base(second)).is_some_and(|(a, b)| a != b)
}
