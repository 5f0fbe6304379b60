//! Small changes of a state, and how they relate to its numbers.
//!
//! A change has one number for each velocity's position, and then one for each velocity. A turn is a rotation vector in the
//! axes of its angular velocity: the world's for a body or a base, and a ball joint's own.

use crate::error::finite;
use crate::{BodyId, Error, Force, Model, Simulation, State, Vector, pose_to_array};
use nalgebra::{DVector, Matrix3, Quaternion, UnitQuaternion};

/// Some of a state's positions, by their first place there and among the velocities.
enum Coordinates {
    Plain(usize, usize),
    Quaternion(usize, usize),
    Ball(usize, usize),
}

fn quaternion(numbers: &[f64]) -> Quaternion<f64> {
    Quaternion::new(numbers[3], numbers[0], numbers[1], numbers[2])
}

fn vector(numbers: &[f64]) -> Vector {
    Vector::from_column_slice(&numbers[..3])
}

/// The cotangent of a turn δ, from that of its quaternion q, whose change is δ q/2.
fn of_turn(turn: &[f64], cotangent: &[f64]) -> Vector {
    (quaternion(cotangent) * quaternion(turn).conjugate()).imag() * 0.5
}

/// The change of a ball joint's rotation vector φ, for a turn in its own axes.
fn ball_rates(turn: &Vector) -> Matrix3<f64> {
    let (angle, cross) = (turn.norm(), turn.cross_matrix());
    let second = if angle < 1e-3 { 1.0 / 12.0 } else { (1.0 / angle - 0.5 / (0.5 * angle).tan()) / angle };
    Matrix3::identity() + cross * 0.5 + cross * cross * second
}

impl Model {
    fn coordinates(&self) -> impl Iterator<Item = Coordinates> {
        let bases = self.mechanisms.iter().filter(|own| own.tree.topology().base_dofs() > 0).flat_map(|own| {
            let (position, dof) = (own.positions.start, own.dofs.start);
            (0..3)
                .map(move |axis| Coordinates::Plain(position + axis, dof + axis))
                .chain([Coordinates::Quaternion(position + 3, dof + 3)])
        });
        let joints = self.joints.iter().filter_map(|joint| match joint.ball_axis {
            None => Some(Coordinates::Plain(joint.position, joint.dof)),
            Some(axis) => (axis == 0).then_some(Coordinates::Ball(joint.position, joint.dof)),
        });
        let nodes = self
            .mechanisms
            .iter()
            .filter_map(|own| Some(self.flexibles[own.flexible?].positions.clone().zip(own.dofs.clone())));
        bases.chain(joints).chain(nodes.flatten().map(|(position, dof)| Coordinates::Plain(position, dof)))
    }

    /// Adds the cotangent of the numbers of `positions` to that of their change.
    pub(super) fn add_position_cotangent(&self, positions: &[f64], cotangent: &[f64], sum: &mut [f64]) {
        for coordinates in self.coordinates() {
            let (dof, own) = match coordinates {
                Coordinates::Plain(place, dof) => {
                    sum[dof] += cotangent[place];
                    continue;
                }
                Coordinates::Quaternion(place, dof) => (dof, of_turn(&positions[place..], &cotangent[place..])),
                Coordinates::Ball(place, dof) => {
                    (dof, ball_rates(&vector(&positions[place..])).tr_mul(&vector(&cotangent[place..])))
                }
            };
            sum[dof..].iter_mut().zip(&own).for_each(|(sum, part)| *sum += part);
        }
    }

    /// The other way round. A quaternion's length does not count.
    pub(super) fn position_gradient(&self, positions: &[f64], cotangent: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; positions.len()];
        for coordinates in self.coordinates() {
            match coordinates {
                Coordinates::Plain(place, dof) => gradient[place] = cotangent[dof],
                Coordinates::Quaternion(place, dof) => {
                    let own = Quaternion::from_imag(vector(&cotangent[dof..]) * 2.0) * quaternion(&positions[place..]);
                    gradient[place..place + 4].copy_from_slice(own.coords.as_slice());
                }
                Coordinates::Ball(place, dof) => {
                    let inverse = ball_rates(&vector(&positions[place..])).try_inverse().unwrap_or_default();
                    gradient[place..place + 3].copy_from_slice(inverse.tr_mul(&vector(&cotangent[dof..])).as_slice());
                }
            }
        }
        gradient
    }
}

