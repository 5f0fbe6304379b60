//! The point of view that a scenario suggests and a recording takes.

use crate::{Lens, Pose, Simulation, Vector};
use nalgebra::Rotation3;

/// The viewer's field of view, in radians.
const FOV: f64 = 0.96;

/// Where a viewer's camera starts, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its position.
    pub eye: [f64; 3],
    /// What it looks at.
    pub target: [f64; 3],
}

impl Camera {
    /// At `eye`, looking at `target`.
    pub fn new(eye: [f64; 3], target: [f64; 3]) -> Self {
        Self { eye, target }
    }

    /// One that takes in all bodies as they now stand.
    pub fn around(simulation: &Simulation) -> Self {
        let [lower, upper] = simulation.bounds().unwrap_or([Vector::repeat(-0.5), Vector::repeat(0.5)]);
        let middle = (lower + upper) * 0.5;
        let size = (upper - lower).norm().max(0.01);
        Self::new((middle + Vector::new(0.9, -1.1, 0.6) * size).into(), middle.into())
    }

    /// Its pose in the world, for [`Simulation::render_from`]. The world's z is up in its picture.
    pub fn pose(&self) -> Pose {
        looking(self.eye.into(), self.target.into())
    }

    /// One that sees as much as the viewer, with smooth edges.
    pub fn lens(resolution: [usize; 2]) -> Lens {
        let mut lens = Lens::new(resolution, FOV);
        lens.antialias = 3;
        lens
    }
}

/// The pose of a camera at `eye` that looks at `target`, with the world's z up in its picture.
pub(super) fn looking(eye: Vector, target: Vector) -> Pose {
    let ahead = (target - eye).try_normalize(0.0).unwrap_or(-Vector::x());
    let right = ahead.cross(&Vector::z()).try_normalize(1e-9).unwrap_or(Vector::x());
    Pose::from_parts(eye.into(), Rotation3::from_basis_unchecked(&[right, ahead.cross(&right), ahead]))
}
