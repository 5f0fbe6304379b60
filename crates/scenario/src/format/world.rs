//! The top of a scenario file.

use super::body::BodyTable;
use super::connection::{ClosureTable, SpringTable};
use super::flexible::FlexibleTable;
use super::later::Later;
use super::material::default_friction;
use super::pair::PairTable;
use super::recording::RecordingTable;
use super::robot::RobotTable;
use super::sensor::SensorTable;
use super::site::{KeyframeTable, SiteTable};
use super::solver::SolverTable;
use super::transmission::{ActuatorTable, TendonTable};
use crate::checks::CheckTable;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use stiction::{Builder, Camera, Ground};

/// A scenario for Stiction. Units are SI, z is up, and paths are relative to the file. Wherever a number belongs, a
/// string is an expression, such as "pi / 2".
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Stiction scenario")]
pub(super) struct World {
    /// The version of the format; 1 by default.
    #[serde(default, rename = "format")]
    #[schemars(range(min = 1, max = 1))]
    _format: Later<u64>,
    /// For `random` and for fills; 0 by default.
    #[serde(default, rename = "seed")]
    _seed: Later<u64>,
    /// Named numbers for expressions. Each may use those before it.
    #[serde(default, rename = "parameters")]
    _parameters: Later<BTreeMap<String, f64>>,
    /// Seconds to run.
    pub duration: f64,
    /// The length of a step, in seconds. An MJCF file's takes the place of the default, as does its gravity.
    #[serde(default = "default_step")]
    step: f64,
    /// In m/s².
    #[serde(default = "default_gravity")]
    gravity: [f64; 3],
    /// From 0 to 0.5: the share by which the first kick after a reset is shortened. 0.5 makes positions in free fall
    /// exact. All else runs as with 0.
    #[serde(default = "default_theta")]
    theta: f64,
    /// A bound on each sub-step's estimated error, in rad or m, from 1e-12 to 1. Steps are divided until they meet it.
    /// None by default.
    accuracy: Option<f64>,
    /// The contacts that are kept of a concave pair.
    #[serde(default = "default_contact_cap")]
    contact_cap: usize,
    /// The contact solver.
    #[serde(default)]
    solver: SolverTable,
    /// The plane z = 0, named `ground`. Without this table there is none.
    ground: Option<GroundTable>,
    /// The recording's first view. By default it takes in all bodies.
    pub camera: Option<CameraTable>,
    /// What the recording plots, and shows first.
    pub recording: Option<RecordingTable>,
    /// Rigid bodies.
    #[serde(default, rename = "body")]
    _body: Vec<Later<BodyTable>>,
    /// Elastic bodies.
    #[serde(default, rename = "flexible")]
    _flexible: Vec<Later<FlexibleTable>>,
    /// Robots, from URDF, xacro or MJCF files.
    #[serde(default, rename = "robot")]
    _robot: Vec<Later<RobotTable>>,
    /// Named frames on bodies and links.
    #[serde(default, rename = "site")]
    _site: Vec<Later<SiteTable>>,
    /// Named states to start from.
    #[serde(default, rename = "keyframe")]
    _keyframe: Vec<Later<KeyframeTable>>,
    /// Loop closures.
    #[serde(default, rename = "closure")]
    _closure: Vec<Later<ClosureTable>>,
    /// Springs and dampers.
    #[serde(default, rename = "spring")]
    _spring: Vec<Later<SpringTable>>,
    /// Lengths that couple joints.
    #[serde(default, rename = "tendon")]
    _tendon: Vec<Later<TendonTable>>,
    /// Forces on joints and tendons, in the order of the control.
    #[serde(default, rename = "actuator")]
    _actuator: Vec<Later<ActuatorTable>>,
    /// Rules for how particular bodies meet. Where two disagree, the later wins.
    #[serde(default, rename = "pair")]
    _pair: Vec<Later<PairTable>>,
    /// Sensors.
    #[serde(default, rename = "sensor")]
    _sensor: Vec<Later<SensorTable>>,
    /// Named sets for pairs. A member is a body, a link, a robot, an earlier group, or shapes of those as `NAME:SHAPE`, and `*` stands for any text.
    #[serde(default, rename = "groups")]
    _groups: Later<BTreeMap<String, Vec<String>>>,
    /// What a good run looks like.
    #[serde(default, rename = "check")]
    _check: Vec<Later<CheckTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GroundTable {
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
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CameraTable {
    /// Its position, in metres.
    eye: [f64; 3],
    /// The point that it looks at, in metres.
    target: [f64; 3],
}

impl From<CameraTable> for Camera {
    fn from(CameraTable { eye, target }: CameraTable) -> Self {
        Self::new(eye, target)
    }
}

fn default_step() -> f64 {
    Builder::default().step
}

fn default_gravity() -> [f64; 3] {
    Builder::default().gravity.into()
}

fn default_theta() -> f64 {
    Builder::default().theta
}

fn default_contact_cap() -> usize {
    Builder::default().contact_cap
}

impl World {
    pub fn builder(&self) -> Builder {
        let mut builder = Builder::default();
        (builder.step, builder.gravity, builder.theta) = (self.step, self.gravity.into(), self.theta);
        builder.accuracy = self.accuracy;
        (builder.contact_cap, builder.solver) = (self.contact_cap, self.solver.settings());
        builder.ground = self.ground.as_ref().map(|table| {
            let mut ground = Ground::new(table.friction);
            ground.restitution = table.restitution;
            (ground.rolling_friction, ground.torsional_friction) = (table.rolling_friction, table.torsional_friction);
            ground
        });
        builder
    }
}