impl Simulation {
    /// Adds the cotangent of a rigid body's [pose](pose_to_array) to that of the positions' change.
    pub(super) fn add_pose_cotangent(&self, body: BodyId, cotangent: &[f64], sum: &mut [f64]) {
        let mount = &self.model.bodies[body.0].mount;
        let pose = self.pose(body);
        let mechanism = &self.model.mechanisms[mount.mechanism];
        let kinematics = &self.kinematics()[mount.mechanism];
        let wrench = Force::at(vector(cotangent), &(pose.translation.vector - kinematics.origin()))
            + Force::new(Vector::zeros(), of_turn(&pose_to_array(&pose)[3..], &cotangent[3..]));
        for &dof in mechanism.tree.topology().chain(mount.link) {
            sum[mechanism.dofs.start + dof] += kinematics.axes()[dof].dot(&wrench);
        }
    }

    /// Moves the state by a `change` in the coordinates of a [`Linearization`](super::Linearization). Unlike
    /// [`set_state`](Self::set_state), it keeps what the last step handed on, as that derivative does.
    pub fn displace(&mut self, change: &[f64]) -> Result<(), Error> {
        let dofs = self.state.velocities.len();
        if change.len() != 2 * dofs {
            return Err(Error::new(format!("`change` must be {} numbers, not {}", 2 * dofs, change.len())));
        }
        finite("change", change)?;
        let mut moved = self.state.clone();
        let positions = &mut moved.positions;
        for coordinates in self.model.coordinates() {
            let turn = |dof: usize| UnitQuaternion::new(vector(&change[dof..]));
            match coordinates {
                Coordinates::Plain(place, dof) => positions[place] += change[dof],
                Coordinates::Quaternion(place, dof) => {
                    let turned = turn(dof).into_inner() * quaternion(&positions[place..]);
                    positions[place..place + 4].copy_from_slice(turned.coords.as_slice());
                }
                Coordinates::Ball(place, dof) => {
                    let turned = UnitQuaternion::new(vector(&positions[place..])) * turn(dof);
                    positions[place..place + 3].copy_from_slice(turned.scaled_axis().as_slice());
                }
            }
        }
        moved.velocities.iter_mut().zip(&change[dofs..]).for_each(|(velocity, own)| *velocity += own);
        moved.memory.disturb();
        moved.check(&self.model).map_err(|_| Error::new("`change` takes the state beyond 1e18"))?;
        self.state = moved;
        (0..self.model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
        Ok(())
    }

    /// The change that [`displace`](Self::displace) would need to get from `other` to the present positions and velocities.
    pub fn displacement_from(&self, other: &State) -> Result<DVector<f64>, Error> {
        other.check_identity(&self.base)?;
        let from = &other.positions;
        let to = &self.state.positions;
        let dofs = self.state.velocities.len();
        if (from.len(), other.velocities.len()) != (to.len(), dofs) {
            return Err(Error::new("the state is damaged: no run of this model has such numbers of things"));
        }
        let mut change = DVector::zeros(2 * dofs);
        for coordinates in self.model.coordinates() {
            match coordinates {
                Coordinates::Plain(place, dof) => change[dof] = to[place] - from[place],
                Coordinates::Quaternion(place, dof) => {
                    let turn = UnitQuaternion::new_normalize(
                        quaternion(&to[place..]) * quaternion(&from[place..]).conjugate(),
                    );
                    change.rows_mut(dof, 3).copy_from(&turn.scaled_axis());
                }
                Coordinates::Ball(place, dof) => {
                    let [from, to] = [from, to].map(|positions| UnitQuaternion::new(vector(&positions[place..])));
                    change.rows_mut(dof, 3).copy_from(&(from.inverse() * to).scaled_axis());
                }
            }
        }
        (0..dofs).for_each(|dof| change[dofs + dof] = self.state.velocities[dof] - other.velocities[dof]);
        Ok(change)
    }
}
