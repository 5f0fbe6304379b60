//! Time series: the solver's figures under `plots/`, and the joints under `joints/` and `efforts/`.

use super::{Sent, part, times};
use crate::LEAST_RESIDUAL;
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::{Scalars, SeriesLines};
use re_sdk_types::datatypes::Rgba32;
use stiction::{JointId, Model, Simulation, StepReport};

const COLORS: [[u8; 3]; 8] = [
    [80, 160, 255],
    [255, 150, 60],
    [90, 210, 110],
    [240, 90, 100],
    [180, 140, 250],
    [240, 210, 70],
    [70, 210, 210],
    [240, 130, 200],
];

type Measure = fn(&Simulation, &StepReport) -> f64;

/// Each series' path, and how to measure it.
const SERIES: [(&str, Measure); 7] = [
    ("plots/residual", |_, report| report.residual.max(LEAST_RESIDUAL).log10()),
    ("plots/iterations", |_, report| report.iterations as f64),
    ("plots/step_time", |_, report| report.times.total().as_secs_f64() * 1e6),
    ("plots/contacts", |_, report| report.contacts as f64),
    ("plots/penetration", |_, report| report.penetration * 1e6),
    ("plots/energy/kinetic", |simulation, _| simulation.kinetic_energy()),
    ("plots/energy/total", |simulation, _| simulation.kinetic_energy() + simulation.potential_energy()),
];

/// The joints of one robot, as three entities with a series for each joint.
struct RobotSeries {
    name: String,
    joints: Vec<JointId>,
    positions: Vec<f64>,
    targets: Vec<f64>,
    efforts: Vec<f64>,
}

pub(super) struct Plots {
    times: Vec<f64>,
    series: [Vec<f64>; SERIES.len()],
    robots: Vec<RobotSeries>,
}

pub(super) fn color(index: usize, brightness: f32) -> Rgba32 {
    let [red, green, blue] = COLORS[index % COLORS.len()].map(|channel| (f32::from(channel) * brightness) as u8);
    Rgba32::from_rgb(red, green, blue)
}

impl RobotSeries {
    /// The first robot's joints are plotted from the start; the others' wait under `joints/others`.
    fn path(&self, index: usize, quantity: &str) -> EntityPath {
        [
            if quantity == "effort" { "efforts" } else { "joints" },
            if index == 0 { "first" } else { "others" },
            &self.name,
            quantity,
        ]
        .into_iter()
        .map(part)
        .collect()
    }
}

impl Plots {
    pub fn new(model: &Model) -> Self {
        let joints: Vec<JointId> = model.joints().collect();
        let robot = |joints: &[JointId]| RobotSeries {
            name: model.joint_owner_name(joints[0]).into(),
            joints: joints.into(),
            positions: Vec::new(),
            targets: Vec::new(),
            efforts: Vec::new(),
        };
        let robots =
            joints.chunk_by(|&a, &b| model.joint_owner_name(a) == model.joint_owner_name(b)).map(robot).collect();
        Self { times: Vec::new(), series: Default::default(), robots }
    }

    pub fn has_joints(&self) -> bool {
        !self.robots.is_empty()
    }

    pub fn describe(&self, stream: &RecordingStream, model: &Model) -> Sent {
        for (index, (path, _)) in SERIES.into_iter().enumerate() {
            let name = path.rsplit('/').next().unwrap_or(path);
            stream.log_static(path, &SeriesLines::new().with_colors([color(index, 1.0)]).with_names([name]))?;
        }
        for (index, robot) in self.robots.iter().enumerate() {
            for (quantity, brightness, width) in [("position", 1.0, 1.0), ("target", 0.45, 2.5), ("effort", 1.0, 1.0)] {
                let names = robot.joints.iter().map(|&joint| format!("{} {quantity}", model.joint_name(joint)));
                let colors = (0..robot.joints.len()).map(|joint| color(joint, brightness));
                stream.log_static(
                    robot.path(index, quantity),
                    &SeriesLines::new().with_names(names).with_colors(colors).with_widths([width]),
                )?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, simulation: &Simulation, report: &StepReport) {
        self.times.push(simulation.time());
        self.series.iter_mut().zip(SERIES).for_each(|(values, (_, measure))| values.push(measure(simulation, report)));
        for robot in &mut self.robots {
            for &joint in &robot.joints {
                let (position, drive) = (simulation.joint_position(joint), simulation.drive(joint));
                robot.positions.push(position);
                robot.efforts.push(simulation.joint_effort(joint));
                // A joint that seeks no position has no target to miss.
                robot.targets.push(if drive.mode.is_positional() && drive.is_active() {
                    drive.target
                } else {
                    position
                });
            }
        }
    }

    pub fn send(&mut self, stream: &RecordingStream) -> Sent {
        let steps = std::mem::take(&mut self.times);
        if steps.is_empty() {
            return Ok(());
        }
        for (values, (path, _)) in self.series.iter_mut().zip(SERIES) {
            stream.send_columns(path, times(&steps), Scalars::new(values.drain(..)).columns_of_unit_batches()?)?;
        }
        for (index, robot) in self.robots.iter_mut().enumerate() {
            for (quantity, values) in
                [("position", &mut robot.positions), ("target", &mut robot.targets), ("effort", &mut robot.efforts)]
                    .map(|(quantity, values)| (quantity, std::mem::take(values)))
            {
                let columns = Scalars::new(values).columns(vec![robot.joints.len(); steps.len()])?;
                stream.send_columns(robot.path(index, quantity), times(&steps), columns)?;
            }
        }
        Ok(())
    }
}
