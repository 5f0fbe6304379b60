//! Flexible bodies: what is constant about them, and their mean motion.

mod brick;
mod cells;
mod element;
mod tetrahedra;

pub(crate) use cells::Cells;
pub(crate) use element::Material;
pub use tetrahedra::Tetrahedra;

use super::Collider;
use crate::{BodyId, Model, Motion, Pose, State, Vector};
use element::nearest_rotation;
use nalgebra::{Matrix3, Rotation3};
use std::ops::Range;
use std::sync::Arc;
use stiction_solver::{NodalMatrix, NodalPattern};

/// What bodies of one shape and material, with the same pins, have in common.
pub(crate) struct Solid {
    pub mesh: Arc<Tetrahedra>,
    pub cells: Cells,
    /// By node.
    pub masses: Vec<f64>,
    pub pinned: Vec<bool>,
    /// Rayleigh's factors α and β.
    pub damping: [f64; 2],
    /// The seconds that sound takes from its centre to its furthest node.
    pub crossing_time: f64,
    pub pattern: Arc<NodalPattern>,
}

impl std::fmt::Debug for Solid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "a solid of {} nodes", self.masses.len())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FlexibleData {
    pub solid: Arc<Solid>,
    /// Its body, its mechanism and its skin's properties.
    pub surface: Collider,
    /// Its nodes' places in the state's positions and velocities.
    pub positions: Range<usize>,
    pub dofs: Range<usize>,
    /// By node, in newtons and world axes; empty if there is none.
    pub loads: Vec<Vector>,
    /// The nodes that are pinned to bodies. They are its first ports.
    pub held: Vec<usize>,
    pub color: Option<[f64; 4]>,
}

impl Solid {
    /// The factors on M and on K in A, for a sub-step's length and kick.
    pub fn scales(&self, length: f64, kick: f64) -> [f64; 2] {
        [1.0 + kick * self.damping[0], kick * (self.damping[1] + length)]
    }

    /// A, with the nodes at `positions`; and each elastic force there, to `push`. A pinned node keeps only its mass.
    pub fn matrix(
        &self,
        [mass_scale, stiffness_scale]: [f64; 2],
        positions: &[[f64; 3]],
        push: impl FnMut(usize, Vector),
    ) -> NodalMatrix {
        let mut matrix = NodalMatrix::new(self.pattern.clone());
        for (node, mass) in self.masses.iter().enumerate() {
            matrix.add(node, node, &Matrix3::from_diagonal_element(mass_scale * mass));
        }
        self.cells.linearize(positions, push, |[row, column], block| {
            if !(self.pinned[row] || self.pinned[column]) {
                let block = if row == column { block.symmetric_part() } else { block };
                matrix.add(row, column, &(block * stiffness_scale));
            }
        });
        matrix
    }

    pub fn mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    /// The mean of a vector at each node, by mass.
    pub fn mean(&self, values: impl Iterator<Item = Vector>) -> Vector {
        values.zip(&self.masses).map(|(value, &mass)| value * mass).sum::<Vector>() / self.mass()
    }

    /// The skew part of the velocity gradient that fits the nodes best. A rigid turn by φ in a step h has sin(φ)/h of it.
    pub fn spin(&self, positions: &[[f64; 3]], velocities: &[[f64; 3]]) -> Vector {
        let centre = self.mean(positions.iter().map(|&node| node.into()));
        let mut spread = Matrix3::zeros();
        let mut moments = Matrix3::zeros();
        for ((&position, &velocity), &mass) in positions.iter().zip(velocities).zip(&self.masses) {
            let arm = Vector::from(position) - centre;
            spread += arm * arm.transpose() * mass;
            moments += Vector::from(velocity) * arm.transpose() * mass;
        }
        let gradient = moments * spread.try_inverse().unwrap_or_default();
        Vector::new(gradient.m32 - gradient.m23, gradient.m13 - gradient.m31, gradient.m21 - gradient.m12) * 0.5
    }

