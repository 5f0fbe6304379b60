//! XML elements that own their parts, and know where they were written.

use super::PLACE;
use crate::error::Place;
use crate::markup::{self, Lines};
use roxmltree::Node;
use std::path::Path;
use std::rc::Rc;

pub(super) struct Element {
    /// With its prefix, as are the attributes' names.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Child>,
    pub place: Rc<Place>,
}

#[derive(Clone)]
pub(super) enum Child {
    Element(Rc<Element>),
    Text(Rc<str>, Rc<Place>),
}

impl Element {
    /// The root of a mended text.
    pub fn parse(text: &str, path: &Path) -> Result<Self, crate::Error> {
        Ok(Self::new(markup::parse(text, path)?.root_element(), path, &Lines::new(text)))
    }

    fn new(node: Node<'_, '_>, path: &Path, lines: &Lines) -> Self {
        let source = node.document().input_text();
        let place = |line| Rc::new(Place::new(path, Some(line)));
        let child = |child: Node<'_, '_>| {
            if child.is_element() {
                return Some(Child::Element(Self::new(child, path, lines).into()));
            }
            let (space, text) = child.text()?.split_at(child.text()?.find(|letter: char| !letter.is_whitespace())?);
            Some(Child::Text(text.into(), place(lines.of(child) + space.matches('\n').count())))
        };
        Self {
            name: if is_bare_directive(node) { "xacro:" } else { "" }.to_string() + markup::written_name(node),
            attributes: node.attributes().map(|one| (source[one.range_qname()].into(), one.value().into())).collect(),
            children: node.children().filter_map(child).collect(),
            place: place(lines.of(node)),
        }
    }

    /// About the bytes that expanding it goes through, without those of its children.
    pub fn bulk(&self) -> usize {
        let texts: usize = self.attributes.iter().map(|(name, value)| name.len() + value.len()).sum();
        self.name.len() + texts + self.attributes.len().pow(2) + 4 * self.children.len()
    }

    /// Its name and place, with nothing in it.
    pub fn emptied(&self) -> Self {
        Self { name: self.name.clone(), attributes: Vec::new(), children: Vec::new(), place: self.place.clone() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str())
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.attributes.retain(|attribute| attribute.0 != name);
        self.attributes.push((name.into(), value));
    }

    /// Writes XML in which each element is marked with the index of its place.
    pub fn write(&self, text: &mut String, places: &mut Vec<Place>) {
        let escaped =
            |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        *text += &format!("<{} {PLACE}=\"{}\"", self.name, places.len());
        places.push(Place::clone(&self.place));
        for (name, value) in self.attributes.iter().filter(|attribute| attribute.0 != PLACE) {
            *text += &format!(" {name}=\"{}\"", escaped(value));
        }
        text.push('>');
        for child in &self.children {
            match child {
                Child::Element(element) => element.write(text, places),
                Child::Text(words, _) => *text += &escaped(words),
            }
        }
        *text += &format!("</{}>", self.name);
    }
}

/// Before ROS Noetic the prefix could be left out. Gazebo has elements of its own with these names.
fn is_bare_directive(node: Node<'_, '_>) -> bool {
    let attribute = match markup::written_name(node) {
        "property" | "macro" | "insert_block" | "arg" => "name",
        "if" | "unless" => "value",
        "include" => "filename",
        _ => return false,
    };
    node.has_attribute(attribute) && !node.ancestors().any(|outer| outer.has_tag_name("gazebo"))
}
