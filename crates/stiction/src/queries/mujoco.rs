//! The state and the dynamics in MuJoCo's order and conventions.
//!
//! What is free has `x y z qw qx qy qz` of its own frame, its velocity in world axes, and its angular velocity in its own. A ball
//! joint has `qw qx qy qz`. Prescribed and flexible bodies are left out.

use crate::model::Mechanism;
use crate::{Error, Force, JointId, Model, Motion, Simulation, Vector};
use nalgebra::{DMatrix, DVector, Quaternion, UnitQuaternion};

/// The terms of M a + `bias` = `passive` + `actuator` + constraints, at one state, in the order of `qvel`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MujocoDynamics {
    /// With armatures.
    pub mass_matrix: DMatrix<f64>,
    /// `qfrc_bias`: gravity, and the Coriolis and centrifugal forces.
    pub bias: DVector<f64>,
    /// `qfrc_passive`: the springs and dampers of joints and tendons, and `gravcomp`.
    pub passive: DVector<f64>,
    /// `qfrc_actuator`, for the present control.
    pub actuator: DVector<f64>,
}

fn floats(mechanism: &Mechanism) -> bool {
    mechanism.tree.topology().base_dofs() > 0
}

/// MuJoCo takes any length, and none for no turn.
fn rotation(parts: &[f64]) -> UnitQuaternion<f64> {
    let given = Quaternion::new(parts[0], parts[1], parts[2], parts[3]);
    UnitQuaternion::try_new(given, 1e-15).unwrap_or_default()
}

fn parts(turn: &Quaternion<f64>) -> [f64; 4] {
    [turn.w, turn.i, turn.j, turn.k]
}

impl Model {
    fn mujoco_trees(&self) -> impl Iterator<Item = (usize, &Mechanism)> {
        self.mechanisms.iter().enumerate().filter(|(_, own)| own.yields && own.flexible.is_none())
    }

