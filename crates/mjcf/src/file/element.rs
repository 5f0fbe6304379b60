//! XML elements that know their file and line, with each `<include>` replaced by what it names.

use crate::Error;
use crate::place::Place;
use crate::report::Report;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use stiction_input::limits::{NAME_BYTES, NESTING, ROBOT_BYTES};
use stiction_urdf::shared::{Lines, locate, mend, parse};

pub(crate) struct Element {
    pub place: Place,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Rc<Element>>,
}

struct Reader<'a> {
    /// The main file's.
    folder: &'a Path,
    report: &'a mut Report,
}

impl Reader<'_> {
    /// `depth` counts the elements and the files around it.
    fn file(&mut self, text: &str, path: &Path, depth: usize) -> Result<Element, Error> {
        self.report.bytes += text.len();
        ROBOT_BYTES.check(self.report.bytes).map_err(|excess| Error::new(path, None, format!("the model {excess}")))?;
        self.report.files.insert(path.into());
        let (text, warnings) = mend(text, path)?;
        self.report.lines.extend(warnings);
        let document = parse(&text, path)?;
        self.element(document.root_element(), &path.into(), &Lines::new(&text), depth)
    }

    fn element(
        &mut self,
        node: roxmltree::Node<'_, '_>,
        file: &Arc<Path>,
        lines: &Lines,
        depth: usize,
    ) -> Result<Element, Error> {
        let name = node.attribute("name").filter(|name| !name.is_empty());
        let place = Place {
            file: file.clone(),
            line: lines.of(node),
            tag: node.tag_name().name().into(),
            name: name.map(Into::into),
        };
        NAME_BYTES.check(name.map_or(0, str::len)).map_err(|excess| place.error(format!("it {excess}")))?;
        NESTING
            .check(depth)
            .map_err(|excess| place.error(format!("files may include each other in a cycle: the model {excess}")))?;
        self.report.spend(&place, 1)?;
        let plain = node.attributes().filter(|attribute| attribute.namespace().is_none());
        let attributes = plain.map(|attribute| (attribute.name().into(), attribute.value().into())).collect();
        let mut element = Element { place, attributes, children: Vec::new() };
        for child in node.children().filter(roxmltree::Node::is_element) {
            let child = self.element(child, file, lines, depth + 1)?;
            if child.tag() == "include" {
                element.children.extend(self.include(&child, depth + 1)?.children);
            } else {
                element.children.push(child.into());
            }
        }
        Ok(element)
    }

    fn include(&mut self, include: &Element, depth: usize) -> Result<Element, Error> {
        let name = include.need("file")?.replace('\\', "/");
        let places = [self.folder, include.place.folder()].map(|folder| folder.join(&name));
        let path = places.iter().find_map(|path| locate(&self.report.disk, path));
        let path =
            path.ok_or_else(|| include.place.error(format!("cannot find \"{name}\" (tried {})", places[0].display())))?;
        let text = self.report.disk.read_text(&path).map_err(|cause| include.place.error(cause))?;
        self.file(&text, &path, depth)
    }
}

impl Element {
    /// The root of a model.
    pub fn read(text: &str, path: &Path, report: &mut Report) -> Result<Rc<Self>, Error> {
        let root = Reader { folder: path.parent().unwrap_or(Path::new("")), report }.file(text, path, 0)?;
        match root.tag() {
            "mujoco" => Ok(root.into()),
            "mujocoinclude" => Err(root.place.error("this is a part of a model; load the file that includes it")),
            _ => Err(root.place.error("an MJCF file starts with <mujoco>")),
        }
    }

    pub fn tag(&self) -> &str {
        &self.place.tag
    }

    pub fn name(&self) -> Option<&str> {
        self.place.name.as_deref()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == key).map(|attribute| attribute.1.as_str())
    }

    pub fn need(&self, key: &str) -> Result<&str, Error> {
        self.get(key).ok_or_else(|| self.place.error(format!("it needs `{key}`")))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Rc<Self>> {
        self.children.iter().filter(move |child| child.tag() == tag)
    }
}
