//! Reads the sheets, cells and strings of an Excel workbook.

use std::collections::HashMap;
use std::ops::Range;

use quick_xml::escape::unescape;

use crate::error::Fault;
use crate::package::{Member, Package};
use crate::prose::Prose;
use crate::xml::{Element, Node, push_text};

/// The most columns that a sheet can have.
const WIDEST: usize = 16_384;

pub struct Workbook {
    pub sheets: Vec<Sheet>,
    pub shared: Option<SharedStrings>,
}

pub struct Sheet {
    pub name: String,
    pub member: Member,
    /// The rows that have a value, each with its number.
    pub rows: Vec<(usize, Vec<SheetCell>)>,
    /// Whether it holds one of Excel's tables, which has a copy of its header.
    pub has_table: bool,
}

pub struct SheetCell {
    /// Counted from 0.
    pub column: usize,
    pub value: Value,
}

pub enum Value {
    /// The index of a shared string, and the bytes of the sheet that give it.
    Shared(usize, Range<usize>),
    Inline(RichText),
    /// The bytes of a number, or of what a formula gave.
    Other(Range<usize>),
}

pub struct SharedStrings {
    pub member: Member,
    pub strings: Vec<RichText>,
    /// The bytes of the root's start tag, and where its last string ends.
    pub root: Range<usize>,
    pub end: usize,
}

/// A string in runs.
#[derive(Default)]
pub struct RichText {
    /// Its whole element.
    pub bytes: Range<usize>,
    /// Its text nodes.
    texts: Vec<Range<usize>>,
}

impl Workbook {
    pub fn read(package: &mut Package) -> Result<Self, Fault> {
        let workbook = package.read("xl/workbook.xml")?;
        let relations = package.read("xl/_rels/workbook.xml.rels")?;
        let attribute = |element: &Element<'_>, name| {
            let value = element.attribute(name).unwrap_or_default();
            unescape(&value).map_or(value.to_string(), String::from)
        };
        let mut worksheets = HashMap::new();
        let mut strings = None;
        package.walk(&relations, |node, _| {
            let Node::Start(element) = node else { return };
            let target = attribute(&element, "Target");
            let path = target.strip_prefix('/').map_or(format!("xl/{target}"), str::to_owned);
            match attribute(&element, "Type").rsplit('/').next() {
                Some("worksheet") => drop(worksheets.insert(attribute(&element, "Id"), path)),
                Some("sharedStrings") => strings = Some(path),
                _ => {}
            }
        })?;
        let mut named = Vec::new();
        package.walk(&workbook, |node, _| {
            if let Node::Start(element @ Element { name: "sheet", .. }) = node {
                let path = worksheets.remove(&attribute(&element, "id"));
                named.extend(path.map(|path| (attribute(&element, "name"), path)));
            }
        })?;
        let mut paths = Vec::from_iter(named.iter().map(|(_, path)| path).chain(&strings));
        paths.sort_unstable();
        if paths.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(package.damaged("two of its sheets are one file"));
        }

        let strings = strings.filter(|path| package.has(path));
        let shared = strings.map(|path| SharedStrings::read(package, &path)).transpose()?;
        let count = shared.as_ref().map_or(0, |shared| shared.strings.len());
        let sheets = named.into_iter().map(|(name, path)| Sheet::read(package, name, &path, count));
        Ok(Self { sheets: sheets.collect::<Result<_, _>>()?, shared })
    }

    /// The string that a cell holds, and the XML that it is in.
    pub fn string<'a>(
        &'a self,
        sheet: &'a Sheet,
        value: &'a Value,
    ) -> Option<(&'a RichText, &'a str)> {
        match (value, &self.shared) {
            (Value::Shared(index, _), Some(shared)) => {
                Some((&shared.strings[*index], &shared.member.xml))
            }
            (Value::Inline(string), _) => Some((string, &sheet.member.xml)),
            _ => None,
        }
    }
}

impl SharedStrings {
    fn read(package: &mut Package, path: &str) -> Result<Self, Fault> {
        let member = package.read(path)?;
        let mut reader = StringReader::default();
        let mut strings = Vec::new();
        let mut root = None;
        package.walk(&member, |node, bytes| {
            root.get_or_insert(bytes.clone());
            strings.extend(reader.visit("si", &node, bytes));
        })?;
        let end = strings.last().map_or(0, |last: &RichText| last.bytes.end);
        Ok(Self { member, strings, root: root.unwrap_or_default(), end })
    }
}

