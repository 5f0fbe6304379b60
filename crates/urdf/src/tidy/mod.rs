//! The pass in front of urdf-rs. That crate refuses some valid files, reads some nonsense in silence
//! and reports no lines; so every value is checked here, and written out again in a form it accepts.

mod surfaces;

use crate::error::{Place, excerpt, suggestion};
use crate::markup::written_name;
use crate::schema::{self, Absent, Attribute, Count, Element};
use crate::version::Version;
use crate::warnings::{Subject, Warnings};
use crate::{Error, Surface, values};
use nalgebra::Rotation3;
use roxmltree::{Document, Node};
use std::fmt;
use std::path::Path;
use stiction_input::limits::{JOINTS, LINKS};
use surfaces::Surfaces;

/// A checked element, and where it stood. It prints as XML that urdf-rs accepts.
pub(crate) struct Tidy {
    tag: &'static str,
    pub place: Place,
    /// Of a `<collision>`.
    pub surface: Surface,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Tidy>,
}

impl Tidy {
    fn new(tag: &'static str, place: Place, attributes: Vec<(&'static str, String)>) -> Self {
        Self { tag, place, surface: Surface::default(), attributes, children: Vec::new() }
    }

    pub fn all(&self, tag: &'static str) -> impl Iterator<Item = &Tidy> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// The first child of that name, or else this element itself.
    pub fn part(&self, tag: &'static str) -> &Tidy {
        self.all(tag).next().unwrap_or(self)
    }

    pub fn has(&self, tag: &'static str) -> bool {
        self.all(tag).next().is_some()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str())
    }

    /// The value of an attribute that is one number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.text(name)?.parse().ok()
    }
}

impl fmt::Display for Tidy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}", self.tag)?;
        for (name, value) in &self.attributes {
            write!(out, " {name}=\"{}\"", value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"))?;
        }
        write!(out, ">")?;
        // urdf-rs knows no density.
        self.children.iter().filter(|child| !child.has("density")).try_for_each(|child| child.fmt(out))?;
        write!(out, "</{}>", self.tag)
    }
}

/// Refuses the other formats that robots come in.
pub(crate) fn check_format(document: &Document<'_>, path: &Path) -> Result<(), Error> {
    let root = document.root_element();
    let format = match root.tag_name().name() {
        "robot" => return Ok(()),
        "mujoco" | "mujocoinclude" => "this is an MJCF file, which loads as a scenario or with `stiction-mjcf`; here ",
        "sdf" | "gazebo" | "model" => "this is an SDF file; ",
        "COLLADA" => "this is a mesh; ",
        _ => "",
    };
    let cause = format!("<{}>: {format}only URDF and xacro are read, which start with <robot>", written_name(root));
    Err(Error::new(path, Some(document.text_pos_at(root.range().start).row as usize), cause))
}

pub(crate) fn tidy(
    document: &Document<'_>,
    place: &dyn Fn(Node<'_, '_>) -> Place,
    warnings: &mut Warnings,
) -> Result<Tidy, Error> {
    let root = document.root_element();
    for (tag, limit) in [("link", LINKS), ("joint", JOINTS)] {
        let count = elements(root).filter(|&child| is(child, tag)).count();
        limit.check(count).map_err(|excess| place(root).error(format!("the robot {excess}")))?;
    }
    let (version, doubt) = root.attribute("version").map_or((Version::FIRST, None), Version::parse);
    let surfaces = surfaces::read(root, place, warnings);
    let mut checker = Checker { place, warnings, version, surfaces };
    doubt.into_iter().for_each(|doubt| checker.warn(root, &excerpt(&doubt)));
    let mut robot = checker.element(root, &schema::ROBOT)?;
    declare_world(&mut robot, warnings);
    Ok(robot)
}

/// Drake's files hang joints on a link `world` that they never declare.
fn declare_world(robot: &mut Tidy, warnings: &mut Warnings) {
    if robot.all("link").any(|link| link.text("name") == Some("world")) {
        return;
    }
    let parent =
        robot.all("joint").map(|joint| joint.part("parent")).find(|parent| parent.text("link") == Some("world"));
    if let Some(place) = parent.map(|parent| parent.place.clone()) {
        warnings.add(&place, Subject::Link("world".into()), "not declared, and taken to be an empty root link");
        robot.children.insert(0, Tidy::new("link", place, vec![("name", "world".into())]));
    }
}

struct Checker<'a> {
    place: &'a dyn Fn(Node<'_, '_>) -> Place,
    warnings: &'a mut Warnings,
    version: Version,
    surfaces: Surfaces,
}

