//! A tree's inverse dynamics and its matrix A on the tape, each as one function with an analytic derivative.

use super::linkage::{Linkage, Term};
use crate::{Motion, Vector};
use nalgebra::DMatrix;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use stiction_dynamics::{self as dynamics, Moving, Workspace};
use stiction_tape::{Function, Scalar, call};

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

pub(super) fn values(list: &[Scalar]) -> Vec<f64> {
    list.iter().map(|own| own.value).collect()
}

pub(super) fn constants(list: &[f64]) -> Vec<Scalar> {
    list.iter().map(|&own| own.into()).collect()
}

/// first + factor · second.
pub(super) fn add_scaled(first: &[Scalar], factor: impl Into<Scalar>, second: &[Scalar]) -> Vec<Scalar> {
    let factor = factor.into();
    first.iter().zip(second).map(|(&first, &second)| first.add_scaled(second, factor)).collect()
}

pub(super) fn dot(first: &[Scalar], second: &[Scalar]) -> Scalar {
    let mut sum = stiction_tape::Sum::default();
    first.iter().zip(second).for_each(|(&first, &second)| sum.add(first, second));
    sum.total()
}

/// M a + c(q, v) + g(q), as a function of q, v, a and the parts' masses.
struct InverseDynamics {
    linkage: Rc<Linkage>,
    velocities: Vec<f64>,
    accelerations: Vec<f64>,
    gravity: Vector,
}

impl InverseDynamics {
    fn moving(&self) -> Moving<'_> {
        let Self { linkage, velocities, accelerations, gravity } = self;
        Moving { tree: &linkage.mechanism().tree, kinematics: &linkage.kinematics, velocities, accelerations, gravity }
    }

    /// The link of each part, and the wrench that a kilogram of it needs.
    fn part_wrenches(&self, workspace: &mut Workspace) -> Vec<(usize, crate::Force)> {
        if self.linkage.parts().is_empty() {
            return Vec::new();
        }
        let Moving { tree, kinematics, velocities, accelerations, gravity } = self.moving();
        let (twists, rates) = dynamics::link_motions(tree, kinematics, velocities, accelerations, gravity, workspace);
        self.linkage
            .parts()
            .iter()
            .map(|part| (part.link, part.inertia.wrench(&twists[part.link], &rates[part.link])))
            .collect()
    }
}

impl Function for InverseDynamics {
    fn jacobian(&self) -> DMatrix<f64> {
        let linkage = &self.linkage;
        let dofs = self.velocities.len();
        let ([by_position, by_velocity], wrenches) =
            WORKSPACE.with_borrow_mut(|workspace| (self.moving().jacobians(workspace), self.part_wrenches(workspace)));
        let mass = dynamics::to_dense(linkage.topology(), linkage.mass_matrix());
        let mut entries = [by_position.as_slice(), by_velocity.as_slice(), mass.as_slice()].concat();
        for (link, wrench) in wrenches {
            let first = entries.len();
            entries.resize(first + dofs, 0.0);
            linkage
                .topology()
                .chain(link)
                .iter()
                .for_each(|&dof| entries[first + dof] = linkage.kinematics.axes()[dof].dot(&wrench));
        }
        DMatrix::from_vec(dofs, entries.len() / dofs, entries)
    }

    fn gradient(&self, weights: &[f64]) -> Vec<f64> {
        let linkage = &self.linkage;
        let topology = self.linkage.topology();
        let ([by_position, by_velocity], wrenches) = WORKSPACE
            .with_borrow_mut(|workspace| (self.moving().gradients(weights, workspace), self.part_wrenches(workspace)));
        let mut gradient = [&by_position, &by_velocity, weights].concat();
        dynamics::multiply(topology, linkage.mass_matrix(), weights, &mut gradient[2 * weights.len()..]);
        let mut twists = vec![Motion::ZERO; topology.links()];
        dynamics::link_twists(topology, linkage.kinematics.axes(), weights, &mut twists);
        gradient.extend(wrenches.iter().map(|(link, wrench)| twists[*link].dot(wrench)));
        gradient
    }
}

impl Linkage {
    pub fn mass_matrix(&self) -> &[f64] {
        self.matrix.get_or_init(|| {
            let mut matrix = Vec::new();
            WORKSPACE.with_borrow_mut(|workspace| {
                dynamics::mass_matrix(&self.mechanism().tree, &self.kinematics, workspace, &mut matrix)
            });
            matrix
        })
    }

