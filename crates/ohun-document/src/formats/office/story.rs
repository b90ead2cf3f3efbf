//! Reads the paragraphs of one story.

use std::ops::Range;

use super::declarations::{Declarations, Declared};
use super::dialects::{Dialect, Role};
use crate::prose::Prose;
use crate::xml::{Element, Node, push_text};

pub struct Story<'a, D> {
    xml: &'a str,
    dialect: D,
    declarations: &'a mut Declarations,
    elements: Vec<Open>,
    /// A text box puts whole paragraphs inside a paragraph, so several may be open.
    paragraphs: Vec<Prose>,
    /// The finished paragraphs, and then those of each open [`Role::Choice`] or fallback.
    finished: Vec<Prose>,
    /// The paragraphs of the last choice, until it is known whether a fallback repeats them.
    choice: Prose,
}

/// An element that has not ended.
struct Open {
    role: Role,
    declared: Declared,
}

impl<'a, D: Dialect> Story<'a, D> {
    pub fn new(xml: &'a str, dialect: D, declarations: &'a mut Declarations) -> Self {
        Self {
            xml,
            dialect,
            declarations,
            elements: Vec::new(),
            paragraphs: Vec::new(),
            finished: vec![Prose::default()],
            choice: Prose::default(),
        }
    }

    pub fn visit(&mut self, node: Node<'_>, bytes: Range<usize>) {
        match node {
            Node::Start(element) => self.start(&element, bytes.start),
            Node::End => self.end(),
            Node::Text => self.text(bytes, push_text),
            Node::Cdata => self.text(bytes, |xml, bytes, prose| prose.push_wrapped(xml, bytes)),
        }
    }

    pub fn into_prose(mut self) -> Prose {
        self.finished.swap_remove(0)
    }

    fn start(&mut self, element: &Element<'_>, byte: usize) {
        let parent = self.elements.last();
        let is_unread = parent.is_some_and(|parent| parent.role == Role::Unread);
        let role = if is_unread { Role::Unread } else { self.dialect.role(element) };
        let mut declared = match role {
            Role::Paragraph | Role::TextParagraph => Declared::default(),
            _ => parent.map(|parent| parent.declared.clone()).unwrap_or_default(),
        };
        if let Some(own) = self.dialect.declared(element) {
            // A run's properties are its child, or its child's.
            let mut holders = self.elements.iter_mut().rev().take(2);
            match holders.find(|holder| holder.role == Role::Run) {
                Some(run) => run.declared.update(own),
                None => declared.update(own),
            }
        }
        match (role, self.paragraphs.last_mut()) {
            (Role::Paragraph | Role::TextParagraph, _) => self.paragraphs.push(Prose::default()),
            (Role::Choice | Role::Fallback, _) => self.finished.push(Prose::default()),
            (Role::Space, Some(paragraph)) => paragraph.space(),
            (Role::Hyphen, Some(paragraph)) => paragraph.push("-", byte..byte),
            _ => {}
        }
        self.elements.push(Open { role, declared });
    }

    fn end(&mut self) {
        let ended = match self.elements.pop().map(|open| open.role) {
            Some(Role::Paragraph | Role::TextParagraph) => self.paragraphs.pop(),
            Some(role @ (Role::Choice | Role::Fallback)) => {
                let own = self.finished.pop().unwrap_or_default();
                if role == Role::Fallback && own.text == self.choice.text {
                    self.choice.add_copy(own);
                } else {
                    self.choice.append(own, 0);
                }
                None
            }
            Some(Role::Alternatives) => Some(std::mem::take(&mut self.choice)),
            _ => None,
        };
        if let (Some(ended), Some(finished)) = (ended, self.finished.last_mut()) {
            finished.append(ended, 0);
        }
    }

    fn text(&mut self, bytes: Range<usize>, push: fn(&str, Range<usize>, &mut Prose)) {
        let (Some(open), Some(paragraph)) = (self.elements.last(), self.paragraphs.last_mut())
        else {
            return;
        };
        if !matches!(open.role, Role::Text | Role::TextParagraph) {
            return;
        }
        if self.declarations.is_foreign(&open.declared, &self.xml[bytes.clone()]) {
            paragraph.space();
        } else {
            push(self.xml, bytes, paragraph);
        }
    }
}
