//! The [correction of a robot's Coriolis forces](crate::step::coriolis) on the tape.

use super::inertial::{Mass, add_scaled, values};
use super::linkage::Linkage;
use super::screw::Screw;
use super::{Draft, View};
use crate::step::coriolis::{Motions, ROTOR_ITERATIONS, ROTOR_PRECISION, dot, timing};
use crate::{Motion, Vector};
use std::rc::Rc;
use stiction_dynamics::Inertia;
use stiction_tape::{Scalar, Triple};

/// One robot's, by degree of freedom.
#[derive(Default)]
pub(super) struct Correction {
    /// c(q, v); the impulse that the solve used; what that lacked; and A⁻¹ times that.
    explicit: Vec<Scalar>,
    used: Vec<Scalar>,
    defect: Vec<Scalar>,
    corrections: Vec<Scalar>,
    /// The velocity at which the forces were last taken, and those.
    middle: Vec<Scalar>,
    forces: Vec<Scalar>,
    base_shift: Screw,
    /// Whether all this is of the latest pass.
    pub is_current: bool,
}

/// A floating tree as if it were rigid.
struct Locked<'a> {
    linkage: &'a Rc<Linkage>,
    mass: Scalar,
    center: Triple,
}

impl<'a> Locked<'a> {
    fn new(linkage: &'a Rc<Linkage>) -> Self {
        let (mass, center) = linkage.center(linkage.topology().links());
        Self { linkage, mass, center }
    }

    fn about_center(&self, momentum: Screw) -> Screw {
        Screw::wrench(momentum.linear, -self.center, momentum.angular)
    }

    /// About the centre of mass. It is in the base's rows of M u.
    fn momentum(&self, velocities: &[Scalar]) -> Screw {
        self.about_center(Screw::of(&self.linkage.inverse_dynamics(&[], velocities, Vector::zeros())))
    }

    fn padded(&self, twist: Screw) -> Vec<Scalar> {
        let mut velocities = twist.parts().to_vec();
        velocities.resize(self.linkage.positions.len(), Scalar::default());
        velocities
    }

    /// The twist that has this momentum. Its change makes up for that of the momentum that it lacks.
    fn rigid_motion(&self, momentum: Screw) -> Screw {
        let mut whole = Inertia::ZERO;
        self.linkage.kinematics.inertias().iter().for_each(|&own| whole += own);
        let inverse = whole.about_center().try_inverse().unwrap_or_default();
        let twist_of = |momentum: Screw| {
            let angular = momentum.angular.transformed(&inverse);
            Screw {
                linear: (momentum.linear * whole.mass().recip()).add_cross(whole.center().into(), angular),
                angular,
            }
        };
        let twist = twist_of(Motion::new(momentum.linear.value, momentum.angular.value).into());
        twist.add_scaled(twist_of(momentum.add_scaled(self.momentum(&self.padded(twist)), -1.0)), 1.0)
    }
}

impl View<'_> {
    fn timing(self, index: usize) -> [f64; 2] {
        timing(
            Motions { model: self.model, state: self.state, interval: self.interval, frames: self.frames },
            self.free,
            index,
        )
    }
}

