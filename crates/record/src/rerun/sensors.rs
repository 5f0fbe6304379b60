//! Sensors' readings under `sensors/`, and their rays under `world/rays`.

use super::plots::color;
use super::{Sent, part, single, times};
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::{LineStrips3D, Scalars, SeriesLines};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use stiction::{Model, SensorKind, Simulation};

const RAYS: &str = "world/rays";

#[derive(Default)]
pub(super) struct Sensors {
    /// Each one's path and its number of channels.
    paths: Vec<(EntityPath, usize)>,
    steps: Vec<f64>,
    /// For each sensor, its readings end to end.
    readings: Vec<Vec<f64>>,
    rays: Vec<[[f32; 3]; 2]>,
}

/// Sensors of one kind share a plot, which has this title and this folder.
fn plot(kind: SensorKind) -> (&'static str, &'static str) {
    match kind {
        SensorKind::Wrench => ("wrench (N, N·m)", "/sensors/wrench"),
        SensorKind::Imu => ("IMU (m/s², rad/s)", "/sensors/imu"),
        SensorKind::Ray { .. } => ("ray distance (m)", "/sensors/ray"),
        _ => ("sensors", "/sensors/other"),
    }
}

/// The title and the origin of each plot that a model's sensors need.
pub(super) fn plots(model: &Model) -> Vec<(&'static str, &'static str)> {
    let mut plots: Vec<_> = model.sensors().map(|sensor| plot(model.sensor_kind(sensor))).collect();
    plots.sort_unstable();
    plots.dedup();
    plots
}

impl Sensors {
    pub fn new(model: &Model) -> Self {
        let path = |sensor| {
            let (kind, name) = (model.sensor_kind(sensor), part(model.sensor_name(sensor)));
            (EntityPath::from(plot(kind).1).join(&[name].into_iter().collect()), kind.channels().len())
        };
        Self {
            paths: model.sensors().map(path).collect(),
            readings: vec![Vec::new(); model.sensors().len()],
            ..Self::default()
        }
    }

    pub fn describe(&self, stream: &RecordingStream, model: &Model) -> Sent {
        for (index, (sensor, (path, count))) in model.sensors().zip(&self.paths).enumerate() {
            let names = model
                .sensor_kind(sensor)
                .channels()
                .iter()
                .map(|channel| format!("{}.{channel}", model.sensor_name(sensor)));
            let colors = (0..*count).map(|channel| color(if *count == 1 { index } else { channel }, 1.0));
            stream.log_static(path.clone(), &SeriesLines::new().with_names(names).with_colors(colors))?;
        }
        let look = LineStrips3D::update_fields().with_colors([Rgba32::from_rgb(255, 90, 200)]);
        Ok(stream.log_static(RAYS, &look.with_radii([Radius::new_ui_points(1.0)]))?)
    }

    pub fn add_step(&mut self, simulation: &Simulation) {
        self.steps.push(simulation.time());
        for (values, sensor) in self.readings.iter_mut().zip(simulation.model().sensors()) {
            values.extend_from_slice(&simulation.reading(sensor));
        }
    }

    pub fn add_frame(&mut self, simulation: &Simulation) {
        for sensor in simulation.model().sensors() {
            if let SensorKind::Ray { direction, .. } = simulation.model().sensor_kind(sensor) {
                let pose = simulation.sensor_pose(sensor);
                let end = pose.translation.vector + pose.rotation * direction * simulation.reading(sensor)[0];
                self.rays.push([single(&pose.translation.vector), single(&end)]);
            }
        }
    }

    pub fn send(&mut self, stream: &RecordingStream, frames: &[f64]) -> Sent {
        let steps = std::mem::take(&mut self.steps);
        for (values, (path, count)) in self.readings.iter_mut().zip(&self.paths).filter(|_| !steps.is_empty()) {
            stream.send_columns(
                path.clone(),
                times(&steps),
                Scalars::new(values.drain(..)).columns(vec![*count; steps.len()])?,
            )?;
        }
        if !self.rays.is_empty() {
            let lengths = vec![self.rays.len() / frames.len(); frames.len()];
            stream.send_columns(RAYS, times(frames), LineStrips3D::new(self.rays.drain(..)).columns(lengths)?)?;
        }
        Ok(())
    }
}
