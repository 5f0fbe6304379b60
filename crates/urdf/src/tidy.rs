//! The pass in front of urdf-rs. That crate refuses some valid files, reads some nonsense in silence
//! and reports no lines; so every value is checked here, and written out again in a form it accepts.

use crate::Error;
use roxmltree::{Document, Node, ParsingOptions};
use std::path::Path;

#[derive(Clone, Copy)]
enum Value {
    Text,
    /// So many finite numbers.
    Numbers(usize),
    /// So many finite numbers, none negative.
    Sizes(usize),
}
use Value::{Numbers, Sizes, Text};

/// A name, its kind, and its default if it may be left out.
type Attribute = (&'static str, Value, Option<&'static str>);

#[derive(Clone, Copy, PartialEq)]
enum Count {
    Optional,
    Required,
    Any,
}

struct Element(&'static str, Count, &'static [Attribute], &'static [Element]);

const ORIGIN: Element =
    Element("origin", Count::Optional, &[("xyz", Numbers(3), Some("0 0 0")), ("rpy", Numbers(3), Some("0 0 0"))], &[]);
const ROUND: &[Attribute] = &[("radius", Sizes(1), None), ("length", Sizes(1), None)];
const GEOMETRY: Element = Element(
    "geometry",
    Count::Required,
    &[],
    &[
        Element("box", Count::Optional, &[("size", Sizes(3), None)], &[]),
        Element("sphere", Count::Optional, &[("radius", Sizes(1), None)], &[]),
        Element("cylinder", Count::Optional, ROUND, &[]),
        Element("capsule", Count::Optional, ROUND, &[]),
        Element("mesh", Count::Optional, &[("filename", Text, None), ("scale", Numbers(3), Some("1 1 1"))], &[]),
    ],
);
const COLOR: &[Element] = &[Element("color", Count::Optional, &[("rgba", Numbers(4), None)], &[])];
const MATERIAL_NAME: &[Attribute] = &[("name", Text, Some("(unnamed)"))];
const MOMENTS: &[Attribute] = &[
    ("ixx", Numbers(1), None),
    ("ixy", Numbers(1), Some("0")),
    ("ixz", Numbers(1), Some("0")),
    ("iyy", Numbers(1), None),
    ("iyz", Numbers(1), Some("0")),
    ("izz", Numbers(1), None),
];
const LINK: Element = Element(
    "link",
    Count::Any,
    &[("name", Text, None)],
    &[
        Element(
            "inertial",
            Count::Optional,
            &[],
            &[
                ORIGIN,
                Element("mass", Count::Required, &[("value", Sizes(1), None)], &[]),
                Element("inertia", Count::Required, MOMENTS, &[]),
            ],
        ),
        Element(
            "visual",
            Count::Any,
            &[],
            &[ORIGIN, GEOMETRY, Element("material", Count::Optional, MATERIAL_NAME, COLOR)],
        ),
        Element("collision", Count::Any, &[], &[ORIGIN, GEOMETRY]),
    ],
);
const LIMITS: &[Attribute] = &[
    ("lower", Numbers(1), Some("0")),
    ("upper", Numbers(1), Some("0")),
    ("effort", Numbers(1), Some("0")),
    ("velocity", Numbers(1), Some("0")),
];
const JOINT: Element = Element(
    "joint",
    Count::Any,
    &[("name", Text, None), ("type", Text, None)],
    &[
        ORIGIN,
        Element("parent", Count::Required, &[("link", Text, None)], &[]),
        Element("child", Count::Required, &[("link", Text, None)], &[]),
        Element("axis", Count::Optional, &[("xyz", Numbers(3), Some("1 0 0"))], &[]),
        Element("limit", Count::Optional, LIMITS, &[]),
        Element(
            "dynamics",
            Count::Optional,
            &[("damping", Sizes(1), Some("0")), ("friction", Sizes(1), Some("0"))],
            &[],
        ),
        Element(
            "mimic",
            Count::Optional,
            &[("joint", Text, None), ("multiplier", Numbers(1), Some("1")), ("offset", Numbers(1), Some("0"))],
            &[],
        ),
    ],
);
const ROBOT: Element = Element(
    "robot",
    Count::Required,
    &[("name", Text, Some(""))],
    &[LINK, JOINT, Element("material", Count::Any, MATERIAL_NAME, COLOR)],
);

/// Standard elements that say nothing about a simulation, and so need no warning.
const IRRELEVANT: &[&str] = &["texture", "calibration", "safety_controller", "material"];
const JOINT_TYPES: &[&str] = &["fixed", "revolute", "continuous", "prismatic"];

/// A document that urdf-rs accepts, and where its links and joints stood in the original.
#[derive(Default)]
pub(crate) struct Tidy {
    pub text: String,
    pub link_lines: Vec<usize>,
    pub joint_lines: Vec<usize>,
    pub warnings: Vec<String>,
}

struct Writer<'a> {
    path: &'a Path,
    line_starts: Vec<usize>,
    /// Each unknown tag, its first line, and how often it occurs.
    ignored: Vec<(String, usize, usize)>,
    tidy: Tidy,
}

