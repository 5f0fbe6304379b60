//! `[[body]]` tables.

use super::layout::{Array, Fill, Rows};
use super::shape::ShapeTable;
use super::{Color, Files, Instance};
use crate::document::{Node, Problem, Value};
use serde::Deserialize;
use serde::de::IgnoredAny;
use stiction::nalgebra::Vector3;
use stiction::{Body, Mass, Motion, MotionWaypoint, Pose, PrescribedMotion, Shape};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BodyTable {
    name: Option<String>,
    #[serde(rename = "count")]
    _count: IgnoredAny,
    array: Option<Array>,
    fill: Option<Fill>,
    shape: Option<ShapeTable>,
    shapes: Option<Vec<ShapeTable>>,
    mass: Option<f64>,
    density: Option<f64>,
    fixed: bool,
    motion: Option<MotionTable>,
    friction: Option<f64>,
    restitution: f64,
    position: [f64; 3],
    rpy: [f64; 3],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    force: [f64; 3],
    torque: [f64; 3],
    color: Option<Color>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MotionTable {
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    amplitude: [f64; 3],
    angular_amplitude: [f64; 3],
    frequency: f64,
    phase: f64,
    cycles: Option<f64>,
    waypoint: Vec<PoseTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PoseTable {
    time: f64,
    position: Option<[f64; 3]>,
    rpy: Option<[f64; 3]>,
}

impl MotionTable {
    fn trajectory(&self) -> PrescribedMotion {
        let waypoint = |table: &PoseTable| {
            let mut pose = MotionWaypoint::new(table.time);
            (pose.position, pose.rotation) =
                (table.position.map(Into::into), table.rpy.map(|rpy| stiction::pose([0.0; 3], rpy).rotation));
            pose
        };
        let mut trajectory = PrescribedMotion::default();
        trajectory.waypoints = self.waypoint.iter().map(waypoint).collect();
        trajectory.velocity = Motion::new(self.velocity.into(), self.angular_velocity.into());
        trajectory.amplitude = Motion::new(self.amplitude.into(), self.angular_amplitude.into());
        (trajectory.frequency, trajectory.phase, trajectory.cycles) = (self.frequency, self.phase, self.cycles);
        trajectory
    }
}

impl BodyTable {
    fn parts(&self, node: &Node, files: &mut Files<'_>) -> Result<Vec<(Shape, Pose)>, Problem> {
        let mut load = |shape: &ShapeTable, node: &Node| shape.load(node, files).map_err(|problem| problem.at(node));
        match (self.shape.as_ref().zip(node.get("shape")), &self.shapes, node.get("shapes").map(|list| &list.value)) {
            (Some((shape, node)), None, _) => Ok(vec![load(shape, node).map_err(|problem| problem.under("shape"))?]),
            (None, Some(shapes), Some(Value::List(nodes))) => {
                let numbered = shapes.iter().zip(nodes).enumerate();
                numbered
                    .map(|(index, (shape, node))| {
                        load(shape, node).map_err(|problem| problem.under(format!("shapes.{index}")))
                    })
                    .collect()
            }
            _ => Err(Problem::new("it needs either `shape` or `shapes`")),
        }
    }

    fn mass(&self) -> Result<Mass, Problem> {
        match (self.mass, self.density) {
            (Some(mass), Some(density)) => {
                Err(Problem::new(format!("it has both `mass` {mass} and `density` {density}; give one")))
            }
            (Some(amount), _) | (_, Some(amount)) if (self.fixed || self.motion.is_some()) && amount < 0.0 => {
                Err(Problem::new(format!("its `mass` or `density` is negative: {amount}")))
            }
            _ if self.fixed || self.motion.is_some() => Ok(Mass::Fixed),
            (Some(mass), None) => Ok(Mass::Total(mass)),
            (None, Some(density)) => Ok(Mass::Density(density)),
            (None, None) => Err(Problem::new("it needs a `mass` or a `density`, or `fixed = true`")),
        }
    }
}

/// The corners of a box around a body, from its origin, in world axes.
fn corners(body: &Body) -> [Vector3<f64>; 2] {
    let parts = body.parts.iter().map(|part| part.shape.corners(&(body.pose.rotation * part.pose)));
    parts.reduce(|[lower, upper], [low, high]| [lower.inf(&low), upper.sup(&high)]).unwrap_or_default()
}

pub(super) fn read(instance: &Instance<'_>, files: &mut Files<'_>, rows: &mut Rows) -> Result<Body, Problem> {
    let table: BodyTable = instance.scope.read(instance.node)?;
    let name = instance.name(table.name.as_deref().ok_or_else(|| Problem::new("`name` is missing"))?);
    let mut body = Body::compound(name, table.parts(instance.node, files)?, table.mass()?);
    body.friction = table.friction.unwrap_or(body.friction);
    (body.restitution, body.motion) = (table.restitution, table.motion.as_ref().map(MotionTable::trajectory));
    body.pose = stiction::pose(table.position, table.rpy);
    body.velocity = Motion::new(table.velocity.into(), table.angular_velocity.into());
    (body.force, body.torque) = (table.force.into(), table.torque.into());
    body.color = table.color.map(|color| color.0);
    body.pose.translation.vector += match (&table.array, &table.fill) {
        (None, None) => Vector3::zeros(),
        (Some(array), None) => array.offset(instance)?,
        (None, Some(fill)) => fill.offset(instance, corners(&body), rows)?,
        (Some(_), Some(_)) => return Err(Problem::new("it has both an `array` and a `fill`; give one")),
    };
    Ok(body)
}
