//! Which of each joint's bounds a step has to reckon with.
//!
//! A bound that is far away costs a row and changes nothing. So it is left out, checked after the
//! solve, and brought into play if it was crossed. A drive within its effort limit is linear in the
//! velocity, and until then is simply part of A and b.

use crate::model::JointData;
use crate::state::{JointImpulses, JointRow};
use crate::{Drive, DriveMode, Model, State};

/// A limit is in play once the expected motion comes this close to it, in rad and in m.
const LIMIT_ANGLE: f64 = 0.01;
const LIMIT_DISTANCE: f64 = 0.001;
/// An effort limit is in play from this share of it on.
const EFFORT_SHARE: f64 = 0.7;

/// A drive's impulse at the solved velocity v is `impulse` − `resistance` · v.
#[derive(Clone, Copy, Default)]
pub(super) struct DriveLaw {
    pub impulse: f64,
    pub resistance: f64,
    /// Instead: the velocity to hold, and the largest impulse for that.
    pub exact: Option<[f64; 2]>,
}

impl DriveLaw {
    #[inline]
    pub fn at(&self, velocity: f64) -> f64 {
        self.impulse - self.resistance * velocity
    }

    #[inline]
    fn is_irresistible(&self) -> bool {
        self.exact.is_some_and(|[_, bound]| bound == f64::INFINITY)
    }
}

#[derive(Clone, Copy)]
pub(super) struct InPlay {
    /// The lower and the upper limit.
    pub limits: [bool; 2],
    pub effort: bool,
    /// Whether Cartesian rows load the joint too. Their controller then watches its effort limit.
    pub shared: bool,
}

/// One entry for each joint.
#[derive(Default)]
pub(super) struct Joints {
    pub drives: Vec<DriveLaw>,
    pub in_play: Vec<InPlay>,
    pub impulses: Vec<JointImpulses>,
}

/// The distances to a joint's lower and upper limit.
#[inline]
pub(super) fn clearances(joint: &JointData, position: f64) -> [f64; 2] {
    [position - joint.range[0], joint.range[1] - position]
}

/// For a drive that sets its joint's motion. With no bound on its effort it would crush the joint's limits, so it stops at them.
fn exact_law(model: &Model, joint: &JointData, drive: &Drive, position: f64, error: f64) -> DriveLaw {
    let (velocity, effort) = match drive.mode {
        DriveMode::Prescribed => (error / ((1.0 - model.theta) * model.step), f64::INFINITY),
        _ => (drive.target_velocity, joint.effort),
    };
    let [below, above] = clearances(joint, position)
        .map(|room| if effort.is_finite() { f64::INFINITY } else { room.max(0.0) / model.step });
    DriveLaw { exact: Some([velocity.clamp(-below, above), model.step * effort]), ..DriveLaw::default() }
}

impl Joints {
    /// `feedforward` has each degree of freedom's force apart from its spring and its damper.
    pub fn begin(&mut self, model: &Model, state: &State, feedforward: &[f64]) {
        self.impulses.clone_from(&state.joint_impulses);
        self.drives.clear();
        self.in_play.clear();
        for (index, ((joint, drive), impulses)) in
            model.joints.iter().zip(&state.drives).zip(&self.impulses).enumerate()
        {
            let (position, velocity, step) = (state.positions[joint.position], state.velocities[joint.dof], model.step);
            let error = joint.error(index, &state.positions, |own| state.drives[own].target);
            // λ/h = f + k (q* − q − (1 − θ) h v) + c (v* − v).
            let [stiffness, damping] = drive.gains();
            let force = feedforward[joint.dof] + stiffness * error + damping * drive.target_velocity;
            let resistance = step * (damping + (1.0 - model.theta) * step * stiffness);
            let law = if drive.is_exact() {
                exact_law(model, joint, drive, position, error)
            } else {
                let impulse = step * if resistance > 0.0 { force } else { force.clamp(-joint.effort, joint.effort) };
                DriveLaw { impulse, resistance, exact: None }
            };
            self.drives.push(law);

            let (travel, margin) = (1.5 * step * velocity, if joint.slides { LIMIT_DISTANCE } else { LIMIT_ANGLE });
            let ([below, above], yields) = (clearances(joint, position), !law.is_irresistible());
            let is_strained = impulses[JointRow::Drive as usize].abs() > EFFORT_SHARE * step * joint.effort;
            self.in_play.push(InPlay {
                limits: [yields && below + travel.min(0.0) < margin, yields && above - travel.max(0.0) < margin],
                effort: law.exact.is_some() || (resistance > 0.0 && is_strained),
                shared: false,
            });
        }
    }

    /// Whether its motor gave any effort.
    pub fn is_driven(&self, joint: usize) -> bool {
        self.impulses[joint][JointRow::Drive as usize] != 0.0
    }

    /// Whether a drive has set the joint's velocity exactly.
    pub fn is_dictated(&self, joint: usize) -> bool {
        self.drives[joint]
            .exact
            .is_some_and(|[_, bound]| self.impulses[joint][JointRow::Drive as usize].abs() < 0.999 * bound)
    }

    /// Brings into play the bounds that a solved motion crosses, and marks their mechanisms `pending`.
    /// Returns whether there were any.
    pub fn check(&mut self, model: &Model, positions: &[f64], velocities: &[f64], pending: &mut [bool]) -> bool {
        let mut any = false;
        for ((joint, drive), (in_play, impulses)) in
            model.joints.iter().zip(&self.drives).zip(self.in_play.iter_mut().zip(&mut self.impulses))
        {
            let mut bring = |flag: &mut bool, crossed: bool| {
                if crossed && !*flag {
                    (*flag, pending[joint.mechanism], any) = (true, true, true);
                }
            };
            for (flag, clearance) in in_play.limits.iter_mut().zip(clearances(joint, positions[joint.position])) {
                bring(flag, clearance < 0.0 && !drive.is_irresistible());
            }
            if !in_play.effort {
                let impulse = drive.at(velocities[joint.dof]);
                impulses[JointRow::Drive as usize] = impulse;
                let bounded = drive.resistance > 0.0 && !in_play.shared;
                bring(&mut in_play.effort, bounded && impulse.abs() > model.step * joint.effort);
            }
        }
        any
    }
}
