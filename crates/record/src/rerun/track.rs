//! The poses of one entity.

use super::columns::vectors;
use super::pen::{Pen, column};
use super::shapes::rotation;
use super::{Sent, single};
use re_sdk::EntityPath;
use re_sdk_types::archetypes::Transform3D;
use std::mem::take;
use stiction::Pose;

/// The scale of what is hidden. Zero would make its transform singular.
const HIDDEN: f32 = 1e-6;

pub(super) struct Track {
    pub path: EntityPath,
    times: Vec<i64>,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    /// Once it has been hidden: for each row, its scale.
    scales: Option<Vec<[f32; 3]>>,
}

impl Track {
    pub fn new(path: EntityPath) -> Self {
        Self { path, times: Vec::new(), positions: Vec::new(), rotations: Vec::new(), scales: None }
    }

    pub fn add(&mut self, time: i64, pose: &Pose) {
        self.times.push(time);
        self.positions.push(single(&pose.translation.vector));
        self.rotations.push(rotation(pose).0);
        self.scales.iter_mut().for_each(|scales| scales.push([1.0; 3]));
    }

    /// Shrinks it out of sight in the latest row.
    pub fn hide(&mut self) {
        let rows = self.times.len();
        self.scales.get_or_insert_with(|| vec![[1.0; 3]; rows])[rows - 1] = [HIDDEN; 3];
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        let times = take(&mut self.times);
        if times.is_empty() {
            return Ok(());
        }
        let ones = || std::iter::repeat_n(1, times.len());
        let columns = [
            column(Transform3D::descriptor_translation(), vectors(take(&mut self.positions)), ones()),
            column(Transform3D::descriptor_quaternion(), vectors(take(&mut self.rotations)), ones()),
        ];
        let scales =
            self.scales.as_mut().map(|scales| column(Transform3D::descriptor_scale(), vectors(take(scales)), ones()));
        pen.rows(self.path.clone(), &times, columns.into_iter().chain(scales))
    }
}
