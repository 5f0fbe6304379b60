//! Contacts, limits, couplings, friction and drives in the solver's one form: a set of allowed
//! impulses, a bias e and a compliance R, with w = J v + e + R λ.

use super::joints::{DriveLaw, InPlay, clearances};
use crate::model::JointData;
use crate::state::JointRow;
use crate::{Model, State};
use stiction_collision::Contact;
use stiction_solver::{Handle, Row, Side};

/// The share of an error in position that one step undoes.
const RECOVERY: f64 = 0.2;
/// The highest speed of that recovery, in m/s and in rad/s, so that it launches nothing.
pub(super) const RECOVERY_SPEED: f64 = 0.05;
pub(super) const RECOVERY_SPIN: f64 = 0.5;
/// Slower impacts than this (m/s) do not bounce, so that bouncing comes to an end.
const BOUNCE_SPEED: f64 = 0.1;

/// For a one-sided constraint: the gap may close within the step, and an overlap is undone gently.
#[inline]
pub(super) fn gap_bias(gap: f64, overlap: f64, step: f64, speed: f64) -> f64 {
    let (share, most) = (RECOVERY * overlap, speed * step);
    (gap + overlap - if share < most { share } else { most }) / step
}

/// The bias and the compliance of a spring k and a damper c that are stretched by φ: k φ/κ and 1/(h κ),
/// with κ = c + (1 − θ) h k.
#[inline]
pub(super) fn spring_terms(step: f64, theta: f64, [stiffness, damping]: [f64; 2], stretch: f64) -> (f64, f64) {
    let resistance = damping + (1.0 - theta) * step * stiffness;
    (stiffness * stretch / resistance, 1.0 / (step * resistance))
}

/// The share of a compliant pair's stiffness that each of its contacts has. The pair's force is then
/// the stiffness times its deepest overlap, at however many points it touches.
pub(super) fn compliant_share(contacts: &[Contact]) -> f64 {
    let count = contacts.len() as f64;
    let (deepest, sum) = contacts
        .iter()
        .fold((0.0, 0.0), |(deepest, sum), contact| (contact.overlap.max(deepest), sum + contact.overlap));
    if sum > 0.0 { deepest / sum } else { 1.0 / count }
}

/// The normal bias and compliance of a contact with a spring and a damper.
pub(super) fn compliant_terms(model: &Model, contact: &Contact, gains: [f64; 2]) -> (f64, f64) {
    let (pull, compliance) = spring_terms(model.step, model.theta, gains, -contact.overlap);
    // What is left of the gap closes freely, or the damper would act at a distance.
    (pull + (contact.gap + contact.overlap) / model.step, compliance)
}

/// A rigid contact's normal bias. `approach` gives its normal velocity before the step.
#[inline]
pub(super) fn contact_bias(model: &Model, contact: &Contact, restitution: f64, approach: impl FnOnce() -> f64) -> f64 {
    let bias = gap_bias(contact.gap, contact.overlap, model.step, RECOVERY_SPEED);
    if restitution > 0.0 {
        let velocity = approach();
        if velocity < -BOUNCE_SPEED && contact.gap + model.step * velocity < 0.0 {
            // The new velocity is −ε u. Closing the gap as well would lose the bounce.
            return bias.min(((1.0 - model.theta) * restitution - model.theta) * velocity);
        }
    }
    bias
}

/// Calls `add` with each row of a joint.
#[inline]
pub(super) fn joint_rows(
    model: &Model,
    state: &State,
    joint: &JointData,
    handle: Handle,
    (in_play, drive): (InPlay, DriveLaw),
    mut add: impl FnMut(JointRow, Row),
) {
    let dof = |joint: &JointData| handle.dof(joint.dof - model.mechanisms[joint.mechanism].dofs.start);
    let (position, step) = (state.positions[joint.position], model.step);
    let alone = |sign: f64| [Side::Joint(dof(joint), sign), Side::Ground];

    if let Some([velocity, bound]) = drive.exact {
        add(JointRow::Drive, Row::new(alone(1.0), -velocity).between(-bound, bound));
    } else if in_play.effort {
        let row = Row::new(alone(1.0), -drive.impulse / drive.resistance).compliant(1.0 / drive.resistance);
        add(JointRow::Drive, row.between(-step * joint.effort, step * joint.effort));
    }
    if joint.friction > 0.0 {
        add(JointRow::Friction, Row::new(alone(1.0), 0.0).between(-step * joint.friction, step * joint.friction));
    }
    if let Some(coupling) = joint.coupling {
        let leader = &model.joints[coupling.leader];
        let error = position - coupling.multiplier * state.positions[leader.position] - coupling.offset;
        let sides = [Side::Joint(dof(joint), 1.0), Side::Joint(dof(leader), -coupling.multiplier)];
        add(JointRow::Coupling, Row::new(sides, RECOVERY * error / step));
    }
    for (side, (kind, sign)) in [(JointRow::Lower, 1.0), (JointRow::Upper, -1.0)].into_iter().enumerate() {
        if in_play.limits[side] {
            let (clearance, speed) =
                (clearances(joint, position)[side], if joint.slides { RECOVERY_SPEED } else { RECOVERY_SPIN });
            add(
                kind,
                Row::new(alone(sign), gap_bias(clearance, (-clearance).max(0.0), step, speed))
                    .between(0.0, f64::INFINITY),
            );
        }
    }
}
