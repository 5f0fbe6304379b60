//! The [wrench of a Cartesian controller's springs](crate::step::rows) on the tape.

use super::screw::Screw;
use crate::Vector;
use crate::step::rows::LEAST_SINE;
use stiction_tape::{Frame, Scalar, Triple};

/// Below this sine, an angle and its sine are one to rounding.
const TINY_SINE: f64 = 1e-8;

/// The least rotation vector from one unit vector to another.
pub(super) fn turn_between(from: Triple, to: Triple) -> Triple {
    let across = from.cross(to);
    let sine = across.norm();
    if sine.value < TINY_SINE { across } else { across * (sine.atan2(from.dot(to)) / sine) }
}

/// The shift and the turn from one pose to another, in world axes.
pub(super) fn displacement(from: &Frame, to: &Frame) -> Screw {
    Screw { linear: to.position - from.position, angular: (to.rotation * from.rotation.inverse()).vector() }
}

pub(super) fn pull(pose: &Frame, target: &Frame, stiffness: &[Scalar; 6]) -> Screw {
    let error = displacement(pose, target);
    let spring = |error: Triple, gains: &[Scalar]| {
        let parts = target.rotation.undo(error).parts();
        target.rotation.apply(Triple::of(&[0, 1, 2].map(|axis| parts[axis] * gains[axis])))
    };
    let mut loose = (0..3).filter(|axis| stiffness[3 + axis].value == 0.0);
    let angular = if let (Some(axis), None) = (loose.next(), loose.next()) {
        let [from, to] = [pose.rotation, target.rotation].map(|rotation| rotation.apply(Vector::ith(axis, 1.0)));
        let turn = turn_between(from, to);
        let across = from.cross(to);
        let moment = spring(turn, &stiffness[3..]);
        if across.value.norm() < TINY_SINE {
            moment
        } else {
            let normal = across.normalize();
            let stretch =
                if turn.value.norm() < LEAST_SINE { 1.0.into() } else { turn.norm() / across.norm().max(LEAST_SINE) };
            (normal * moment.dot(normal)).add_scaled(from.cross(normal), stretch * moment.dot(to.cross(normal)))
        }
    } else {
        let turn = error.angular;
        let moment = spring(error.angular, &stiffness[3..]);
        let angle = turn.norm();
        let across = turn.cross(moment);
        let weight = if angle.value < LEAST_SINE {
            (1.0 / 12.0).into()
        } else {
            let (sine, cosine) = (0.5 * angle.value).sin_cos();
            (angle.recip() - angle.map(0.5 * cosine / sine, -0.25 / (sine * sine))) / angle
        };
        moment.add_scaled(across, -0.5).add_scaled(turn.cross(across), weight)
    };
    Screw { linear: spring(error.linear, &stiffness[..3]), angular }
}
