//! XML as ROS and Bullet take it. Their parser, TinyXML, checks little, so files that break the
//! standard's rules are common; they are mended here, with every line left where it was.

mod entities;

use crate::Error;
use crate::error::Place;
use crate::warnings::{Subject, Warnings};
use roxmltree::{Document, Node};
use std::collections::BTreeSet;
use std::path::Path;
use stiction_input::guarded;
use stiction_input::limits::{NESTING, XML_ATTRIBUTE_BYTES, XML_ATTRIBUTES, XML_ELEMENTS, XML_PREFIXES};

const XACRO: &str = "http://www.ros.org/wiki/xacro";

/// Why a text cannot be mended.
pub(crate) struct Fault {
    line: usize,
    pub cause: String,
}

impl Fault {
    pub fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        Self { line: line_at(text, offset), cause: cause.into() }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}

/// Turns offsets in a text into line numbers.
pub struct Lines(Vec<usize>);

impl Lines {
    /// For a whole file.
    pub fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(index, _)| index).collect())
    }

    /// That of an element's start, from 1.
    pub fn of(&self, node: Node<'_, '_>) -> usize {
        1 + self.0.partition_point(|&end| end < node.range().start)
    }
}

/// Parses mended text.
pub fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<'a>, Error> {
    guarded("XML", || Document::parse(text)).map_err(|cause| Error::new(path, None, cause))?.map_err(|cause| {
        use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
        match cause {
            NoRootNode => Error::new(path, None, "not XML: it has no elements"),
            UnclosedRootNode | UnexpectedEndOfStream => {
                Error::new(path, Some(text.lines().count()), "not valid XML: it ends before its elements are closed")
            }
            _ => Error::new(path, Some(cause.pos().row as usize), format!("not valid XML: {cause}")),
        }
    })
}

/// An element's name with its prefix.
pub(crate) fn written_name<'a>(node: Node<'_, 'a>) -> &'a str {
    let tag = &node.document().input_text()[node.range().start + 1..];
    &tag[..name_length(tag)]
}

pub(crate) fn opens_element(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|name| name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_'))
}

fn name_length(text: &str) -> usize {
    text.find(|letter: char| letter.is_whitespace() || "/<>=\"'".contains(letter)).unwrap_or(text.len())
}

/// Drops comments, declarations and whatever surrounds the root element; escapes stray `&` and `<`;
/// quotes and separates attributes; and declares the prefixes. What it cannot mend is left for the parser to report.
pub(crate) fn mend(text: &str, path: &Path, warnings: &mut Warnings) -> Result<String, Error> {
    try_mend(text, path, warnings).map_err(|fault| Error::new(path, Some(fault.line), fault.cause))
}

/// The same, for a text whose lines may not be the file's.
pub(crate) fn try_mend(text: &str, path: &Path, warnings: &mut Warnings) -> Result<String, Fault> {
    let text = &*entities::expand(text)?;
    let mut mender = Mender { rest: text, mended: String::with_capacity(text.len()), ..Mender::default() };
    let (mut depth, mut elements, mut closed) = (0, 0, false);
    while !mender.rest.is_empty() {
        let rest = mender.rest;
        let through = |end: &str| rest.find(end).map(|index| index + end.len());
        let opens = opens_element(rest);
        let offset = text.len() - rest.len();
        if let Some(comment) = rest.strip_prefix("<!--") {
            let unclosed = || Fault::at(text, offset, "not valid XML: this comment is never closed");
            let end = comment.find("-->").map(|index| index + 7);
            mender.skip(end.or(closed.then_some(rest.len())).ok_or_else(unclosed)?);
        } else if rest.starts_with("<?") {
            mender.skip(through(">").unwrap_or(rest.len()));
        } else if rest.starts_with("<![CDATA[") && depth > 0 {
            mender.copy(through("]]>").unwrap_or(rest.len()));
        } else if opens && closed {
            let tag = &rest[1..=name_length(&rest[1..])];
            let place = Place::new(path, Some(line_at(text, offset)));
            warnings.add(&place, Subject::File, format!("<{tag}> and all else after the closing tag is ignored"));
            break;
        } else if opens {
            let refusal = |excess| Fault::at(text, offset, format!("the XML {excess}"));
            depth += usize::from(mender.start_tag().map_err(refusal)?);
            (elements, closed) = (elements + 1, depth == 0);
            NESTING.check(depth).and_then(|()| XML_ELEMENTS.check(elements)).map_err(refusal)?;
        } else if rest.starts_with("</") && depth > 0 {
            mender.copy(through(">").unwrap_or(rest.len()));
            depth -= 1;
            closed = depth == 0;
        } else {
            let first = usize::from(rest.starts_with('<'));
            let length = rest[first..].find('<').map_or(rest.len(), |index| first + index);
            if depth == 0 { mender.skip(length) } else { mender.escape(length) }
        }
    }
    let undeclared = mender.prefixes.iter().filter(|prefix| !mender.declared.contains(*prefix));
    let declarations = undeclared.map(|&prefix| match prefix {
        "xacro" => format!(" xmlns:xacro=\"{XACRO}\""),
        "xml" | "xmlns" => String::new(),
        _ => format!(" xmlns:{prefix}=\"undeclared:{prefix}\""),
    });
    let declarations: String = declarations.collect();
    mender.mended.insert_str(mender.root_name_end.unwrap_or(0), &declarations);
    Ok(mender.mended)
}

