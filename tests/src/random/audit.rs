//! Runs a scene, and holds each step to the laws of physics.

use super::residual::residual;
use super::scene::{Kind, Part, Scene};
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Inspection, Simulation, StepReport};

/// Energy may not rise above its lowest value so far by more than this share of the energy that is in play.
const ENERGY_SHARE: f64 = 0.01;
/// The same for the change of either momentum in empty space, as a share of all the parts' own.
const MOMENTUM_SHARE: f64 = 0.01;
/// An impulse acts at the poses from which its step starts, so its moment is wrong in proportion to the step's motion.
/// Angular momentum may change by this much more for each radian, or each part's size, of the largest such motion.
const MOMENT_ERROR: f64 = 0.1;
/// The residual is computed again at every step of this many.
const RECOUNT_PERIOD: usize = 7;

/// A broken law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The library panicked.
    Panic,
    /// The run diverged, or its state is not finite.
    NotFinite,
    /// Energy appeared that no motor gave.
    Energy,
    /// Linear or angular momentum changed in empty space.
    Momentum,
    /// A contact pulled, or its force left its cone.
    Cone,
    /// A body left its pen, or went through another.
    Tunnel,
    /// The reported residual or outcome is not that of the impulses.
    Residual,
}

/// How a scene went.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The first of each kind of fault, in words.
    pub faults: Vec<(Fault, String)>,
    /// How many were taken.
    pub steps: usize,
    /// Steps that missed their tolerance.
    pub unconverged: usize,
    /// The deepest overlap, in metres.
    pub penetration: f64,
    /// The largest rise of energy, as a share of that in play.
    pub energy_gain: f64,
    /// The largest changes of linear and of angular momentum, as shares of the parts' own.
    pub momentum_changes: [f64; 2],
}

struct Auditor<'a> {
    scene: &'a Scene,
    simulation: Simulation,
    parts: Vec<(BodyId, &'a Part)>,
    audit: Audit,
    /// What the motors have given, and the sum of its sizes.
    work: [f64; 2],
    lowest_energy: f64,
    /// These two are from the last step; a joint's motion is its position and its travel.
    potential: f64,
    joint_motions: Vec<[f64; 2]>,
    /// Of all that moves.
    weight: f64,
    /// The most kinetic energy so far, or that of lifting everything by a part's size.
    energy_in_play: f64,
    momenta: [Vector3<f64>; 2],
    /// The largest sums of the parts' own momenta so far.
    momenta_in_play: [f64; 2],
    largest_motion: f64,
    origins: Vec<Vector3<f64>>,
}

/// Runs `scene`, and calls `watch` after every step.
pub fn audit(scene: &Scene, mut watch: impl FnMut(&Simulation, &StepReport, &Audit)) -> Audit {
    let mut auditor = Auditor::new(scene);
    let run = std::panic::AssertUnwindSafe(|| {
        for step in 0..scene.steps {
            let mut inspection = Inspection::default();
            inspection.problem = step % RECOUNT_PERIOD == 0;
            auditor.simulation.inspect(inspection);
            match auditor.simulation.step() {
                Ok(report) => {
                    auditor.check(&report);
                    watch(&auditor.simulation, &report, &auditor.audit);
                }
                Err(diverged) => return auditor.fault(Fault::NotFinite, diverged.to_string()),
            }
        }
    });
    if std::panic::catch_unwind(run).is_err() {
        auditor.fault(Fault::Panic, "see the message above".into());
    }
    auditor.audit
}

