//! A few steps end where much shorter ones do from the same state.
//!
//! The two runs are compared at marks on each part. The random scenes have no waypoints, so it does not matter that a
//! restored state counts its time in the other run's steps.

use super::Step;
use crate::random::{Audit, Fault};
use std::collections::BTreeSet;
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Simulation, State};

/// A stretch has this many steps. A wrong force shows as their square, and the half-step offset only as their number.
const STRETCH: usize = 8;
/// One is tried after each so many steps, and again if it cannot be judged from its own steps.
const PERIOD: usize = 100;
const FIRST: usize = 20;
/// The reference's step is this many times shorter.
const DIVISION: usize = 16;
/// A mark may be off by this share of the longest path of any.
const PATH_SHARE: f64 = 0.02;
/// And by this share of a part's size.
const SIZE_SHARE: f64 = 0.002;
/// An impact takes two steps: one closes the gap, and the next stops the body. No stretch starts before it is over.
const CALM_STEPS: usize = 2;
/// An impact has more than these shares of a mark's changes of velocity in a stretch: in one short step, or in a full one.
const IMPACT_SHARES: [f64; 2] = [0.1, 1.0 / 3.0];
/// A drive that is too stiff for the step is damped by design, so its timing may be this many times worse.
const SPRUNG_TIMING: f64 = 3.0;

struct Stretch {
    start: State,
    last_step: usize,
}

#[derive(Default)]
pub struct Reference {
    stretch: Option<Stretch>,
    /// How many have been taken to their end.
    finished: usize,
    /// The pairs that carry load. If they change, something struck, and what follows may be chaotic.
    touching: BTreeSet<[BodyId; 2]>,
    /// For how many steps they have not, and all was well.
    calm_steps: usize,
}

/// The end of a run at a shorter step.
struct Finish {
    marks: Vec<Vector3<f64>>,
    /// How far from those a run at the full step may end, in metres.
    allowance: f64,
}

impl Reference {
    pub fn check(&mut self, step: &Step<'_>, audit: &mut Audit) {
        // Overlap is undone at a fixed speed, and not by any law of physics.
        let is_calm =
            step.report.resolved && step.report.converged() && step.report.penetration < SIZE_SHARE * step.scene.size();
        let before = std::mem::replace(&mut self.touching, touching(step.simulation));
        self.calm_steps = if is_calm && self.touching == before { self.calm_steps + 1 } else { 0 };
        match self.stretch.take().filter(|_| self.calm_steps > 0) {
            Some(stretch) if audit.steps == stretch.last_step => {
                self.finished += 1;
                judge(step, &stretch.start, audit);
            }
            None if self.calm_steps >= CALM_STEPS && audit.steps >= FIRST + self.finished * PERIOD => {
                let start = step.simulation.state().clone();
                self.stretch = Some(Stretch { start, last_step: audit.steps + STRETCH });
            }
            stretch => self.stretch = stretch,
        }
    }
}

fn judge(step: &Step<'_>, start: &State, audit: &mut Audit) {
    let Some(fine) = finish(step, start, DIVISION) else { return };
    let error = farthest(&marks(step, step.simulation), &fine.marks);
    // The reference is no judge where halving its own steps still matters.
    let is_settled = || {
        finish(step, start, 2 * DIVISION)
            .is_some_and(|finer| farthest(&finer.marks, &fine.marks) < 0.1 * fine.allowance)
    };
    if error > fine.allowance && !is_settled() {
        return;
    }
    audit.stretches += 1;
    audit.reference_error = audit.reference_error.max(error / fine.allowance);
    if error > fine.allowance {
        let words = format!("{STRETCH} steps ended {error:.2e} m off, and {:.2e} m is allowed", fine.allowance);
        audit.fault(Fault::Reference, words);
    }
}

/// Runs the stretch in steps that are `division` times shorter. `None` if that run is in doubt itself, or has an impact.
fn finish(step: &Step<'_>, start: &State, division: usize) -> Option<Finish> {
    let mut fine = step.scene.start(division);
    fine.restore(start).unwrap();
    let length = fine.model().step();
    let expected = touching(step.simulation);
    let mut places = marks(step, &fine);
    let mut shifts: Option<Vec<Vector3<f64>>> = None;
    let mut path = 0.0;
    let mut velocity_changes = 0.0;
    let mut largest_jump = 0.0_f64;
    // Each mark's change of velocity in each short step.
    let mut own_changes = vec![Vec::new(); places.len()];
    for _ in 0..STRETCH * division {
        fine.step().ok().filter(|report| report.resolved && touching(&fine).is_subset(&expected))?;
        let before = std::mem::replace(&mut places, marks(step, &fine));
        path += farthest(&places, &before);
        let latest: Vec<_> = places.iter().zip(&before).map(|(now, before)| now - before).collect();
        let mut jump = 0.0_f64;
        for ((earlier, latest), changes) in shifts.iter().flatten().zip(&latest).zip(&mut own_changes) {
            let own = (latest - earlier).norm() / length;
            changes.push(own);
            jump = jump.max(own);
        }
        velocity_changes += jump;
        largest_jump = largest_jump.max(jump);
        shifts = Some(latest);
    }

    // Velocities are half a step old, which shifts a path by up to h Σ|Δv|. A small impact, as at a facet's edge, may
    // go another way: that is its own jump, for the whole stretch.
    let is_sprung = fine.model().joints().any(|joint| fine.drive(joint).stiffness > 0.0);
    let speed_error = velocity_changes * if is_sprung { SPRUNG_TIMING } else { 1.0 } + STRETCH as f64 * largest_jump;
    let allowance = step.scene.builder.step * speed_error + PATH_SHARE * path + SIZE_SHARE * step.scene.size();
    let slight = SIZE_SHARE * step.scene.size() / (STRETCH as f64 * step.scene.builder.step);
    let is_struck = own_changes.iter().any(|changes| {
        let whole: f64 = changes.iter().sum();
        let has_impact = |(span, share): (usize, f64)| {
            changes.windows(span).any(|window| window.iter().sum::<f64>() > slight.max(share * whole))
        };
        [1, division].into_iter().zip(IMPACT_SHARES).any(has_impact)
    });
    (!is_struck).then_some(Finish { marks: places, allowance })
}

fn touching(simulation: &Simulation) -> BTreeSet<[BodyId; 2]> {
    simulation.contacts().filter(|contact| contact.force != Vector3::zeros()).map(|contact| contact.bodies).collect()
}

/// Points that fix each part's pose. A rotor's are on its axle, or their long paths would excuse anything.
fn marks(step: &Step<'_>, simulation: &Simulation) -> Vec<Vector3<f64>> {
    let mut marks = Vec::new();
    for &(body, part) in step.parts {
        let pose = simulation.pose(body);
        let arms = part.axle.map_or([Vector3::x(), Vector3::y(), Vector3::z()], |axle| [axle, -axle, Vector3::zeros()]);
        let arms = arms.map(|arm| part.center + arm * (0.5 * step.scene.size()));
        marks.extend(arms.map(|arm| pose.translation.vector + pose.rotation * arm));
    }
    marks
}

fn farthest(first: &[Vector3<f64>], second: &[Vector3<f64>]) -> f64 {
    first.iter().zip(second).map(|(first, second)| (first - second).norm()).fold(0.0, f64::max)
}
