use std::ops::{BitAnd, BitOr};

/// A set of one orthography's marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(pub u32);

impl Marks {
    /// No mark.
    pub const NONE: Self = Self(0);
    /// Every mark.
    pub const ALL: Self = Self(u32::MAX);

    /// Whether the set holds no mark.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether every mark of `other` is in the set.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    /// The set less the marks of `other`.
    #[inline]
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitAnd for Marks {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Marks {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
