//! Reads an orthography file. `docs/orthographies.md` describes the format.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::cluster::{ANY_LETTER, Cluster, Lookalike, clusters};
use super::syllables::Sounds;
use super::typing::{Typing, TypingTable};
use super::{Clitics, Endings, Form, FormEntry, Marks, Orthography};
use crate::settings::parse_toml;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    code: String,
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    unmarked: String,
    #[serde(default)]
    tones: String,
    #[serde(default)]
    vowels: String,
    #[serde(default)]
    syllabic: String,
    #[serde(default)]
    leading: String,
    forms: BTreeMap<String, String>,
    #[serde(default)]
    lookalikes: BTreeMap<String, String>,
    #[serde(default)]
    speech: Speech,
    #[serde(default)]
    typing: TypingTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Speech {
    tones: BTreeMap<String, String>,
    nasal_vowels: String,
    doubled: Vec<[String; 2]>,
    case_endings: Vec<[String; 2]>,
    pause: Vec<[String; 2]>,
    proclitics: String,
    enclitics: String,
    abbreviations: String,
    open_syllables: bool,
}

/// A file up to the tables at its end that a network's training does not read.
pub(super) fn written_part(source: &str) -> &str {
    let mut written = source;
    while let Some((before, table)) = written.rsplit_once("\n[")
        && (table.starts_with("speech]") || table.starts_with("typing]"))
    {
        written = before;
    }
    written
}

pub(super) fn parse(source: &str) -> Result<Orthography, String> {
    let file: File = parse_toml(source)?;
    let mut orthography = Orthography {
        source: source.to_owned(),
        code: file.code.clone(),
        name: file.name.clone(),
        aliases: file.aliases.clone(),
        forms: Vec::new(),
        by_text: HashMap::default(),
        by_ascii: [None; 128],
        marks: Vec::new(),
        tones: Marks::NONE,
        shapes: Marks::NONE,
        has_vowel_marks: file.vowels.contains(ANY_LETTER),
        lookalikes: Vec::new(),
        sounds: Sounds::default(),
        doubled: Endings::default(),
        case_endings: Endings::default(),
        pause: Endings::default(),
        clitics: Clitics::default(),
        abbreviations: file.speech.abbreviations.split_whitespace().map(str::to_owned).collect(),
        has_open_syllables: file.speech.open_syllables,
        typing: Typing::default(),
    };
    for tone in list(&file.tones)?.iter().flat_map(|tone| &tone.marks) {
        orthography.tones = orthography.tones | orthography.add_mark(*tone)?;
    }
    let roles = Roles {
        vowels: list(&file.vowels)?,
        syllabic: list(&file.syllabic)?,
        leading: list(&file.leading)?.into_iter().flat_map(|cluster| cluster.marks).collect(),
    };
    for forms in alphabet(&file)?.values() {
        orthography.add_letter(forms, &roles)?;
    }
    if orthography.forms.iter().all(|form| form.marks.is_empty()) {
        return Err("[forms] lists no marked form".to_owned());
    }
    for (typed, meant) in &file.lookalikes {
        orthography.lookalikes.push(Lookalike { typed: one(typed)?, meant: one(meant)? });
    }
    let Speech { tones, nasal_vowels, doubled, case_endings, pause, proclitics, enclitics, .. } =
        &file.speech;
    orthography.sounds = Sounds::parse(&orthography, tones, nasal_vowels)?;
    orthography.doubled = Endings::parse(&orthography, doubled)?;
    orthography.case_endings = Endings::parse(&orthography, case_endings)?;
    orthography.pause = Endings::parse(&orthography, pause)?;
    orthography.clitics = Clitics {
        before: spellings(&orthography, proclitics)?,
        after: spellings(&orthography, enclitics)?,
    };
    orthography.typing = Typing::parse(&orthography, &file.typing)?;
    Ok(orthography)
}

