//! How far a robot's joints turn in one step, and how much of its linearised motion can then be believed.

use crate::Vector;
use crate::model::Mechanism;
use stiction_dynamics::{Kinematics, SpatialInertia};

/// Below this turn (rad) of every joint in a step, the errors of explicit Coriolis forces are not worth mending.
pub(super) const LEAST_TURN: f64 = 0.005;
/// From this turn on, links no longer end a step where their velocities point.
pub(super) const COARSE_TURN: f64 = 0.15;
/// Beyond this turn, the Coriolis forces at the start of a step say little of their mean over it.
const BLIND_TURN: f64 = 0.7;

/// That of a floating base.
#[inline]
pub(super) fn of_base(mechanism: &Mechanism, velocities: &[f64], step: f64) -> f64 {
    if mechanism.tree.topology().base_dofs() == 0 {
        0.0
    } else {
        step * Vector::from_column_slice(&velocities[3..6]).norm()
    }
}

/// The largest, of the base and the joints.
#[inline]
pub(super) fn largest(mechanism: &Mechanism, kinematics: &Kinematics, velocities: &[f64], step: f64) -> f64 {
    let turning = kinematics.axes().iter().zip(velocities).filter(|(axis, _)| axis.angular != Vector::zeros());
    let fastest = turning.fold(0.0, |most, (_, rate)| if rate.abs() > most { rate.abs() } else { most });
    of_base(mechanism, velocities, step).max(step * fastest)
}

/// The same, apart from wheels and rotors: at any speed, they swing no mass about.
pub(super) fn largest_swing(mechanism: &Mechanism, kinematics: &Kinematics, velocities: &[f64], step: f64) -> f64 {
    let (topology, axes) = (mechanism.tree.topology(), kinematics.axes());
    let is_rotor = |link: usize| {
        let (axis, inertia) = (&axes[topology.dof(link)], &kinematics.inertias()[link]);
        let is_balanced =
            inertia.mass() * axis.at(&inertia.center()).norm_squared() < 0.01 * axis.dot(&inertia.apply(axis));
        is_balanced && (link + 1..topology.links()).all(|other| topology.parent(other) != link)
    };
    (1..topology.links()).fold(of_base(mechanism, velocities, step), |most, link| {
        let turn = step * velocities[topology.dof(link)].abs();
        if turn > most && axes[topology.dof(link)].angular != Vector::zeros() && !is_rotor(link) { turn } else { most }
    })
}

/// The share of its Coriolis and centrifugal forces that a step applies: all, to a thousandth, up to a coarse turn.
pub(super) fn coriolis_share(swing: f64) -> f64 {
    1.0 / (1.0 + (swing / BLIND_TURN).powi(6))
}