pub(crate) fn elements<'a, 'b>(node: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(Node::is_element)
}

/// Whether it is that element of URDF, and not another dialect's of the same name. Drake's capsule is
/// the same as URDF's.
pub(crate) fn is(node: Node<'_, '_>, tag: &str) -> bool {
    node.tag_name().name() == tag
        && (tag == "capsule" || node.tag_name().namespace() == node.document().root_element().tag_name().namespace())
}

/// The link or joint that holds a node.
fn owner(node: Node<'_, '_>) -> Subject {
    let outermost = node.ancestors().filter(|&node| is(node, "link") || is(node, "joint")).last();
    match outermost.and_then(|owner| Some((is(owner, "link"), owner.attribute("name")?.trim().into()))) {
        Some((true, name)) => Subject::Link(name),
        Some((false, name)) => Subject::Joint(name),
        None => Subject::File,
    }
}

fn joint_type(node: Node<'_, '_>) -> String {
    node.attribute("type").filter(|_| is(node, "joint")).unwrap_or_default().trim().to_lowercase()
}

/// Points out which of the names that were written was probably meant to be the missing one.
fn misspelling<'a>(missing: &str, mut written: impl Iterator<Item = &'a str>) -> String {
    let slip = written.find(|name| !suggestion(name, [missing]).is_empty());
    slip.map(|name| format!("; is \"{name}\" a misspelling?")).unwrap_or_default()
}

