//! Cartesian controllers: their two frames under `world/controllers/`, and their error and wrench under `controllers/`.

use super::pen::Pen;
use super::series::{Series, send_all};
use super::track::Track;
use super::{Sent, path_of};
use re_sdk_types::archetypes::{Points3D, TransformAxes3D};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;
use stiction::nalgebra::UnitQuaternion;
use stiction::{CartesianId, Model, Pose, Simulation};

pub(super) const FRAMES: &str = "world/controllers";
/// Each plot's folder and title.
pub(super) const PLOTS: [(&str, &str); 4] = [
    ("controllers/position_error", "target less point (m)"),
    ("controllers/rotation_error", "turn to the target (rad)"),
    ("controllers/force", "commanded force (N)"),
    ("controllers/torque", "commanded torque (N·m)"),
];
/// The name and the colour of each frame, and the length of its axes as a share of the camera's distance.
const LOOKS: [(&str, Rgba32, f64); 2] =
    [("target", Rgba32::from_rgb(255, 170, 40), 0.09), ("point", Rgba32::from_rgb(255, 255, 255), 0.05)];

struct Controller {
    id: CartesianId,
    frames: [Track; 2],
    series: [Series; 4],
}

pub(super) struct Controllers(Vec<Controller>);

/// A controller's point and its target.
fn in_world(simulation: &Simulation, id: CartesianId) -> (Pose, Pose) {
    let frame = simulation.cartesian_frame(id);
    (frame * simulation.cartesian_pose(id), frame * simulation.cartesian_drive(id).target)
}

impl Controllers {
    pub fn new(model: &Model) -> Self {
        let controller = |(number, id): (usize, CartesianId)| {
            let name = model.cartesian_name(id);
            let own = path_of(&[model.cartesian_name(id)]);
            let below = |folder: &str| re_sdk::EntityPath::from(folder).join(&own);
            Controller {
                id,
                frames: LOOKS.map(|(frame, ..)| Track::new(below(FRAMES).join(&frame.into()))),
                series: PLOTS.map(|(folder, _)| Series::axes(below(folder), name, ["x", "y", "z"], number)),
            }
        };
        Self(model.cartesians().enumerate().map(controller).collect())
    }

    pub fn describe(&self, pen: &Pen, camera_distance: f64) -> Sent {
        for (track, (name, color, length)) in self.0.iter().flat_map(|own| own.frames.iter().zip(LOOKS)) {
            pen.constant(track.path.clone(), &TransformAxes3D::new((length * camera_distance) as f32))?;
            let origin = Points3D::new([[0.0_f32; 3]]).with_radii([Radius::new_ui_points(4.0)]).with_colors([color]);
            // A label would hide the part that is being handled, so it shows only under the mouse.
            pen.constant(track.path.clone(), &origin.with_labels([name]).with_show_labels(false))?;
        }
        Ok(())
    }

    pub fn add_step(&mut self, time: i64, simulation: &Simulation) {
        for Controller { id, series, .. } in &mut self.0 {
            let (point, target) = in_world(simulation, *id);
            let turn = UnitQuaternion::from_rotation_matrix(&(target.rotation * point.rotation.inverse()));
            let shift = target.translation.vector - point.translation.vector;
            let wrench = simulation.cartesian_command(*id);
            for (series, vector) in series.iter_mut().zip([shift, turn.scaled_axis(), wrench.linear, wrench.angular]) {
                series.add(time, vector.iter().copied());
            }
        }
    }

    pub fn add_frame(&mut self, time: i64, simulation: &Simulation) {
        for Controller { id, frames: [target, point], .. } in &mut self.0 {
            let poses = in_world(simulation, *id);
            target.add(time, &poses.1);
            point.add(time, &poses.0);
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        for Controller { frames, series, .. } in &mut self.0 {
            frames.iter_mut().try_for_each(|track| track.send(pen))?;
            send_all(pen, series)?;
        }
        Ok(())
    }
}
