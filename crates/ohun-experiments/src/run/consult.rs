//! A restorer that asks a second model about the words that its first misses most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ohun::Restorer;
use ohun::engine::{Candidates, Engine, Passage};
use ohun::text::{Orthography, Strip, tokenize};

use super::state::Run;
use crate::error::Error;
use crate::mistakes::missed_words;
use crate::recipe::Consult;

struct Consulting {
    engines: [Arc<dyn Engine>; 2],
    /// The words that go to the second engine.
    keys: BTreeSet<u64>,
}

impl Run<'_> {
    pub(super) fn consult(&self, step: &Consult) -> Result<Restorer, Error> {
        let engine = |name: &str| -> Result<_, Error> {
            Ok(self.loader().model_file(&self.find(name))?.engine()?)
        };
        let engines = [engine(&step.first)?, engine(&step.second)?];
        let orthography = &self.recipe.orthography;
        let gold = self.lines(&step.dev)?;
        let bare: Vec<_> = gold.iter().map(|line| orthography.strip(line, Strip::Marks)).collect();
        let mut misses = BTreeMap::<u64, usize>::new();
        for word in missed_words(
            orthography,
            &gold,
            &Restorer::with_engine(engines[0].clone()).restore_all(&bare),
        ) {
            if let [item] = Passage::read(orthography, &word, &tokenize(&word)).items() {
                *misses.entry(item.key).or_default() += 1;
            }
        }
        let mut misses = Vec::from_iter(misses);
        misses.sort_by_key(|&(_, count)| Reverse(count));
        let keys = misses.into_iter().take(step.words).map(|(key, _)| key).collect();
        Ok(Restorer::with_engine(Arc::new(Consulting { engines, keys })))
    }
}

impl Engine for Consulting {
    fn orthography(&self) -> &Orthography {
        self.engines[0].orthography()
    }

    fn weigh(&self, passages: &[Passage]) -> Vec<Candidates> {
        let opinions = self.engines.each_ref().map(|engine| engine.weigh(passages));
        let join = |(index, passage): (usize, &Passage)| {
            let mut joined = Candidates::new(passage);
            for (token, item) in passage.items().iter().enumerate() {
                let opinion = &opinions[usize::from(self.keys.contains(&item.key))][index];
                for option in opinion.of(token) {
                    joined.add(opinion.spelling(option).iter().copied(), option.weight);
                }
                joined.end_token();
                joined.set_foreign(token, opinion.foreign(token));
            }
            joined
        };
        passages.iter().enumerate().map(join).collect()
    }
}
