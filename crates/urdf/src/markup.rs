//! XML as ROS and Bullet take it. Their parser, TinyXML, checks little, so files that break the
//! standard's rules are common; they are mended here, with every line left where it was.

use crate::Error;
use crate::error::Place;
use crate::warnings::{Subject, Warnings};
use roxmltree::{Document, Node, ParsingOptions};
use std::collections::BTreeSet;
use std::path::Path;

/// The parser recurses, so deeper nesting could overflow the stack.
const DEEPEST: usize = 200;
const XACRO: &str = "http://www.ros.org/wiki/xacro";

/// Turns offsets in a text into line numbers.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(index, _)| index).collect())
    }

    pub fn of(&self, node: Node<'_, '_>) -> usize {
        1 + self.0.partition_point(|&end| end < node.range().start)
    }
}

/// Parses mended text.
pub(crate) fn parse<'a>(text: &'a str, path: &Path) -> Result<Document<'a>, Error> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }).map_err(
        |cause| {
            use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
            match cause {
                NoRootNode => Error::new(path, None, "not XML: it has no elements"),
                UnclosedRootNode | UnexpectedEndOfStream => Error::new(
                    path,
                    Some(text.lines().count()),
                    "not valid XML: it ends before its elements are closed",
                ),
                _ => Error::new(path, Some(cause.pos().row as usize), format!("not valid XML: {cause}")),
            }
        },
    )
}

/// An element's name with its prefix.
pub(crate) fn written_name<'a>(node: Node<'_, 'a>) -> &'a str {
    let tag = &node.document().input_text()[node.range().start + 1..];
    &tag[..name_length(tag)]
}

fn name_length(text: &str) -> usize {
    text.find(|letter: char| letter.is_whitespace() || "/<>=\"'".contains(letter)).unwrap_or(text.len())
}

/// Drops comments, declarations and whatever surrounds the root element; escapes stray `&` and `<`;
/// quotes and separates attributes; and declares the prefixes. What it cannot mend is left for the parser to report.
pub(crate) fn mend(text: &str, path: &Path, warnings: &mut Warnings) -> Result<String, Error> {
    let mut mender = Mender { rest: text, mended: String::with_capacity(text.len()), ..Mender::default() };
    let place = |rest: &str| Place::new(path, Some(1 + text[..text.len() - rest.len()].matches('\n').count()));
    let (mut depth, mut closed) = (0, false);
    while !mender.rest.is_empty() {
        let rest = mender.rest;
        let through = |end: &str| rest.find(end).map(|index| index + end.len());
        let opens =
            rest.strip_prefix('<').is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'));
        if let Some(comment) = rest.strip_prefix("<!--") {
            let unclosed = || place(rest).error("not valid XML: this comment is never closed");
            let end = comment.find("-->").map(|index| index + 7);
            mender.skip(end.or(closed.then_some(rest.len())).ok_or_else(unclosed)?);
        } else if rest.starts_with("<?") {
            mender.skip(through(">").unwrap_or(rest.len()));
        } else if rest.starts_with("<![CDATA[") && depth > 0 {
            mender.copy(through("]]>").unwrap_or(rest.len()));
        } else if rest.starts_with("<!DOCTYPE") && depth == 0 && !closed {
            let head = through(">").unwrap_or(rest.len());
            let subset = through("]").filter(|_| rest[..head].contains('['));
            mender.copy(subset.and_then(|end| Some(end + rest[end..].find('>')? + 1)).unwrap_or(head));
        } else if opens && closed {
            let tag = &rest[1..=name_length(&rest[1..])];
            warnings.add(&place(rest), Subject::File, format!("<{tag}> and all else after the closing tag is ignored"));
            break;
        } else if opens {
            depth += usize::from(mender.start_tag());
            closed = depth == 0;
            if depth > DEEPEST {
                return Err(place(rest).error(format!("elements are nested more than {DEEPEST} deep")));
            }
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
                b'&' if self.is_reference(&text[index + 1..]) => "&",
                b'&' => "&amp;",
                b'<' => "&lt;",
                _ => " ",
            };
            text = &text[index + 1..];
        }
        self.mended += text;
    }

    /// Whether the text after an `&` names a character or a declared entity.
    fn is_reference(&self, text: &str) -> bool {
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !"#_-.".contains(letter)).unwrap_or(text.len());
        let (name, prolog) = (&text[..end], &self.mended[..self.root_name_end.unwrap_or(0)]);
        let declared = || prolog.split("<!ENTITY").skip(1).any(|entity| entity.split_whitespace().next() == Some(name));
        text[end..].starts_with(';')
            && (name.starts_with('#') || ["amp", "lt", "gt", "quot", "apos"].contains(&name) || declared())
    }

    fn name(&mut self) -> &'a str {
        let name = self.copy(name_length(self.rest));
        self.prefixes.extend(name.split_once(':').map(|parts| parts.0));
        name
    }

    fn spaces(&mut self) {
        self.skip(self.rest.len() - self.rest.trim_start().len());
        self.mended.push(' ');
    }

    /// Returns whether the element stays open.
    fn start_tag(&mut self) -> bool {
        self.copy(1);
        self.name();
        let is_root = self.root_name_end.is_none();
        self.root_name_end.get_or_insert(self.mended.len());
        loop {
            self.spaces();
            let name = self.name();
            if name.is_empty() {
                let end = ["/>", ">"].into_iter().find(|end| self.rest.starts_with(end)).unwrap_or("");
                return self.copy(end.len()) != "/>";
            }
            self.declared.extend(name.strip_prefix("xmlns:").filter(|_| is_root));
            self.skip(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with('=') {
                self.copy(1);
                self.skip(self.rest.len() - self.rest.trim_start().len());
                self.value();
            }
        }
    }

    fn value(&mut self) {
        if let Some(quote) = self.rest.chars().next().filter(|letter| "\"'".contains(*letter)) {
            // A value that runs on into the next tag has lost its closing quote, and the parser says where.
            let end = self.rest[1..].find(quote);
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
            self.mended.push('"');
            self.escape(length);
            self.mended.push('"');
        }
    }
}