fn spellings(orthography: &Orthography, words: &str) -> Result<Vec<Vec<Form>>, String> {
    let spell = |word| {
        let mut spelling = Vec::new();
        let is_spelt = orthography.spell(word, &mut spelling);
        is_spelt.then_some(spelling).ok_or_else(|| format!("{word:?} is not in the alphabet"))
    };
    words.split_whitespace().map(spell).collect()
}

struct Roles {
    vowels: Vec<Cluster>,
    syllabic: Vec<Cluster>,
    leading: Vec<char>,
}

/// The forms of each letter, the plain one first.
fn alphabet(file: &File) -> Result<BTreeMap<String, Vec<Cluster>>, String> {
    let mut alphabet = BTreeMap::new();
    let none = String::new();
    for (letters, forms) in file.forms.iter().chain([(&file.unmarked, &none)]) {
        for letter in list(&letters.to_lowercase())? {
            let text: String = letter.chars().nfc().collect();
            let forms = list(&forms.to_lowercase().replace(ANY_LETTER, &text))?;
            let known = alphabet.entry(text).or_insert_with(|| vec![letter]);
            for form in forms {
                if !known.contains(&form) {
                    known.push(form);
                }
            }
        }
    }
    Ok(alphabet)
}

pub(super) fn list(text: &str) -> Result<Vec<Cluster>, String> {
    text.split_whitespace().map(one).collect()
}

fn one(text: &str) -> Result<Cluster, String> {
    let is_letter = text.starts_with(|c: char| c.is_alphabetic() || c == ANY_LETTER);
    if !is_letter || clusters(text).count() != 1 {
        return Err(format!("{text:?} is not one letter, or {ANY_LETTER}, with its marks"));
    }
    Ok(Cluster::read(text, []))
}

impl Orthography {
    fn add_letter(&mut self, forms: &[Cluster], roles: &Roles) -> Result<(), String> {
        let plain = &forms[0];
        let end = u16::try_from(self.forms.len() + forms.len()).or(Err("over 65,535 forms"))?;
        let letter = end - forms.len() as u16..end;
        for (form, number) in forms.iter().zip(letter.clone()) {
            let added = || form.marks.iter().filter(|mark| !plain.marks.contains(mark));
            let mut marks = Marks::NONE;
            if form.base != plain.base {
                marks = self.add_mark(form.base)?;
                self.shapes = self.shapes | marks;
            }
            for &mark in added() {
                marks = marks | self.add_mark(mark)?;
            }

            let is_vowel_sign = |vowel: &Cluster| {
                vowel.base == ANY_LETTER && added().any(|mark| vowel.marks.contains(mark))
            };
            let mut written: Vec<char> = form.chars().nfc().collect();
            written[1..].sort_by_key(|mark| !roles.leading.contains(mark));
            let lower: String = written.into_iter().collect();
            let upper = match lower.to_uppercase() {
                same if same == lower || clusters(&same).count() > 1 => lower.clone(),
                upper => upper.nfc().collect(),
            };
            self.index(&lower, Form(number))?;
            self.index(&upper, Form(number))?;
            self.forms.push(FormEntry {
                letter: letter.clone(),
                marks,
                lower,
                upper,
                is_vowel: roles.vowels.iter().any(|vowel| vowel == plain || is_vowel_sign(vowel)),
                is_syllabic: roles.syllabic.contains(plain),
            });
        }
        Ok(())
    }

    fn add_mark(&mut self, mark: char) -> Result<Marks, String> {
        if !self.marks.contains(&mark) {
            if self.marks.len() == u32::BITS as usize {
                return Err("over 32 different marks".to_owned());
            }
            self.marks.push(mark);
        }
        Ok(self.mark(mark))
    }

    fn index(&mut self, text: &str, form: Form) -> Result<(), String> {
        if let [byte] = text.as_bytes() {
            self.by_ascii[usize::from(*byte)] = Some(form);
        }
        for encoding in [text.to_owned(), text.nfc().collect(), text.nfd().collect()] {
            if *self.by_text.entry(encoding).or_insert(form) != form {
                return Err(format!("{text} is listed under two letters"));
            }
        }
        Ok(())
    }
}
