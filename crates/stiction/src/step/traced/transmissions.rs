//! [Tendons and actuators](crate::step::rows::Transmissions) on the tape.

use super::free_motion::resistance;
use super::island::Row;
use super::linkage::Term;
use super::screw::Screw;
use super::{Draft, View};
use crate::Vector;
use crate::model::transmission::{Response, Route, TransmissionRow};
use crate::step::rows::{force_range, recovery_speed};
use stiction_tape::{Scalar, Triple};

/// Its impulse at the solved rate w is `known` + (`impulse` − `resistance` · w).
#[derive(Clone, Default)]
pub(super) struct Law {
    known: Scalar,
    pub impulse: Scalar,
    pub resistance: Scalar,
    length: Scalar,
    /// The impulse that it has at the present rate.
    present: Scalar,
    /// Among the model's velocities.
    pub terms: Vec<Term>,
}

impl Draft {
    /// As [`Route::measure`].
    fn measure_route(&self, view: View<'_>, route: &Route) -> (Scalar, Vec<Term>) {
        let model = view.model;
        match *route {
            Route::Joints(ref joints) => (
                joints.iter().map(|&(joint, factor)| self.joint_position(view, joint) * factor).sum(),
                joints.iter().map(|&(joint, factor)| (model.joints[joint].dof, factor.into())).collect(),
            ),
            Route::Angle(first) => {
                let turn = Triple::of(&[0, 1, 2].map(|axis| self.joint_position(view, first + axis)));
                let axis = if turn.value == Vector::zeros() { Vector::x().into() } else { turn.normalize() };
                (turn.norm(), (model.joints[first].dof..).zip(axis.parts()).collect())
            }
            Route::Site { site, reference, gear } => {
                let mounts = [site, reference.unwrap_or(site)].map(|body| &model.bodies[body.0].mount);
                let [own, frame] = mounts.map(|mount| self.now[mount.mechanism].frame(mount));
                let linkage = &self.now[mounts[0].mechanism];
                let mut terms = Vec::new();
                let is_in_tree = reference.is_some() && mounts[0].mechanism == mounts[1].mechanism;
                let chains = [
                    linkage.topology().chain(mounts[0].link),
                    if is_in_tree { linkage.topology().chain(mounts[1].link) } else { &[] },
                ];
                for (side, sign, at) in
                    [(0, 1.0, own.position), (1, -1.0, frame.position)].into_iter().take(1 + usize::from(is_in_tree))
                {
                    let [force, torque] = [gear.linear, gear.angular].map(|part| frame.rotation.apply(part * sign));
                    let all = linkage.terms(mounts[side].link, Screw::wrench(force, at - linkage.origin(), torque));
                    let apart = all.filter(|(dof, _)| !chains[1 - side].contains(dof));
                    terms.extend(apart.map(|(dof, factor)| (linkage.mechanism().dofs.start + dof, factor)));
                }
                let relative = frame.sees(&own);
                let length = || relative.position.dot(gear.linear) + relative.rotation.vector().dot(gear.angular);
                (reference.map_or(Scalar::default(), |_| length()), terms)
            }
        }
    }

