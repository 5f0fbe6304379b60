//! The present dynamics in some coordinates, for model-based controllers.

use crate::error::finite;
use crate::{BodyId, Error, JointId, Motion, Simulation, Vector};
use nalgebra::{DMatrix, DVector, Matrix3xX, Matrix6, Matrix6xX, Point3, Vector3};
use stiction_dynamics as dynamics;
use stiction_dynamics::Workspace;

/// The terms of M a + c + g = τ for some joints, and perhaps a floating base. All other joints, mimic joints too, and any
/// other base are as if held. It has no contacts, dampers, springs or loads.
///
/// A base comes first, with six coordinates: its [velocity](Simulation::velocity), that one's rate of change, and the
/// force at its origin with a torque, all in world axes.
#[derive(Clone, Debug)]
pub struct Dynamics<'a> {
    simulation: &'a Simulation,
    /// For each coordinate, its mechanism and its place among that one's velocities.
    places: Vec<(usize, usize)>,
    base: Option<BodyId>,
}

impl Simulation {
    /// In the coordinates of these joints.
    pub fn dynamics(&self, joints: &[JointId]) -> Dynamics<'_> {
        let place = |joint: &JointId| {
            let joint = &self.model.joints[joint.0];
            (joint.mechanism, joint.dof - self.model.mechanisms[joint.mechanism].dofs.start)
        };
        Dynamics { simulation: self, places: joints.iter().map(place).collect(), base: None }
    }

    /// M(q), with armatures. This and the next three are short for those of [`dynamics`](Self::dynamics).
    pub fn mass_matrix(&self, joints: &[JointId]) -> DMatrix<f64> {
        self.dynamics(joints).mass_matrix()
    }

    /// c(q, v) + g(q): the efforts that cancel gravity and the Coriolis and centrifugal forces.
    pub fn bias_forces(&self, joints: &[JointId]) -> DVector<f64> {
        self.dynamics(joints).bias_forces()
    }

    /// g(q): the efforts that cancel gravity.
    pub fn gravity_forces(&self, joints: &[JointId]) -> DVector<f64> {
        self.dynamics(joints).gravity_forces()
    }

    /// How the joints move the point at `offset` in a link's frame: its velocity, then the link's
    /// angular velocity, in world axes.
    pub fn jacobian(&self, link: BodyId, offset: &Vector3<f64>, joints: &[JointId]) -> Matrix6xX<f64> {
        self.dynamics(joints).jacobian(link, offset)
    }

    /// J̇ v: the acceleration of that point and the link's angular one, in world axes, if no joint and no base had any.
    pub fn bias_acceleration(&self, link: BodyId, offset: &Vector3<f64>) -> Motion {
        let mount = &self.model.bodies[link.0].mount;
        let mechanism = &self.model.mechanisms[mount.mechanism];
        let kinematics = &self.kinematics()[mount.mechanism];
        let velocities = self.tree_velocities(mount.mechanism);
        let mut workspace = Workspace::default();
        let drift = self.drift(mount.mechanism);
        let (twists, accelerations) =
            dynamics::link_motions(&mechanism.tree, kinematics, velocities, &drift, &Vector::zeros(), &mut workspace);
        let arm = (self.pose(link) * Point3::from(*offset)).coords - kinematics.origin();
        let (twist, acceleration) = (twists[mount.link], accelerations[mount.link]);
        Motion::new(acceleration.at(&arm) + twist.angular.cross(&twist.at(&arm)), acceleration.angular)
    }

    /// Those of a mechanism's tree, which for a flexible body has none.
    fn tree_velocities(&self, index: usize) -> &[f64] {
        let mechanism = &self.model.mechanisms[index];
        &self.state.velocities[mechanism.dofs.clone()][..mechanism.tree.dofs()]
    }

    /// From the origin of a mechanism's first body to that of its tree, which for a single body is its centre of mass.
    pub(super) fn lever(&self, index: usize) -> Vector {
        let mount = &self.model.bodies[self.model.mechanisms[index].body.0].mount;
        -(self.kinematics()[index].poses()[0].rotation * mount.offset.translation.vector)
    }

    /// A tree's accelerations while its joints and its first body have none.
    fn drift(&self, index: usize) -> Vec<f64> {
        let tree = &self.model.mechanisms[index].tree;
        let velocities = self.tree_velocities(index);
        let mut accelerations = vec![0.0; tree.dofs()];
        if tree.topology().base_dofs() > 0 {
            let spin = Motion::from_slice(velocities).angular;
            accelerations[..3].copy_from_slice(spin.cross(&spin.cross(&self.lever(index))).as_slice());
        }
        accelerations
    }
}

