//! Many plain spheres or boxes as one entity, which costs a hundredth as much as one each.

use super::columns::vectors;
use super::pen::{Pen, column};
use super::shapes::rotation;
use super::{Sent, single};
use re_sdk_types::archetypes::{Boxes3D, Points3D};
use re_sdk_types::datatypes::Rgba32;
use std::mem::take;
use stiction::nalgebra::Vector3;
use stiction::urdf::Geometry;
use stiction::{BodyKind, Model, Simulation, Visual};

/// Up to this many of a kind keep their own entities.
const FEW: usize = 64;
pub(super) const SPHERES: &str = "world/spheres";
const BOXES: &str = "world/boxes";

#[derive(Default)]
pub(super) struct Instances {
    /// Each with the index of its visual, in order, and its radius or size.
    spheres: Vec<(usize, f64)>,
    boxes: Vec<(usize, Vector3<f64>)>,
    /// These three hold several frames, end to end.
    sphere_centers: Vec<[f32; 3]>,
    box_centers: Vec<[f32; 3]>,
    box_rotations: Vec<[f32; 4]>,
}

impl Instances {
    /// `bodies` gives each body's visuals, with the index of the first.
    pub fn new<'a>(model: &Model, bodies: impl Iterator<Item = (usize, &'a [Visual])>) -> Self {
        let mut instances = Self::default();
        for (index, visuals) in bodies.filter(|(_, visuals)| model.body_kind(visuals[0].body) == BodyKind::Free) {
            match *visuals {
                [Visual { geometry: Geometry::Sphere { radius }, wrap: None, .. }] => {
                    instances.spheres.push((index, radius))
                }
                [Visual { geometry: Geometry::Box { size }, wrap: None, .. }] => instances.boxes.push((index, size)),
                _ => {}
            }
        }
        if instances.spheres.len() <= FEW {
            instances.spheres.clear();
        }
        if instances.boxes.len() <= FEW {
            instances.boxes.clear();
        }
        instances
    }

    pub fn holds(&self, visual: usize) -> bool {
        self.spheres.binary_search_by_key(&visual, |entry| entry.0).is_ok()
            || self.boxes.binary_search_by_key(&visual, |entry| entry.0).is_ok()
    }

    /// `color` gives that of the visual with an index.
    pub fn describe(&self, pen: &Pen, color: impl Fn(usize) -> Rgba32) -> Sent {
        if !self.spheres.is_empty() {
            let look = Points3D::update_fields()
                .with_radii(self.spheres.iter().map(|entry| entry.1 as f32))
                .with_colors(self.spheres.iter().map(|entry| color(entry.0)));
            pen.constant(SPHERES, &look)?;
        }
        if !self.boxes.is_empty() {
            let look = Boxes3D::from_sizes(self.boxes.iter().map(|entry| single(&entry.1)))
                .with_colors(self.boxes.iter().map(|entry| color(entry.0)));
            pen.constant(BOXES, &look)?;
        }
        Ok(())
    }

    pub fn add(&mut self, simulation: &Simulation) {
        let visuals = simulation.model().visuals();
        let pose = |index: usize| match simulation.is_enabled(visuals[index].body) {
            true => simulation.pose(visuals[index].body) * visuals[index].pose,
            // The viewer draws nothing there.
            false => stiction::Pose::translation(f64::NAN, f64::NAN, f64::NAN),
        };
        self.sphere_centers.extend(self.spheres.iter().map(|entry| single(&pose(entry.0).translation.vector)));
        for pose in self.boxes.iter().map(|entry| pose(entry.0)) {
            self.box_centers.push(single(&pose.translation.vector));
            self.box_rotations.push(rotation(&pose).0);
        }
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        let [spheres, boxes] = [self.spheres.len(), self.boxes.len()].map(|count| vec![count; frames.len()]);
        if !self.spheres.is_empty() {
            let centers = vectors(take(&mut self.sphere_centers));
            pen.rows(SPHERES, frames, [column(Points3D::descriptor_positions(), centers, spheres)])?;
        }
        if !self.boxes.is_empty() {
            let centers = column(Boxes3D::descriptor_centers(), vectors(take(&mut self.box_centers)), boxes.clone());
            let turns = column(Boxes3D::descriptor_quaternions(), vectors(take(&mut self.box_rotations)), boxes);
            pen.rows(BOXES, frames, [centers, turns])?;
        }
        Ok(())
    }
}
