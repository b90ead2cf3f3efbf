//! The hash that turns words and features into table rows.
//!
//! Stored models depend on every bit of it, which is why it is not a library's.

use ohun_text::Form;

/// Extends `hash` with `value`.
#[inline(always)]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let hash = hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ value ^ 0x243F_6A88_85A3_08D3;
    let product = u128::from(hash) * 0xD6E8_FEB8_6659_FD93;
    (product >> 64) as u64 ^ product as u64
}

/// Extends `hash` with each of `forms`.
#[inline]
pub(crate) fn mix_forms(hash: u64, forms: impl IntoIterator<Item = Form>) -> u64 {
    forms.into_iter().fold(hash, |hash, form| mix(hash, form.0.into()))
}

/// Stands for one spelling of a word.
#[inline]
pub(crate) fn spelling(forms: impl IntoIterator<Item = Form>) -> u64 {
    mix_forms(0, forms)
}

/// Stands for a token that has no spelling in the orthography.
#[inline]
pub(crate) fn text(chars: impl IntoIterator<Item = char>) -> u64 {
    chars.into_iter().fold(1, |hash, c| mix(hash, c.into()))
}

/// A number below `count`, taken from the high bits of `hash`.
#[inline(always)]
pub(crate) fn slot(hash: u64, count: usize) -> usize {
    (((hash >> 32) * count as u64) >> 32) as usize
}

/// The slots to try for `hash` in an open-addressed table of `count` slots.
#[inline(always)]
pub(crate) fn probe(hash: u64, count: usize) -> impl Iterator<Item = usize> {
    let first = slot(hash, count);
    (first..first + count).map(move |slot| if slot < count { slot } else { slot - count })
}
