//! Forward kinematics, and moving a configuration along a velocity.

use crate::{Inertia, Joint, Motion, Pose, Tree};
use nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion, Vector3, Vector6};
use std::sync::LazyLock;

/// Those of a floating root.
static BASE_AXES: LazyLock<[Motion; 6]> =
    LazyLock::new(|| std::array::from_fn(|dof| Motion::from_slice(Vector6::ith(dof, 1.0).as_slice())));

/// What depends on a tree's positions alone.
#[derive(Clone, Debug, Default)]
pub struct Kinematics {
    poses: Vec<Pose>,
    axes: Vec<Motion>,
    inertias: Vec<Inertia>,
}

impl Kinematics {
    /// The point about which twists, wrenches and inertias are taken: the root link's origin.
    #[inline(always)]
    pub fn origin(&self) -> Vector3<f64> {
        self.poses[0].translation.vector
    }

    /// The world pose of each link.
    #[inline(always)]
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// For each degree of freedom, the twist that a unit rate of it gives.
    #[inline(always)]
    pub fn axes(&self) -> &[Motion] {
        &self.axes
    }

    /// The inertia of each link.
    #[inline(always)]
    pub fn inertias(&self) -> &[Inertia] {
        &self.inertias
    }
}

fn orientation(positions: &[f64]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::new(positions[6], positions[3], positions[4], positions[5]))
}

/// The rotation of a rotation vector. Up to 0.02 rad, three terms of each series are exact to rounding.
#[inline(always)]
fn rotation_by(turn: &Vector3<f64>) -> UnitQuaternion<f64> {
    let square = 0.25 * turn.norm_squared();
    if square > 1e-4 {
        return UnitQuaternion::from_scaled_axis(*turn);
    }
    let cosine = 1.0 - square * (0.5 - square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    let share = 0.5 - square * (1.0 / 12.0 - square * (1.0 / 240.0));
    UnitQuaternion::new_unchecked(Quaternion::from_parts(cosine, turn * share))
}

/// R I Rᵀ for a symmetric I, itself exactly symmetric.
#[inline(always)]
fn rotate_inertia(rotation: &Matrix3<f64>, inertia: &Matrix3<f64>) -> Matrix3<f64> {
    let half = rotation * inertia;
    let entry = |i: usize, j: usize| {
        half[(i, 0)] * rotation[(j, 0)] + half[(i, 1)] * rotation[(j, 1)] + half[(i, 2)] * rotation[(j, 2)]
    };
    let (xy, xz, yz) = (entry(0, 1), entry(0, 2), entry(1, 2));
    Matrix3::new(entry(0, 0), xy, xz, xy, entry(1, 1), yz, xz, yz, entry(2, 2))
}

/// Computes the poses, joint axes and inertias of all links.
///
/// # Panics
/// If `positions` has the wrong length.
pub fn forward_kinematics(tree: &Tree, positions: &[f64], kinematics: &mut Kinematics) {
    assert_eq!(positions.len(), tree.positions(), "wrong number of positions");
    let Kinematics { poses, axes, inertias } = kinematics;
    // Only a floating root gives more axes than links, and its own never change.
    let kept = if tree.fixed_root.is_none() && axes.len() > poses.len() { 6 } else { 0 };
    poses.clear();
    axes.truncate(kept);
    inertias.clear();

    poses.push(tree.fixed_root.unwrap_or_else(|| {
        if kept == 0 {
            axes.extend_from_slice(&*BASE_AXES);
        }
        let position = Vector3::from_column_slice(&positions[..3]);
        Pose::from_parts(position.into(), orientation(positions).to_rotation_matrix())
    }));
    let origin = poses[0].translation.vector;

    let joint_positions = &positions[positions.len() - tree.joints.len()..];
    for (index, (frame, &position)) in tree.joints.iter().zip(joint_positions).enumerate() {
        let parent = &poses[tree.topology().parent(index + 1)];
        let turn = parent.rotation.matrix();
        let mut place = parent.translation.vector + turn * frame.parent_from_joint.translation.vector;
        let rotation;
        match frame.joint {
            Joint::Revolute(axis) => {
                let (sin, cos) = position.sin_cos();
                rotation = turn * (frame.terms[0] + frame.terms[1] * sin + frame.terms[2] * cos);
                let direction = rotation * axis.into_inner();
                axes.push(Motion::new((place - origin).cross(&direction), direction));
            }
            Joint::Prismatic(axis) => {
                rotation = turn * frame.parent_from_joint.rotation.matrix();
                let direction = rotation * axis.into_inner();
                place += direction * position;
                axes.push(Motion::new(direction, Vector3::zeros()));
            }
            Joint::Spherical(axis) => {
                let own = || Rotation3::new(Vector3::from_column_slice(&joint_positions[index..index + 3]));
                rotation = if axis == 0 { turn * (frame.parent_from_joint.rotation * own()).matrix() } else { *turn };
                let direction = rotation.column(axis).into_owned();
                axes.push(Motion::new((place - origin).cross(&direction), direction));
            }
        }
        poses.push(Pose::from_parts(place.into(), Rotation3::from_matrix_unchecked(rotation)));
    }

    inertias.extend(poses.iter().zip(&tree.inertias).map(|(pose, local)| {
        let rotation = pose.rotation.matrix();
        let center = (pose.translation.vector - origin) + rotation * local.center;
        Inertia::new(local.mass, center, rotate_inertia(rotation, &local.about_center))
    }));
}

/// Moves `positions` along `velocities` for `duration` seconds: q ← q ⊕ h v.
///
/// # Panics
/// If a slice has the wrong length.
pub fn integrate(tree: &Tree, positions: &mut [f64], velocities: &[f64], duration: f64) {
    assert!(positions.len() == tree.positions() && velocities.len() == tree.dofs(), "wrong length");
    if tree.fixed_root.is_none() {
        let twist = Motion::from_slice(velocities) * duration;
        positions.iter_mut().zip(&twist.linear).for_each(|(position, shift)| *position += shift);
        let turned = rotation_by(&twist.angular) * orientation(positions);
        positions[3..7].copy_from_slice(turned.coords.as_slice());
    }
    let first = positions.len() - tree.joints.len();
    let rates = &velocities[tree.topology().base_dofs()..];
    let positions = &mut positions[first..];
    for (index, frame) in tree.joints.iter().enumerate() {
        match frame.joint {
            Joint::Revolute(_) | Joint::Prismatic(_) => positions[index] += duration * rates[index],
            Joint::Spherical(0) => {
                let turn = |vector: &[f64], scale: f64| {
                    UnitQuaternion::new(Vector3::from_column_slice(&vector[index..index + 3]) * scale)
                };
                let turned = (turn(positions, 1.0) * turn(rates, duration)).scaled_axis();
                positions[index..index + 3].copy_from_slice(turned.as_slice());
            }
            Joint::Spherical(_) => {}
        }
    }
}
