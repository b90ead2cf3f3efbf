//! Counts the errors in restored text.

use ohun_text::{Marks, Orthography, Strip};
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::distance::edit_distance;
use crate::report::{MarkScores, SyllableErrors};
use crate::stretches::{LONGEST_STRETCH, stretches};
use crate::vowelling::{Letter, VowelTally};

/// Longer words are counted with those of this many syllables.
pub(crate) const MOST_SYLLABLES: usize = 4;

/// Scores `output` against `gold`, line by line, after normalising both.
///
/// Every word of the reference counts: a line whose words were added or lost is wrong throughout.
/// Blank lines at the end of only one text are passed over.
pub fn score_marks(
    orthography: &Orthography,
    gold: &[impl AsRef<str>],
    output: &[impl AsRef<str>],
) -> Result<MarkScores, Error> {
    check_pairing(gold, output)?;
    let mut tally = Tally::default();
    for (gold, output) in gold.iter().zip(output) {
        let normalize = |line: &str| orthography.normalize(line);
        tally.add_line(orthography, &normalize(gold.as_ref()), &normalize(output.as_ref()))?;
    }
    if tally.words.total == 0 {
        return Err(Error::NoWords);
    }
    let by_syllables = tally.by_syllables.iter().zip(1..).map(|(rate, syllables)| SyllableErrors {
        syllables,
        words: rate.total,
        errors: rate.errors,
    });
    let vowelling = orthography.has_vowel_marks().then(|| tally.vowelling.scores());
    let [edit_wer, cer, hallucination_wer] = Rate::of_lines(tally.edits.iter().copied());
    Ok(MarkScores {
        lines: tally.edits.len(),
        words: tally.words.total,
        word_accuracy: 1.0 - tally.words.fraction(),
        wer: vowelling.as_ref().map_or(edit_wer, |v| v.variants[0].wer),
        edit_wer,
        cer,
        der: tally.letters.fraction(),
        hallucination_wer,
        tone_error_rate: tally.tones.fraction(),
        dot_error_rate: tally.dots.fraction(),
        altered_lines: tally.altered_lines,
        by_syllables: by_syllables.collect(),
        vowelling,
        edits: tally.edits,
    })
}

/// Checks that two texts have as many lines, blank ones at the end aside.
pub fn check_pairing(gold: &[impl AsRef<str>], output: &[impl AsRef<str>]) -> Result<(), Error> {
    let paired = gold.len().min(output.len());
    let mut surplus =
        gold[paired..].iter().map(AsRef::as_ref).chain(output[paired..].iter().map(AsRef::as_ref));
    if surplus.any(|line| !line.trim().is_empty()) {
        return Err(Error::LineCounts { gold: gold.len(), output: output.len() });
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rate {
    errors: usize,
    total: usize,
}

impl Rate {
    pub fn add(&mut self, is_error: bool) {
        self.errors += usize::from(is_error);
        self.total += 1;
    }

    fn of_edits<T: PartialEq>([gold, output]: [Vec<T>; 2]) -> Self {
        Self { errors: edit_distance(&gold, &output), total: gold.len() }
    }

    /// WER, CER and hallucination WER over some lines, given the edits of each.
    pub fn of_lines(lines: impl Iterator<Item = [Self; 3]>) -> [f64; 3] {
        Self::sum(lines).map(Self::fraction)
    }

    fn sum(edits: impl Iterator<Item = [Self; 3]>) -> [Self; 3] {
        let add = |a: Self, b: Self| Self { errors: a.errors + b.errors, total: a.total + b.total };
        edits.fold([Self::default(); 3], |a, b| [0, 1, 2].map(|n| add(a[n], b[n])))
    }

    pub fn fraction(self) -> f64 {
        self.errors as f64 / self.total.max(1) as f64
    }
}

#[derive(Default)]
struct Tally {
    words: Rate,
    /// For each line, the edits of its words, of its characters and of its bare words.
    edits: Vec<[Rate; 3]>,
    letters: Rate,
    tones: Rate,
    dots: Rate,
    altered_lines: usize,
    by_syllables: [Rate; MOST_SYLLABLES],
    vowelling: VowelTally,
}

impl Tally {
    fn add_line(
        &mut self,
        orthography: &Orthography,
        gold: &str,
        output: &str,
    ) -> Result<(), Error> {
        let lines = [gold, output];
        let bare = lines.map(|line| orthography.strip(line, Strip::Plain));
        let bare = bare.each_ref().map(String::as_str);
        let Some(stretches) = stretches(orthography, lines.map(str::trim)) else {
            return Err(Error::LongLine { line: self.edits.len() + 1, limit: LONGEST_STRETCH });
        };
        let edits = stretches.into_iter().map(|lines| {
            let bare = lines.map(|line| orthography.strip(line, Strip::Plain));
            [
                Rate::of_edits(lines.map(|line| line.split_whitespace().collect())),
                Rate::of_edits(lines.map(|line| line.nfd().collect())),
                Rate::of_edits(bare.each_ref().map(|line| line.split_whitespace().collect())),
            ]
        });
        self.edits.push(Rate::sum(edits));
        let words = |line| words(orthography, line);
        self.altered_lines += usize::from(words(bare[0]) != words(bare[1]));
        for [gold, output] in word_pairs(orthography, gold, output) {
            self.add_word(orthography, gold, output);
        }
        Ok(())
    }

    fn add_word(&mut self, orthography: &Orthography, gold: &str, output: &str) {
        self.words.add(gold != output);
        let syllables = orthography.syllables(gold).clamp(1, MOST_SYLLABLES);
        self.by_syllables[syllables - 1].add(gold != output);

        let mut found = orthography.letters(output);
        let mut wrong = Marks::NONE;
        let mut letters = Vec::new();
        for (letter, marks) in orthography.letters(gold) {
            let difference = match found.next() {
                Some((same, found)) if same == letter => {
                    marks.without(found) | found.without(marks)
                }
                _ => Marks::ALL,
            };
            if orthography.takes_marks(letter) {
                self.letters.add(!difference.is_empty());
                letters.push(Letter {
                    is_marked: !marks.is_empty(),
                    is_wrong: !difference.is_empty(),
                });
            }
            wrong = wrong | difference;
        }
        self.vowelling.add_word(&letters);
        self.tones.add(!(wrong & orthography.tones()).is_empty());
        self.dots.add(!wrong.without(orthography.tones()).is_empty());
    }
}

/// Each word of a normalised reference line with the output's, as they are scored. If the output
/// has more words or fewer, each of its words is empty.
pub fn word_pairs<'a>(
    orthography: &Orthography,
    gold: &'a str,
    output: &'a str,
) -> Vec<[&'a str; 2]> {
    let [gold, mut output] = [gold, output].map(|line| words(orthography, line));
    if gold.len() != output.len() {
        output = vec![""; gold.len()];
    }
    gold.into_iter().zip(output).map(Into::into).collect()
}

/// The stretches between white space that hold a letter or, where vowels are marks, the runs of
/// those marks and the letters that take them.
fn words<'a>(orthography: &Orthography, line: &'a str) -> Vec<&'a str> {
    if !orthography.has_vowel_marks() {
        return line.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).collect();
    }
    let is_letter = |c: char| {
        orthography
            .letters(c.encode_utf8(&mut [0; 4]))
            .any(|(letter, _)| orthography.takes_marks(letter))
    };
    let is_mark = |c| !orthography.mark(c).is_empty();
    let runs = line.split(|c| !is_mark(c) && !is_letter(c));
    runs.map(|run| run.trim_start_matches(is_mark)).filter(|word| !word.is_empty()).collect()
}
