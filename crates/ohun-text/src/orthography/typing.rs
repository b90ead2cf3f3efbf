//! Words as people type them, with other letters than the standard ones.

use std::collections::BTreeMap;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::{Form, Orthography, clusters};
use crate::tokens::is_mark;

/// The most letters that may be confused with each other.
pub const MOST_RIVALS: usize = 8;

/// The `[typing]` table of an orthography file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct TypingTable {
    substitutes: BTreeMap<String, String>,
    variants: BTreeMap<String, String>,
    presentation_forms: bool,
    stand_ins: BTreeMap<String, String>,
    final_stand_ins: BTreeMap<String, String>,
    slip: Option<f32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Typing {
    substitutes: Vec<Substitute>,
    reads_presentation_forms: bool,
    stand_ins: Vec<StandIn>,
    /// For each form of the orthography, the plain letters that its own is confused with.
    rivals: Vec<Vec<Form>>,
    slip: Option<f32>,
}

/// Letters that always mean one other letter, or none.
#[derive(Clone, Debug)]
struct Substitute {
    /// In lower case.
    typed: Vec<char>,
    meant: String,
    /// Whether it is only another encoding of that letter.
    is_variant: bool,
}

/// A letter of the alphabet that some writers also type for others.
#[derive(Clone, Debug)]
pub struct StandIn {
    /// The plain letter that is typed.
    pub typed: Form,
    /// The other plain letters that it may mean.
    pub meant: Vec<Form>,
    /// Whether this happens only at the end of a word.
    pub is_final: bool,
}

/// What was typed for one letter. A ligature holds two letters, and a tatweel none.
struct Piece<'a> {
    typed: &'a str,
    forms: [Option<Form>; 2],
    kind: PieceKind,
}

#[derive(Clone, Copy, PartialEq)]
enum PieceKind {
    Standard,
    Variant,
    Substitute,
}

impl Typing {
    pub fn parse(orthography: &Orthography, table: &TypingTable) -> Result<Self, String> {
        let letter = |text: &str| {
            let form = orthography.form_of(text).filter(|_| clusters(text).count() == 1);
            form.ok_or_else(|| format!("{text:?} is not a letter of the alphabet"))
        };
        let mut typing = Self {
            reads_presentation_forms: table.presentation_forms,
            rivals: vec![Vec::new(); orthography.form_count()],
            slip: table.slip,
            ..Self::default()
        };
        if table.slip.is_some_and(|slip| !(1e-6..=0.5).contains(&slip)) {
            return Err("a slip is a probability from 0.000001 to 0.5".to_owned());
        }
        for (rules, is_variant) in [(&table.substitutes, false), (&table.variants, true)] {
            for (typed, meant) in rules {
                if typed.is_empty() || !typed.chars().all(char::is_alphabetic) {
                    return Err(format!("{typed:?} is not a run of letters"));
                }
                if !meant.is_empty() {
                    letter(meant)?;
                }
                let typed = typed.chars().map(lower).collect();
                typing.substitutes.push(Substitute { typed, meant: meant.clone(), is_variant });
            }
        }
        for (rules, is_final) in [(&table.stand_ins, false), (&table.final_stand_ins, true)] {
            for (typed, meant) in rules {
                let plain = |text| letter(text).map(|form| orthography.plain(form));
                let meant = meant.split_whitespace().map(plain).collect::<Result<_, _>>()?;
                let stand_in = StandIn { typed: plain(typed)?, meant, is_final };
                typing.add_stand_in(orthography, stand_in)?;
            }
        }
        Ok(typing)
    }

    fn add_stand_in(&mut self, orthography: &Orthography, stand_in: StandIn) -> Result<(), String> {
        let mut rivals = Vec::new();
        for &letter in stand_in.meant.iter().chain([&stand_in.typed]) {
            rivals.push(letter);
            rivals.extend(&self.rivals[usize::from(letter.0)]);
        }
        rivals.sort();
        rivals.dedup();
        if rivals.len() > MOST_RIVALS {
            return Err(format!("over {MOST_RIVALS} letters stand in for each other"));
        }
        for form in rivals.iter().flat_map(|&letter| orthography.completions(letter)) {
            self.rivals[usize::from(form.0)].clone_from(&rivals);
        }
        self.stand_ins.push(stand_in);
        Ok(())
    }

    /// The substitute that `text` starts with, and its length in bytes.
    fn substitute_at(&self, text: &str) -> Option<(&Substitute, usize)> {
        self.substitutes.iter().find_map(|substitute| {
            let mut chars = text.chars();
            let fits = substitute.typed.iter().all(|&c| chars.next().map(lower) == Some(c));
            fits.then(|| (substitute, text.len() - chars.as_str().len()))
        })
    }

