//! The steps that change text.

use ohun::text::read_lines;
use ohun_jobs::Purpose;
use rayon::prelude::*;

use super::record::Journal;
use super::state::Run;
use crate::data::{Text, select};
use crate::error::Error;
use crate::pattern::rewrite;
use crate::recipe::{Respell, Restore};
use ohun_corpus::Content;

impl Run<'_> {
    pub(super) fn restore(
        &mut self,
        step: &Restore,
        journal: &mut Journal<'_>,
    ) -> Result<(), Error> {
        let mut restorer = None;
        if !journal.record.is_finished {
            let (_, system) = self.system(&step.model, &self.loader(), Purpose::Restore)?;
            restorer = Some(system.restorer()?);
        }
        let mut restored = Vec::new();
        for (text, nth) in select(&self.texts, &step.text).zip(1..) {
            let path = self.options.out.join("run.sets").join(format!("{}.{nth}.txt", step.set));
            if let Some(restorer) = &restorer {
                self.out
                    .write(&path, restorer.try_restore(&text.lines()?.join("\n"))?.as_bytes())?;
                journal.made(&path, self.options.out);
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