impl Checker<'_> {
    fn error(&self, node: Node<'_, '_>, cause: &str) -> Error {
        (self.place)(node).error(excerpt(&format!("{}<{}>: {cause}", owner(node).prefix(), written_name(node))))
    }

    fn warn(&mut self, node: Node<'_, '_>, cause: &str) {
        self.warnings.add(&(self.place)(node), owner(node), format!("<{}>: {cause}", written_name(node)));
    }

    fn element(&mut self, node: Node<'_, '_>, kind: &Element) -> Result<Tidy, Error> {
        let has = |tag| elements(node).any(|child| is(child, tag));
        let kind = if kind.0 == "inertial" && has("density") && !has("mass") { &schema::BY_DENSITY } else { kind };
        let mut tidy = Tidy::new(kind.0, (self.place)(node), self.attributes(node, kind)?);
        tidy.surface = self.surfaces.of_shape.remove(&node.id()).unwrap_or_default();
        let fixed = joint_type(node) == "fixed";
        let matters = |child: &Node<'_, '_>| !(fixed && schema::ONLY_FOR_MOVING_JOINTS.contains(&written_name(*child)));
        let (mut known, unknown): (Vec<_>, Vec<_>) =
            elements(node).filter(matters).partition(|&child| kind.3.iter().any(|kind| is(child, kind.0)));
        if kind.0 == "geometry" && known.len() > 1 {
            self.warn(node, "it has several shapes; as in ROS, only the first is used");
            known.truncate(1);
        }
        for kind in kind.3 {
            let mut found = Vec::new();
            for &child in known.iter().filter(|&&child| is(child, kind.0)) {
                if self.is_usable(child, kind)? {
                    found.push((child, self.element(child, kind)?));
                }
            }
            match (&found[..], kind.1) {
                ([], Count::Required) => {
                    let slip = misspelling(kind.0, unknown.iter().map(|&child| written_name(child)));
                    return Err(self.error(node, &format!("<{}> is missing{slip}", kind.0)));
                }
                ([], Count::Expected) => {
                    self.warn(node, &format!("<{}> is missing, and is taken as zero", kind.0));
                    let attributes = kind.2.iter().map(|attribute| (attribute.0, "0".into())).collect();
                    tidy.children.push(Tidy::new(kind.0, tidy.place.clone(), attributes));
                }
                ([(_, first), others @ ..], Count::Optional | Count::Required | Count::Expected) => {
                    for (node, other) in others {
                        let values = if other.to_string() == first.to_string() { "the same" } else { "different" };
                        self.warn(*node, &format!("repeated with {values} values; as in ROS, the first is used"));
                    }
                    found.truncate(1);
                }
                _ => {}
            }
            tidy.children.extend(found.into_iter().map(|entry| entry.1));
        }
        unknown.into_iter().for_each(|child| self.ignore(child, kind));
        let mut texts = node.children().filter(Node::is_text).filter_map(|child| child.text());
        if let Some(text) = texts.find(|text| text.contains(char::is_alphanumeric)) {
            let start: String = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(40).collect();
            self.warn(node, &format!("the text \"{start}\" inside it is ignored"));
        }
        Ok(tidy)
    }

    /// Whether an element has anything to read. A look that cannot be had is no reason to refuse a robot.
    fn is_usable(&mut self, node: Node<'_, '_>, kind: &Element) -> Result<bool, Error> {
        let shapes = || elements(node).filter(|&child| is(child, "geometry")).flat_map(elements);
        let names = || schema::SHAPES.iter().map(|shape| shape.0);
        let cause = match kind.0 {
            "inertial" | "visual" | "collision" if elements(node).next().is_none() => "it is empty".into(),
            "color" => match self.attributes(node, kind) {
                Ok(_) => return Ok(true),
                Err(_) => format!("rgba=\"{}\" is not a colour", node.attribute("rgba").unwrap_or_default()),
            },
            "visual" | "collision" => {
                match (shapes().find(|&shape| names().any(|name| is(shape, name))), shapes().next()) {
                    (Some(shape), _) if shape.attribute("filename").is_some_and(|name| name.trim().is_empty()) => {
                        "its <mesh> names no file".into()
                    }
                    (Some(_), _) => return Ok(true),
                    (None, Some(shape)) if is(shape, "plane") => "a scenario's [ground] serves for a <plane>".into(),
                    (None, Some(shape)) => {
                        let name = written_name(shape);
                        let hint = suggestion(written_name(shape), names());
                        let cause = format!("<{name}> is not a box, sphere, cylinder, capsule or mesh{hint}");
                        if kind.0 == "collision" {
                            return Err(self.error(shape.parent().unwrap_or(node), &cause));
                        }
                        cause
                    }
                    (None, None) if kind.0 == "collision" && !elements(node).any(|child| is(child, "geometry")) => {
                        return Ok(true);
                    }
                    (None, None) => "it has no shape".into(),
                }
            }
            _ => return Ok(true),
        };
        self.warn(node, &format!("left out, since {cause}"));
        Ok(false)
    }

    /// Names what was left unread in an element that gave friction.
    fn ignore_the_rest(&mut self, node: Node<'_, '_>) {
        for child in elements(node) {
            if self.surfaces.entered.contains(&child.id()) {
                self.ignore_the_rest(child);
            } else if !self.surfaces.read.contains(&child.id()) {
                let tag = format!("<{}> of <{}>", written_name(child), written_name(node));
                self.warnings.add(&(self.place)(child), Subject::Other(tag), "ignored");
            }
        }
    }

    fn ignore(&mut self, node: Node<'_, '_>, parent: &Element) {
        if self.surfaces.entered.contains(&node.id()) {
            return self.ignore_the_rest(node);
        }
        let name = written_name(node);
        let hint = suggestion(name, parent.3.iter().map(|kind| kind.0));
        let is_friction = |name: &str| schema::FRICTION.contains(&name);
        let has_friction = node.descendants().any(|inner| {
            is_friction(inner.tag_name().name()) || inner.attributes().any(|attribute| is_friction(attribute.name()))
        });
        let place = (self.place)(node);
        let tag = Subject::Other(format!("<{name}>"));
        if name == "material" || (name == "texture" && node.attribute("filename").is_none_or(str::is_empty)) {
            // A collision shape's colour, or a texture with no picture: there is nothing to lose.
        } else if let ("gazebo", "robot", true, Some(link)) =
            (name, parent.0, has_friction, node.attribute("reference"))
        {
            let tag = Subject::Other(format!("<gazebo reference=\"{link}\">"));
            self.warnings.add(
                &place,
                tag,
                "ignored; its friction needs the name of a link, and <mu1> directly inside it",
            );
        } else if has_friction {
            self.warnings.add(&place, tag, "ignored, and so is the friction there; a link's <contact> can give it");
        } else if parent.3.iter().any(|kind| kind.0 == "density") && schema::is_standard(name, &schema::ROBOT) {
            self.warn(node, "ignored, since the link has a <density> and no <mass>");
        } else if !hint.is_empty() {
            self.warn(node, &format!("unknown, and ignored{hint}"));
        } else if schema::is_standard(name, &schema::ROBOT) {
            self.warn(node, &format!("ignored, since it does not belong in <{}>", parent.0));
        } else {
            self.warnings.add(&place, tag, "ignored");
        }
    }

    fn attributes(&mut self, node: Node<'_, '_>, kind: &Element) -> Result<Vec<(&'static str, String)>, Error> {
        let plain = || node.attributes().filter(|attribute| attribute.namespace().is_none());
        let written =
            |name: &str| plain().find(|attribute| attribute.name() == name).map(|attribute| attribute.value());
        let has_optional_limits = kind.0 == "limit" && self.version >= Version::OPTIONAL_LIMITS;
        let unknown = || {
            let is_read = move |name: &str| {
                kind.2.iter().any(|known| known.0 == name)
                    || (kind.0, name) == ("origin", "quat_xyzw")
                    || (has_optional_limits && schema::SMOOTHNESS.contains(&name))
            };
            let names = plain().map(|attribute| attribute.name());
            names.filter(move |&name| {
                !is_read(name) && name != crate::xacro::PLACE && !schema::HARMLESS.contains(&(kind.0, name))
            })
        };
        let (mut values, mut guesses) = (Vec::new(), Vec::new());
        for &Attribute(name, value, absent) in kind.2 {
            let text = match (written(name), absent) {
                (None, _) if has_optional_limits => {
                    if name == "lower" {
                        "-inf"
                    } else {
                        "inf"
                    }
                }
                (Some(text), _) | (None, Absent::Means(text)) => text,
                (None, Absent::Guessed(text)) => {
                    guesses.push(format!("{name}=\"{text}\""));
                    text
                }
                (None, Absent::Refused) => {
                    return Err(self.error(node, &format!("`{name}` is missing{}", misspelling(name, unknown()))));
                }
            };
            let refusal = |need| self.error(node, &format!("{name}=\"{text}\" must be {need}"));
            let mended = values::without_slips(text, value);
            values.push((name, values::tidy(mended.as_deref().unwrap_or(text), value).map_err(refusal)?));
            if let Some(mended) = mended {
                self.warn(node, &excerpt(&format!("{name}=\"{text}\" is read as \"{mended}\"")));
            }
        }
        if let Some(text) = written("quat_xyzw").filter(|_| kind.0 == "origin") {
            values[1].1 = self.angles(node, text, &values[1].1)?;
        }
        let bounded =
            node.parent().is_some_and(|joint| ["revolute", "prismatic"].contains(&joint_type(joint).as_str()));
        if kind.0 == "limit" && bounded {
            let missing: Vec<_> = values[..2].iter().filter(|bound| written(bound.0).is_none()).collect();
            // Before 1.2 both are 0 if both are missing, which has a warning of its own.
            if has_optional_limits || missing.len() == 1 {
                guesses
                    .extend(missing.iter().map(|(name, text)| format!("{name}=\"{}\"", text.trim_end_matches("e0"))));
            }
        }
        if has_optional_limits && schema::SMOOTHNESS.iter().any(|name| written(name).is_some()) {
            self.warn(node, "limits on acceleration, deceleration and jerk are not enforced");
        }
        if !guesses.is_empty() {
            self.warn(node, &format!("what is missing is taken as {}", guesses.join(" ")));
        }
        let foreign = node.attributes().filter(|attribute| attribute.namespace().is_some() && kind.0 != "robot");
        for name in unknown().chain(foreign.map(|attribute| &node.document().input_text()[attribute.range_qname()])) {
            match suggestion(name, kind.2.iter().map(|known| known.0)).as_str() {
                "" => self.warnings.add(
                    &(self.place)(node),
                    Subject::Other(format!("`{name}` of <{}>", kind.0)),
                    "ignored",
                ),
                hint => self.warn(node, &format!("`{name}` is unknown, and ignored{hint}")),
            }
        }
        Ok(values)
    }

    /// The angles of an `<origin>` that has a quaternion, given those of its `rpy`.
    fn angles(&mut self, node: Node<'_, '_>, quaternion: &str, rpy: &str) -> Result<String, Error> {
        if self.version < Version::QUATERNIONS && node.has_attribute("rpy") {
            self.warn(node, "`quat_xyzw` needs <robot version=\"1.1\">; as in ROS, `rpy` is used");
            return Ok(rpy.into());
        }
        if self.version < Version::QUATERNIONS {
            self.warn(node, "`quat_xyzw` is used, but ROS ignores it without <robot version=\"1.1\">");
        }
        let refusal = |need| self.error(node, &format!("quat_xyzw=\"{quaternion}\" must {need}"));
        let rotation = values::quaternion(quaternion).ok_or_else(|| refusal("be 4 finite numbers, not all zero"))?;
        if let (true, Some(&[roll, pitch, yaw])) = (node.has_attribute("rpy"), values::numbers(rpy).as_deref())
            && (Rotation3::from_euler_angles(roll, pitch, yaw).matrix() - rotation.matrix()).amax() > 1e-3
        {
            return Err(refusal("agree with `rpy`, or replace it"));
        }
        Ok(values::spell(&values::roll_pitch_yaw(&rotation)))
    }
}