impl Draft {
    fn measure(&mut self, view: View<'_>, index: usize, mass: &Rc<Mass>) -> Correction {
        let mechanism = &view.model.mechanisms[index];
        let start = &self.now[index];
        let kick = view.free.kicks[index];
        let before = &self.free.velocities[mechanism.dofs.clone()];
        let solved = &self.velocities[mechanism.dofs.clone()];
        let mut own = self.corrections[index].take().unwrap_or_else(|| {
            let explicit = start.inverse_dynamics(before, &[], Vector::zeros());
            Correction { used: explicit.iter().map(|&force| force * kick).collect(), explicit, ..Correction::default() }
        });

        let [weight, time] = view.timing(index);
        own.middle = add_scaled(before, weight, &add_scaled(solved, -1.0, before));
        own.forces = start.inverse_dynamics(&own.middle, &[], Vector::zeros());
        own.defect = own
            .forces
            .iter()
            .zip(&own.explicit)
            .map(|(&force, &explicit)| (force * time).add_scaled(explicit, kick - time))
            .collect();

        if let Some(end) = self.moved[index].end.as_ref().filter(|_| start.topology().base_dofs() > 0) {
            let (start, end) = (Locked::new(start), Locked::new(end));
            let (first, last) = (start.momentum(solved), end.momentum(solved));
            let led = Screw::of(&mass.multiply(&self.before.leads[mechanism.leads.clone()]));
            let used = Screw::of(&own.used);
            let travel = (end.linkage.origin() - start.linkage.origin()) + (end.center - start.center);
            let mean = Screw {
                linear: travel * (start.mass / view.interval.length),
                angular: (first.angular + last.angular) * 0.5,
            };
            own.base_shift = end.rigid_motion(
                start.about_center(used.add_scaled(led, -1.0)).add_scaled(last, -1.0).add_scaled(first, 1.0),
            );
            let extra = mean
                .add_scaled(first, -1.0)
                .add_scaled(start.about_center(led.add_scaled(Screw::of(&own.defect), -1.0)), 1.0);
            own.defect = add_scaled(&own.defect, 1.0, &mass.multiply(&start.padded(start.rigid_motion(extra))));
        }
        own.defect = add_scaled(&own.defect, -1.0, &own.used);
        Correction { corrections: mass.solve(&own.defect), is_current: true, ..own }
    }

    fn iterate(view: View<'_>, index: usize, mass: &Rc<Mass>, own: &mut Correction) {
        let size_of = |first: &[Scalar], second: &[Scalar]| dot(&values(first), &values(second));
        let [weight, time] = view.timing(index);
        let first = size_of(&own.defect, &own.corrections);
        let mut size = first;
        let mut changes = own.corrections.clone();
        for _ in 0..ROTOR_ITERATIONS {
            if size <= ROTOR_PRECISION.powi(2) * first {
                break;
            }
            own.middle = add_scaled(&own.middle, -weight, &changes);
            let forces = mass.linkage.inverse_dynamics(&own.middle, &[], Vector::zeros());
            let more = Vec::from_iter(forces.iter().zip(&own.forces).map(|(&new, &old)| (new - old) * time));
            (own.forces, changes) = (forces, mass.solve(&more));
            if std::mem::replace(&mut size, size_of(&more, &changes)) <= size {
                break;
            }
            own.defect = add_scaled(&own.defect, 1.0, &more);
            own.corrections = add_scaled(&own.corrections, 1.0, &changes);
        }
    }

    pub(super) fn check_rotors(&mut self, view: View<'_>) {
        for &index in view.model.robots.iter().filter(|&&index| view.solve.solved[index]) {
            self.corrections[index].iter_mut().for_each(|own| own.is_current = false);
            let measured = &view.coriolis.measured[index];
            let Some(mass) = self.solved[index].mass.clone().filter(|_| measured.has_fast_rotor) else { continue };
            let mut own = self.measure(view, index, &mass);
            Self::iterate(view, index, &mass, &mut own);
            if measured.is_refined {
                own.used = add_scaled(&own.used, 1.0, &own.defect);
                let impulses = &mut self.free.impulses[view.model.mechanisms[index].dofs.clone()];
                impulses.iter_mut().zip(&own.defect).for_each(|(impulse, &defect)| *impulse -= defect);
            }
            self.corrections[index] = Some(own);
        }
    }

    pub(super) fn finish_coriolis(&mut self, view: View<'_>) {
        for &index in view.model.robots.iter().filter(|&&index| view.interval.has(index)) {
            let mechanism = &view.model.mechanisms[index];
            self.after.leads[mechanism.leads.clone()].fill(Scalar::default());
            let Some(mass) =
                self.solved[index].mass.clone().filter(|_| view.coriolis.measured[index].pose_energy.is_some())
            else {
                continue;
            };
            let own = self.corrections[index]
                .take_if(|own| own.is_current)
                .unwrap_or_else(|| self.measure(view, index, &mass));
            let leads = &mut self.after.leads[mechanism.leads.clone()];
            leads.iter_mut().zip(&own.corrections).for_each(|(lead, &correction)| *lead = -correction);
            for (dof, shift) in
                own.base_shift.parts().into_iter().enumerate().take(mechanism.tree.topology().base_dofs())
            {
                self.after.velocities[mechanism.dofs.start + dof] += shift;
                leads[dof] -= shift;
            }
        }
    }
}
