//! A model in motion: stepping, reading and changing its state.

use crate::error::{finite, finite_pose};
use crate::model::Mount;
use crate::step::{self, Inspection, Scratch, StepProblem, Threads};
use crate::{BodyId, BodyKind, Diverged, Error, Force, JointId, Model, Motion, Pose, State, StepReport};
use nalgebra::{Matrix3, Vector3};
use std::sync::Arc;
use stiction_dynamics::{Kinematics, SpatialInertia};

/// A [`Model`], its present [`State`], and working memory. Once that memory has seen the busiest
/// step, stepping allocates nothing. Ids from another model give wrong answers or a panic.
pub struct Simulation {
    pub(crate) original: Arc<Model>,
    /// What is stepped: the original, or a copy with the state's masses and friction.
    pub(crate) model: Arc<Model>,
    pub(crate) state: State,
    scratch: Scratch,
    threads: Threads,
}

impl Simulation {
    /// At time zero, on one thread.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        Self {
            state: model.initial.clone(),
            scratch: Scratch::new(&model),
            threads: Threads::default(),
            original: model.clone(),
            model,
        }
    }

    /// Spreads large steps over this many threads. No result depends on it.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        Threads::new(threads).map(|threads| self.threads = threads)
    }

    /// Runs `work`, which may take many steps, on one of this simulation's threads. That saves handing each
    /// large step to them and waking them for it, which costs tens of microseconds.
    pub fn on_its_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.threads.pool.clone() {
            Some(pool) => pool.install(|| work(self)),
            None => work(self),
        }
    }

    /// Advances by one step.
    pub fn step(&mut self) -> Result<StepReport, Diverged> {
        let report =
            self.threads.run(|threads| step::step(&self.model, &mut self.state, &mut self.scratch, threads))?;
        self.threads.note(report.times.total());
        Ok(report)
    }

    /// Has the coming steps keep their contact problem, or the residual of each iteration.
    pub fn inspect(&mut self, inspection: Inspection) {
        self.scratch.inspect(inspection);
    }

    /// The last step's contact problem, if it was [asked for](Self::inspect).
    pub fn problem(&self) -> Option<&StepProblem> {
        self.scratch.inspector().problem.as_ref()
    }

    /// The last step's residual in m/s, before and after each iteration of each pass's slowest island, if that was
    /// [asked for](Self::inspect).
    pub fn iteration_residuals(&self) -> &[f64] {
        &self.scratch.inspector().residuals
    }

    /// What is being simulated.
    #[expect(clippy::misnamed_getters, reason = "the copy with overrides is no concern of the caller's")]
    pub fn model(&self) -> &Arc<Model> {
        &self.original
    }

    /// The present state; clone it for a snapshot.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Returns to a snapshot. Fails if that is of another model.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        state.check(&self.original).map(|()| self.assume(state))
    }

    /// Returns to time zero, with the model's drives, masses and friction.
    pub fn reset(&mut self) {
        self.assume(self.original.clone().initial_state());
    }

    fn assume(&mut self, state: &State) {
        let old = std::mem::replace(&mut self.state, state.clone());
        self.state.memory = old.memory;
        self.state.memory.assign(&state.memory);
        if (&old.masses, &old.frictions) != (&state.masses, &state.frictions) {
            self.apply_overrides();
        }
        (0..self.model.mechanisms.len()).for_each(|mechanism| self.refresh(mechanism));
    }

    /// Catches up with a mechanism's positions or masses, after they were set from outside.
    pub(crate) fn refresh(&mut self, mechanism: usize) {
        self.scratch.frames.refresh(&self.model, &self.state, mechanism);
    }

    /// In seconds: the number of steps times their length.
    pub fn time(&self) -> f64 {
        self.state.steps as f64 * self.model.step
    }

    /// A body's frame in the world.
    pub fn pose(&self, body: BodyId) -> Pose {
        self.mount_pose(&self.model.bodies[body.0].mount)
    }

    /// The velocity of a body's origin, and its angular velocity, in world axes.
    pub fn velocity(&self, body: BodyId) -> Motion {
        self.mount_velocity(&self.model.bodies[body.0].mount)
    }

    /// Moves a free body, or a floating robot by its root link, and gives it a velocity.
    pub fn place(&mut self, body: BodyId, pose: &Pose, velocity: &Motion) -> Result<(), Error> {
        let mechanism = self.model.free_mechanism(body)?;
        finite_pose(pose).and(finite("velocity", &velocity.to_array()))?;
        self.state.place(&self.model.mechanisms[mechanism], &self.model.bodies[body.0].mount.offset, pose, velocity);
        self.refresh(mechanism);
        self.state.memory.disturb();
        Ok(())
    }

    /// Applies a constant force at the centre of mass, and a torque, both in world axes, to a free body
    /// or a floating robot's root link. They replace any earlier ones.
    pub fn set_load(&mut self, body: BodyId, force: Vector3<f64>, torque: Vector3<f64>) -> Result<(), Error> {
        finite("force", &force).and(finite("torque", &torque))?;
        self.state.loads[self.model.free_mechanism(body)?] = Force::new(force, torque);
        Ok(())
    }

    /// The force and the torque that [`set_load`](Self::set_load) or the builder gave a free body or a floating robot.
    pub fn load(&self, body: BodyId) -> Result<Force, Error> {
        Ok(self.state.loads[self.model.free_mechanism(body)?])
    }

    /// The mass of a body and all that is fixed to it, and their inertia about their centre of mass, in world axes.
    pub fn inertia(&self, body: BodyId) -> (f64, Matrix3<f64>) {
        let mount = &self.model.bodies[body.0].mount;
        let inertia = &self.kinematics()[mount.mechanism].inertias()[mount.link];
        (inertia.mass(), inertia.about_center())
    }

    /// In rad or m.
    pub fn joint_position(&self, joint: JointId) -> f64 {
        self.state.positions[self.model.joints[joint.0].position]
    }

    /// In rad/s or m/s.
    pub fn joint_velocity(&self, joint: JointId) -> f64 {
        self.state.velocities[self.model.joints[joint.0].dof]
    }

    /// Sets a joint's position and velocity, and those of the joints that mimic it.
    pub fn set_joint(&mut self, joint: JointId, position: f64, velocity: f64) -> Result<(), Error> {
        finite("position", [&position]).and(finite("velocity", [&velocity]))?;
        let mechanism = self.model.joints[joint.0].mechanism;
        for index in self.model.mechanisms[mechanism].joints.clone() {
            let other = &self.model.joints[index];
            let follows = other
                .coupling
                .filter(|coupling| coupling.leader == joint.0)
                .map(|coupling| (coupling.multiplier, coupling.offset));
            if let Some((multiplier, offset)) = (index == joint.0).then_some((1.0, 0.0)).or(follows) {
                self.state.positions[other.position] = multiplier * position + offset;
                self.state.velocities[other.dof] = multiplier * velocity;
            }
        }
        self.refresh(mechanism);
        self.state.memory.disturb();
        Ok(())
    }

    /// Of all bodies, links and rotors, in joules.
    pub fn kinetic_energy(&self) -> f64 {
        let rotors = self.model.armatures.iter().zip(&self.state.velocities);
        let mut energy: f64 = rotors.map(|(armature, velocity)| 0.5 * armature * velocity * velocity).sum();
        for (index, kinematics) in self.scratch.frames.now.iter().enumerate() {
            for (link, inertia) in kinematics.inertias().iter().enumerate() {
                let twist = self.model.link_twist(
                    self.kinematics(),
                    &self.state.velocities,
                    &Mount { mechanism: index, link, offset: Pose::identity() },
                );
                energy += 0.5 * twist.dot(&inertia.apply(&twist));
            }
        }
        energy
    }

    /// Of springs, and of gravity on whatever can move, in joules, with zero at the world's origin.
    pub fn potential_energy(&self) -> f64 {
        let (joints, mut energy) = (&self.model.joints, 0.0);
        for (index, joint) in joints.iter().enumerate().filter(|(_, joint)| joint.stiffness > 0.0) {
            energy += 0.5 * joint.stiffness * joint.error(index, &self.state.positions, |own| joints[own].rest).powi(2);
        }
        for spring in self.model.connections.iter().filter(|connection| connection.is_spring()) {
            energy += 0.5 * spring.stiffness[0] * spring.strain(self.kinematics()).sizes()[0].powi(2);
        }
        for (mechanism, kinematics) in self.model.mechanisms.iter().zip(&self.scratch.frames.now) {
            for inertia in &kinematics.inertias()[usize::from(mechanism.tree.topology().base_dofs() == 0)..] {
                energy -= inertia.mass() * self.model.gravity.dot(&(kinematics.origin() + inertia.center()));
            }
        }
        energy
    }

    /// The lowest and the highest corner of a box around every body's origin and shapes, apart from
    /// the ground. `None` if there is no body.
    pub fn bounds(&self) -> Option<[Vector3<f64>; 2]> {
        let solid = |body: BodyId| self.model.body_kind(body) != BodyKind::Ground;
        let shapes =
            self.model.colliders.iter().zip(self.model.scene.shapes()).filter(|(collider, _)| solid(collider.body));
        let origins =
            self.model.bodies().filter(|&body| solid(body)).map(|body| [self.pose(body).translation.vector; 2]);
        let corners = shapes.map(|(collider, shape)| shape.corners(&self.mount_pose(&collider.mount))).chain(origins);
        corners.reduce(|[lower, upper], [low, high]| [lower.inf(&low), upper.sup(&high)])
    }

    pub(crate) fn mount_pose(&self, mount: &Mount) -> Pose {
        self.scratch.frames.now[mount.mechanism].poses()[mount.link] * mount.offset
    }

    pub(crate) fn mount_velocity(&self, mount: &Mount) -> Motion {
        let twist = self.model.link_twist(self.kinematics(), &self.state.velocities, mount);
        let arm = self.mount_pose(mount).translation.vector - self.scratch.frames.now[mount.mechanism].origin();
        Motion::new(twist.at(&arm), twist.angular)
    }

    pub(crate) fn kinematics(&self) -> &[Kinematics] {
        &self.scratch.frames.now
    }
}

impl Model {
    /// The twist of a mount's link, about its tree's origin. Both slices are for the whole model.
    #[inline]
    pub(crate) fn link_twist(&self, kinematics: &[Kinematics], velocities: &[f64], mount: &Mount) -> Motion {
        let (mechanism, axes) = (&self.mechanisms[mount.mechanism], kinematics[mount.mechanism].axes());
        let velocities = &velocities[mechanism.dofs.clone()];
        mechanism
            .tree
            .topology()
            .chain(mount.link)
            .iter()
            .fold(Motion::ZERO, |twist, &dof| twist + axes[dof] * velocities[dof])
    }
}
