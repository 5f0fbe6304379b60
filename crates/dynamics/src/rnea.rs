//! Inverse dynamics: the recursive Newton-Euler algorithm.

use crate::{Kinematics, Motion, Tree, Workspace, joint_forces};
use nalgebra::Vector3;

/// The outward pass: leaves in `workspace.wrenches` the wrench that each link needs for its motion.
#[inline(always)]
pub(crate) fn inertial_wrenches(
    tree: &Tree,
    kinematics: &Kinematics,
    velocities: &[f64],
    joint_accelerations: Option<&[f64]>,
    gravity: &Vector3<f64>,
    workspace: &mut Workspace,
) {
    assert_eq!(velocities.len(), tree.dofs(), "wrong number of velocities");
    let topology = tree.topology();
    let axes = kinematics.axes();
    let Workspace { twists, accelerations, wrenches, .. } = workspace;
    twists.clear();
    accelerations.clear();
    wrenches.clear();

    // Gravity enters as an upward acceleration of the root.
    let mut twist = Motion::ZERO;
    let mut acceleration = Motion::new(-gravity, Vector3::zeros());
    if topology.base_dofs() > 0 {
        twist = Motion::from_slice(velocities);
        // The base's coordinates follow its moving origin; a spatial acceleration stays at one point.
        acceleration.linear -= twist.angular.cross(&twist.linear);
        acceleration += joint_accelerations.map_or(Motion::ZERO, Motion::from_slice);
    }
    for (link, inertia) in kinematics.inertias().iter().enumerate() {
        if link > 0 {
            let (dof, parent) = (topology.dof(link), topology.parent(link));
            let relative = axes[dof] * velocities[dof];
            twist = twists[parent] + relative;
            acceleration = accelerations[parent] + twists[tree.joints[link - 1].carrier].cross_motion(&relative);
            if let Some(rates) = joint_accelerations {
                acceleration += axes[dof] * rates[dof];
            }
        }
        twists.push(twist);
        accelerations.push(acceleration);
        wrenches.push(inertia.wrench(&twist, &acceleration));
    }
}

fn project(tree: &Tree, kinematics: &Kinematics, workspace: &mut Workspace, forces: &mut [f64]) {
    assert_eq!(forces.len(), tree.dofs(), "wrong number of forces");
    forces.fill(0.0);
    joint_forces(tree.topology(), kinematics.axes(), &mut workspace.wrenches, forces);
}

/// RNEA: the joint forces M a + c(q, v) + g(q) that give the accelerations a.
///
/// # Panics
/// If a slice has the wrong length.
pub fn inverse_dynamics(
    tree: &Tree,
    kinematics: &Kinematics,
    velocities: &[f64],
    accelerations: &[f64],
    gravity: &Vector3<f64>,
    workspace: &mut Workspace,
    forces: &mut [f64],
) {
    assert_eq!(accelerations.len(), tree.dofs(), "wrong number of accelerations");
    inertial_wrenches(tree, kinematics, velocities, Some(accelerations), gravity, workspace);
    project(tree, kinematics, workspace, forces);
}

/// Each link's twist, and its spatial acceleration less that of gravity.
///
/// # Panics
/// If a slice has the wrong length.
pub fn link_motions<'a>(
    tree: &Tree,
    kinematics: &Kinematics,
    velocities: &[f64],
    accelerations: &[f64],
    gravity: &Vector3<f64>,
    workspace: &'a mut Workspace,
) -> (&'a [Motion], &'a [Motion]) {
    assert_eq!(accelerations.len(), tree.dofs(), "wrong number of accelerations");
    inertial_wrenches(tree, kinematics, velocities, Some(accelerations), gravity, workspace);
    (&workspace.twists, &workspace.accelerations)
}

/// c(q, v) + g(q): [`inverse_dynamics`] with no acceleration.
///
/// # Panics
/// If a slice has the wrong length.
pub fn bias_forces(
    tree: &Tree,
    kinematics: &Kinematics,
    velocities: &[f64],
    gravity: &Vector3<f64>,
    workspace: &mut Workspace,
    forces: &mut [f64],
) {
    inertial_wrenches(tree, kinematics, velocities, None, gravity, workspace);
    project(tree, kinematics, workspace, forces);
}

/// g(q): the joint forces that hold the tree still.
///
/// # Panics
/// If `forces` has the wrong length.
pub fn gravity_forces(
    tree: &Tree,
    kinematics: &Kinematics,
    gravity: &Vector3<f64>,
    workspace: &mut Workspace,
    forces: &mut [f64],
) {
    let upward = -gravity;
    workspace.wrenches.clear();
    workspace.wrenches.extend(kinematics.inertias().iter().map(|inertia| inertia.accelerate(&upward)));
    project(tree, kinematics, workspace, forces);
}
