//! A general sparse, symmetric, positive definite block of A, whose ports are sparse rows.

mod touched;

use crate::{NodalFactor, NodalMatrix, NodalPattern, NotPositiveDefinite};
use nalgebra::{SVector, Vector3};
use std::sync::{Arc, Mutex, OnceLock};
use stiction_dynamics::{Force, GeneralInertia, Motion, SpatialInertia};
use touched::Touched;

/// A block of A with its factor, for [`Problem::add_nodal`](crate::Problem::add_nodal). Many problems can share it.
pub struct NodalMass {
    pub(crate) matrix: NodalMatrix,
    pub(crate) factor: NodalFactor,
    pub(crate) latest: Mutex<Option<Arc<Touched>>>,
}

impl NodalMass {
    /// Factorises it, on the current rayon pool if `parallel`.
    pub fn new(matrix: NodalMatrix, parallel: bool) -> Result<Self, NotPositiveDefinite> {
        Ok(Self { factor: matrix.factorize(parallel)?, matrix, latest: Mutex::default() })
    }

    /// x ← A⁻¹ x.
    pub fn solve(&self, x: &mut [f64]) {
        self.factor.solve(x);
    }
}

/// A point that moves as a weighted sum of nodes: each node with its weight. With none, it does not move.
pub type NodalPort = Vec<(usize, f64)>;

pub(crate) struct SparseBlock {
    pub mass: Arc<NodalMass>,
    /// For each port, the degrees of freedom that move it and their twists.
    pub ports: Vec<(Vec<usize>, Vec<Motion>)>,
    /// For each port of a flexible body, about trace(J A⁻¹ Jᵀ)/3. It only sets the scale of penalties and of the residual's steps.
    pub mobilities: Vec<f64>,
    /// The nodes that those ports move, and the same block on them alone, if that is quicker to solve with.
    pub condensed: Option<(Arc<Touched>, Arc<SparseBlock>)>,
    /// A, on a pattern that also has what the ports couple; `None` if its own does.
    widened: OnceLock<Option<NodalMatrix>>,
}

fn twist(dof: usize, linear: Vector3<f64>) -> (usize, Motion) {
    (dof, Motion::new(linear, Vector3::zeros()))
}

impl SparseBlock {
    pub fn new(
        size: usize,
        lower: &[(usize, usize, f64)],
        ports: &[Vec<(usize, Vector3<f64>)>],
    ) -> Result<Self, NotPositiveDefinite> {
        assert!(lower.iter().all(|&(row, column, _)| column <= row && row < size), "not a lower triangle");
        assert!(ports.iter().flatten().all(|&(dof, _)| dof < size), "a port's index is out of range");
        let mut matrix =
            NodalMatrix::new(NodalPattern::new(size, lower.iter().map(|entry| [entry.0 / 3, entry.1 / 3])).into());
        lower.iter().for_each(|&(row, column, value)| matrix.add_entry(row, column, value));
        let ports = ports.iter().map(|port| port.iter().map(|&(dof, linear)| twist(dof, linear)).unzip()).collect();
        Ok(Self {
            mass: NodalMass::new(matrix, false)?.into(),
            ports,
            mobilities: Vec::new(),
            condensed: None,
            widened: OnceLock::new(),
        })
    }

    pub fn of_nodes(mass: Arc<NodalMass>, points: &[NodalPort], parallel: bool) -> Self {
        let touched = mass.touched(points.iter().flatten().map(|&(node, _)| node), parallel);
        let rank = |node: usize| mass.matrix.pattern.rank(node);
        let renumber =
            |&(node, weight): &(usize, f64)| (touched.nodes.partition_point(|&own| rank(own) < rank(node)), weight);
        let own = Vec::from_iter(points.iter().map(|point| Vec::from_iter(point.iter().map(renumber))));
        let mobility = |point: &NodalPort| point.iter().map(|&(node, weight)| weight * touched.mobilities[node]).sum();
        let mobilities = Vec::from_iter(own.iter().map(mobility));
        let condensed = touched.condensed.clone().map(|mass| Self::with_points(mass, &own, mobilities.clone()));
        Self {
            condensed: condensed.map(|block| (touched, block.into())),
            ..Self::with_points(mass, points, mobilities)
        }
    }

