//! Rewrites the marks at the end of a word.

use super::cluster::{ANY_LETTER, Cluster, clusters};
use super::{Form, Marks, Orthography};

/// Rules that change a word's last marks. The first that fits applies.
#[derive(Clone, Debug, Default)]
pub struct Endings(Vec<Vec<Change>>);

/// What a rule asks of one letter, and does to it.
#[derive(Clone, Copy, Debug)]
struct Change {
    /// The plain letter, if not any will do.
    letter: Option<Form>,
    from: Marks,
    to: Marks,
}

impl Endings {
    pub(super) fn parse(orthography: &Orthography, rules: &[[String; 2]]) -> Result<Self, String> {
        let letter = |text: &str| {
            let Cluster { base, marks } = Cluster::read(text, []);
            let mut marks = marks.iter().map(|&mark| orthography.mark(mark));
            let marks =
                marks.try_fold(Marks::NONE, |all, mark| (!mark.is_empty()).then(|| all | mark));
            let letter = orthography.form_of_char(base);
            marks.filter(|_| letter.is_some() || base == ANY_LETTER).map(|marks| (letter, marks))
        };
        let rule = |[from, to]: &[String; 2]| {
            let change = |(from, to)| {
                let ((letter, from), (same, to)) = (letter(from)?, letter(to)?);
                (letter == same).then_some(Change { letter, from, to })
            };
            let changes: Option<Vec<_>> = clusters(from).zip(clusters(to)).map(change).collect();
            changes.filter(|_| clusters(from).count() == clusters(to).count()).ok_or_else(|| {
                format!("{from:?} and {to:?} must be the same letters, with marks from [forms]")
            })
        };
        rules.iter().map(rule).collect::<Result<_, _>>().map(Self)
    }

    /// Whether there is no rule.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Changes the end of `spelling`. A word of one letter has no ending.
    pub fn apply(&self, orthography: &Orthography, spelling: &mut [Form]) {
        let fits = |(change, &form): (&Change, &Form)| {
            change.letter.is_none_or(|letter| letter == orthography.plain(form))
                && orthography.marks(form).contains(change.from)
        };
        let applies = |rule: &&Vec<Change>| {
            spelling.len() >= rule.len().max(2)
                && rule.iter().rev().zip(spelling.iter().rev()).all(fits)
        };
        let Some(rule) = self.0.iter().find(applies) else { return };
        for (change, form) in rule.iter().rev().zip(spelling.iter_mut().rev()) {
            let kept = orthography.without(*form, change.from);
            // A mark that cannot stand with the others, as sukun with shadda, is not added.
            *form =
                orthography.with_marks(kept, orthography.marks(kept) | change.to).unwrap_or(kept);
        }
    }
}
