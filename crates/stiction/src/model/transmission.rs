//! Tendons and actuators. Each acts along a length l of one tree, with a force that is affine in l and its rate.

use crate::state::TransmissionState;
use crate::{BodyId, Force, Model, State, Vector};
use nalgebra::UnitQuaternion;
use stiction_dynamics::Kinematics;

/// The rows that a transmission can have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TransmissionRow {
    Force,
    Lower,
    Upper,
    Friction,
}

/// One of the model's velocities, and its factor in the rate of a length.
pub(crate) type Term = (usize, f64);

/// What a length is made of.
#[derive(Clone, Debug)]
pub(crate) enum Route {
    /// Σ c q: each joint, and its c.
    Joints(Vec<(usize, f64)>),
    /// The angle of the ball joint that has this first axis.
    Angle(usize),
    /// `gear` times a site's position and rotation vector in the frame of a `reference`. With none the length is zero,
    /// and `gear` is in the site's own axes.
    Site { site: BodyId, reference: Option<BodyId>, gear: Force },
}

/// How the activation a follows the control u.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Response {
    Direct,
    /// ȧ = (u − a)/T, with this T in seconds.
    Filter(f64),
    /// ȧ = u, within this range.
    Integrator([f64; 2]),
}

/// Its force is (gain · x) a + bias · x with x = (1, l, l̇).
#[derive(Clone, Debug)]
pub(crate) struct Transmission {
    pub name: String,
    pub mechanism: usize,
    pub route: Route,
    pub gain: [f64; 3],
    pub bias: [f64; 3],
    pub response: Response,
    /// Of the control, of the force and of l. Each is infinite where there is no limit.
    pub control_range: [f64; 2],
    pub force_range: [f64; 2],
    pub range: [f64; 2],
    pub friction: f64,
    /// How much longer than its own length a tendon's spring stays relaxed.
    pub slack: f64,
}

pub(crate) fn rate(terms: &[Term], velocities: &[f64]) -> f64 {
    terms.iter().map(|&(dof, coefficient)| coefficient * velocities[dof]).sum()
}

impl Route {
    /// Returns the length, and appends the terms of its rate. Only a site's needs the kinematics.
    #[inline]
    pub fn measure(&self, model: &Model, positions: &[f64], now: &[Kinematics], terms: &mut Vec<Term>) -> f64 {
        match *self {
            Self::Joints(ref joints) => {
                terms.extend(joints.iter().map(|&(joint, coefficient)| (model.joints[joint].dof, coefficient)));
                joints.iter().map(|&(joint, coefficient)| coefficient * positions[model.joints[joint].position]).sum()
            }
            Self::Angle(first) => {
                let turn = Vector::from_column_slice(&positions[model.joints[first].position..][..3]);
                terms.extend((model.joints[first].dof..).zip(turn.try_normalize(0.0).unwrap_or(Vector::x()).data.0[0]));
                turn.norm()
            }
            Self::Site { site, reference, gear } => {
                let mounts = [site, reference.unwrap_or(site)].map(|body| &model.bodies[body.0].mount);
                let [own, frame] = mounts.map(|mount| now[mount.mechanism].poses()[mount.link] * mount.offset);
                let mechanism = &model.mechanisms[mounts[0].mechanism];
                let kinematics = &now[mounts[0].mechanism];
                let wrench = |at: &Vector| {
                    Force::at(frame.rotation * gear.linear, &(at - kinematics.origin()))
                        + Force::new(Vector::zeros(), frame.rotation * gear.angular)
                };
                let topology = mechanism.tree.topology();
                let is_in_tree = reference.is_some() && mounts[0].mechanism == mounts[1].mechanism;
                let chains =
                    [topology.chain(mounts[0].link), if is_in_tree { topology.chain(mounts[1].link) } else { &[] }];
                // What moves both changes nothing between them.
                for (side, sign, at) in [(0, 1.0, own.translation.vector), (1, -1.0, frame.translation.vector)] {
                    let dofs = chains[side].iter().filter(|dof| !chains[1 - side].contains(dof));
                    terms.extend(
                        dofs.map(|&dof| (mechanism.dofs.start + dof, sign * kinematics.axes()[dof].dot(&wrench(&at)))),
                    );
                }
                let relative = frame.inv_mul(&own);
                let turn = UnitQuaternion::from_rotation_matrix(&relative.rotation).scaled_axis();
                reference.map_or(0.0, |_| gear.linear.dot(&relative.translation.vector) + gear.angular.dot(&turn))
            }
        }
    }
}

impl Transmission {
    /// The control, within its range.
    pub fn input(&self, state: &TransmissionState) -> f64 {
        state.control.clamp(self.control_range[0], self.control_range[1])
    }

    /// The factors of its force on (1, l, l̇), at the length l.
    #[inline]
    pub fn law(&self, state: &TransmissionState, length: f64) -> [f64; 3] {
        let activation = if let Response::Direct = self.response { self.input(state) } else { state.activation };
        let [constant, by_length, by_rate] = [0, 1, 2].map(|term| self.gain[term] * activation + self.bias[term]);
        if self.slack == 0.0 || constant + by_length * length >= 0.0 {
            [constant, by_length, by_rate]
        } else if constant + by_length * (length - self.slack) < 0.0 {
            [constant - by_length * self.slack, by_length, by_rate]
        } else {
            [0.0, 0.0, by_rate]
        }
    }

    /// Its force at a length and a rate.
    pub fn force(&self, state: &TransmissionState, length: f64, rate: f64) -> f64 {
        let [constant, by_length, by_rate] = self.law(state, length);
        (constant + by_length * length + by_rate * rate).clamp(self.force_range[0], self.force_range[1])
    }

    /// Advances the activation by so many seconds.
    pub fn respond(&self, state: &mut TransmissionState, time: f64) {
        state.activation = match self.response {
            Response::Direct => return,
            Response::Filter(lag) => state.activation - (self.input(state) - state.activation) * (-time / lag).exp_m1(),
            Response::Integrator([lower, upper]) => (state.activation + time * self.input(state)).clamp(lower, upper),
        };
    }

    /// The energy (J) of a tendon's spring, whose bias is (k l₀, −k, −c).
    pub fn energy(&self, length: f64) -> f64 {
        let [constant, slope, _] = self.law(&TransmissionState::default(), length);
        if slope < 0.0 { -0.5 * (constant + slope * length).powi(2) / slope } else { 0.0 }
    }
}

impl State {
    /// What the actuators gave a joint in the last sub-step.
    pub(crate) fn actuator_effort(&self, model: &Model, joint: usize) -> f64 {
        let joint = &model.joints[joint];
        let parts = joint.actuators.iter().map(|&(own, coefficient)| coefficient * self.transmissions[own].force);
        parts.sum::<f64>().clamp(-joint.effort, joint.effort)
    }
}

impl Model {
    pub(crate) fn tendons(&self) -> &[Transmission] {
        &self.transmissions[self.actuators..]
    }

    /// In the order of the [control](crate::Simulation::set_control).
    pub fn actuator_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.transmissions[..self.actuators].iter().map(|own| own.name.as_str())
    }

    /// Each actuator's least and greatest control; infinite where there is no limit.
    pub fn control_ranges(&self) -> impl ExactSizeIterator<Item = [f64; 2]> {
        self.transmissions[..self.actuators].iter().map(|own| own.control_range)
    }

    /// In the order of their [lengths](crate::Simulation::tendon_lengths).
    pub fn tendon_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tendons().iter().map(|own| own.name.as_str())
    }
}
