//! What tells one model's states from another's.
//!
//! Stored snapshots hold it, so it takes only what the user described, and nothing that building works out. Its words
//! and sums are part of their format. Numbers are compared with a tolerance, since rounding differs between processors.

use crate::urdf::{Description, Geometry, JointKind};
use crate::{
    Actuated, Body, Builder, ConnectionKind, Controller, Flexible, Mass, Part, Pose, Robot, SensorKind, Shape, Vector,
};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use stiction_input::stable_hash;

/// As a share of a mass or a size. Mesh files hold seven digits.
const TOLERANCE: f64 = 1e-6;

/// A body, a robot, a connection or a sensor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    /// Its kind and its name, as errors give them.
    pub label: String,
    /// A hash of the words for its parts.
    pub structure: u64,
    /// Its mass or its density, whichever was given.
    pub mass: f64,
    /// A weighted sum of its lengths.
    pub size: f64,
}

/// A model's items, in the order of their shares of a state.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Identity {
    pub items: Arc<Vec<Item>>,
}

impl Item {
    fn new(label: String, words: &str) -> Self {
        Self { label, structure: stable_hash(words.bytes()), mass: 0.0, size: 0.0 }
    }

    fn difference(&self, here: &Self) -> Option<String> {
        let differ = |first: f64, second: f64| (first - second).abs() > TOLERANCE * second.abs();
        let Self { label, structure, mass, size } = self;
        if *structure != here.structure {
            Some(format!("its {label} is of another kind, or has other parts"))
        } else if differ(*mass, here.mass) {
            Some(format!("the mass or density of {label} is {mass} there, and {} here", here.mass))
        } else {
            differ(*size, here.size).then(|| format!("its {label} has other sizes"))
        }
    }
}

/// The weights differ, so that two lengths cannot change places unnoticed.
fn weighted(lengths: impl IntoIterator<Item = Vector>) -> f64 {
    let lengths = lengths.into_iter().flat_map(<[f64; 3]>::from);
    lengths.enumerate().map(|(index, length)| length.abs() * (1.0 + (index % 7) as f64 / 7.0)).sum()
}

fn extent(points: &[Vector]) -> Vector {
    let corners = points
        .iter()
        .map(|&point| [point; 2])
        .reduce(|[lower, upper], [low, high]| [lower.inf(&low), upper.sup(&high)]);
    corners.map_or(Vector::zeros(), |[lower, upper]| upper - lower)
}

fn body(body: &Body) -> Item {
    let (kind, mass) = match body.mass {
        Mass::Total(mass) => ("mass", mass),
        Mass::Density(density) => ("density", density),
        Mass::Fixed => (if body.motion.is_some() { "prescribed" } else { "fixed" }, 0.0),
    };
    let word = |part: &Part| match part.shape {
        Shape::Plane => " plane",
        Shape::Sphere { .. } => " sphere",
        Shape::Box { .. } => " box",
        Shape::Capsule { .. } => " capsule",
        Shape::Cylinder { .. } => " cylinder",
        Shape::Ellipsoid { .. } => " ellipsoid",
        Shape::Hull(_) => " hull",
        Shape::Dish(_) => " dish",
        Shape::Thread(_) => " thread",
        Shape::Mesh(_) => " mesh",
        Shape::Heightfield(_) => " heightfield",
        _ => " field",
    };
    let lengths = body.parts.iter().flat_map(|Part { shape, pose, .. }| {
        // A plane has no size, and the thickness of an open mesh is not the user's.
        let is_sheet = matches!(shape, Shape::Plane) || matches!(shape, Shape::Mesh(mesh) if mesh.repairs().is_sheet());
        let [lower, upper] = shape.corners(&Pose::identity());
        [if is_sheet { Vector::zeros() } else { upper - lower }, pose.translation.vector]
    });
    let words: String = std::iter::once(kind).chain(body.parts.iter().map(word)).collect();
    Item {
        mass,
        size: weighted(lengths.chain(body.center_of_mass)),
        ..Item::new(format!("body \"{}\"", body.name), &words)
    }
}

/// What all copies of a robot share.
fn description(description: &Description) -> Item {
    let (mut words, mut lengths) = (String::new(), Vec::new());
    for link in description.links.iter().filter(|link| !link.implied) {
        words += &format!("|{} {}", link.name, link.collisions.len());
        lengths.extend(link.collisions.iter().map(|part| match &part.geometry {
            Geometry::Sphere { radius } => Vector::repeat(*radius),
            Geometry::Box { size } | Geometry::Ellipsoid { size } => *size,
            Geometry::Capsule { radius, length } | Geometry::Cylinder { radius, length } => {
                Vector::new(*radius, *radius, *length)
            }
            Geometry::Mesh(mesh) => extent(&mesh.vertices),
            _ => Vector::zeros(),
        }));
    }
    for joint in &description.joints {
        let kind = match joint.kind {
            JointKind::Fixed => "fixed",
            JointKind::Prismatic => "slides",
            _ => "turns",
        };
        words += &format!("|{} {kind} {}", joint.name, joint.parent);
        lengths.push(joint.origin.translation.vector);
    }
    Item { mass: description.mass(), size: weighted(lengths), ..Item::new(String::new(), &words) }
}

