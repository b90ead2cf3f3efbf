//! Word, PowerPoint and OpenDocument: packages whose text is in paragraphs of runs. Each XML file
//! that holds some, such as the body or a slide, is a story.

mod declarations;
mod dialects;
mod story;

use super::Packed;
use crate::error::Fault;
use crate::language::{Language, note_on};
use crate::package::{Member, Package};
use crate::prose::Prose;
use crate::splice::{Edit, edits_in, splice};
use declarations::Declarations;
pub use dialects::{Dialect, OpenDocument, PowerPoint, Word};
use story::Story;

/// Its source is its stories, one after another.
pub struct Office {
    package: Package,
    stories: Vec<Member>,
}

impl Office {
    pub fn read<D: Dialect>(
        mut package: Package,
        language: &Language,
    ) -> Result<(Self, Prose), Fault> {
        let ranked = package.names().filter_map(|name| Some((D::rank(name)?, name.to_owned())));
        let mut names: Vec<_> = ranked.collect();
        names.sort_unstable();
        if names.first().is_none_or(|((rank, _), _)| *rank != 0) {
            return Err(package.lacks(D::MAIN));
        }
        let stories = names.iter().map(|(_, name)| package.read(name));
        let stories = stories.collect::<Result<_, _>>()?;
        let office = Self { package, stories };

        // Which declarations are meant is known only once all are counted.
        let mut declarations = Declarations::default();
        let mut prose = office.prose::<D>(&mut declarations)?;
        declarations.choose_foreign(language);
        if !declarations.foreign().is_empty() {
            prose = office.prose::<D>(&mut declarations)?;
            prose.notes.extend(declarations.foreign().iter().map(|tag| note_on(tag)));
        }
        Ok((office, prose))
    }

    fn prose<D: Dialect>(&self, declarations: &mut Declarations) -> Result<Prose, Fault> {
        let mut prose = Prose::default();
        let mut origin = 0;
        for member in &self.stories {
            let mut story = Story::new(&member.xml, D::default(), declarations);
            self.package.walk(member, |node, bytes| story.visit(node, bytes))?;
            prose.append(story.into_prose(), origin);
            origin += member.xml.len();
        }
        Ok(prose)
    }
}

impl Packed for Office {
    fn write(mut self: Box<Self>, edits: &[Edit]) -> Result<Vec<u8>, Fault> {
        let mut origin = 0;
        for member in &self.stories {
            let edits = edits_in(edits, origin..origin + member.xml.len());
            if !edits.is_empty() {
                self.package.replace(member, &splice(&member.xml, origin, edits));
            }
            origin += member.xml.len();
        }
        self.package.into_bytes()
    }
}