impl<'a> Auditor<'a> {
    fn new(scene: &'a Scene) -> Self {
        let simulation = Simulation::new(scene.builder.build().unwrap_or_else(|error| panic!("{scene}: {error}")));
        let parts: Vec<_> =
            scene.parts.iter().map(|part| (simulation.model().body(&part.name).unwrap(), part)).collect();
        let moving = parts.iter().filter(|(body, _)| simulation.model().body_moves(*body));
        let weight = moving.map(|(body, _)| simulation.inertia(*body).0).sum::<f64>() * scene.builder.gravity.norm();
        let mut auditor = Self {
            scene,
            origins: parts.iter().map(|(body, _)| simulation.pose(*body).translation.vector).collect(),
            parts,
            audit: Audit::default(),
            work: [0.0; 2],
            potential: simulation.potential_energy(),
            joint_motions: simulation.model().joints().map(|joint| [simulation.joint_position(joint), 0.0]).collect(),
            weight,
            lowest_energy: simulation.kinetic_energy() + simulation.potential_energy(),
            energy_in_play: simulation.kinetic_energy().max(weight * scene.size()),
            momenta: [Vector3::zeros(); 2],
            momenta_in_play: [0.0; 2],
            largest_motion: 0.0,
            simulation,
        };
        auditor.momenta = auditor.momenta();
        auditor
    }

    fn fault(&mut self, fault: Fault, words: String) {
        if self.audit.faults.iter().all(|(known, _)| *known != fault) {
            self.audit.faults.push((fault, format!("step {}: {words}", self.audit.steps)));
        }
    }

    fn check(&mut self, report: &StepReport) {
        self.audit.steps += 1;
        self.audit.unconverged += usize::from(!report.converged());
        self.audit.penetration = self.audit.penetration.max(report.penetration);
        let state = self.simulation.state();
        if !state.positions().iter().chain(state.velocities()).all(|value| value.is_finite()) {
            self.fault(Fault::NotFinite, "the state is not finite".into());
        }
        self.check_energy();
        if self.scene.kind == Kind::Space {
            self.check_momenta();
        }
        self.check_cones();
        self.check_tunnelling();
        self.check_residual(report);
    }

    fn check_energy(&mut self) {
        let (simulation, model) = (&self.simulation, self.simulation.model());
        for (joint, [position, travel]) in model.joints().zip(&mut self.joint_motions) {
            let latest =
                simulation.joint_position(joint) - std::mem::replace(position, simulation.joint_position(joint));
            let work = simulation.joint_effort(joint) * 0.5 * (latest + std::mem::replace(travel, latest));
            self.work = [self.work[0] + work, self.work[1] + work.abs()];
        }
        // A step's velocity belongs to its middle, and so must the potential energy that it is added to.
        let fall = std::mem::replace(&mut self.potential, simulation.potential_energy()) - self.potential;
        let energy = simulation.kinetic_energy() + self.potential + 0.5 * fall - self.work[0];
        if self.audit.steps == 1 {
            self.lowest_energy += 0.5 * fall.abs();
        }
        // Lifting things out of an overlap gives back what they lost by sinking.
        let lift = self.weight * self.audit.penetration;
        let gain = (energy - self.lowest_energy - lift) / (self.energy_in_play + self.work[1]);
        self.lowest_energy = self.lowest_energy.min(energy);
        self.energy_in_play = self.energy_in_play.max(simulation.kinetic_energy());
        self.audit.energy_gain = self.audit.energy_gain.max(gain);
        if gain > ENERGY_SHARE {
            self.fault(Fault::Energy, format!("the energy rose by {gain:.3} of that in play"));
        }
    }

    /// The linear momentum, and the angular one about the origin.
    fn momenta(&mut self) -> [Vector3<f64>; 2] {
        let (mut sums, mut sizes) = ([Vector3::zeros(); 2], [0.0; 2]);
        for (body, part) in &self.parts {
            let (pose, velocity) = (self.simulation.pose(*body), self.simulation.velocity(*body));
            let ((mass, inertia), arm) = (self.simulation.inertia(*body), pose.rotation * part.center);
            let linear = velocity.at(&arm) * mass;
            let rate = velocity.angular.norm().max(velocity.linear.norm() / self.scene.size());
            self.largest_motion = self.largest_motion.max(rate * self.scene.builder.step);
            let (spin, center) = (inertia * velocity.angular, pose.translation.vector + arm);
            sums = [sums[0] + linear, sums[1] + spin + center.cross(&linear)];
            let lever = center.norm().max(self.scene.size());
            sizes = [sizes[0] + linear.norm(), sizes[1] + spin.norm() + lever * linear.norm()];
        }
        self.momenta_in_play = [0, 1].map(|kind| self.momenta_in_play[kind].max(sizes[kind]));
        sums
    }

