//! Seeded stacks of boxes as global problems.

use nalgebra::{Matrix3, Vector3};
use stiction_solver::{GlobalProblem, Sparse};

/// A wall or a block of unit boxes in which every second layer is shifted by half a box, so that each rests on up to
/// four others at the corners of their overlaps: far more contacts than velocities. By the seed, the boxes stand, settle
/// or tumble, have equal or unequal masses, and have exact or noisy normals. There are at most 650 contacts.
pub fn stack(seed: u64) -> GlobalProblem {
    let mut rng = fastrand::Rng::with_seed(seed);
    let [length, width, height] = [[1, 1, 30], [6, 1, 8], [3, 3, 4], [4, 2, 4], [8, 1, 10]][seed as usize % 5];
    let mut pick = |choices: &[f64]| choices[rng.usize(..choices.len())];
    let friction = pick(&[0.1, 0.3, 0.3, 0.5, 0.7]);
    let step = pick(&[1e-4, 5e-4, 4e-3]);
    let speed = pick(&[0.0, 1e-3, 0.1, 2.0]);
    let noise = pick(&[0.0, 1e-8, 1e-3]);
    let mass_ratio = pick(&[1.0, 1.0, 30.0]);
    let centres: Vec<Vector3<f64>> = (0..length * width * height)
        .map(|index| {
            let x = index % length;
            let y = index / length % width;
            let layer = index / (length * width);
            let shift = |count: usize| if count > 1 { 0.5 } else { 0.05 } * (layer % 2) as f64;
            Vector3::new(1.01 * x as f64 + shift(length), 1.01 * y as f64 + shift(width), layer as f64 + 0.5)
        })
        .collect();

    let (mut masses, mut momentum) = (Vec::new(), Vec::new());
    for _ in &centres {
        let mass = mass_ratio.powf(rng.f64());
        let speed = if rng.f64() < 0.3 { speed } else { 0.0 };
        for axis in 0..6 {
            let inertia = if axis < 3 { mass } else { mass / 6.0 };
            masses.push(inertia);
            momentum.push(inertia * (speed * (2.0 * rng.f64() - 1.0) - if axis == 2 { 9.81 * step } else { 0.0 }));
        }
    }
    let mut directions = Vec::new();
    let mut contacts = 0;
    for (upper, centre) in centres.iter().enumerate() {
        let is_below = |other: &Vector3<f64>| other.z == centre.z - 1.0 && (other - centre).xy().amax() < 1.0;
        let supports = (0..upper).filter(|&lower| is_below(&centres[lower])).map(Some);
        for lower in supports.chain((centre.z < 1.0).then_some(None)) {
            let other = lower.map_or(centre, |lower| &centres[lower]);
            let corners = [centre.sup(other).add_scalar(-0.5), centre.inf(other).add_scalar(0.5)];
            for corner in 0..4 {
                let point = Vector3::new(corners[corner % 2].x, corners[corner / 2].y, centre.z - 0.5);
                let normal = (Vector3::z() + Vector3::from_fn(|_, _| noise * (rng.f64() - 0.5))).normalize();
                let tangent = normal.cross(&Vector3::x()).normalize();
                let frame = Matrix3::from_columns(&[normal, tangent, normal.cross(&tangent)]);
                for (body, sign) in [(upper, 1.0)].into_iter().chain(lower.map(|lower| (lower, -1.0))) {
                    for (axis, force) in frame.column_iter().enumerate() {
                        let torque = (point - centres[body]).cross(&force);
                        let wrench = force.iter().chain(&torque).enumerate();
                        directions
                            .extend(wrench.map(|(dof, value)| (6 * body + dof, 3 * contacts + axis, sign * value)));
                    }
                }
                contacts += 1;
            }
        }
    }
    let dofs = masses.len();
    let mass = Sparse::new(dofs, dofs, masses.into_iter().enumerate().map(|(dof, mass)| (dof, dof, mass)));
    let directions = Sparse::new(dofs, 3 * contacts, directions);
    GlobalProblem::new(mass, directions, momentum, vec![0.0; 3 * contacts], vec![friction; contacts]).unwrap()
}