impl Dynamics<'_> {
    /// Puts a floating robot's root link, or a free body, before the joints.
    pub fn with_base(mut self, base: BodyId) -> Result<Self, Error> {
        let mechanism = self.simulation.model.free_mechanism(base)?;
        let earlier = if self.base.replace(base).is_some() { 6 } else { 0 };
        self.places.splice(..earlier, (0..6).map(|dof| (mechanism, dof)));
        Ok(self)
    }

    /// From the base's velocity to its tree's.
    fn transport(&self) -> Option<Matrix6<f64>> {
        let lever =
            self.base.map(|_| self.simulation.lever(self.places[0].0)).filter(|lever| *lever != Vector::zeros())?;
        let mut matrix = Matrix6::identity();
        matrix.fixed_view_mut::<3, 3>(0, 3).copy_from(&-lever.cross_matrix());
        Some(matrix)
    }

    /// Calls `compute` once for each run of coordinates in one mechanism, and `visit` with its result for each of them.
    fn for_each<T>(&self, compute: impl Fn(usize) -> T, mut visit: impl FnMut(usize, &T)) {
        let mut index = 0;
        for run in self.places.chunk_by(|first, second| first.0 == second.0) {
            let result = compute(run[0].0);
            (index..index + run.len()).for_each(|row| visit(row, &result));
            index += run.len();
        }
    }

    /// Its own columns of a matrix that has one for each velocity of a mechanism.
    fn columns(&self, mechanism: usize, whole: &Matrix6xX<f64>) -> Matrix6xX<f64> {
        let mut matrix = Matrix6xX::from_fn(self.places.len(), |row, column| match self.places[column] {
            (own, dof) if own == mechanism => whole[(row, dof)],
            _ => 0.0,
        });
        if let Some(transport) = self.transport() {
            let moved = matrix.fixed_columns::<6>(0) * transport;
            matrix.fixed_columns_mut::<6>(0).copy_from(&moved);
        }
        matrix
    }

    /// M(q), with armatures.
    pub fn mass_matrix(&self) -> DMatrix<f64> {
        let model = &self.simulation.model;
        let size = self.places.len();
        let whole = |mechanism: usize| {
            let tree = &model.mechanisms[mechanism].tree;
            let mut entries = Vec::new();
            dynamics::mass_matrix(
                tree,
                &self.simulation.kinematics()[mechanism],
                &mut Workspace::default(),
                &mut entries,
            );
            dynamics::to_dense(tree.topology(), &entries)
        };
        let mut matrix = DMatrix::zeros(size, size);
        self.for_each(whole, |row, whole| {
            let (mechanism, own) = self.places[row];
            for (column, place) in self.places.iter().enumerate().filter(|(_, place)| place.0 == mechanism) {
                matrix[(row, column)] = whole[(own, place.1)];
            }
            matrix[(row, row)] += model.armatures[model.mechanisms[mechanism].dofs.start + own];
        });
        // Only a tree without joints has a lever, so its block stands alone.
        if let Some(transport) = self.transport() {
            let moved = transport.tr_mul(&matrix.fixed_view::<6, 6>(0, 0)) * transport;
            matrix.fixed_view_mut::<6, 6>(0, 0).copy_from(&moved);
        }
        matrix
    }

    /// c(q, v) + g(q).
    pub fn bias_forces(&self) -> DVector<f64> {
        self.forces(true)
    }

    /// g(q).
    pub fn gravity_forces(&self) -> DVector<f64> {
        self.forces(false)
    }

    fn forces(&self, is_moving: bool) -> DVector<f64> {
        let Self { simulation, .. } = self;
        let whole = |index: usize| {
            let tree = &simulation.model.mechanisms[index].tree;
            let kinematics = &simulation.kinematics()[index];
            let mut forces = vec![0.0; tree.dofs()];
            let rest = vec![0.0; tree.dofs()];
            let drift = simulation.drift(index);
            let [velocities, accelerations] =
                if is_moving { [simulation.tree_velocities(index), &drift] } else { [&rest[..]; 2] };
            let gravity = &simulation.model.gravity;
            let workspace = &mut Workspace::default();
            dynamics::inverse_dynamics(tree, kinematics, velocities, accelerations, gravity, workspace, &mut forces);
            forces
        };
        let mut forces = DVector::zeros(self.places.len());
        self.for_each(whole, |row, whole| forces[row] = whole[self.places[row].1]);
        if let Some(transport) = self.transport() {
            let moved = transport.tr_mul(&forces.fixed_rows::<6>(0));
            forces.fixed_rows_mut::<6>(0).copy_from(&moved);
        }
        forces
    }

    fn vector(&self, name: &str, values: &[f64]) -> Result<DVector<f64>, Error> {
        if values.len() != self.places.len() {
            return Err(Error::new(format!("`{name}` must be {} numbers, not {}", self.places.len(), values.len())));
        }
        finite(name, values).map(|()| DVector::from_column_slice(values))
    }

    /// τ = M a + c + g.
    pub fn inverse(&self, accelerations: &[f64]) -> Result<DVector<f64>, Error> {
        Ok(self.mass_matrix() * self.vector("accelerations", accelerations)? + self.bias_forces())
    }

    /// a = M⁻¹ (τ − c − g).
    pub fn forward(&self, efforts: &[f64]) -> Result<DVector<f64>, Error> {
        let singular = || Error::new("the mass matrix is singular: a joint moves no mass, or is given twice");
        let factor = self.mass_matrix().cholesky().ok_or_else(singular)?;
        Ok(factor.solve(&(self.vector("efforts", efforts)? - self.bias_forces())))
    }

    /// How the coordinates move the point at `offset` in a link's frame: its velocity, then the link's angular velocity.
    pub fn jacobian(&self, link: BodyId, offset: &Vector3<f64>) -> Matrix6xX<f64> {
        let Self { simulation, .. } = self;
        let mount = &simulation.model.bodies[link.0].mount;
        let point = (simulation.pose(link) * Point3::from(*offset)).coords;
        let tree = &simulation.model.mechanisms[mount.mechanism].tree;
        let kinematics = &simulation.kinematics()[mount.mechanism];
        self.columns(mount.mechanism, &dynamics::jacobian(tree, kinematics, mount.link, &point))
    }

    /// How they make a robot's [momentum](Simulation::momentum): its centroidal momentum matrix.
    pub fn momentum_matrix(&self, robot: BodyId) -> Matrix6xX<f64> {
        self.columns(self.simulation.model.bodies[robot.0].mount.mechanism, &self.simulation.momentum_columns(robot).1)
    }

    /// How they move a robot's [centre of mass](Simulation::center_of_mass).
    pub fn center_of_mass_jacobian(&self, robot: BodyId) -> Matrix3xX<f64> {
        let (mass, whole) = self.simulation.momentum_columns(robot);
        let own = self.columns(self.simulation.model.bodies[robot.0].mount.mechanism, &whole);
        own.fixed_rows::<3>(0) / mass.max(f64::MIN_POSITIVE)
    }
}
