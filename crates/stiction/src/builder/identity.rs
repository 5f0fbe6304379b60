//! Working out a model's [`Identity`].
//!
//! Stored snapshots hold it, so it takes only what the user described, and nothing that building works out. Its words
//! and sums are part of their format. Numbers are compared with a tolerance, since rounding differs between processors.

use crate::state::identity::{Identity, Item};
use crate::urdf::{Description, Geometry, JointKind};
use crate::{
    Actuated, Body, Builder, ConnectionKind, Controller, Flexible, Mass, Part, Pose, Robot, SensorKind, Shape, Vector,
};
use std::collections::HashMap;
use std::sync::Arc;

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
    let mount = robot.mount.as_deref().unwrap_or_default();
    let without = robot.without.join(" ");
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
}
