//! What a check can measure.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use stiction::nalgebra::Vector3;
use stiction::{BodyId, BodyKind, ConnectionId, JointId, Model, SensorId, Simulation, StepReport};

type WorldMeasure = fn(&Simulation, &StepReport) -> f64;
type BodyMeasure = fn(&Simulation, BodyId) -> f64;
type ConnectionMeasure = fn(&Simulation, ConnectionId) -> f64;
type JointMeasure = fn(&Simulation, JointId) -> f64;

const WORLD: &[(&str, WorldMeasure)] = &[
    ("time", |simulation, _| simulation.time()),
    ("penetration", |_, report| report.penetration),
    ("residual", |_, report| report.residual),
    ("contacts", |_, report| report.contacts as f64),
    ("substeps", |_, report| report.substeps as f64),
    ("unresolved", |_, report| f64::from(!report.resolved)),
    ("correction", |_, report| report.correction),
    ("kinetic_energy", |simulation, _| simulation.kinetic_energy()),
    ("energy", |simulation, _| simulation.kinetic_energy() + simulation.potential_energy()),
];

const BODY: &[(&str, BodyMeasure)] = &[
    ("x", |simulation, body| simulation.pose(body).translation.x),
    ("y", |simulation, body| simulation.pose(body).translation.y),
    ("z", |simulation, body| simulation.pose(body).translation.z),
    ("vx", |simulation, body| simulation.velocity(body).linear.x),
    ("vy", |simulation, body| simulation.velocity(body).linear.y),
    ("vz", |simulation, body| simulation.velocity(body).linear.z),
    ("wx", |simulation, body| simulation.velocity(body).angular.x),
    ("wy", |simulation, body| simulation.velocity(body).angular.y),
    ("wz", |simulation, body| simulation.velocity(body).angular.z),
    ("speed", |simulation, body| simulation.velocity(body).linear.norm()),
    ("spin", |simulation, body| simulation.velocity(body).angular.norm()),
    ("tilt", |simulation, body| {
        let axis = simulation.pose(body).rotation.matrix().column(2).into_owned();
        axis.xy().norm().atan2(axis.z)
    }),
];

const FLEXIBLE: &[(&str, BodyMeasure)] = &[
    ("volume_ratio", Simulation::volume_ratio),
    ("strain", Simulation::strain),
    ("bottom", |simulation, body| simulation.nodes(body).map(|node| node.z).reduce(f64::min).unwrap_or(f64::NAN)),
];

const FORCE: &[(&str, usize)] = &[("fx", 0), ("fy", 1), ("fz", 2)];

const JOINT: &[(&str, JointMeasure)] =
    &[("q", Simulation::joint_position), ("v", Simulation::joint_velocity), ("effort", Simulation::joint_effort)];

const CONNECTION: &[(&str, ConnectionMeasure)] = &[
    ("gap", Simulation::connection_gap),
    ("force", |simulation, connection| simulation.connection_wrench(connection).linear.norm()),
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Quantity {
    World(WorldMeasure),
    Body(BodyMeasure, BodyId),
    /// One coordinate of its net contact force.
    Force(usize, BodyId),
    Joint(JointMeasure, JointId),
    Connection(ConnectionMeasure, ConnectionId),
    /// One of its channels.
    Sensor(SensorId, usize),
    /// One coordinate of the first body's origin in the second's frame.
    Relative(usize, BodyId, BodyId),
    /// A body's rotation about the world's z axis so far, in turns.
    Turns(BodyId, f64),
}

/// The end of a step.
pub(crate) struct Moment<'a> {
    simulation: &'a Simulation,
    report: &'a StepReport,
    /// Those of all bodies come from one pass over the contacts.
    forces: OnceCell<Vec<Vector3<f64>>>,
}

impl<'a> Moment<'a> {
    pub fn new(simulation: &'a Simulation, report: &'a StepReport) -> Self {
        Self { simulation, report, forces: OnceCell::new() }
    }
}

/// A model's names. Its own search takes time in proportion to their number, and a check may name each of many copies.
pub(crate) struct Directory<'a> {
    pub model: &'a Model,
    /// Of the bodies and the robots.
    pub owners: HashSet<&'a str>,
    joints: HashMap<&'a str, JointId>,
    connections: HashMap<&'a str, ConnectionId>,
    sensors: HashMap<&'a str, SensorId>,
}

