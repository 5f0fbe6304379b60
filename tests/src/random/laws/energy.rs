//! No energy appears that no motor gave, and none vanishes where nothing can dissipate it.

use super::Step;
use crate::random::{Audit, Fault};
use stiction::JointId;

/// Energy may not rise above its lowest value so far by more than this share of the energy that is in play.
const GAIN_SHARE: f64 = 0.01;
/// In a scene in motion, little or nothing dissipates, so errors add up. It may stray either way by a pendulum's share.
const DRIFT_SHARE: f64 = 0.04;

/// A joint after a step.
#[derive(Clone, Copy)]
struct Motor {
    position: f64,
    effort: f64,
    /// During that step.
    travel: f64,
    /// The travel since the instant to which its velocity belongs.
    lead: f64,
}

pub struct Energy {
    /// What the motors have given.
    work: f64,
    /// The sum of the sizes of that work.
    work_in_play: f64,
    /// The most kinetic energy so far, or that of lifting everything by a part's size.
    in_play: f64,
    lowest: f64,
    highest: f64,
    /// Of all that moves.
    weight: f64,
    /// These three are from the last step.
    potential: f64,
    motors: Vec<Motor>,
    was_divided: bool,
    has_been_divided: bool,
}

impl Energy {
    pub fn new(start: &Step<'_>) -> Self {
        let simulation = start.simulation;
        let model = start.simulation.model();
        let moving = start.parts.iter().filter(|(body, _)| model.body_moves(*body));
        let weight = moving.map(|(body, _)| simulation.inertia(*body).0).sum::<f64>() * model.gravity().norm();
        let energy = simulation.kinetic_energy() + simulation.potential_energy();
        let motor = |joint: JointId| {
            let travel = simulation.joint_velocity(joint) * model.step();
            Motor { position: simulation.joint_position(joint), effort: 0.0, travel, lead: 0.5 * travel }
        };
        Self {
            work: 0.0,
            work_in_play: 0.0,
            in_play: simulation.kinetic_energy().max(weight * start.scene.size()),
            lowest: energy,
            highest: energy,
            weight,
            potential: simulation.potential_energy(),
            motors: model.joints().map(motor).collect(),
            was_divided: false,
            has_been_divided: false,
        }
    }

    pub fn check(&mut self, step: &Step<'_>, audit: &mut Audit) {
        self.add_work(step);
        let kinetic = step.simulation.kinetic_energy();
        let fall = std::mem::replace(&mut self.potential, step.simulation.potential_energy()) - self.potential;
        let [least, most] = late_falls(step, fall).map(|late| kinetic + self.potential + late - self.work);
        if audit.steps == 1 {
            self.lowest += 0.5 * fall.abs();
            self.highest -= 0.5 * fall.abs();
        }
        if !step.report.resolved {
            (self.lowest, self.highest) = (most, least);
        }

        // Lifting things out of an overlap gives back what they lost by sinking.
        let lift = self.weight * audit.penetration;
        // Half a step back along a straight path, a falling body is g h²/8 below its arc. Sub-steps come nearer to that.
        self.has_been_divided |= step.report.substeps > 1;
        let arc = step.simulation.model().gravity().norm() * step.scene.builder.step.powi(2) / 8.0;
        let lift = lift + if self.has_been_divided { self.weight * arc } else { 0.0 };
        let gain = (least - self.lowest - lift) / (self.in_play + self.work_in_play);
        audit.energy_gain = audit.energy_gain.max(gain);
        if gain > if step.scene.is_in_motion() { DRIFT_SHARE } else { GAIN_SHARE } {
            audit.fault(Fault::Energy, format!("the energy rose by {gain:.3} of that in play"));
        }

        self.in_play = self.in_play.max(kinetic);
        let loss = if step.scene.keeps_energy { (self.highest - most) / self.in_play } else { 0.0 };
        audit.energy_loss = audit.energy_loss.max(loss);
        if loss > DRIFT_SHARE {
            audit.fault(Fault::Loss, format!("the energy fell by {loss:.3} of that in play"));
        }
        self.lowest = self.lowest.min(most);
        self.highest = self.highest.max(least);
    }

    /// Adds the motors' work between the instants of the last two velocities.
    fn add_work(&mut self, step: &Step<'_>) {
        let simulation = step.simulation;
        let is_divided = step.report.substeps > 1;
        for (joint, motor) in simulation.model().joints().zip(&mut self.motors) {
            let (position, effort) = (simulation.joint_position(joint), simulation.joint_effort(joint));
            let travel = position - motor.position;
            let lead = if is_divided { simulation.joint_velocity(joint) * step.lags()[0] } else { 0.5 * travel };
            let mut work = effort * 0.5 * (travel + motor.travel);
            if is_divided || self.was_divided {
                // Its own island may or may not have been divided. Within a step the effort varies, by about as much
                // as between steps, and so the mean effort times the travel is not quite the work.
                work = work.max(effort * (travel - lead + motor.lead));
                work += 0.5 * ((effort - motor.effort) * (travel - motor.travel)).abs();
            }
            self.work += work;
            self.work_in_play += work.abs();
            *motor = Motor { position, effort, travel, lead };
        }
        self.was_divided = is_divided;
    }
}

/// Bounds on the potential energy that was lost since the instant of the velocities, of the step's whole `fall`.
fn late_falls(step: &Step<'_>, fall: f64) -> [f64; 2] {
    if step.report.substeps == 1 {
        return [0.5 * fall; 2];
    }
    let simulation = step.simulation;
    let model = step.simulation.model();
    let mut bounds = [0.0; 2];
    // A robot's links share their sub-steps.
    for parts in step.parts.chunk_by(|first, second| model.body_owner_name(first.0) == model.body_owner_name(second.0))
    {
        let powers = parts.iter().map(|&(body, part)| {
            let velocity = simulation.velocity(body).at(&(simulation.pose(body).rotation * part.center));
            simulation.inertia(body).0 * model.gravity().dot(&velocity)
        });
        let power: f64 = powers.sum();
        let [short, long] = step.lags().map(|lag| lag * power);
        bounds = [bounds[0] + short.min(long), bounds[1] + short.max(long)];
    }
    bounds
}