/// Whether the text after an `&` names a character.
fn is_reference(text: &str) -> bool {
    entities::reference(text)
        .is_some_and(|name| name.starts_with('#') || ["amp", "lt", "gt", "quot", "apos"].contains(&name))
}

#[derive(Default)]
struct Mender<'a> {
    rest: &'a str,
    mended: String,
    prefixes: BTreeSet<&'a str>,
    /// The prefixes that the root element declares.
    declared: BTreeSet<&'a str>,
    root_name_end: Option<usize>,
}

impl<'a> Mender<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn copy(&mut self, length: usize) -> &'a str {
        let taken = self.take(length);
        self.mended += taken;
        taken
    }

    fn skip(&mut self, length: usize) {
        let taken = self.take(length);
        self.mended.extend(taken.matches('\n'));
    }

    fn escape(&mut self, length: usize) {
        let mut text = self.take(length);
        let special = |byte: u8| byte == b'&' || byte == b'<' || (byte < b' ' && byte != b'\n');
        while let Some(index) = text.bytes().position(special) {
            self.mended += &text[..index];
            self.mended += match text.as_bytes()[index] {
                b'&' if is_reference(&text[index + 1..]) => "&",
                b'&' => "&amp;",
                b'<' => "&lt;",
                _ => " ",
            };
            text = &text[index + 1..];
        }
        self.mended += text;
    }

    fn name(&mut self) -> Result<&'a str, String> {
        let name = self.copy(name_length(self.rest));
        if let Some((prefix, local)) = name.split_once(':') {
            self.prefixes.insert(if prefix == "xmlns" { local } else { prefix });
        }
        XML_PREFIXES.check(self.prefixes.len())?;
        XML_ATTRIBUTE_BYTES.check(name.len()).map(|()| name)
    }

    fn spaces(&mut self) {
        self.skip(self.rest.len() - self.rest.trim_start().len());
        self.mended.push(' ');
    }

    /// Returns whether the element stays open, or else the limit that it passes.
    fn start_tag(&mut self) -> Result<bool, String> {
        self.copy(1);
        self.name()?;
        let is_root = self.root_name_end.is_none();
        self.root_name_end.get_or_insert(self.mended.len());
        let mut attributes = 0;
        loop {
            self.spaces();
            let name = self.name()?;
            if name.is_empty() {
                let end = ["/>", ">"].into_iter().find(|end| self.rest.starts_with(end)).unwrap_or("");
                return Ok(self.copy(end.len()) != "/>");
            }
            attributes += 1;
            XML_ATTRIBUTES.check(attributes)?;
            self.declared.extend(name.strip_prefix("xmlns:").filter(|_| is_root));
            self.skip(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with('=') {
                self.copy(1);
                self.skip(self.rest.len() - self.rest.trim_start().len());
                self.value()?;
            }
        }
    }

    fn value(&mut self) -> Result<(), String> {
        if let Some(quote) = self.rest.chars().next().filter(|letter| "\"'".contains(*letter)) {
            // A value that runs on into the next tag has lost its closing quote, and the parser says where.
            let end = self.rest[1..].find(quote);
            XML_ATTRIBUTE_BYTES.check(end.unwrap_or(0))?;
            match end.filter(|&end| !self.rest[1..=end].contains("/>") && !self.rest[1..=end].contains(">\n")) {
                Some(end) => {
                    self.copy(1);
                    self.escape(end);
                    self.copy(1);
                }
                None => drop(self.copy(end.map_or(self.rest.len(), |end| end + 2))),
            }
        } else {
            let length = name_length(self.rest);
            XML_ATTRIBUTE_BYTES.check(length)?;
            self.mended.push('"');
            self.escape(length);
            self.mended.push('"');
        }
        Ok(())
    }
}
