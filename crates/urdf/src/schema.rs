//! The elements and attributes of URDF that bear on a simulation.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Text,
    JointType,
    /// So many finite numbers.
    Numbers(usize),
    /// So many finite numbers, none negative.
    Sizes(usize),
    /// One number, which may be infinite.
    Bound,
    /// Three factors, or one for all.
    Scale,
    /// Three or four channels.
    Color,
}
use Value::{Bound, Color, JointType, Numbers, Scale, Sizes, Text};

/// What it means when an attribute is left out.
#[derive(Clone, Copy)]
pub(crate) enum Absent {
    Refused,
    Means(&'static str),
    /// A guess, which gets a warning.
    Guessed(&'static str),
}
use Absent::{Guessed, Means, Refused};

pub(crate) struct Attribute(pub &'static str, pub Value, pub Absent);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Count {
    Optional,
    Required,
    /// If it is left out, it is read as if it had no attributes.
    Expected,
    Any,
}
use Count::{Any, Expected, Optional, Required};

pub(crate) struct Element(pub &'static str, pub Count, pub &'static [Attribute], pub &'static [Element]);

pub(crate) const JOINT_TYPES: &[&str] =
    &["fixed", "revolute", "continuous", "prismatic", "planar", "spherical", "floating"];

const NAME: Attribute = Attribute("name", Text, Refused);
const LABEL: &[Attribute] = &[Attribute("name", Text, Means(""))];
const ORIGIN: Element = Element(
    "origin",
    Optional,
    &[Attribute("xyz", Numbers(3), Means("0 0 0")), Attribute("rpy", Numbers(3), Means("0 0 0"))],
    &[],
);
const ROUND: &[Attribute] = &[Attribute("radius", Sizes(1), Refused), Attribute("length", Sizes(1), Refused)];
pub(crate) const SHAPES: &[Element] = &[
    Element("box", Optional, &[Attribute("size", Sizes(3), Refused)], &[]),
    Element("sphere", Optional, &[Attribute("radius", Sizes(1), Refused)], &[]),
    Element("cylinder", Optional, ROUND, &[]),
    Element("capsule", Optional, ROUND, &[]),
    Element("mesh", Optional, &[Attribute("filename", Text, Refused), Attribute("scale", Scale, Means("1 1 1"))], &[]),
];
const GEOMETRY: Element = Element("geometry", Required, &[], SHAPES);
const LOOK: &[Element] = &[
    Element("color", Optional, &[Attribute("rgba", Color, Refused)], &[]),
    Element("texture", Optional, &[Attribute("filename", Text, Means(""))], &[]),
];
const MOMENTS: &[Attribute] = &[
    Attribute("ixx", Numbers(1), Guessed("0")),
    Attribute("ixy", Numbers(1), Means("0")),
    Attribute("ixz", Numbers(1), Means("0")),
    Attribute("iyy", Numbers(1), Guessed("0")),
    Attribute("iyz", Numbers(1), Means("0")),
    Attribute("izz", Numbers(1), Guessed("0")),
];
const AMOUNT: &[Attribute] = &[Attribute("value", Sizes(1), Refused)];
const MASS: Element = Element("mass", Required, AMOUNT, &[]);
/// Isaac Gym's `<inertial>` with no mass, which leaves all else to the link's shapes.
pub(crate) const BY_DENSITY: Element = Element("inertial", Optional, &[], &[Element("density", Required, AMOUNT, &[])]);
const LINK: Element = Element(
    "link",
    Any,
    &[NAME],
    &[
        Element("inertial", Optional, &[], &[ORIGIN, MASS, Element("inertia", Expected, MOMENTS, &[])]),
        Element("visual", Any, &[], &[ORIGIN, GEOMETRY, Element("material", Optional, LABEL, LOOK)]),
        Element("collision", Any, LABEL, &[ORIGIN, GEOMETRY]),
    ],
);
const LIMITS: &[Attribute] = &[
    Attribute("lower", Bound, Means("0")),
    Attribute("upper", Bound, Means("0")),
    Attribute("effort", Bound, Means("0")),
    Attribute("velocity", Bound, Means("0")),
];
const DYNAMICS: &[Attribute] =
    &[Attribute("damping", Sizes(1), Means("0")), Attribute("friction", Sizes(1), Means("0"))];
const MIMIC: &[Attribute] = &[
    Attribute("joint", Text, Refused),
    Attribute("multiplier", Numbers(1), Means("1")),
    Attribute("offset", Numbers(1), Means("0")),
];
const JOINT: Element = Element(
    "joint",
    Any,
    &[NAME, Attribute("type", JointType, Refused)],
    &[
        ORIGIN,
        Element("parent", Required, &[Attribute("link", Text, Refused)], &[]),
        Element("child", Required, &[Attribute("link", Text, Refused)], &[]),
        Element("axis", Optional, &[Attribute("xyz", Numbers(3), Guessed("1 0 0"))], &[]),
        Element("limit", Optional, LIMITS, &[]),
        Element("dynamics", Optional, DYNAMICS, &[]),
        Element("mimic", Optional, MIMIC, &[]),
    ],
);
pub(crate) const ROBOT: Element =
    Element("robot", Required, LABEL, &[LINK, JOINT, Element("material", Any, LABEL, LOOK)]);

/// URDF 1.2's further attributes of `<limit>`.
pub(crate) const SMOOTHNESS: &[&str] = &["acceleration", "deceleration", "jerk"];

/// What exporters leave in a fixed joint, where it means nothing.
pub(crate) const ONLY_FOR_MOVING_JOINTS: &[&str] =
    &["axis", "limit", "dynamics", "mimic", "calibration", "safety_controller", "joint_properties"];

/// Attributes, by their element, that say nothing about a simulation.
pub(crate) const HARMLESS: &[(&str, &str)] = &[("robot", "version"), ("visual", "name"), ("geometry", "name")];

/// Other simulators' names for a surface's coefficient of friction.
pub(crate) const FRICTION: &[&str] = &["mu", "mu1", "mu2", "lateral_friction", "mu_static", "mu_dynamic"];

/// Whether URDF has such an element anywhere.
pub(crate) fn is_standard(tag: &str, within: &Element) -> bool {
    within.3.iter().any(|element| element.0 == tag || is_standard(tag, element))
}
