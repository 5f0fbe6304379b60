//! The poses of chosen bodies as plots, under `poses/`.

use super::pen::Pen;
use super::series::{Series, send_all};
use super::{Sent, path_of};
use stiction::{BodyId, BodyKind, Model, Simulation};

pub(super) const POSITIONS: &str = "poses/position";
pub(super) const ROTATIONS: &str = "poses/rotation";

pub(super) struct Poses(Vec<(BodyId, [Series; 2])>);

impl Poses {
    /// If none is `chosen`, it takes the first body that is free to move.
    pub fn new(model: &Model, chosen: &[BodyId]) -> Self {
        let is_free = |&body: &BodyId| {
            matches!(model.body_kind(body), BodyKind::Free | BodyKind::Flexible | BodyKind::FloatingBase)
        };
        let mut poses = Self(Vec::new());
        for body in chosen.iter().copied().chain(model.bodies().find(is_free).filter(|_| chosen.is_empty())) {
            let name = model.body_name(body);
            let number = poses.0.len();
            let series = [(POSITIONS, ["x", "y", "z"]), (ROTATIONS, ["roll", "pitch", "yaw"])].map(|(folder, axes)| {
                Series::axes(re_sdk::EntityPath::from(folder).join(&path_of(&[name])), name, axes, number)
            });
            if poses.0.iter().all(|known| known.0 != body) {
                poses.0.push((body, series));
            }
        }
        poses
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, time: i64, simulation: &Simulation) {
        for (body, [positions, rotations]) in &mut self.0 {
            let pose = simulation.pose(*body);
            positions.add(time, pose.translation.vector.iter().copied());
            rotations.add(time, <[f64; 3]>::from(pose.rotation.euler_angles()));
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        send_all(pen, self.0.iter_mut().flat_map(|own| &mut own.1))
    }
}