impl Sheet {
    fn read(
        package: &mut Package,
        name: String,
        path: &str,
        strings: usize,
    ) -> Result<Self, Fault> {
        let member = package.read(path)?;
        let mut reader = StringReader::default();
        let mut rows = Vec::<(usize, Vec<SheetCell>)>::new();
        let mut next_column = 0;
        let mut is_shared = false;
        let mut in_value = false;
        let mut has_table = false;
        let mut is_sound = true;
        package.walk(&member, |node, bytes| {
            let mut value = reader.visit("is", &node, bytes.clone()).map(Value::Inline);
            match &node {
                Node::Start(element @ Element { name: "row", .. }) => {
                    let number = element.attribute("r").and_then(|number| number.parse().ok());
                    let next = rows.last().map_or(1, |(last, _)| last.saturating_add(1));
                    rows.push((number.unwrap_or(next), Vec::new()));
                    next_column = 0;
                }
                Node::Start(element @ Element { name: "c", .. }) => {
                    let column = element.attribute("r").and_then(|place| column_of(&place));
                    next_column = column.unwrap_or(next_column) + 1;
                    is_shared = element.attribute("t").is_some_and(|kind| kind == "s");
                }
                Node::Start(element) => has_table |= element.name == "tablePart",
                Node::Text if in_value && is_shared => {
                    let index = member.xml[bytes.clone()].trim().parse().ok();
                    value = index.filter(|&index| index < strings).map(|i| Value::Shared(i, bytes));
                    is_sound &= value.is_some();
                }
                Node::Text if in_value => value = Some(Value::Other(bytes)),
                _ => {}
            }
            in_value = matches!(node, Node::Start(Element { name: "v", .. }));
            if let (Some(value), Some((_, cells))) = (value, rows.last_mut()) {
                is_sound &= (1..=WIDEST).contains(&next_column);
                cells.push(SheetCell { column: next_column.saturating_sub(1), value });
            }
        })?;
        if !is_sound {
            return Err(package.damaged(format!("a cell of the sheet {name:?} is not valid")));
        }
        rows.retain(|(_, cells)| !cells.is_empty());
        Ok(Self { name, member, rows, has_table })
    }
}

/// The column of a reference such as `AB12`, counted from 0.
fn column_of(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters
        .fold(0usize, |column, letter| 26 * column + usize::from(letter - b'A') + 1)
        .checked_sub(1)
}

/// Gathers the text of one string after another.
#[derive(Default)]
struct StringReader {
    string: RichText,
    /// For the string and each open element in it, whether its text is the string's.
    open: Vec<bool>,
    /// Whether a phonetic guide is open, which has text too.
    in_guide: bool,
}

impl StringReader {
    /// Gives the string that ends here, if one whose element is called `name` does.
    fn visit(&mut self, name: &str, node: &Node<'_>, bytes: Range<usize>) -> Option<RichText> {
        match node {
            Node::Start(element) if !self.open.is_empty() => {
                if self.open.len() == 1 {
                    self.in_guide = element.name == "rPh";
                }
                self.open.push(element.name == "t" && !self.in_guide);
            }
            Node::Start(element) if element.name == name => {
                self.string.bytes = bytes;
                self.open.push(false);
            }
            Node::Text if self.open.last() == Some(&true) => self.string.texts.push(bytes),
            Node::End if self.open.len() == 1 => {
                self.open.clear();
                self.string.bytes.end = bytes.end;
                return Some(std::mem::take(&mut self.string));
            }
            Node::End => drop(self.open.pop()),
            _ => {}
        }
        None
    }
}

impl RichText {
    /// Its text, whose bytes count from the start of its element. Excel writes a control character
    /// as `_x000D_`, which only ends a word.
    pub fn prose(&self, xml: &str) -> Prose {
        let own = &xml[self.bytes.clone()];
        let mut prose = Prose::default();
        for text in &self.texts {
            let mut start = text.start - self.bytes.start;
            let end = text.end - self.bytes.start;
            while let Some(at) = own[start..end].find("_x00").map(|at| start + at) {
                let Some("_") = own[..end].get(at + 6..at + 7) else { break };
                push_text(own, start..at, &mut prose);
                prose.space();
                start = at + 7;
            }
            push_text(own, start..end, &mut prose);
        }
        prose
    }
}
