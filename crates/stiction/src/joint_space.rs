//! The present dynamics of some joints, for model-based controllers.
//!
//! Each function takes the joints that its rows and columns stand for. All other joints, mimic joints
//! too, and a floating base are as if held.

use crate::{BodyId, JointId, Simulation};
use nalgebra::{DMatrix, DVector, Matrix6xX, Point3, Vector3};
use stiction_dynamics::{self as dynamics, Workspace};

impl Simulation {
    /// A joint's mechanism, and its place among that one's velocities.
    fn place_of(&self, joint: JointId) -> (usize, usize) {
        let joint = &self.model.joints[joint.0];
        (joint.mechanism, joint.dof - self.model.mechanisms[joint.mechanism].dofs.start)
    }

    /// Calls `compute` once for each run of joints in one mechanism, and `visit` with its result for each joint.
    fn for_each_joint<T>(&self, joints: &[JointId], compute: impl Fn(usize) -> T, mut visit: impl FnMut(usize, &T)) {
        let mut index = 0;
        for run in joints.chunk_by(|&first, &second| self.place_of(first).0 == self.place_of(second).0) {
            let result = compute(self.place_of(run[0]).0);
            (index..index + run.len()).for_each(|row| visit(row, &result));
            index += run.len();
        }
    }

    /// M(q), with armatures.
    pub fn mass_matrix(&self, joints: &[JointId]) -> DMatrix<f64> {
        let whole = |mechanism: usize| {
            let (tree, mut entries) = (&self.model.mechanisms[mechanism].tree, Vec::new());
            dynamics::mass_matrix(tree, &self.kinematics()[mechanism], &mut Workspace::default(), &mut entries);
            dynamics::to_dense(tree.topology(), &entries)
        };
        let mut matrix = DMatrix::zeros(joints.len(), joints.len());
        self.for_each_joint(joints, whole, |row, whole| {
            let (mechanism, own) = self.place_of(joints[row]);
            for (column, place) in
                joints.iter().map(|&joint| self.place_of(joint)).enumerate().filter(|(_, place)| place.0 == mechanism)
            {
                matrix[(row, column)] = whole[(own, place.1)];
            }
            matrix[(row, row)] += self.model.armatures[self.model.joints[joints[row].0].dof];
        });
        matrix
    }

    /// c(q, v) + g(q): the efforts that cancel gravity and the Coriolis and centrifugal forces.
    pub fn bias_forces(&self, joints: &[JointId]) -> DVector<f64> {
        self.forces_at(joints, &self.state.velocities)
    }

    /// g(q): the efforts that cancel gravity.
    pub fn gravity_forces(&self, joints: &[JointId]) -> DVector<f64> {
        self.forces_at(joints, &vec![0.0; self.state.velocities.len()])
    }

    fn forces_at(&self, joints: &[JointId], velocities: &[f64]) -> DVector<f64> {
        let whole = |index: usize| {
            let (mechanism, kinematics) = (&self.model.mechanisms[index], &self.kinematics()[index]);
            let (mut forces, velocities) = (vec![0.0; mechanism.dofs.len()], &velocities[mechanism.dofs.clone()]);
            dynamics::bias_forces(
                &mechanism.tree,
                kinematics,
                velocities,
                &self.model.gravity,
                &mut Workspace::default(),
                &mut forces,
            );
            forces
        };
        let mut forces = DVector::zeros(joints.len());
        self.for_each_joint(joints, whole, |row, whole| forces[row] = whole[self.place_of(joints[row]).1]);
        forces
    }

    /// How the joints move the point at `offset` in a link's frame: its velocity, then the link's
    /// angular velocity, in world axes.
    pub fn jacobian(&self, link: BodyId, offset: &Vector3<f64>, joints: &[JointId]) -> Matrix6xX<f64> {
        let (mount, point) = (&self.model.bodies[link.0].mount, (self.pose(link) * Point3::from(*offset)).coords);
        let whole = dynamics::jacobian(
            &self.model.mechanisms[mount.mechanism].tree,
            &self.kinematics()[mount.mechanism],
            mount.link,
            &point,
        );
        Matrix6xX::from_fn(joints.len(), |row, column| {
            let (mechanism, own) = self.place_of(joints[column]);
            if mechanism == mount.mechanism { whole[(row, own)] } else { 0.0 }
        })
    }
}