    fn transmission(&mut self, view: View<'_>, index: usize) -> Law {
        let View { model, state, interval, free, .. } = view;
        let own = &view.model.transmissions[index];
        let kick = free.kicks[own.mechanism];
        let (length, terms) = self.measure_route(view, &own.route);
        let input = self.causes.controls.scalar(index, state.transmissions[index].control).clamp(own.control_range);
        let before = self.before.activations[index];
        self.after.activations[index] = match own.response {
            Response::Direct => before,
            Response::Filter(lag) => before.add_scaled(before - input, (-interval.length / lag).exp_m1()),
            Response::Integrator(range) => before.add_scaled(input, interval.length).clamp(range),
        };

        let activation = if let Response::Direct = own.response { input } else { before };
        let [constant, by_length, by_rate] = [0, 1, 2].map(|term| activation * own.gain[term] + own.bias[term]);
        // Only a tendon has slack, and it has no gain.
        let [constant, by_length] = if own.slack == 0.0 {
            [constant, by_length]
        } else {
            [0, 1].map(|term| own.law(&state.transmissions[index], length.value)[term].into())
        };
        let mass = || {
            let Route::Joints(joints) = &own.route else { return Scalar::default() };
            let root = joints
                .iter()
                .map(|&(joint, factor)| self.apparent_mass(view, joint).sqrt().recip() * factor.abs())
                .sum::<Scalar>();
            (root * root).recip()
        };
        let damping = resistance([(-by_length).max(0.0), (-by_rate).max(0.0)], [interval.length, kick], mass);
        let rate: Scalar = terms.iter().map(|&(dof, factor)| factor * self.before.velocities[dof]).sum();
        let pull = constant.add_scaled(by_length, length);
        let force = if by_rate.value > 0.0 { pull.add_scaled(by_rate, rate) } else { pull };
        let known = if damping.value > 0.0 { Scalar::default() } else { force }.clamp(force_range(model, index));
        let present = pull.add_scaled(by_rate, rate).clamp(own.force_range) * kick;
        Law { known: known * kick, impulse: (force - known) * kick, resistance: damping * kick, length, present, terms }
    }

    pub(super) fn begin_transmissions(&mut self, view: View<'_>) {
        let View { model, interval, free, .. } = view;
        let takes_part = |mechanism: usize| interval.has(mechanism) && model.mechanisms[mechanism].is_enabled;
        for (index, own) in model.transmissions.iter().enumerate() {
            let law = if takes_part(own.mechanism) { self.transmission(view, index) } else { Law::default() };
            self.transmissions.push(law);
        }
        for joint in
            model.shared_joints.iter().map(|&joint| &model.joints[joint]).filter(|joint| takes_part(joint.mechanism))
        {
            let total: Scalar =
                joint.actuators.iter().map(|&(index, factor)| self.transmissions[index].present * factor).sum();
            let most = free.kicks[joint.mechanism] * joint.effort;
            if total.value.abs() > most {
                self.free.impulses[joint.dof] += -total + most.copysign(total.value);
                for &(index, _) in &joint.actuators {
                    let law = &mut self.transmissions[index];
                    (law.known, law.resistance) = (law.present, Scalar::default());
                }
            }
        }
        for law in &self.transmissions {
            law.terms.iter().for_each(|&(dof, factor)| {
                self.free.impulses[dof] = self.free.impulses[dof].add_scaled(factor, law.known)
            });
        }
    }

    pub(super) fn transmission_row(
        &self,
        View { model, interval, .. }: View<'_>,
        index: usize,
        kind: TransmissionRow,
    ) -> Row {
        let (own, law) = (&model.transmissions[index], &self.transmissions[index]);
        let length = self.leveled(law.length, own.leveled(law.length.value), &own.range);
        let beyond = |end: f64| {
            let excess = length - length.value.clamp(own.range[0], own.range[1]);
            let most = recovery_speed(model, own).1 * interval.length;
            match excess.value == 0.0 {
                true => (length - end) / interval.length,
                false => {
                    (Self::recovery(excess.abs(), most) * excess.value.signum() + (length.value - excess.value - end))
                        / interval.length
                }
            }
        };
        match kind {
            TransmissionRow::Force => {
                let row = Row::new(law.terms.clone(), -law.impulse / law.resistance);
                Row { compliance: law.resistance.recip(), bounds: [-law.known; 2], ..row }
            }
            TransmissionRow::Friction => Row::new(law.terms.clone(), Scalar::default()),
            TransmissionRow::Lower => Row::new(law.terms.clone(), beyond(own.range[0])),
            TransmissionRow::Upper => {
                Row::new(law.terms.iter().map(|&(dof, factor)| (dof, -factor)).collect(), -beyond(own.range[1]))
            }
        }
    }
}