pub(crate) fn tidy(text: &str, path: &Path) -> Result<Tidy, Error> {
    // The declaration is blanked: the text is decoded already, and files put all sorts in and before it.
    let declaration = text.find("<?xml ").and_then(|start| Some(&text[start..start + text[start..].find("?>")? + 2]));
    let text = declaration.map_or(text.into(), |found| text.replacen(found, &found.replace(|c| c != '\n', " "), 1));
    let document = Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .map_err(|cause| Error::new(path, Some(cause.pos().row as usize), format!("not valid XML: {cause}")))?;
    let line_starts = text.match_indices('\n').map(|(index, _)| index + 1).collect();
    let (mut writer, root) =
        (Writer { path, line_starts, ignored: Vec::new(), tidy: Tidy::default() }, document.root_element());
    if root.tag_name().name() != "robot" {
        return Err(writer.error(root, "a URDF file starts with <robot>"));
    }
    if let Some(node) =
        root.descendants().find(|node| node.tag_name().namespace().is_some_and(|space| space.contains("xacro")))
    {
        return Err(writer.error(node, "this is a xacro macro; expand the file with `xacro FILE > robot.urdf` first"));
    }
    writer.write(root, &ROBOT)?;
    for (tag, line, count) in &writer.ignored {
        let others = if *count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
        writer.tidy.warnings.push(Error::new(path, Some(*line), format!("<{tag}> is ignored{others}")).to_string());
    }
    Ok(writer.tidy)
}

impl Writer<'_> {
    fn line(&self, node: Node<'_, '_>) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= node.range().start)
    }

    /// Names the element, and the link or joint that holds it.
    fn error(&self, node: Node<'_, '_>, cause: &str) -> Error {
        let owner = node.ancestors().find(|node| ["link", "joint"].contains(&node.tag_name().name()));
        let owner =
            owner.and_then(|owner| Some(format!("{} \"{}\": ", owner.tag_name().name(), owner.attribute("name")?)));
        Error::new(
            self.path,
            Some(self.line(node)),
            format!("{}<{}>: {cause}", owner.unwrap_or_default(), node.tag_name().name()),
        )
    }

    fn write(&mut self, node: Node<'_, '_>, Element(tag, _, attributes, children): &Element) -> Result<(), Error> {
        let line = self.line(node);
        match *tag {
            "link" => self.tidy.link_lines.push(line),
            "joint" => self.tidy.joint_lines.push(line),
            _ => {}
        }
        self.tidy.text += &format!("<{tag}");
        for attribute in *attributes {
            self.tidy.text += &format!(" {}=\"{}\"", attribute.0, self.value(node, attribute)?);
        }
        self.tidy.text.push('>');

        let is = |child: &Node<'_, '_>, tag: &str| {
            child.tag_name().name() == tag && child.tag_name().namespace() == node.tag_name().namespace()
        };
        let (known, unknown): (Vec<_>, Vec<_>) =
            node.children().filter(Node::is_element).partition(|child| children.iter().any(|kind| is(child, kind.0)));
        if *tag == "geometry" && known.len() != 1 {
            let found = unknown.first().map(|child| format!(", not <{}>", child.tag_name().name())).unwrap_or_default();
            return Err(self.error(node, &format!("needs exactly one box, sphere, cylinder, capsule or mesh{found}")));
        }
        for kind in *children {
            let found: Vec<_> = known.iter().filter(|child| is(child, kind.0)).collect();
            match found[..] {
                [] if kind.1 == Count::Required => return Err(self.error(node, &format!("<{}> is missing", kind.0))),
                // Of several looks, the first serves; several values for the physics cannot all be meant.
                [first, _, ..] if kind.0 == "material" && kind.1 != Count::Any => self.write(*first, kind)?,
                [_, second, ..] if kind.1 != Count::Any => return Err(self.error(*second, "appears twice")),
                _ => found.into_iter().try_for_each(|child| self.write(*child, kind))?,
            }
        }
        for child in unknown.into_iter().filter(|child| !IRRELEVANT.contains(&child.tag_name().name())) {
            let (name, line) = (child.tag_name().name(), self.line(child));
            match self.ignored.iter_mut().find(|entry| entry.0 == name) {
                Some(entry) => entry.2 += 1,
                None => self.ignored.push((name.into(), line, 1)),
            }
        }
        self.tidy.text += &format!("</{tag}>");
        Ok(())
    }

    fn value(&self, node: Node<'_, '_>, &(name, kind, default): &Attribute) -> Result<String, Error> {
        let written =
            node.attribute(name).or(default).ok_or_else(|| self.error(node, &format!("`{name}` is missing")))?;
        let refuse = |need: &str| Err(self.error(node, &format!("{name}=\"{written}\" must be {need}")));
        let count = match kind {
            Text if name == "type" && !JOINT_TYPES.contains(&written) => {
                return refuse(&format!("one of {}", JOINT_TYPES.join(", ")));
            }
            Text => return Ok(written.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")),
            Numbers(count) | Sizes(count) => count,
        };
        // Only a limit can be infinite.
        let valid = |number: &f64| number.is_finite() || (number.is_infinite() && node.tag_name().name() == "limit");
        let numbers: Option<Vec<f64>> =
            written.split_whitespace().map(|word| word.parse().ok().filter(valid)).collect();
        match numbers.filter(|numbers| numbers.len() == count) {
            None if count == 1 => refuse("a finite number"),
            None => refuse(&format!("{count} finite numbers")),
            Some(numbers) if matches!(kind, Sizes(_)) && numbers.iter().any(|&number| number < 0.0) => {
                refuse("zero or more")
            }
            Some(numbers) => Ok(numbers.iter().map(|number| format!("{number:e}")).collect::<Vec<_>>().join(" ")),
        }
    }
}
