//! The wrench of a Cartesian controller's springs: the gradient of ½ eᵀ K e, so that no closed path gains energy.

use crate::model::pose_path::displacement;
use crate::{CartesianDrive, Force, Pose, Vector};

/// Keeps the gradient finite where an axis points straight away from its target.
pub(in crate::step) const LEAST_SINE: f64 = 1e-3;

/// On a link at `pose`, in world axes. If one axis alone has no torsion spring, e is the least turn that lines that axis
/// up, so that the link can spin about it without end.
pub(super) fn pull(pose: &Pose, drive: &CartesianDrive) -> Force {
    let error = displacement(pose, &drive.target);
    let axes = drive.target.rotation;
    let spring = |error: &Vector, gains: &[f64]| {
        axes * axes.inverse_transform_vector(error).component_mul(&Vector::from_column_slice(gains))
    };
    let mut loose = (0..3).filter(|axis| drive.stiffness[3 + axis] == 0.0);
    let torque = if let (Some(axis), None) = (loose.next(), loose.next()) {
        let [from, to] = [pose.rotation, axes].map(|rotation| rotation * Vector::ith(axis, 1.0));
        let sine = from.cross(&to).norm();
        let normal = from.cross(&to).try_normalize(0.0).unwrap_or_default();
        let angle = sine.atan2(from.dot(&to));
        let moment = spring(&(normal * angle), &drive.stiffness[3..]);
        let stretch = if angle < LEAST_SINE { 1.0 } else { angle / sine.max(LEAST_SINE) };
        normal * moment.dot(&normal) + from.cross(&normal) * (stretch * moment.dot(&to.cross(&normal)))
    } else {
        // Jᵣ⁻ᵀ K e, with the right Jacobian of the rotation vector e.
        let turn = error.angular;
        let moment = spring(&error.angular, &drive.stiffness[3..]);
        let angle = turn.norm();
        let across = turn.cross(&moment);
        let weight = if angle < LEAST_SINE { 1.0 / 12.0 } else { (1.0 / angle - 0.5 / (0.5 * angle).tan()) / angle };
        moment - across * 0.5 + turn.cross(&across) * weight
    };
    Force::new(spring(&error.linear, &drive.stiffness[..3]), torque)
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::Rotation3;

    #[test]
    fn a_closed_path_of_turns_takes_no_work() {
        for gains in [[30.0, 60.0, 200.0], [30.0, 200.0, 0.0], [0.0, 50.0, 0.0]] {
            let mut drive = CartesianDrive { target: crate::pose([0.0; 3], [0.3, -0.2, 0.9]), ..Default::default() };
            drive.stiffness[3..].copy_from_slice(&gains);
            let at = |step: f64| {
                let angle = step * std::f64::consts::TAU / 2000.0;
                Rotation3::new(Vector::new(angle.cos(), angle.sin(), 0.5 * (2.0 * angle).sin()))
            };
            let work = (0..2000).map(f64::from).map(|step| {
                let torque = pull(&Pose::from_parts([0.0; 3].into(), at(step + 0.5)), &drive).angular;
                torque.dot(&crate::model::pose_path::turn_between(&at(step), &at(step + 1.0)))
            });
            assert!(work.sum::<f64>().abs() < 1e-3, "{gains:?}");
        }
    }
}