impl<'a> Directory<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            owners: model.bodies().map(|body| model.body_owner_name(body)).collect(),
            joints: model.joints().map(|joint| (model.joint_name(joint), joint)).collect(),
            connections: model
                .connections()
                .map(|connection| (model.connection_name(connection), connection))
                .collect(),
            sensors: model.sensors().map(|sensor| (model.sensor_name(sensor), sensor)).collect(),
        }
    }
}

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

impl Quantity {
    /// `BODY.MEASURE`, `BODY.x_in.BODY`, `ROBOT.JOINT.MEASURE`, `CLOSURE.MEASURE`, `SENSOR.CHANNEL`, or a measure of the whole world. `parameters` are
    /// offered too when the name is unknown.
    pub fn named<'a>(
        name: &str,
        Directory { model, joints, connections, sensors, .. }: &Directory<'_>,
        parameters: impl Iterator<Item = &'a str>,
    ) -> Result<Self, stiction::Error> {
        let relative = [".x_in.", ".y_in.", ".z_in."]
            .into_iter()
            .enumerate()
            .find_map(|(axis, infix)| Some((axis, name.split_once(infix)?)));
        if let Some((axis, (body, frame))) = relative {
            return Ok(Self::Relative(axis, model.body(body)?, model.body(frame)?));
        }
        let Some((owner, measure)) = name.rsplit_once('.') else {
            let unknown =
                || stiction::Error::unknown("quantity", name, parameters.chain(WORLD.iter().map(|entry| entry.0)));
            return find(WORLD, name).map(Self::World).ok_or_else(unknown);
        };
        if let Some(&sensor) = sensors.get(owner) {
            let channels = model.sensor_kind(sensor).channels();
            let channel = channels.iter().position(|&known| known == measure);
            return channel
                .map(|channel| Self::Sensor(sensor, channel))
                .ok_or_else(|| stiction::Error::unknown("channel", measure, channels.iter().copied()));
        } else if let Some(measure) = find(CONNECTION, measure) {
            return Ok(Self::Connection(
                measure,
                connections.get(owner).map_or_else(|| model.connection(owner), |&found| Ok(found))?,
            ));
        } else if let Some(axis) = find(FORCE, measure) {
            return Ok(Self::Force(axis, model.body(owner)?));
        } else if let Some(found) = find(FLEXIBLE, measure) {
            let body = model.body(owner)?;
            return match model.body_kind(body) {
                BodyKind::Flexible => Ok(Self::Body(found, body)),
                _ => Err(stiction::Error::new(format!(
                    "only a flexible body has a `{measure}`, and \"{owner}\" is rigid"
                ))),
            };
        }
        match (find(BODY, measure), find(JOINT, measure)) {
            _ if measure == "turns" => Ok(Self::Turns(model.body(owner)?, 0.0)),
            (Some(measure), _) => Ok(Self::Body(measure, model.body(owner)?)),
            (_, Some(measure)) => {
                Ok(Self::Joint(measure, joints.get(owner).map_or_else(|| model.joint(owner), |&found| Ok(found))?))
            }
            _ => Err(stiction::Error::unknown(
                "measure",
                measure,
                BODY.iter()
                    .chain(FLEXIBLE)
                    .map(|entry| entry.0)
                    .chain(JOINT.iter().map(|entry| entry.0))
                    .chain(["fx", "fy", "fz", "turns", "gap", "force"]),
            )),
        }
    }

    /// Follows one step, for a quantity that adds up over the whole run.
    pub fn accumulate(&mut self, simulation: &Simulation) {
        if let Self::Turns(body, turns) = self {
            *turns += simulation.velocity(*body).angular.z * simulation.model().step() / std::f64::consts::TAU;
        }
    }

    pub fn measure(&self, Moment { simulation, report, forces }: &Moment<'_>) -> f64 {
        match *self {
            Self::Force(axis, body) => forces.get_or_init(|| simulation.contact_forces())[body.index()][axis],
            Self::World(measure) => measure(simulation, report),
            Self::Body(measure, body) => measure(simulation, body),
            Self::Joint(measure, joint) => measure(simulation, joint),
            Self::Relative(axis, body, frame) => {
                simulation.pose(frame).inv_mul(&simulation.pose(body)).translation.vector[axis]
            }
            Self::Turns(_, turns) => turns,
            Self::Connection(measure, connection) => measure(simulation, connection),
            Self::Sensor(sensor, channel) => simulation.reading(sensor)[channel],
        }
    }
}
