//! The map from joint velocities to link twists, and its transpose.

use crate::{Force, Kinematics, Motion, Topology, Tree};
use nalgebra::{Matrix6xX, Vector3};

/// J v without J: the twist of every link, in one outward pass.
#[inline]
pub fn link_twists(topology: &Topology, axes: &[Motion], velocities: &[f64], twists: &mut [Motion]) {
    twists[0] = if topology.base_dofs() == 0 { Motion::ZERO } else { Motion::from_slice(velocities) };
    for link in 1..topology.links() {
        let dof = topology.dof(link);
        twists[link] = twists[topology.parent(link)] + axes[dof] * velocities[dof];
    }
}

/// Jᵀ f without J: adds the effect of a wrench on every link to `forces`, in one inward pass.
/// Each entry of `wrenches` ends as the sum over that link's subtree.
#[inline]
pub fn joint_forces(topology: &Topology, axes: &[Motion], wrenches: &mut [Force], forces: &mut [f64]) {
    for link in (1..topology.links()).rev() {
        let dof = topology.dof(link);
        let wrench = wrenches[link];
        forces[dof] += axes[dof].dot(&wrench);
        wrenches[topology.parent(link)] += wrench;
    }
    if topology.base_dofs() > 0 {
        for (force, component) in forces[..6].iter_mut().zip(wrenches[0].to_array()) {
            *force += component;
        }
    }
}

/// The Jacobian of the world point `point`, carried by `link`. Its rows are that point's velocity
/// and the link's angular velocity, in world axes.
pub fn jacobian(tree: &Tree, kinematics: &Kinematics, link: usize, point: &Vector3<f64>) -> Matrix6xX<f64> {
    let mut matrix = Matrix6xX::zeros(tree.dofs());
    let arm = point - kinematics.origin();
    for &dof in tree.topology().chain(link) {
        let axis = kinematics.axes()[dof];
        matrix.column_mut(dof).copy_from_slice(&Motion::new(axis.at(&arm), axis.angular).to_array());
    }
    matrix
}
