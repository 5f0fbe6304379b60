//! Why a derivative is not to be trusted.

use std::ops::{BitOr, BitOrAssign};

/// Why a step's derivative is not to be trusted. The numbers are still the best that there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DerivativeFlags {
    /// The step missed its solver's tolerance, or was not resolved.
    pub unconverged: bool,
    /// A contact, a limit or a drive is just where its law changes, so the derivative is that of one side.
    pub mode_change: bool,
    /// The rigid law leaves the motion undetermined, as under a face that slides and spins.
    pub not_unique: bool,
    /// The step did something whose derivative is left out, such as a bounce or a flexible body's motion.
    pub not_covered: bool,
}

impl DerivativeFlags {
    #[doc(hidden)]
    pub const NONE: Self = Self { unconverged: false, mode_change: false, not_unique: false, not_covered: false };
    #[doc(hidden)]
    pub const UNCONVERGED: Self = Self { unconverged: true, ..Self::NONE };
    #[doc(hidden)]
    pub const MODE_CHANGE: Self = Self { mode_change: true, ..Self::NONE };
    #[doc(hidden)]
    pub const NOT_COVERED: Self = Self { not_covered: true, ..Self::NONE };

    /// Whether none is set.
    pub fn is_trusted(self) -> bool {
        self == Self::NONE
    }

    /// These if `holds`, and else none.
    #[doc(hidden)]
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

impl BitOr for DerivativeFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            unconverged: self.unconverged | other.unconverged,
            mode_change: self.mode_change | other.mode_change,
            not_unique: self.not_unique | other.not_unique,
            not_covered: self.not_covered | other.not_covered,
        }
    }
}

impl BitOrAssign for DerivativeFlags {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
