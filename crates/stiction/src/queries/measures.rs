//! What is summed over a state: inertia, energy and extent.

use crate::state::pace::Past;
use crate::{BodyId, BodyKind, Motion, Simulation};
use nalgebra::{Matrix3, Vector3};
use stiction_dynamics as dynamics;
use stiction_dynamics::{Kinematics, SpatialInertia};

impl Simulation {
    /// The mass of a body and all that is fixed to it, and their inertia about their centre of mass, in world axes.
    #[doc(hidden)]
    pub fn inertia(&self, body: BodyId) -> (f64, Matrix3<f64>) {
        if let Some(flexible) = self.model.flexible(body) {
            return (flexible.solid.mass(), flexible.solid.inertia(flexible.nodes(&self.state)));
        }
        let mount = &self.model.bodies[body.0].mount;
        let inertia = &self.kinematics()[mount.mechanism].inertias()[mount.link];
        (inertia.mass(), inertia.about_center())
    }

    /// Of all bodies, links and rotors, in joules. A robot's velocities are the means over its last sub-step, so they are
    /// taken at the pose in the middle of that.
    pub fn kinetic_energy(&self) -> f64 {
        let mut energy = 0.0;
        let mut middle = Kinematics::default();
        let mut twists = Vec::new();
        for (index, mechanism) in self.model.mechanisms.iter().enumerate().filter(|(_, own)| own.is_moving_tree()) {
            let mut kinematics = &self.kinematics()[index];
            let reported = &self.state.velocities[mechanism.dofs.clone()];
            let mut velocities = std::borrow::Cow::Borrowed(reported);
            if let (Past::Parts(parts), false) = (self.state.paces[index].past, mechanism.joints.is_empty()) {
                let mut positions = self.state.positions[mechanism.positions.clone()].to_vec();
                let leads = &self.state.leads[mechanism.leads.clone()];
                velocities.to_mut().iter_mut().zip(leads).for_each(|(velocity, lead)| *velocity += lead);
                dynamics::integrate(
                    &mechanism.tree,
                    &mut positions,
                    &velocities,
                    -0.5 * self.model.step / f64::from(parts),
                );
                dynamics::forward_kinematics(
                    self.scratch.trial.frames.reweighed.tree(&self.model, index),
                    &positions,
                    &mut middle,
                );
                kinematics = &middle;
            }
            twists.resize(kinematics.inertias().len(), Motion::ZERO);
            dynamics::link_twists(mechanism.tree.topology(), kinematics.axes(), &velocities, &mut twists);
            let links =
                kinematics.inertias().iter().zip(&twists).map(|(inertia, twist)| twist.dot(&inertia.apply(twist)));
            let rotors = self.model.armatures[mechanism.dofs.clone()].iter().zip(&*velocities);
            energy += 0.5 * links.chain(rotors.map(|(armature, velocity)| armature * velocity * velocity)).sum::<f64>();
        }
        energy + self.model.flexibles.iter().map(|flexible| flexible.kinetic_energy(&self.state)).sum::<f64>()
    }

    /// Of springs, of strain, and of gravity on whatever can move, in joules, with zero at the world's origin.
    pub fn potential_energy(&self) -> f64 {
        let joints = &self.model.joints;
        let mut energy = 0.0;
        for (index, joint) in joints.iter().enumerate().filter(|(_, joint)| joint.stiffness > 0.0) {
            energy += 0.5 * joint.stiffness * joint.error(index, &self.state.positions, |own| joints[own].rest).powi(2);
        }
        for (tendon, length) in self.model.tendons().iter().zip(self.tendon_lengths()) {
            energy += tendon.energy(length);
        }
        for spring in self.model.connections.iter().filter(|connection| connection.is_soft()) {
            let stretches = spring.strain(self.kinematics()).sizes();
            energy += 0.5 * (0..2).map(|kind| spring.stiffness[kind] * stretches[kind].powi(2)).sum::<f64>();
        }
        for lift in self.model.lifts(&self.state) {
            energy -= lift
                .wrench
                .linear
                .dot(&(self.pose(lift.body) * nalgebra::Point3::from(self.local_center_of_mass(lift.body))).coords);
        }
        for (mechanism, kinematics) in
            self.model.mechanisms.iter().zip(self.kinematics()).filter(|own| own.0.is_enabled)
        {
            for inertia in &kinematics.inertias()[usize::from(mechanism.tree.topology().base_dofs() == 0)..] {
                energy -= inertia.mass() * self.model.gravity.dot(&(kinematics.origin() + inertia.center()));
            }
        }
        energy
            + self
                .model
                .flexibles
                .iter()
                .map(|flexible| flexible.potential_energy(&self.state, &self.model.gravity))
                .sum::<f64>()
    }

    /// The lowest and the highest corner of a box around every body's origin and shapes, apart from
    /// the ground and the shapes of other planes. `None` if there is no body.
    pub fn bounds(&self) -> Option<[Vector3<f64>; 2]> {
        let solid = |body: BodyId| self.model.body_kind(body) != BodyKind::Ground && self.is_enabled(body);
        let shapes =
            self.model.colliders.iter().zip(self.model.scene.shapes()).filter(|(collider, _)| solid(collider.body));
        let origins =
            self.model.bodies().filter(|&body| solid(body)).map(|body| [self.pose(body).translation.vector; 2]);
        let corners = shapes
            .filter(|(_, shape)| !matches!(shape, crate::Shape::Plane))
            .map(|(collider, shape)| shape.corners(&self.mount_pose(&collider.mount)))
            .chain(origins)
            .chain(self.model.bodies().flat_map(|body| self.nodes(body)).map(|node| [node; 2]));
        corners.reduce(|[lower, upper], [low, high]| [lower.inf(&low), upper.sup(&high)])
    }
}
