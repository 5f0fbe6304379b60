//! Sensors' readings under `sensors/`, and their rays under `world/rays`.

use super::columns::{Frames, strips};
use super::pen::Pen;
use super::series::{Series, send_all};
use super::{Sent, path_of, single};
use re_sdk_types::archetypes::LineStrips3D;
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use std::ops::Range;
use stiction::{Model, SensorId, SensorKind, Simulation};

const RAYS: &str = "world/rays";

/// Some channels of a sensor.
struct Channels {
    sensor: SensorId,
    range: Range<usize>,
    series: Series,
}

pub(super) struct Sensors {
    channels: Vec<Channels>,
    /// The folder and the title of each plot that they need.
    pub plots: Vec<(String, &'static str)>,
    rays: Option<Frames<[[f32; 3]; 2]>>,
}

/// The folders that a sensor is written to, each with its channels. Those of one unit have a plot, with this title.
fn folders(kind: SensorKind) -> Vec<(&'static str, Range<usize>, Option<&'static str>)> {
    match kind {
        SensorKind::Wrench => vec![
            ("wrench", 0..6, None),
            ("force", 0..3, Some("sensed force (N)")),
            ("torque", 3..6, Some("sensed torque (N·m)")),
        ],
        SensorKind::Imu => vec![
            ("imu", 0..10, None),
            ("acceleration", 0..3, Some("acceleration (m/s²)")),
            ("angular_velocity", 3..6, Some("angular velocity (rad/s)")),
        ],
        SensorKind::Ray { .. } => vec![("ray", 0..1, Some("ray distance (m)"))],
        _ if kind.channels().is_empty() => Vec::new(),
        _ => vec![("other", 0..kind.channels().len(), Some("sensors"))],
    }
}

impl Sensors {
    pub fn new(model: &Model) -> Self {
        let (mut channels, mut plots) = (Vec::new(), Vec::new());
        for (number, sensor) in model.sensors().enumerate() {
            let (kind, name) = (model.sensor_kind(sensor), model.sensor_name(sensor));
            for (folder, range, title) in folders(kind) {
                let names = kind.channels()[range.clone()].iter().map(|channel| format!("{name}.{channel}"));
                let series = Series::new(path_of(&["sensors", folder, name]), names.zip(number * range.len()..));
                channels.push(Channels { sensor, range, series });
                let plot = title.map(|title| (format!("sensors/{folder}"), title));
                plots.extend(plot.filter(|plot| !plots.contains(plot)));
            }
        }
        let has_rays = model.sensors().any(|sensor| matches!(model.sensor_kind(sensor), SensorKind::Ray { .. }));
        Self { channels, plots, rays: has_rays.then(Frames::default) }
    }

    pub fn describe(&self, pen: &Pen) -> Sent {
        let look = LineStrips3D::update_fields().with_colors([Rgba32::from_rgb(255, 90, 200)]);
        pen.constant(RAYS, &look.with_radii([Radius::new_ui_points(1.0)]))
    }

    pub fn add_step(&mut self, time: i64, simulation: &Simulation) {
        for own in self.channels.chunk_by_mut(|a, b| a.sensor == b.sensor) {
            let reading = simulation.reading(own[0].sensor);
            own.iter_mut().for_each(|own| own.series.add(time, reading[own.range.clone()].iter().copied()));
        }
    }

    pub fn add_frame(&mut self, simulation: &Simulation) {
        let ray = |sensor: SensorId| {
            let SensorKind::Ray { direction, .. } = simulation.model().sensor_kind(sensor) else { return None };
            let pose = simulation.sensor_pose(sensor);
            let end = pose.translation.vector + pose.rotation * direction * simulation.reading(sensor)[0];
            Some([single(&pose.translation.vector), single(&end)])
        };
        if let Some(rays) = &mut self.rays {
            rays.add(simulation.model().sensors().filter_map(ray));
        }
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        if let Some(rays) = self.rays.as_mut().map(Frames::take) {
            pen.rows(RAYS, frames, [rays.into_column(LineStrips3D::descriptor_strips(), strips)])?;
        }
        send_all(pen, self.channels.iter_mut().map(|own| &mut own.series))
    }
}