fn robot(robot: &Robot, shared: &Item) -> Item {
    let controlled = match &robot.controller {
        Some(Controller::Cartesian(controller)) => {
            let frame = controller.in_base_frame.then(|| "in its base".to_owned());
            Vec::from_iter(controller.links().map(|own| own.link).chain(frame)).join("|")
        }
        _ => String::new(),
    };
    let (mount, without) = (robot.mount.as_deref().unwrap_or_default(), robot.without.join(" "));
    let words = format!("{} {}|{mount}|{without}|{controlled}", shared.structure, robot.floating);
    Item { mass: shared.mass, size: shared.size, ..Item::new(format!("robot \"{}\"", robot.name), &words) }
}

fn flexible(Flexible { name, mesh, density, .. }: &Flexible) -> Item {
    let words = format!("{} {}", mesh.nodes.len(), mesh.elements.len());
    Item { mass: *density, size: weighted([extent(&mesh.nodes)]), ..Item::new(format!("flexible \"{name}\""), &words) }
}

impl Identity {
    pub fn of(builder: &Builder) -> Self {
        let (mut items, mut descriptions): (Vec<_>, _) = (builder.bodies.iter().map(body).collect(), HashMap::new());
        for own in &builder.robots {
            let shared = descriptions.entry(Arc::as_ptr(&own.description));
            items.push(robot(own, shared.or_insert_with(|| description(&own.description))));
        }
        items.extend(builder.ground.map(|_| Item::new("a ground".into(), "")));
        items.extend(builder.flexibles.iter().map(flexible));
        items.extend(builder.connections.iter().map(|connection| {
            let kind = match connection.kind {
                ConnectionKind::Point => "point",
                ConnectionKind::Hinge { .. } => "hinge",
                ConnectionKind::Weld => "weld",
                ConnectionKind::Spring { .. } => "spring",
            };
            let to = connection.to.as_deref().unwrap_or_default();
            Item::new(connection.label(), &format!("{kind}|{}|{to}", connection.body))
        }));
        items.extend(builder.tendons.iter().map(|tendon| {
            let joints: String = tendon.joints.iter().map(|joint| format!("|{}", joint.0)).collect();
            Item::new(format!("tendon \"{}\"", tendon.name), &joints)
        }));
        items.extend(builder.actuators.iter().map(|actuator| {
            let on = match &actuator.on {
                Actuated::Joint(on)
                | Actuated::Tendon(on)
                | Actuated::Site { site: on, .. }
                | Actuated::Ball { joint: on, .. } => on,
                Actuated::Nothing => "",
            };
            Item::new(format!("actuator \"{}\"", actuator.name), on)
        }));
        items.extend(builder.sensors.iter().filter_map(|sensor| {
            let kind = match sensor.kind {
                SensorKind::Wrench => "wrench",
                SensorKind::Imu => "imu",
                SensorKind::Ray { .. } => "ray",
                SensorKind::Measurement(_) => "measurement",
                // A state fits a model with any cameras.
                SensorKind::Camera(_) => return None,
            };
            Some(Item::new(format!("sensor \"{}\"", sensor.name), &format!("{kind}|{}", sensor.body)))
        }));
        // They count among the bodies, which a state names by their places.
        items.extend(builder.sites.iter().map(|site| Item::new(format!("site \"{}\"", site.name), &site.body)));
        Self { items: items.into() }
    }

    /// The first way in which this, a state's, is not that of the model `here`.
    pub fn difference(&self, here: &Self) -> Option<String> {
        if Arc::ptr_eq(&self.items, &here.items) {
            return None;
        }
        let pairs = || self.items.iter().zip(here.items.iter());
        if self.items.len() == here.items.len() && pairs().all(|(there, here)| there.label == here.label) {
            return pairs().find_map(|(there, here)| there.difference(here));
        }
        let only_in = |first: &Self, second: &Self| {
            let known: HashSet<&str> = second.items.iter().map(|item| item.label.as_str()).collect();
            first.items.iter().find(|item| !known.contains(item.label.as_str())).map(|item| item.label.clone())
        };
        (only_in(self, here).map(|label| format!("it has {label}, which this one lacks")))
            .or_else(|| only_in(here, self).map(|label| format!("it lacks {label}")))
            .or_else(|| Some("it has the same things in another order".into()))
    }
}
