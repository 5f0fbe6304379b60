//! A general sparse, symmetric, positive definite block of A, whose ports are sparse rows.

use crate::NotPositiveDefinite;
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::solvers::Llt;
use faer::sparse::{SparseColMat, Triplet};
use nalgebra::{SVector, Vector3};
use stiction_dynamics::{Force, GeneralInertia, Motion, SpatialInertia};

/// The Cholesky factor of a sparse matrix.
pub(crate) struct SparseFactor(Llt<usize, f64>);

impl SparseFactor {
    fn new(size: usize, lower: &[(usize, usize, f64)]) -> Option<Self> {
        let triplets: Vec<_> = lower.iter().map(|&(row, column, value)| Triplet::new(row, column, value)).collect();
        let matrix = SparseColMat::try_new_from_triplets(size, size, &triplets).ok()?;
        matrix.sp_cholesky(faer::Side::Lower).ok().map(Self)
    }

    pub fn solve(&self, x: &mut [f64]) {
        self.0.solve_in_place(faer::ColMut::from_slice_mut(x));
    }
}

pub(crate) struct SparseBlock {
    size: usize,
    /// The lower triangle, as (row, column, value).
    pub lower: Vec<(usize, usize, f64)>,
    factor: SparseFactor,
    /// For each port, the degrees of freedom that move it and their twists.
    pub ports: Vec<(Vec<usize>, Vec<Motion>)>,
}

impl SparseBlock {
    pub fn new(
        size: usize,
        lower: &[(usize, usize, f64)],
        ports: &[Vec<(usize, Vector3<f64>)>],
    ) -> Result<Self, NotPositiveDefinite> {
        assert!(lower.iter().all(|&(row, column, _)| column <= row && row < size), "not a lower triangle");
        assert!(ports.iter().flatten().all(|&(dof, _)| dof < size), "a port's index is out of range");
        let factor = SparseFactor::new(size, lower).ok_or_else(|| {
            // The factorisation is permuted, so find the first leading block that fails.
            let sizes: Vec<usize> = (1..=size).collect();
            NotPositiveDefinite::at(sizes.partition_point(|&leading| {
                let inside: Vec<_> = lower.iter().copied().filter(|entry| entry.0 < leading).collect();
                SparseFactor::new(leading, &inside).is_some()
            }))
        })?;
        let twist = |&(dof, linear): &(usize, Vector3<f64>)| (dof, Motion::new(linear, Vector3::zeros()));
        let ports = ports.iter().map(|port| port.iter().map(twist).unzip()).collect();
        Ok(Self { size, lower: lower.to_vec(), factor, ports })
    }

    pub fn solve(&self, x: &mut [f64]) {
        self.factor.solve(x);
    }

    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        for &(row, column, value) in &self.lower {
            product[row] += value * x[column];
            if row != column {
                product[column] += value * x[row];
            }
        }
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
            let mut response = vec![0.0; self.size];
            for (&dof, column) in dofs.iter().zip(columns) {
                response[dof] += column[component];
            }
            self.solve(&mut response);
            dofs.iter().zip(columns).map(|(&dof, column)| column[component] * response[dof]).sum()
        })
    }

    /// The factor of A + `diagonal` + Σ Jᵀ I J, with one inertia I for each port.
    pub fn factor_with(&self, inertias: &[GeneralInertia], diagonal: &[f64]) -> Option<SparseFactor> {
        let mut lower = self.lower.clone();
        lower.extend(diagonal.iter().enumerate().map(|(dof, &extra)| (dof, dof, extra)));
        // Ports that each reach much of the block repeat its entries many times over, so they are summed first.
        let terms: usize = self.ports.iter().map(|(dofs, _)| dofs.len().pow(2)).sum();
        let mut sums = vec![None; if terms > self.size.pow(2) { self.size.pow(2) } else { 0 }];
        for (inertia, (dofs, axes)) in inertias.iter().zip(&self.ports) {
            for (&row, row_axis) in dofs.iter().zip(axes) {
                let momentum = inertia.apply(row_axis);
                for (&column, axis) in dofs.iter().zip(axes).filter(|&(&column, _)| column <= row) {
                    match sums.get_mut(row * self.size + column) {
                        Some(sum) => *Option::get_or_insert(sum, 0.0) += axis.dot(&momentum),
                        None => lower.push((row, column, axis.dot(&momentum))),
                    }
                }
            }
        }
        let summed = sums.into_iter().enumerate();
        lower.extend(summed.filter_map(|(place, sum)| Some((place / self.size, place % self.size, sum?))));
        SparseFactor::new(self.size, &lower)
    }
}
