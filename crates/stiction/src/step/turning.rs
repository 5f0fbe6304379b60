//! How far things turn in a sub-step, which is the first measure of whether it can follow them.

use super::tolerances::{IMBALANCE, MOST_SPIN, MOST_TURN, SERVO_ALLOWANCE, SPHERICAL, UNEVENNESS};
use crate::model::Mechanism;
use crate::state::ConnectionState;
use crate::{Model, State, Vector};
use nalgebra::Matrix3;
use std::f64::consts::TAU;
use stiction_dynamics::{Kinematics, SpatialInertia};

/// The spin (rad/s) of a floating base.
#[inline]
pub(super) fn of_base(mechanism: &Mechanism, velocities: &[f64]) -> f64 {
    if mechanism.tree.topology().base_dofs() == 0 { 0.0 } else { Vector::from_column_slice(&velocities[3..6]).norm() }
}

/// The fastest rate (rad/s) of the base and of the turning joints whose links `counts` accepts.
#[inline]
pub(super) fn fastest(
    mechanism: &Mechanism,
    kinematics: &Kinematics,
    velocities: &[f64],
    counts: impl Fn(usize) -> bool,
) -> f64 {
    let topology = mechanism.tree.topology();
    let axes = kinematics.axes();
    (1..topology.links()).fold(of_base(mechanism, velocities), |most, link| {
        let rate = velocities[topology.dof(link)].abs();
        if rate > most && axes[topology.dof(link)].angular != Vector::zeros() && counts(link) { rate } else { most }
    })
}

/// Whether a link is a wheel or a rotor: at any speed, it swings no mass about.
pub(super) fn is_rotor(mechanism: &Mechanism, kinematics: &Kinematics, link: usize) -> bool {
    let topology = mechanism.tree.topology();
    link > 0 && (link + 1..topology.links()).all(|other| topology.parent(other) != link) && {
        let axis = &kinematics.axes()[topology.dof(link)];
        let inertia = &kinematics.inertias()[link];
        inertia.mass() * axis.at(&inertia.center()).norm_squared() < IMBALANCE * axis.dot(&inertia.apply(axis))
    }
}

/// Whether a rotor's inertia is so uneven about its axle that it shakes the link which carries it, as a heavy propeller does.
fn shakes(mechanism: &Mechanism, kinematics: &Kinematics, link: usize) -> bool {
    let topology = mechanism.tree.topology();
    let axle = kinematics.axes()[topology.dof(link)].angular;
    let parent = topology.parent(link);
    let [own, carrier] = [link, parent].map(|link| kinematics.inertias()[link].about_center());
    let axial = axle.dot(&(own * axle));
    let across = 0.5 * (own.trace() - axial);
    let even = Matrix3::from_diagonal_element(across) + axle * axle.transpose() * (axial - across);
    (parent > 0 || topology.base_dofs() > 0) && (own - even).norm() > UNEVENNESS * (own.trace() + carrier.trace())
}

/// How many times as far as usual a robot's joints may turn in `length` seconds. That is more if each is a servo within a
/// range, and its damper takes energy faster than a sub-step's error could make it: c/I ≥ s ω². Such a limb is fast only for
/// a moment, and soon forgets the error of that.
pub(super) fn allowance(
    (model, state): (&Model, &State),
    mechanism: &Mechanism,
    kinematics: &Kinematics,
    velocities: &[f64],
    length: f64,
) -> f64 {
    let topology = mechanism.tree.topology();
    let is_servo = |(index, link): (usize, usize)| {
        let joint = &model.joints[index];
        let [stiffness, damping] = state.drives[index].gains();
        let dof = topology.dof(link);
        let inertia = || {
            let axis = &kinematics.axes()[dof];
            let depth = topology.chain(link).len() - 1;
            let carried = (link..topology.links()).filter(|&other| topology.chain(other).get(depth) == Some(&dof));
            carried.map(|other| axis.dot(&kinematics.inertias()[other].apply(axis))).sum::<f64>()
        };
        let turn = length * velocities[dof].abs();
        stiffness > 0.0
            && damping > 0.0
            && joint.range[1] - joint.range[0] < TAU
            && (turn <= 0.5 * MOST_TURN || damping * length >= inertia() * turn * turn)
    };
    if mechanism.joints.clone().zip(1..).all(is_servo) { SERVO_ALLOWANCE } else { 1.0 }
}

