//! Takes from a spelling the marks that the options withhold.

use ohun_text::{Endings, Form, Window};

use super::FallibleRestorer;

/// The signs at which a reader stops, and those that may stand between a word and one of them.
const STOPS: &str = ".,;:!?…،؛؟۔";
const CLOSERS: &str = "\"'”’»«)]}﴾﴿";

impl FallibleRestorer {
    /// Brings a spelling of one of a window's tokens to what the options ask for. No mark that was
    /// typed is taken.
    pub(super) fn style(
        &self,
        window: &Window,
        token: usize,
        typed: &[Form],
        spelling: &mut [Form],
    ) {
        let orthography = self.orthography();
        orthography.doubled().apply(orthography, spelling);
        if let Some(endings) = self.endings(window, token) {
            endings.apply(orthography, spelling);
        }
        for (form, &typed) in spelling.iter_mut().zip(typed) {
            if self.options.dots_only {
                let withheld = orthography.tones().without(orthography.marks(typed));
                *form = orthography.without(*form, withheld);
            }
            if !orthography.completes(typed, *form) {
                *form = typed;
            }
        }
    }

    fn endings(&self, window: &Window, token: usize) -> Option<&Endings> {
        let is_before_stop = || {
            let mut after = (token + 1..window.tokens.len()).map(|at| window.token(at));
            let next = after.find(|text| !CLOSERS.contains(text));
            next.is_none_or(|text| STOPS.contains(text))
        };
        if self.options.pausal && is_before_stop() {
            Some(self.orthography().pause())
        } else {
            self.options.no_case_endings.then(|| self.orthography().case_endings())
        }
    }
}
