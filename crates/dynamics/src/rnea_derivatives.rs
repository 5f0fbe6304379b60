//! The derivatives of inverse dynamics in the positions and the velocities, after Carpentier and Mansard (2018).
//!
//! A position changes as [`integrate`](crate::integrate) moves it: along its axis S. That carries all links beyond it rigidly,
//! but for the motion v, a of the link before it. So each of those links, with inertia I and twist vᵢ, needs more wrench:
//!
//! ```text
//! df = S ×* f + I α + B β,    β = v × S,    α = a × S + v × β
//! B x = I (x × vᵢ) + x ×* I vᵢ + vᵢ ×* I x
//! ```
//!
//! A unit of a velocity does the same with β = S, α = (v + v⁺) × S and nothing carried, where v⁺ is the twist after its joint.
//! The first two links of a ball joint must have no mass, and carry nothing else.

use crate::rnea::inertial_wrenches;
use crate::{Force, Inertia, Joint, Kinematics, Motion, SpatialInertia, Tree, Workspace, link_twists};
use nalgebra::{DMatrix, Vector3};

/// A tree in motion.
#[derive(Clone, Copy)]
pub struct Moving<'a> {
    /// The tree.
    pub tree: &'a Tree,
    /// Of its positions.
    pub kinematics: &'a Kinematics,
    /// One for each degree of freedom.
    pub velocities: &'a [f64],
    /// The same.
    pub accelerations: &'a [f64],
    /// In m/s².
    pub gravity: &'a Vector3<f64>,
}

/// What a unit of a position or of a velocity does to the links beyond it.
#[derive(Clone, Copy, Default)]
struct Change {
    /// α.
    acceleration: Motion,
    /// The angular part of β. B ignores the rest, since a uniform velocity changes no force.
    spin: Vector3<f64>,
}

/// One degree of freedom.
struct Cause {
    /// The last link of its joint.
    link: usize,
    /// The degrees of freedom before this one keep their axes when it moves.
    first_carried: usize,
    /// S ×* f, summed over the links beyond it.
    carried: Force,
    position: Change,
    velocity: Change,
}

/// B, by its three columns.
type Coupling = [Force; 3];

fn coupling(inertia: &Inertia, twist: &Motion) -> Coupling {
    let momentum = inertia.apply(twist);
    [0, 1, 2].map(|axis| {
        let unit = Motion::new(Vector3::zeros(), Vector3::ith(axis, 1.0));
        inertia.apply(&unit.cross_motion(twist))
            + unit.cross_force(&momentum)
            + twist.cross_force(&inertia.apply(&unit))
    })
}

impl Change {
    /// I α + B β.
    fn wrench(&self, inertia: &Inertia, [x, y, z]: &Coupling) -> Force {
        inertia.apply(&self.acceleration) + *x * self.spin.x + *y * self.spin.y + *z * self.spin.z
    }

    /// w · (I α + B β), from I w and Bᵀ w.
    fn power(&self, (momentum, turning): &(Force, Vector3<f64>)) -> f64 {
        self.acceleration.dot(momentum) + self.spin.dot(turning)
    }
}

/// I w and Bᵀ w.
fn response(inertia: &Inertia, coupling: &Coupling, twist: &Motion) -> (Force, Vector3<f64>) {
    (inertia.apply(twist), coupling.map(|column| twist.dot(&column)).into())
}