    /// The lengths of `qpos` and of `qvel`.
    pub fn mujoco_sizes(&self) -> [usize; 2] {
        let balls = self.joints.iter().filter(|joint| joint.ball_axis == Some(0)).count();
        let sizes = self.mujoco_trees().map(|(_, own)| [own.positions.len(), own.dofs.len()]);
        sizes.fold([balls, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
    }
}

impl Simulation {
    /// `qpos` and `qvel`. Those of an MJCF file are in the file's order.
    pub fn mujoco_state(&self) -> (Vec<f64>, Vec<f64>) {
        let mut qpos = Vec::new();
        let mut qvel = Vec::new();
        let positions = &self.state.positions;
        for (_, mechanism) in self.base.mujoco_trees() {
            if floats(mechanism) {
                let (pose, velocity) = (self.pose(mechanism.body), self.velocity(mechanism.body));
                let turn = &positions[mechanism.positions.start + 3..];
                qpos.extend(pose.translation.vector.iter().chain(&[turn[3], turn[0], turn[1], turn[2]]));
                qvel.extend(velocity.linear.iter().chain(&pose.inverse_transform_vector(&velocity.angular)));
            }
            for joint in &self.model.joints[mechanism.joints.clone()] {
                match joint.ball_axis {
                    None => qpos.push(positions[joint.position]),
                    Some(0) => qpos.extend(parts(&UnitQuaternion::new(Vector::from_column_slice(
                        &positions[joint.position..][..3],
                    )))),
                    Some(_) => {}
                }
                qvel.push(self.state.velocities[joint.dof]);
            }
        }
        (qpos, qvel)
    }

    /// Sets those two, as [`set_state`](Self::set_state) would. Quaternions are normalised.
    pub fn set_mujoco_state(&mut self, mut qpos: &[f64], mut qvel: &[f64]) -> Result<(), Error> {
        for ((name, given), size) in [("qpos", qpos), ("qvel", qvel)].into_iter().zip(self.base.mujoco_sizes()) {
            if given.len() != size {
                return Err(Error::new(format!("`{name}` must be {size} numbers, not {}", given.len())).about(name));
            }
            crate::error::finite(name, given)?;
        }
        let (mut positions, mut velocities) = (self.state.positions.clone(), self.state.velocities.clone());
        let take = |list: &mut &[f64], count: usize| list.split_off(..count).unwrap_or_default().to_vec();
        for (_, mechanism) in self.base.mujoco_trees() {
            if floats(mechanism) {
                let place = take(&mut qpos, 7);
                let rates = Motion::from_slice(&take(&mut qvel, 6));
                let turn = rotation(&place[3..]);
                // A single body's tree starts at its centre of mass.
                let lever = turn * -self.model.bodies[mechanism.body.0].mount.offset.translation.vector;
                let origin = Vector::from_column_slice(&place[..3]) + lever;
                let twist = Motion::new(rates.linear, turn * rates.angular);
                positions[mechanism.positions.start..][..3].copy_from_slice(origin.as_slice());
                positions[mechanism.positions.start + 3..][..4].copy_from_slice(turn.coords.as_slice());
                velocities[mechanism.dofs.start..][..6]
                    .copy_from_slice(&Motion::new(twist.at(&lever), twist.angular).to_array());
            }
            for joint in &self.model.joints[mechanism.joints.clone()] {
                match joint.ball_axis {
                    None => positions[joint.position] = take(&mut qpos, 1)[0],
                    Some(0) => positions[joint.position..][..3]
                        .copy_from_slice(rotation(&take(&mut qpos, 4)).scaled_axis().as_slice()),
                    Some(_) => {}
                }
                velocities[joint.dof] = take(&mut qvel, 1)[0];
            }
        }
        self.set_state(&positions, &velocities)
    }

    /// The passive forces and the actuators', for each of the model's velocities.
    fn smooth_forces(&self) -> [Vec<f64>; 2] {
        let Self { model, state, .. } = self;
        let mut forces = [(); 2].map(|()| vec![0.0; state.velocities.len()]);
        let mut terms = Vec::new();
        for (index, own) in model.transmissions.iter().enumerate() {
            let [length, rate] = self.measure(index, &mut terms);
            let force = own.force(&state.transmissions[index], length, rate);
            terms.iter().for_each(|&(dof, factor)| forces[usize::from(index < model.actuators)][dof] += factor * force);
        }
        for (index, joint) in model.joints.iter().enumerate() {
            let stretch = joint.error(index, &state.positions, |other| model.joints[other].rest);
            forces[0][joint.dof] += joint.stiffness * stretch - joint.damping * state.velocities[joint.dof];
            forces[1][joint.dof] = forces[1][joint.dof].clamp(-joint.effort, joint.effort);
        }
        model.lifts(state).for_each(|lift| lift.add_to(model, self.kinematics(), 1.0, &mut forces[0]));
        forces
    }

    /// The terms of the equations of motion at the present state.
    pub fn mujoco_dynamics(&self) -> MujocoDynamics {
        let size = self.base.mujoco_sizes()[1];
        let mut mass_matrix = DMatrix::zeros(size, size);
        let mut vectors = [(); 3].map(|()| DVector::zeros(size));
        let smooth = self.smooth_forces();
        let mut first = 0;
        for (index, mechanism) in self.base.mujoco_trees() {
            let joints = Vec::from_iter(mechanism.joints.clone().map(JointId));
            let count = mechanism.dofs.len();
            let dynamics = self.dynamics(&joints).with_base(mechanism.body).unwrap_or_else(|_| self.dynamics(&joints));
            let mut axes = DMatrix::identity(count, count);
            let mut forces = smooth.each_ref().map(|all| all[mechanism.dofs.clone()].to_vec());
            if floats(mechanism) {
                axes.fixed_view_mut::<3, 3>(3, 3).copy_from(self.pose(mechanism.body).rotation.matrix());
                for own in &mut forces {
                    let wrench = Force::from_slice(own);
                    own[3..6].copy_from_slice((wrench.angular + self.lever(index).cross(&wrench.linear)).as_slice());
                }
            }
            mass_matrix
                .view_mut((first, first), (count, count))
                .copy_from(&(axes.tr_mul(&dynamics.mass_matrix()) * &axes));
            let [passive, actuator] = forces.map(DVector::from_vec);
            for (all, own) in vectors.iter_mut().zip([dynamics.bias_forces(), passive, actuator]) {
                all.rows_mut(first, count).copy_from(&axes.tr_mul(&own));
            }
            first += count;
        }
        let [bias, passive, actuator] = vectors;
        MujocoDynamics { mass_matrix, bias, passive, actuator }
    }
}