    fn check_momenta(&mut self) {
        let now = self.momenta();
        for (kind, name) in ["linear", "angular"].into_iter().enumerate() {
            let change = (now[kind] - self.momenta[kind]).norm() / self.momenta_in_play[kind];
            self.audit.momentum_changes[kind] = self.audit.momentum_changes[kind].max(change);
            if change > MOMENTUM_SHARE + [0.0, MOMENT_ERROR * self.largest_motion][kind] {
                self.fault(Fault::Momentum, format!("the {name} momentum changed by {change:.3} of the parts' own"));
            }
        }
    }

    fn check_cones(&mut self) {
        let (builder, model) = (&self.scene.builder, self.simulation.model());
        let friction = |body: BodyId| {
            let bodies = builder.bodies.iter().map(|own| (&own.name, own.friction));
            let mut all = bodies.chain(builder.robots.iter().map(|own| (&own.name, own.friction)));
            let found = all.find(|(name, _)| *name == model.body_owner_name(body)).map(|(_, friction)| friction);
            found.or(builder.ground.map(|ground| ground.friction)).unwrap()
        };
        let outside = self.simulation.contacts().find(|contact| {
            let limit = (friction(contact.bodies[0]) * friction(contact.bodies[1])).sqrt();
            let (normal, rounding) = (contact.force.dot(&contact.normal), 1e-9 * contact.force.norm());
            !(normal >= -rounding && contact.force.cross(&contact.normal).norm() <= limit * normal + rounding)
        });
        if let Some(contact) = outside {
            self.fault(Fault::Cone, format!("{contact:?}"));
        }
    }

    fn check_tunnelling(&mut self) {
        let poses: Vec<_> = self.parts.iter().map(|(body, _)| self.simulation.pose(*body)).collect();
        let before = std::mem::replace(&mut self.origins, poses.iter().map(|pose| pose.translation.vector).collect());
        for index in 0..self.parts.len() {
            let (body, part) = self.parts[index];
            let center = poses[index].translation.vector + poses[index].rotation * part.center;
            let is_out = match self.scene.pen {
                Some(half) => (center.abs() - half).max() > 0.0,
                None => {
                    self.scene.builder.ground.is_some() && self.simulation.model().body_moves(body) && center.z < 0.0
                }
            };
            if is_out {
                self.fault(Fault::Tunnel, format!("the centre of {} is beyond a wall or the ground", part.name));
            }
            for other in 0..index {
                let (start, end) = (before[index] - before[other], self.origins[index] - self.origins[other]);
                let (path, second) = (end - start, self.parts[other].1);
                let nearest = start + path * (-start.dot(&path) / path.norm_squared()).clamp(0.0, 1.0);
                if part.core.min(second.core) > 0.0 && nearest.norm() < 0.5 * (part.core + second.core) {
                    self.fault(Fault::Tunnel, format!("{} went through {}", part.name, second.name));
                }
            }
        }
    }

    fn check_residual(&mut self, report: &StepReport) {
        let Some((residual, size)) = self.simulation.problem().map(residual) else { return };
        let rounding = 1e-8 * (1.0 + size) + 1e-3 * residual;
        let is_honest = (residual - report.residual).abs() <= rounding
            && report.converged() == (report.residual <= report.tolerance);
        if !is_honest {
            self.fault(
                Fault::Residual,
                format!("{:?} at {:e}, but the residual is {residual:e}", report.outcome, report.residual),
            );
        }
    }
}
