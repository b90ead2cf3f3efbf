//! Trains the respeller on text in the standard letters.

use fastrand::Rng;
use ohun_neural::softmax;
use ohun_store::Archive;
use ohun_text::{MOST_RIVALS, Orthography};

use super::{ReadText, own};
use crate::preprocess::respeller::{SECTION, for_each_site};
use crate::preprocess::weights::WeightTrainer;

const MOST_WEIGHTS: usize = 1 << 20;
const LEARNING_RATE: f32 = 0.15;
/// A small text is passed over until about this many words have been seen.
const ENOUGH_WORDS: usize = 2_000_000;
const MOST_EPOCHS: usize = 5;

pub(super) fn train(
    orthography: &Orthography,
    texts: &[ReadText<'_>],
    rng: &mut Rng,
    archive: &mut Archive,
) {
    let words: usize = own(texts).map(|(passage, _)| passage.word_count()).sum();
    if orthography.stand_ins().is_empty() || words == 0 {
        return;
    }
    let epochs = (ENOUGH_WORDS / words).clamp(1, MOST_EPOCHS) as f32;
    let mut order = Vec::new();
    for (passage, weight) in own(texts) {
        let repeats = (epochs * weight + rng.f32()) as usize;
        order.extend(std::iter::repeat_n(passage, repeats));
    }
    rng.shuffle(&mut order);

    let mut trainer = WeightTrainer::new((64 * words).min(MOST_WEIGHTS), LEARNING_RATE);
    for passage in order {
        for_each_site(orthography, passage, |site| {
            let letter = orthography.plain(passage.letters(site.token)[site.at]);
            let rivals = orthography.rivals(letter);
            let mut probabilities = [0.0; MOST_RIVALS];
            let probabilities = &mut probabilities[..rivals.len()];
            for (class, score) in probabilities.iter_mut().enumerate() {
                *score = trainer.score(&site.features, class);
            }
            softmax(probabilities);
            for (class, probability) in probabilities.iter().enumerate() {
                let target = f32::from(rivals[class] == letter);
                trainer.update(&site.features, class, probability - target);
            }
        });
    }
    trainer.store(archive, SECTION);
}