    fn with_points(mass: Arc<NodalMass>, points: &[NodalPort], mobilities: Vec<f64>) -> Self {
        let axes =
            |&(node, weight): &(usize, f64)| [0, 1, 2].map(|axis| twist(3 * node + axis, Vector3::ith(axis, weight)));
        let ports = points.iter().map(|point| point.iter().flat_map(axes).unzip()).collect();
        Self { mass, ports, mobilities, condensed: None, widened: OnceLock::new() }
    }

    pub fn solve(&self, x: &mut [f64]) {
        self.mass.solve(x);
    }

    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        self.mass.matrix.multiply(x, product);
    }

    pub fn twists(&self, velocities: &[f64], twists: &mut [Motion]) {
        for (twist, (dofs, axes)) in twists.iter_mut().zip(&self.ports) {
            *twist = dofs.iter().zip(axes).fold(Motion::ZERO, |sum, (&dof, &axis)| sum + axis * velocities[dof]);
        }
    }

    pub fn add_forces(&self, wrenches: &[Force], forces: &mut [f64]) {
        for (wrench, (dofs, axes)) in wrenches.iter().zip(&self.ports) {
            for (&dof, axis) in dofs.iter().zip(axes) {
                forces[dof] += axis.dot(wrench);
            }
        }
    }

    /// The diagonal of J A⁻¹ Jᵀ, for the rows J that have `columns` at `dofs`.
    pub fn inverse_mass<const N: usize>(&self, dofs: &[usize], columns: &[SVector<f64, N>]) -> SVector<f64, N> {
        SVector::from_fn(|component, _| {
            let mut response = vec![0.0; self.mass.matrix.size()];
            for (&dof, column) in dofs.iter().zip(columns) {
                response[dof] += column[component];
            }
            self.solve(&mut response);
            dofs.iter().zip(columns).map(|(&dof, column)| column[component] * response[dof]).sum()
        })
    }

    /// For each port with a known mobility, how many it shares its mass with: its velocity when all are pushed alike, over that
    /// when it is pushed alone. A stiff body's ports all share one mass, and a soft one's each have their own.
    pub fn crowding(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.mobilities.len()];
        let mut twists = vec![Motion::ZERO; self.mobilities.len()];
        for axis in (0..3).filter(|_| !self.mobilities.is_empty()) {
            let mut velocities = vec![0.0; self.mass.matrix.size()];
            self.add_forces(
                &vec![Force::new(Vector3::ith(axis, 1.0), Vector3::zeros()); twists.len()],
                &mut velocities,
            );
            self.solve(&mut velocities);
            self.twists(&velocities, &mut twists);
            sums.iter_mut().zip(&twists).for_each(|(sum, twist)| *sum += twist.linear[axis] / 3.0);
        }
        sums.iter().zip(&self.mobilities).map(|(sum, mobility)| (sum / mobility).max(1.0)).collect()
    }

    fn widen(&self) -> Option<NodalMatrix> {
        let matrix = &self.mass.matrix;
        let mut pairs = std::collections::BTreeSet::new();
        for (dofs, _) in &self.ports {
            let mut nodes: Vec<usize> = dofs.iter().map(|dof| dof / 3).collect();
            nodes.dedup();
            let all = nodes.iter().flat_map(|&first| nodes.iter().map(move |&second| [first, second]));
            pairs.extend(all.filter(|&[first, second]| first < second));
        }
        pairs.iter().any(|&[first, second]| matrix.pattern.find(first, second).is_none()).then(|| {
            let mut wider =
                NodalMatrix::new(NodalPattern::new(matrix.size(), matrix.pattern.couplings().chain(pairs)).into());
            matrix.for_each_entry(|row, column, value| wider.add_entry(row, column, value));
            wider
        })
    }

    /// The factor of A + `diagonal` + Σ Jᵀ I J, with one inertia I for each port.
    pub fn factor_with(&self, inertias: &[GeneralInertia], diagonal: &[f64]) -> Option<NodalFactor> {
        let mut matrix = self.widened.get_or_init(|| self.widen()).as_ref().unwrap_or(&self.mass.matrix).clone();
        diagonal.iter().enumerate().for_each(|(dof, &extra)| matrix.add_entry(dof, dof, extra));
        for (inertia, (dofs, axes)) in inertias.iter().zip(&self.ports) {
            for (&row, row_axis) in dofs.iter().zip(axes) {
                let momentum = inertia.apply(row_axis);
                for (&column, axis) in dofs.iter().zip(axes).filter(|&(&column, _)| column <= row) {
                    matrix.add_entry(row, column, axis.dot(&momentum));
                }
            }
        }
        matrix.factorize(false).ok()
    }
}
