//! The steps that change text.

use ohun::text::read_lines;
use ohun_transformer::Generation;
use rayon::prelude::*;

use super::Run;
use super::record::Journal;
use crate::content::Content;
use crate::data::{Text, select};
use crate::error::Error;
use crate::pattern::rewrite;
use crate::recipe::{Respell, Restore};

impl Run<'_> {
    pub(super) fn restore(
        &mut self,
        step: &Restore,
        journal: &mut Journal<'_>,
    ) -> Result<(), Error> {
        let open = || self.system(&step.model, Generation::default(), false)?.1.restorer();
        let (restorer, mut restored) =
            ((!journal.record.is_finished).then(open).transpose()?, Vec::new());
        for (text, nth) in select(&self.texts, &step.text).zip(1..) {
            let path = self.places.out.join("run.sets").join(format!("{}.{nth}.txt", step.set));
            if let Some(restorer) = &restorer {
                self.out
                    .write(&path, restorer.try_restore(&text.lines()?.join("\n"))?.as_bytes())?;
                journal.made(&path, self.places.out);
            }
            let content = Content::Lines(read_lines(&path)?);
            restored.push(Text {
                set: step.set.clone(),
                source: text.source.clone(),
                checksum: String::new(),
                content,
            });
        }
        self.texts.extend(restored);
        Ok(())
    }

    pub(super) fn respell(&mut self, step: &Respell) -> Result<(), Error> {
        let respell = |line: &String| -> Vec<String> {
            rewrite(self.recipe.orthography.normalize(line), &step.rules)
                .lines()
                .map(str::to_owned)
                .collect()
        };
        for text in self.texts.iter_mut().filter(|text| step.text.contains(&text.set)) {
            text.content =
                Content::Lines(text.lines()?.par_iter().flat_map_iter(respell).collect());
        }
        Ok(())
    }
}
