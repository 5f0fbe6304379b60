//! Momentum is kept in empty space, and angular momentum about the vertical where nothing exerts a torque about it.

use super::Step;
use crate::random::scene::Momenta;
use crate::random::{Audit, Fault};
use stiction::nalgebra::{Rotation3, Vector3};
use stiction::{Pose, Simulation};

/// Either momentum may change by this share of all the parts' own.
const MOMENTUM_SHARE: f64 = 0.01;
/// An impulse acts at the poses from which its step starts, so its moment is wrong in proportion to the step's motion.
/// Angular momentum may change by this much more for each radian, or each part's size, of the largest such motion.
const MOMENT_ERROR: f64 = 0.1;
/// A scene in motion is excused no more than a sub-step's motion, or its rotors would excuse anything.
const SUBSTEP_MOTION: f64 = 0.1;

/// The linear momentum, and the angular one about the origin.
type Sums = [Vector3<f64>; 2];

pub struct Momentum {
    /// For taking a robot in motion back to the instant of its velocities.
    rewound: Option<Simulation>,
    /// What is to be kept: at the step's end poses, and at the rewound ones.
    kept: [Sums; 2],
    /// The largest sums of the parts' own momenta so far.
    in_play: [f64; 2],
    largest_motion: f64,
}

impl Momentum {
    pub fn new(start: &Step<'_>) -> Self {
        let has_robot = start.scene.is_in_motion() && !start.scene.builder.robots.is_empty();
        let mut law = Self {
            rewound: has_robot.then(|| start.simulation.clone()),
            kept: Default::default(),
            in_play: [0.0; 2],
            largest_motion: 0.0,
        };
        law.kept = [law.sum(start, start.simulation); 2];
        law
    }

    pub fn check(&mut self, step: &Step<'_>, audit: &mut Audit) {
        if step.scene.momenta == Momenta::None {
            return;
        }
        let now = self.measure(step);
        if !step.report.resolved {
            self.kept = now;
        } else if audit.steps == 1 && self.rewound.is_some() {
            // The velocities at time zero belong to no earlier instant.
            self.kept[1] = now[1];
        }

        let motion = self.largest_motion.min(if step.scene.is_in_motion() { SUBSTEP_MOTION } else { f64::INFINITY });
        for (kind, name) in ["linear", "angular"].into_iter().enumerate() {
            let size = |change: Vector3<f64>| match step.scene.momenta {
                Momenta::Vertical => [0.0, change.z.abs()][kind],
                _ => change.norm(),
            };
            // An integrator may keep either of the two exactly. The other then ripples by half a sub-step's motion.
            let [at_end, rewound] = [0, 1].map(|poses| size(now[poses][kind] - self.kept[poses][kind]));
            let change = at_end.min(rewound) / self.in_play[kind];
            audit.momentum_changes[kind] = audit.momentum_changes[kind].max(change);
            if change > MOMENTUM_SHARE + [0.0, MOMENT_ERROR * motion][kind] {
                audit.fault(Fault::Momentum, format!("the {name} momentum changed by {change:.3} of the parts' own"));
            }
        }
    }

    fn measure(&mut self, step: &Step<'_>) -> [Sums; 2] {
        let at_end = self.sum(step, step.simulation);
        let Some(mut rewound) = self.rewound.take() else { return [at_end; 2] };
        rewind(step, &mut rewound);
        let earlier = self.sum(step, &rewound);
        self.rewound = Some(rewound);
        [at_end, earlier]
    }

    fn sum(&mut self, step: &Step<'_>, simulation: &Simulation) -> Sums {
        let mut sums = [Vector3::zeros(); 2];
        let mut sizes = [0.0; 2];
        for (body, part) in step.parts {
            let (pose, velocity) = (simulation.pose(*body), simulation.velocity(*body));
            let (mass, inertia) = simulation.inertia(*body);
            let arm = pose.rotation * part.center;
            let linear = velocity.at(&arm) * mass;
            let rate = velocity.angular.norm().max(velocity.linear.norm() / step.scene.size());
            self.largest_motion = self.largest_motion.max(rate * step.scene.builder.step);
            let spin = inertia * velocity.angular;
            let center = pose.translation.vector + arm;
            sums = [sums[0] + linear, sums[1] + spin + center.cross(&linear)];
            let lever = center.norm().max(step.scene.size());
            sizes = [sizes[0] + linear.norm(), sizes[1] + spin.norm() + lever * linear.norm()];
        }
        self.in_play = [0, 1].map(|kind| self.in_play[kind].max(sizes[kind]));
        sums
    }
}

/// Gives the one robot of `rewound` the step's velocities, and the positions of half a sub-step ago.
fn rewind(step: &Step<'_>, rewound: &mut Simulation) {
    let simulation = step.simulation;
    let lag = step.lags()[0];
    for joint in simulation.model().joints() {
        let rate = simulation.joint_velocity(joint);
        rewound.set_joint(joint, simulation.joint_position(joint) - lag * rate, rate).unwrap();
    }
    let robot = &step.scene.builder.robots[0];
    if robot.floating {
        let root = simulation.model().body(&robot.name).unwrap();
        let (pose, velocity) = (simulation.pose(root), simulation.velocity(root));
        let position = pose.translation.vector - velocity.linear * lag;
        let rotation = Rotation3::new(velocity.angular * -lag) * pose.rotation;
        rewound.place(root, &Pose::from_parts(position.into(), rotation), &velocity).unwrap();
    }
}
