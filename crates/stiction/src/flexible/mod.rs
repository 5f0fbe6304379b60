//! Flexible bodies: what is constant about them, and what can be read of them.

mod element;
mod tetrahedra;

pub(crate) use element::{Element, Material};
pub use tetrahedra::Tetrahedra;

use crate::model::Collider;
use crate::{BodyId, Model, Motion, Pose, Simulation, State, Vector};
use element::nearest_rotation;
use nalgebra::{Matrix3, Rotation3, Vector3};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use stiction_solver::{NodalMass, NodalMatrix, NodalPattern};

/// What bodies of one shape and material, with the same pins, have in common.
pub(crate) struct Solid {
    pub mesh: Arc<Tetrahedra>,
    pub elements: Vec<Element>,
    pub material: Material,
    /// By node.
    pub masses: Vec<f64>,
    pub pinned: Vec<bool>,
    /// Rayleigh's factors α and β.
    pub damping: [f64; 2],
    /// The length of a whole step.
    pub step: f64,
    /// The seconds that sound takes from its centre to its furthest node.
    pub crossing_time: f64,
    pub pattern: Arc<NodalPattern>,
    /// A at rest for a whole step, and by node trace(A⁻¹)/3 there. Turning does not change that, and strain hardly does.
    pub at_rest: OnceLock<Option<NodalMass>>,
    pub mobilities: Vec<OnceLock<f64>>,
}

impl std::fmt::Debug for Solid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} tetrahedra of {:?}", self.elements.len(), self.material)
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
    pub color: Option<[f64; 4]>,
}

impl Solid {
    /// The factors on M and on K in A, for a sub-step's length and kick.
    pub fn scales(&self, length: f64, kick: f64) -> [f64; 2] {
        [1.0 + kick * self.damping[0], kick * (self.damping[1] + length)]
    }

    /// A, with each element turned as `rotation` says. A pinned node keeps only its mass.
    pub fn matrix(
        &self,
        [mass_scale, stiffness_scale]: [f64; 2],
        mut rotation: impl FnMut(&Element) -> Matrix3<f64>,
    ) -> NodalMatrix {
        let mut matrix = NodalMatrix::new(self.pattern.clone());
        for (node, mass) in self.masses.iter().enumerate() {
            matrix.add(node, node, &Matrix3::from_diagonal_element(mass_scale * mass));
        }
        for element in &self.elements {
            let rotation = rotation(element);
            let (gradients, scale) =
                (element.gradients().map(|gradient| rotation * gradient), stiffness_scale * element.volume);
            let free = || element.nodes.into_iter().zip(&gradients).filter(|&(node, _)| !self.pinned[node]);
            for (count, (row, first)) in free().enumerate() {
                for (column, second) in free().take(count + 1) {
                    matrix.add(row, column, &(self.material.stiffness(first, second) * scale));
                }
            }
        }
        matrix
    }

    pub fn mobility(&self, node: usize) -> f64 {
        *self.mobilities[node].get_or_init(|| {
            let Some(mass) = self.at_rest.get_or_init(|| {
                NodalMass::new(self.matrix(self.scales(self.step, self.step), |_| Matrix3::identity())).ok()
            }) else {
                return 0.0;
            };
            let response = |dof: usize| {
                let mut velocities = vec![0.0; 3 * self.masses.len()];
                velocities[dof] = 1.0;
                mass.solve(&mut velocities);
                velocities[dof]
            };
            (3 * node..3 * node + 3).map(response).sum::<f64>() / 3.0
        })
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
        let (centre, mut spread, mut moments) =
            (self.mean(positions.iter().map(|&node| node.into())), Matrix3::zeros(), Matrix3::zeros());
        for ((&position, &velocity), &mass) in positions.iter().zip(velocities).zip(&self.masses) {
            let arm = Vector::from(position) - centre;
            spread += arm * arm.transpose() * mass;
            moments += Vector::from(velocity) * arm.transpose() * mass;
        }
        let gradient = moments * spread.try_inverse().unwrap_or_default();
        Vector::new(gradient.m32 - gradient.m23, gradient.m13 - gradient.m31, gradient.m21 - gradient.m12) * 0.5
    }

    /// The centre of mass, and the rigid motion there that has the nodes' momentum and angular momentum.
    pub fn rigid_motion(&self, positions: &[[f64; 3]], velocities: &[[f64; 3]]) -> (Vector, Motion) {
        let [centre, linear] =
            [positions, velocities].map(|values| self.mean(values.iter().map(|&value| value.into())));
        let (mut inertia, mut momentum) = (Matrix3::zeros(), Vector::zeros());
        for ((&position, &velocity), &mass) in positions.iter().zip(velocities).zip(&self.masses) {
            let arm = Vector::from(position) - centre;
            inertia += (Matrix3::from_diagonal_element(arm.norm_squared()) - arm * arm.transpose()) * mass;
            momentum += arm.cross(&(Vector::from(velocity) - linear)) * mass;
        }
        (centre, Motion::new(linear, inertia.try_inverse().unwrap_or_default() * momentum))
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
        let (solid, nodes) = (&self.solid, self.nodes(state).iter().map(|&node| Vector::from(node)));
        let (centre, rest) = (solid.mean(nodes.clone()), solid.mean(solid.mesh.nodes.iter().copied()));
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
        let (solid, nodes) = (&self.solid, self.nodes(state));
        let elastic = |element: &Element| {
            let strain = element.deformation(nodes).strain;
            0.5 * element.volume * strain.dot(&solid.material.stress(&strain))
        };
        solid.elements.iter().map(elastic).sum::<f64>()
            - solid.mass() * gravity.dot(&solid.mean(nodes.iter().map(|&node| node.into())))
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

impl Simulation {
    /// Where a flexible body's nodes are, in the world. Any other body has none.
    pub fn nodes(&self, body: BodyId) -> impl ExactSizeIterator<Item = Vector3<f64>> + Clone + '_ {
        self.model
            .flexible(body)
            .map_or(&[][..], |flexible| flexible.nodes(&self.state))
            .iter()
            .map(|&node| node.into())
    }

    /// A body's volume over that at rest.
    pub fn volume_ratio(&self, body: BodyId) -> f64 {
        self.model.flexible(body).map_or(1.0, |flexible| {
            let (elements, nodes) = (flexible.solid.elements.iter(), flexible.nodes(&self.state));
            let now: f64 = elements.clone().map(|element| element.volume * element.gradient(nodes).determinant()).sum();
            now / elements.map(|element| element.volume).sum::<f64>()
        })
    }

    /// The largest stretch or compression of any of a body's elements, as a share of its length.
    pub fn strain(&self, body: BodyId) -> f64 {
        self.model.flexible(body).map_or(0.0, |flexible| {
            let principal = |element: &Element| {
                element.deformation(flexible.nodes(&self.state)).strain.symmetric_eigenvalues().amax()
            };
            flexible.solid.elements.iter().map(principal).fold(0.0, f64::max)
        })
    }
}