impl Moving<'_> {
    /// Leaves in `workspace` each link's twist and acceleration, and the wrench of all from it on.
    fn prepare(&self, workspace: &mut Workspace) {
        assert_eq!(self.accelerations.len(), self.tree.dofs(), "wrong number of accelerations");
        inertial_wrenches(
            self.tree,
            self.kinematics,
            self.velocities,
            Some(self.accelerations),
            self.gravity,
            workspace,
        );
        for link in (1..self.tree.topology().links()).rev() {
            let own = workspace.wrenches[link];
            workspace.wrenches[self.tree.topology().parent(link)] += own;
        }
    }

    fn cause(&self, dof: usize, Workspace { twists, accelerations, wrenches, .. }: &Workspace) -> Cause {
        let base = self.tree.topology().base_dofs();
        let axis = self.kinematics.axes()[dof];
        let (link, before, first_carried) = match dof.checked_sub(base).map(|joint| &self.tree.joints[joint]) {
            Some(frame) => match frame.joint {
                Joint::Spherical(index) => (dof - base + 3 - index, frame.carrier, dof - index),
                _ => (dof - base + 1, frame.carrier, dof),
            },
            // A floating base's axes and velocities are the world's, and do not turn with it.
            None => (0, 0, base),
        };
        let twist = twists[before];
        let is_base = dof < base;
        // A shift of the base takes the reference point along, and so changes nothing.
        let shift = if is_base { Motion::new(Vector3::zeros(), axis.angular) } else { axis };
        let rate = twist.cross_motion(&shift);
        let by_velocity = match is_base {
            // Its acceleration has the term −ω × v.
            true => {
                let own = axis.angular.cross(&twist.linear) + twist.angular.cross(&axis.linear);
                twist.cross_motion(&axis) - Motion::new(own, Vector3::zeros())
            }
            false => (twist + twists[link]).cross_motion(&axis),
        };
        Cause {
            link,
            first_carried,
            carried: shift.cross_force(&wrenches[link]),
            position: Change {
                acceleration: accelerations[before].cross_motion(&shift) + twist.cross_motion(&rate),
                spin: rate.angular,
            },
            velocity: Change { acceleration: by_velocity, spin: axis.angular },
        }
    }

    /// ∂τ/∂q and ∂τ/∂v of [`inverse_dynamics`](crate::inverse_dynamics), at a cost that goes with the entries of a tree matrix.
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn jacobians(&self, workspace: &mut Workspace) -> [DMatrix<f64>; 2] {
        self.prepare(workspace);
        let (topology, axes, dofs) = (self.tree.topology(), self.kinematics.axes(), self.tree.dofs());
        let own = self.kinematics.inertias().iter().zip(&workspace.twists);
        let mut beyond = Vec::from_iter(own.map(|(inertia, twist)| (*inertia, coupling(inertia, twist))));
        for link in (1..topology.links()).rev() {
            let (inertia, columns) = beyond[link];
            let sum = &mut beyond[topology.parent(link)];
            sum.0 += inertia;
            sum.1.iter_mut().zip(columns).for_each(|(sum, own)| *sum += own);
        }
        let causes = Vec::from_iter((0..dofs).map(|dof| self.cause(dof, workspace)));
        let [mut by_position, mut by_velocity] = [(); 2].map(|()| DMatrix::zeros(dofs, dofs));
        for (dof, cause) in causes.iter().enumerate() {
            let (inertia, columns) = &beyond[cause.link];
            let [moved, hastened] = [cause.position, cause.velocity].map(|change| change.wrench(inertia, columns));
            let felt = response(inertia, columns, &axes[dof]);
            for &other in topology.chain(cause.link) {
                // What it does to the axes up to its own joint's, and what those before that joint do to it.
                let is_before = other < cause.first_carried;
                by_position[(other, dof)] = axes[other].dot(&if is_before { moved + cause.carried } else { moved });
                by_velocity[(other, dof)] = axes[other].dot(&hastened);
                if causes[other].link != cause.link {
                    by_position[(dof, other)] = causes[other].position.power(&felt);
                    by_velocity[(dof, other)] = causes[other].velocity.power(&felt);
                }
            }
        }
        [by_position, by_velocity]
    }

    /// yᵀ ∂τ/∂q and yᵀ ∂τ/∂v for the `weights` y, in one pass out and one back.
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn gradients(&self, weights: &[f64], workspace: &mut Workspace) -> [Vec<f64>; 2] {
        assert_eq!(weights.len(), self.tree.dofs(), "wrong number of weights");
        self.prepare(workspace);
        let (topology, inertias) = (self.tree.topology(), self.kinematics.inertias());
        let mut weighted = vec![Motion::ZERO; topology.links()];
        link_twists(topology, self.kinematics.axes(), weights, &mut weighted);
        let own = |link: usize| {
            response(&inertias[link], &coupling(&inertias[link], &workspace.twists[link]), &weighted[link])
        };
        let mut beyond = Vec::from_iter((0..topology.links()).map(own));
        for link in (1..topology.links()).rev() {
            let (momentum, turning) = beyond[link];
            let sum = &mut beyond[topology.parent(link)];
            *sum = (sum.0 + momentum, sum.1 + turning);
        }
        let gradient = |dof: usize| {
            let cause = self.cause(dof, workspace);
            let before = cause.link.checked_sub(1).map_or(0, |joint| self.tree.joints[joint].carrier);
            let felt = &beyond[cause.link];
            (cause.position.power(felt) + weighted[before].dot(&cause.carried), cause.velocity.power(felt))
        };
        <(Vec<f64>, Vec<f64>)>::from_iter((0..weights.len()).map(gradient)).into()
    }
}