    /// About the centre of mass, in world axes.
    pub fn inertia(&self, positions: &[[f64; 3]]) -> Matrix3<f64> {
        let centre = self.mean(positions.iter().map(|&node| node.into()));
        let arms = positions.iter().map(|&node| Vector::from(node) - centre).zip(&self.masses);
        arms.map(|(arm, &mass)| (Matrix3::from_diagonal_element(arm.norm_squared()) - arm * arm.transpose()) * mass)
            .sum()
    }

    /// The centre of mass, and the rigid motion there that has the nodes' momentum and angular momentum.
    pub fn rigid_motion(&self, positions: &[[f64; 3]], velocities: &[[f64; 3]]) -> (Vector, Motion) {
        let [centre, linear] =
            [positions, velocities].map(|values| self.mean(values.iter().map(|&value| value.into())));
        let mut momentum = Vector::zeros();
        for ((&position, &velocity), &mass) in positions.iter().zip(velocities).zip(&self.masses) {
            momentum += (Vector::from(position) - centre).cross(&(Vector::from(velocity) - linear)) * mass;
        }
        (centre, Motion::new(linear, self.inertia(positions).try_inverse().unwrap_or_default() * momentum))
    }
}

impl FlexibleData {
    pub fn nodes<'a>(&self, state: &'a State) -> &'a [[f64; 3]] {
        state.positions[self.positions.clone()].as_chunks().0
    }

    /// Its share of all velocities.
    pub fn rates<'a>(&self, velocities: &'a [f64]) -> &'a [[f64; 3]] {
        velocities[self.dofs.clone()].as_chunks().0
    }

    /// The rigid placement that fits its nodes best.
    pub fn pose(&self, state: &State) -> Pose {
        let solid = &self.solid;
        let nodes = self.nodes(state).iter().map(|&node| Vector::from(node));
        let centre = solid.mean(nodes.clone());
        let rest = solid.mean(solid.mesh.nodes.iter().copied());
        let pairs = nodes.zip(&solid.mesh.nodes).zip(&solid.masses);
        let rotation = nearest_rotation(
            &pairs.map(|((now, then), &mass)| (now - centre) * (then - rest).transpose() * mass).sum(),
        );
        Pose::from_parts((centre - rotation * rest).into(), Rotation3::from_matrix_unchecked(rotation))
    }

    pub fn velocity(&self, state: &State) -> Motion {
        let (centre, motion) = self.solid.rigid_motion(self.nodes(state), self.rates(&state.velocities));
        Motion::new(motion.at(&(self.pose(state).translation.vector - centre)), motion.angular)
    }

    pub fn kinetic_energy(&self, state: &State) -> f64 {
        let nodes = self.rates(&state.velocities).iter().zip(&self.solid.masses);
        nodes.map(|(&velocity, mass)| 0.5 * mass * Vector::from(velocity).norm_squared()).sum()
    }

    /// Of its strain, and of gravity.
    pub fn potential_energy(&self, state: &State, gravity: &Vector) -> f64 {
        let solid = &self.solid;
        let nodes = self.nodes(state);
        solid.cells.energy(nodes) - solid.mass() * gravity.dot(&solid.mean(nodes.iter().map(|&node| node.into())))
    }
}

impl Model {
    #[inline]
    pub(crate) fn flexible(&self, body: BodyId) -> Option<&FlexibleData> {
        self.mechanisms[self.bodies[body.0].mount.mechanism].flexible.map(|index| &self.flexibles[index])
    }

    /// A flexible body's shape at rest. `None` for any other body.
    pub fn tetrahedra(&self, body: BodyId) -> Option<&Tetrahedra> {
        self.flexible(body).map(|flexible| &*flexible.solid.mesh)
    }

    /// A flexible body's colour, if it was given one.
    #[doc(hidden)]
    pub fn flexible_color(&self, body: BodyId) -> Option<[f64; 4]> {
        self.flexible(body)?.color
    }
}