    /// M a + c(q, v) + g(q). An empty list stands for zeros.
    pub fn inverse_dynamics(
        self: &Rc<Self>,
        velocities: &[Scalar],
        accelerations: &[Scalar],
        gravity: Vector,
    ) -> Vec<Scalar> {
        let zeros = vec![Scalar::default(); self.positions.len()];
        let [velocities, accelerations] =
            [velocities, accelerations].map(|list| if list.is_empty() { &zeros[..] } else { list });
        let function = InverseDynamics {
            linkage: self.clone(),
            velocities: values(velocities),
            accelerations: values(accelerations),
            gravity,
        };
        let mut forces = vec![0.0; zeros.len()];
        WORKSPACE.with_borrow_mut(|workspace| {
            let Moving { tree, kinematics, velocities, accelerations, gravity } = function.moving();
            dynamics::inverse_dynamics(tree, kinematics, velocities, accelerations, gravity, workspace, &mut forces);
        });
        let masses = self.parts().iter().map(|part| &part.change);
        call(self.positions.iter().chain(velocities).chain(accelerations).chain(masses), &forces, function)
    }
}

/// A tree's M plus a diagonal.
pub(super) struct Mass {
    pub linkage: Rc<Linkage>,
    pub diagonal: Vec<Scalar>,
    factor: OnceCell<Vec<f64>>,
}

/// x ↦ A⁻¹ x, for a constant A.
struct Inverse(Rc<Mass>);

impl Function for Inverse {
    fn jacobian(&self) -> DMatrix<f64> {
        let dofs = self.0.diagonal.len();
        let mut inverse = DMatrix::identity(dofs, dofs);
        inverse.as_mut_slice().chunks_exact_mut(dofs).for_each(|column| self.0.solve_values(column));
        inverse
    }

    fn gradient(&self, weights: &[f64]) -> Vec<f64> {
        let mut gradient = weights.to_vec();
        self.0.solve_values(&mut gradient);
        gradient
    }
}

impl Mass {
    pub fn new(linkage: &Rc<Linkage>, diagonal: Vec<Scalar>) -> Rc<Self> {
        Rc::new(Self { linkage: linkage.clone(), diagonal, factor: OnceCell::new() })
    }

    /// As a tree matrix.
    pub fn matrix(&self) -> Vec<f64> {
        let mut matrix = self.linkage.mass_matrix().to_vec();
        self.diagonal
            .iter()
            .enumerate()
            .for_each(|(dof, own)| matrix[self.linkage.topology().row(dof).end - 1] += own.value);
        matrix
    }

    /// The answer is no number if the matrix is singular.
    fn solve_values(&self, x: &mut [f64]) {
        let factor = self.factor.get_or_init(|| {
            let mut matrix = self.matrix();
            if dynamics::factorize(self.linkage.topology(), &mut matrix).is_err() {
                matrix.fill(f64::NAN);
            }
            matrix
        });
        dynamics::solve(self.linkage.topology(), factor, x);
    }

    /// A x.
    pub fn multiply(&self, x: &[Scalar]) -> Vec<Scalar> {
        let product = self.linkage.inverse_dynamics(&[], x, Vector::zeros());
        product
            .into_iter()
            .zip(x.iter().zip(&self.diagonal))
            .map(|(sum, (&own, &factor))| sum.add_scaled(own, factor))
            .collect()
    }

    /// x = A⁻¹ b, whose change is A⁻¹ (db − dA x).
    pub fn solve(self: &Rc<Self>, given: &[Scalar]) -> Vec<Scalar> {
        let mut answer = values(given);
        self.solve_values(&mut answer);
        call(&add_scaled(given, -1.0, &self.multiply(&constants(&answer))), &answer, Inverse(self.clone()))
    }

    /// j · A⁻¹ j, which is the greatest 2 j · x − x · A x.
    pub fn mobility(&self, terms: impl Iterator<Item = Term>) -> Scalar {
        let mut row = vec![Scalar::default(); self.diagonal.len()];
        terms.for_each(|(dof, factor)| row[dof] += factor);
        let mut response = values(&row);
        self.solve_values(&mut response);
        if !response.iter().all(|own| own.is_finite()) {
            return f64::INFINITY.into();
        }
        let response = constants(&response);
        dot(&row, &response) * 2.0 - dot(&self.multiply(&response), &response)
    }
}