    fn is_presentation_form(&self, c: char) -> bool {
        self.reads_presentation_forms
            && matches!(c, '\u{FB50}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
    }

    /// Whether `c` is typed in the place of a letter of the alphabet.
    pub fn has_letter(&self, c: char) -> bool {
        self.is_presentation_form(c) || self.substitutes.iter().any(|rule| rule.typed == [lower(c)])
    }

    /// Whether a word holds a substitute or a variant.
    fn is_loose(&self, word: &str) -> bool {
        word.char_indices().any(|(at, c)| {
            let c = lower(c);
            let may_start = self.substitutes.iter().any(|rule| rule.typed[0] == c);
            self.is_presentation_form(c) || may_start && self.substitute_at(&word[at..]).is_some()
        })
    }
}

#[inline]
fn lower(c: char) -> char {
    match c {
        '\0'..='\u{7F}' => c.to_ascii_lowercase(),
        // Arabic has no case, and a look-up for each of its letters would be slow.
        '\u{600}'..='\u{6FF}' => c,
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

impl Orthography {
    /// The letters that some writers type for others.
    pub fn stand_ins(&self) -> &[StandIn] {
        &self.typing.stand_ins
    }

    /// The plain letters that this one is confused with, itself included, or none.
    #[inline]
    pub fn rivals(&self, form: Form) -> &[Form] {
        &self.typing.rivals[usize::from(form.0)]
    }

    /// The chance that a word of finished text lacks a mark, if the file gives it.
    pub fn slip(&self) -> Option<f32> {
        self.typing.slip
    }

    /// Like [`spell`](Self::spell), but substitutes and variants are read as what they mean.
    pub fn spell_as_typed(&self, word: &str, spelling: &mut Vec<Form>) -> bool {
        if !self.typing.is_loose(word) {
            return self.spell(word, spelling);
        }
        let start = spelling.len();
        spelling.extend(self.pieces(word).iter().flatten().flat_map(Piece::letters));
        spelling.len() > start
    }

    /// Gives the letters of `word`, as they were typed, the marks of `spelling`.
    pub fn write_as_typed(&self, spelling: &[Form], word: &str, out: &mut String) {
        let may_differ = || spelling.iter().any(|&form| !self.rivals(form).is_empty());
        let is_standard = !self.typing.is_loose(word) && !may_differ();
        let Some(pieces) = (!is_standard).then(|| self.pieces(word)).flatten() else {
            return self.write(spelling, word, out);
        };
        let mut spelling = spelling.iter().copied();
        for piece in pieces {
            let start = out.len();
            out.push_str(piece.typed);
            for (typed, form) in piece.letters().zip(&mut spelling) {
                if piece.kind == PieceKind::Standard && self.plain(typed) == self.plain(form) {
                    out.truncate(start);
                    self.write(&[form], piece.typed, out);
                    continue;
                }
                let added = self.marks(form).without(self.marks(typed));
                for mark in self.entry(form).lower.chars().flat_map(|c| c.nfd()) {
                    let is_added = is_mark(mark) && !(self.mark(mark) & added).is_empty();
                    if is_added && !out[start..].contains(mark) {
                        out.push(mark);
                    }
                }
            }
        }
    }

    /// Writes `spelling` in the standard letters, each in the case that it was typed in.
    pub fn write_respelt(&self, spelling: &[Form], word: &str, out: &mut String) {
        let Some(pieces) = self.pieces(word) else { return self.write(spelling, word, out) };
        let typed = pieces.iter().flat_map(|piece| piece.letters().map(|_| piece.typed));
        for (&form, typed) in spelling.iter().zip(typed) {
            self.write(&[form], typed, out);
        }
    }

    /// `word` with the standard letter for each variant, if it is one of ours that has any.
    pub(super) fn without_variants(&self, word: &str) -> Option<String> {
        let pieces = self.typing.is_loose(word).then(|| self.pieces(word))??;
        if self.is_abbreviation(word) || pieces.iter().all(|piece| piece.forms[0].is_none()) {
            return None;
        }
        let mut out = String::new();
        for piece in &pieces {
            match piece.kind {
                PieceKind::Substitute => out.push_str(piece.typed),
                _ => piece.letters().for_each(|form| self.write(&[form], piece.typed, &mut out)),
            }
        }
        pieces.iter().any(|piece| piece.kind == PieceKind::Variant).then_some(out)
    }

    /// There are none if the word holds anything that means no letter of the alphabet.
    fn pieces<'a>(&self, mut word: &'a str) -> Option<Vec<Piece<'a>>> {
        let mut pieces = Vec::with_capacity(word.len() / 2);
        while !word.is_empty() {
            let piece = self.first_piece(word)?;
            word = &word[piece.typed.len()..];
            pieces.push(piece);
        }
        Some(pieces)
    }

    fn first_piece<'a>(&self, word: &'a str) -> Option<Piece<'a>> {
        let first = word.chars().next()?;
        let substitute = self.typing.substitute_at(word);
        let letters_end = substitute.map_or(first.len_utf8(), |(_, length)| length);
        let after_marks = word[letters_end..].trim_start_matches(is_mark);
        let typed = &word[..word.len() - after_marks.len()];
        let marks = &typed[letters_end..];

        if let Some((Substitute { meant, is_variant, .. }, _)) = substitute {
            let kind = if *is_variant { PieceKind::Variant } else { PieceKind::Substitute };
            let form = match meant.as_str() {
                "" if marks.is_empty() => None,
                "" => return None,
                meant => Some(self.form_of(&format!("{meant}{marks}"))?),
            };
            return Some(Piece { typed, forms: [form, None], kind });
        }
        if self.typing.is_presentation_form(first) {
            let mut letters = first.nfkc().filter(|&c| !self.typing.is_presentation_form(c));
            let form = |text: String| self.first_piece(&text)?.forms[0];
            let mut forms = [Some(form(format!("{}{marks}", letters.next()?))?), None];
            if let Some(second) = letters.next() {
                forms[1] = Some(form(second.to_string())?);
            }
            // The marks of a whole word cannot be written on one sign.
            return letters.next().is_none().then_some(Piece {
                typed,
                forms,
                kind: PieceKind::Variant,
            });
        }
        Some(Piece { typed, forms: [Some(self.form_of(typed)?), None], kind: PieceKind::Standard })
    }
}

impl Piece<'_> {
    fn letters(&self) -> impl Iterator<Item = Form> {
        self.forms.into_iter().flatten()
    }
}
