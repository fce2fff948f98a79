//! The flags of SAM that belong to a read, whatever its alignment.

use noodles_sam::alignment::record::Flags;

#[derive(Clone, Copy, Default)]
pub(crate) struct Kept {
    /// 1 or 2 for a read of a pair, and else 0.
    pub mate: u8,
    failed_checks: bool,
    is_duplicate: bool,
}

impl Kept {
    pub fn of(flags: Flags) -> Self {
        let is_mate = flags.is_segmented() && flags.is_first_segment() != flags.is_last_segment();
        Self {
            mate: u8::from(is_mate) * (1 + u8::from(flags.is_last_segment())),
            failed_checks: flags.is_qc_fail(),
            is_duplicate: flags.is_duplicate(),
        }
    }

    pub fn when_unaligned(self) -> Flags {
        let mut flags = Flags::UNMAPPED;
        flags.set(Flags::SEGMENTED | Flags::MATE_UNMAPPED, self.mate > 0);
        flags.set(Flags::FIRST_SEGMENT, self.mate == 1);
        flags.set(Flags::LAST_SEGMENT, self.mate == 2);
        flags.set(Flags::QC_FAIL, self.failed_checks);
        flags.set(Flags::DUPLICATE, self.is_duplicate);
        flags
    }
}

impl From<Kept> for u8 {
    fn from(kept: Kept) -> u8 {
        kept.mate | u8::from(kept.failed_checks) << 2 | u8::from(kept.is_duplicate) << 3
    }
}

impl From<u8> for Kept {
    fn from(byte: u8) -> Self {
        Self { mate: byte & 3, failed_checks: byte & 4 != 0, is_duplicate: byte & 8 != 0 }
    }
}