/// The largest turn of a tree in `length` seconds, scaled so that [`MOST_TURN`] bounds it; or anything within that bound.
#[inline]
pub(super) fn of_tree(
    (model, state): (&Model, &State),
    mechanism: &Mechanism,
    kinematics: &Kinematics,
    velocities: &[f64],
    length: f64,
) -> f64 {
    let topology = mechanism.tree.topology();
    let mut most = length * of_base(mechanism, velocities);
    if velocities[topology.base_dofs()..]
        .iter()
        .fold(true, |are_slow, rate| are_slow & (length * rate.abs() <= MOST_TURN))
    {
        return most;
    }
    let scale = 1.0 / allowance((model, state), mechanism, kinematics, velocities, length);
    for link in 1..topology.links() {
        let turn = scale * length * velocities[topology.dof(link)].abs();
        if turn > MOST_TURN && turn > most && kinematics.axes()[topology.dof(link)].angular != Vector::zeros() {
            if !is_rotor(mechanism, kinematics, link) {
                most = turn;
            } else if turn > MOST_SPIN && shakes(mechanism, kinematics, link) {
                most = most.max(turn * (MOST_TURN / MOST_SPIN));
            }
        }
    }
    most
}

/// How far the rotation vector `turn` of a link swings a point of it about its centre of mass.
fn of_point(kinematics: &Kinematics, link: usize, point: &Vector, turn: &Vector) -> f64 {
    let inertia = &kinematics.inertias()[link];
    let arm = point - kinematics.origin() - inertia.center();
    // A point that is nearly at the centre goes nowhere, however it is swung.
    let gyration = inertia.about_center().trace() / inertia.mass();
    turn.cross(&arm).norm() / (arm.norm_squared() + IMBALANCE * gyration).sqrt()
}

/// How far it turns a collider, apart from any spin about an axis on which that is round.
pub(super) fn of_collider(model: &Model, kinematics: &Kinematics, collider: usize, turn: &Vector) -> f64 {
    let mount = &model.colliders[collider].mount;
    let pose = kinematics.poses()[mount.link] * mount.offset;
    model.scene.shapes()[collider].turning(&pose, turn).max(of_point(
        kinematics,
        mount.link,
        &pose.translation.vector,
        turn,
    ))
}

/// For a free body that something holds: its turn, scaled so that [`MOST_TURN`] bounds it. Its shapes count if it `touches`.
pub(super) fn of_body(model: &Model, kinematics: &Kinematics, index: usize, turn: &Vector, touches: bool) -> f64 {
    let mechanism = &model.mechanisms[index];
    let inertia = kinematics.inertias()[0].about_origin();
    let is_isotropic =
        (inertia - Matrix3::from_diagonal_element(inertia.trace() / 3.0)).norm() < SPHERICAL * inertia.trace();
    let spin = if is_isotropic { 0.0 } else { turn.norm() * (MOST_TURN / MOST_SPIN) };
    let shapes =
        mechanism.colliders.clone().filter(|_| touches).map(|collider| of_collider(model, kinematics, collider, turn));
    let anchors = mechanism.anchors.iter().map(|&(connection, side)| {
        let connection = &model.connections[connection];
        let pose = kinematics.poses()[0] * connection.frames[side].offset;
        connection.turning(&pose, turn).max(of_point(kinematics, 0, &pose.translation.vector, turn))
    });
    shapes.chain(anchors).fold(spin, f64::max)
}

/// The rate (rad/s) at which the tension on a link of a rope would make it wag: ω² = Σ |f| |r| / I. That stiffness is
/// explicit, so a sub-step must follow it even while the rope hangs still. `force` scales the connections' impulses.
pub(super) fn wagging(
    model: &Model,
    kinematics: &Kinematics,
    index: usize,
    states: &[ConnectionState],
    force: f64,
) -> f64 {
    let mut stiffness = 0.0;
    let mut longest = Vector::zeros();
    for &(connection, side) in &model.mechanisms[index].anchors {
        let arm = model.connections[connection].frames[side].offset.translation.vector;
        let arm = kinematics.poses()[0].rotation * arm;
        stiffness += force * Vector::from_column_slice(&states[connection].impulses[..3]).norm() * arm.norm();
        longest = if arm.norm_squared() > longest.norm_squared() { arm } else { longest };
    }
    let inertia = kinematics.inertias()[0].about_origin();
    let along = longest.try_normalize(0.0).unwrap_or_default();
    (2.0 * stiffness / (inertia.trace() - along.dot(&(inertia * along)))).sqrt()
}
