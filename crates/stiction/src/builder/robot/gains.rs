//! What each joint has to move, from which gains can be chosen.

use crate::Model;
use crate::builder::inertia::start_matrix;
use crate::builder::parts::lowest_point;
use stiction_dynamics as dynamics;
use stiction_dynamics::{Inertia, SpatialInertia};

/// A shape is a foot if it starts within this share of the robot's height of its lowest point.
const FOOT_SHARE: f64 = 0.1;

/// For each joint of a mechanism, the inertia that it moves at time zero, with that of the joints which
/// mimic it. In a robot that `floats`, a joint above a foot moves the rest of the robot instead.
pub(super) fn joint_inertias(model: &Model, index: usize, floats: bool) -> Vec<f64> {
    let mechanism = &model.mechanisms[index];
    let kinematics = model.kinematics_at(index, &model.initial.positions);
    let topology = mechanism.tree.topology();
    let joints = &model.joints[mechanism.joints.clone()];
    let matrix = dynamics::to_dense(topology, &start_matrix(model, index));

    let heights: Vec<(usize, f64)> = model
        .placed_shapes(index)
        .filter(|_| floats)
        .map(|(collider, shape, pose)| (collider.mount.link, lowest_point(shape, &pose)))
        .collect();
    let lowest = heights.iter().map(|shape| shape.1).fold(f64::INFINITY, f64::min);
    let highest = kinematics.poses().iter().map(|pose| pose.translation.z).fold(lowest, f64::max);
    let feet = || heights.iter().filter(|shape| shape.1 <= lowest + FOOT_SHARE * (highest - lowest));
    let mut whole = Inertia::ZERO;
    kinematics.inertias().iter().for_each(|&inertia| whole += inertia);

    let moved = |number: usize| {
        let dof = |own: usize| topology.base_dofs() + own;
        let followers = joints.iter().enumerate().filter_map(|(own, joint)| {
            joint
                .coupling
                .filter(|coupling| coupling.leader == mechanism.joints.start + number)
                .map(|coupling| (dof(own), coupling.multiplier))
        });
        let rates: Vec<(usize, f64)> = followers.chain([(dof(number), 1.0)]).collect();
        let own: f64 =
            rates.iter().flat_map(|row| rates.iter().map(|column| row.1 * column.1 * matrix[(row.0, column.0)])).sum();
        let axis = &kinematics.axes()[dof(number)];
        let stands = feet().any(|foot| topology.chain(foot.0).contains(&dof(number)));
        if stands { own.max(axis.dot(&whole.apply(axis)) - own) } else { own }
    };
    (0..joints.len()).map(moved).collect()
}
