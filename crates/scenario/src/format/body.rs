//! `[[body]]` tables.

use super::later::{Either, Later};
use super::layout::{Array, Fill, Rows};
use super::material::default_friction;
use super::shape::ShapeTable;
use super::visual::{self, VisualTable};
use super::{Color, Files, Instance};
use crate::document::{Node, Problem, Value};
use schemars::JsonSchema;
use serde::Deserialize;
use stiction::nalgebra::{Matrix3, Vector3};
use stiction::{Body, Mass, Motion, MotionWaypoint, Part, PrescribedMotion};

/// A body has at most one of each two.
pub(super) const ALTERNATIVES: [[&str; 2]; 3] = [["mass", "density"], ["shape", "shapes"], ["array", "fill"]];

/// A rigid body.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BodyTable {
    /// Unique among bodies and robots.
    name: String,
    /// Makes this many copies, named `NAME0`, `NAME1` and so on. In each, `i` is its index.
    #[serde(default, rename = "count")]
    _count: Later<usize>,
    /// Lays the copies out on a lattice.
    array: Option<Array>,
    /// Packs the copies into a region, nearly touching and slightly at random.
    fill: Option<Fill>,
    /// Its one shape. It needs this or `shapes`.
    shape: Option<ShapeTable>,
    /// Its several shapes. Where they overlap, each counts in full for the mass.
    shapes: Option<Vec<ShapeTable>>,
    /// In kg, of uniform density. A body needs this or `density`, unless it is fixed or has a `motion`.
    mass: Option<f64>,
    /// In kg/m³.
    density: Option<f64>,
    /// In its own frame, in metres, in place of its shapes'.
    center_of_mass: Option<[f64; 3]>,
    /// About its centre of mass, in its own axes, in kg·m², in place of its shapes'.
    inertia: Option<InertiaTable>,
    /// What it looks like, in place of its shapes: a mesh file, a shape, or a list of shapes.
    #[serde(default, rename = "visual")]
    _visual: Later<Either<String, Either<VisualTable, Vec<VisualTable>>>>,
    /// It never moves. Two things that cannot move never collide.
    #[serde(default)]
    fixed: bool,
    /// It moves as it is told, whatever pushes on it.
    motion: Option<MotionTable>,
    /// Coulomb's coefficient. A pair uses the geometric mean of its two values.
    #[serde(default = "default_friction")]
    friction: f64,
    /// From 0 to 1. A pair uses the larger of its two values.
    #[serde(default)]
    restitution: f64,
    /// The largest torque against rolling, over the normal force, in metres. A pair uses the larger of its two values.
    #[serde(default)]
    rolling_friction: f64,
    /// The same against twisting about the normal.
    #[serde(default)]
    torsional_friction: f64,
    /// Of its frame in the world, in metres.
    #[serde(default)]
    position: [f64; 3],
    /// Roll, pitch and yaw about fixed axes, in radians.
    #[serde(default)]
    rpy: [f64; 3],
    /// Of its origin, in world axes, in m/s.
    #[serde(default)]
    velocity: [f64; 3],
    /// In world axes, in rad/s.
    #[serde(default)]
    angular_velocity: [f64; 3],
    /// Constant, at the centre of mass, in world axes, in N.
    #[serde(default)]
    force: [f64; 3],
    /// Constant, in world axes, in N·m.
    #[serde(default)]
    torque: [f64; 3],
    /// From a palette by default.
    color: Option<Color>,
}

/// The moments `[xx, yy, zz]`; those and the products, as `[xx, yy, zz, xy, xz, yz]`; or the whole matrix.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected three moments, six entries (xx, yy, zz, xy, xz, yz), or three rows of three")]
enum InertiaTable {
    Moments([f64; 3]),
    Entries([f64; 6]),
    Matrix([[f64; 3]; 3]),
}

impl From<InertiaTable> for Matrix3<f64> {
    fn from(table: InertiaTable) -> Self {
        match table {
            InertiaTable::Moments(moments) => Self::from_diagonal(&moments.into()),
            InertiaTable::Entries([xx, yy, zz, xy, xz, yz]) => Self::new(xx, xy, xz, xy, yy, yz, xz, yz, zz),
            InertiaTable::Matrix(rows) => rows.into(),
        }
    }
}

/// The sum of a drift, a wave and waypoints, in world axes and about the body's origin.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MotionTable {
    /// A steady drift, in m/s.
    #[serde(default)]
    velocity: [f64; 3],
    /// A steady turning, in rad/s.
    #[serde(default)]
    angular_velocity: [f64; 3],
    /// Of the wave amplitude·(sin(2π·frequency·t + phase) − sin(phase)), in metres.
    #[serde(default)]
    amplitude: [f64; 3],
    /// Of the same wave in turning, in radians.
    #[serde(default)]
    angular_amplitude: [f64; 3],
    /// In Hz.
    #[serde(default)]
    frequency: f64,
    /// In radians. With "-pi/2" the wave starts at rest.
    #[serde(default)]
    phase: f64,
    /// The wave stops where it is after this many periods. By default it never does.
    cycles: Option<f64>,
    /// Poses to reach in straight lines.
    #[serde(default)]
    waypoint: Vec<PoseTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PoseTable {
    /// When the body arrives, in seconds.
    time: f64,
    /// In the world, in metres. By default it keeps its earlier one.
    position: Option<[f64; 3]>,
    /// Roll, pitch and yaw about fixed axes, in radians. By default it keeps its earlier ones.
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
    fn parts(&self, node: &Node, files: &mut Files<'_>) -> Result<Vec<Part>, Problem> {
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
    let name = instance.name(&table.name);
    let mut body = Body::compound(name, table.parts(instance.node, files)?, table.mass()?);
    (body.center_of_mass, body.inertia) = (table.center_of_mass.map(Into::into), table.inertia.map(Into::into));
    body.painted_visuals = visual::read(instance, files).map_err(|problem| problem.under("visual"))?;
    body.friction = table.friction;
    (body.rolling_friction, body.torsional_friction) = (table.rolling_friction, table.torsional_friction);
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
