//! Which of each joint's bounds a step has to reckon with.
//!
//! A bound that is far away costs a row and changes nothing. So it is left out, checked after the
//! solve, and brought into play if it was crossed. A drive within its effort limit is linear in the
//! velocity, and until then is simply part of A and b.

use crate::model::JointData;
use crate::state::{JointImpulses, JointRow};
use crate::{Model, State};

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
}

impl DriveLaw {
    #[inline]
    pub fn at(&self, velocity: f64) -> f64 {
        self.impulse - self.resistance * velocity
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

impl Joints {
    /// `feedforward` has each degree of freedom's force apart from its spring and its damper.
    pub fn begin(&mut self, model: &Model, state: &State, feedforward: &[f64]) {
        self.impulses.clone_from(&state.joint_impulses);
        self.drives.clear();
        self.in_play.clear();
        for ((joint, drive), impulses) in model.joints.iter().zip(&state.drives).zip(&mut self.impulses) {
            let (position, velocity, step) = (state.positions[joint.position], state.velocities[joint.dof], model.step);
            // λ/h = f + k (q* − q − (1 − θ) h v) + c (v* − v).
            let force = feedforward[joint.dof]
                + drive.stiffness * (drive.target - position)
                + drive.damping * drive.target_velocity;
            let resistance = step * (drive.damping + (1.0 - model.theta) * step * drive.stiffness);
            let impulse = step * if drive.is_active() { force } else { force.clamp(-joint.effort, joint.effort) };
            self.drives.push(DriveLaw { impulse, resistance });

            let (travel, margin) = (1.5 * step * velocity, if joint.slides { LIMIT_DISTANCE } else { LIMIT_ANGLE });
            let [below, above] = clearances(joint, position);
            let effort =
                drive.is_active() && impulses[JointRow::Drive as usize].abs() > EFFORT_SHARE * step * joint.effort;
            self.in_play.push(InPlay {
                limits: [below + travel.min(0.0) < margin, above - travel.max(0.0) < margin],
                effort,
                shared: false,
            });
        }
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
                bring(flag, clearance < 0.0);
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
