//! The global form, and its reduction to the local one.

use super::LocalProblem;
use super::groups::{Groups, Partition, couplings};
use super::invalid::{InvalidProblem, check_entries, check_frictions, check_square, check_vector, invalid};
use crate::problem::sparse::SparseBlock;
use crate::{Sparse, add_scaled};
use std::fmt;
use std::sync::Arc;

/// M counts as symmetric while |Mᵢⱼ − Mⱼᵢ| is within this share of √(Mᵢᵢ Mⱼⱼ), as it is in single precision.
const ASYMMETRY: f64 = 1e-6;
/// W takes 40 bytes an entry while it is built.
const MOST_ENTRIES: usize = 100_000_000;

/// Find the velocities v and the reactions r such that M v = H r + f, and r and u = Hᵀv + w obey the Signorini-Coulomb law.
#[derive(Clone)]
pub struct GlobalProblem {
    mass: Sparse,
    directions: Sparse,
    momentum: Vec<f64>,
    biases: Vec<f64>,
    inverse: Arc<InverseMass>,
    reduced: LocalProblem,
}

impl fmt::Debug for GlobalProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("GlobalProblem");
        fields.field("dofs", &self.dofs()).field("contacts", &self.reduced.contacts()).finish_non_exhaustive()
    }
}

impl GlobalProblem {
    /// From M, H, f, w and each contact's μ. M is symmetric and positive definite, and has both of its triangles.
    pub fn new(
        mass: Sparse,
        directions: Sparse,
        momentum: Vec<f64>,
        biases: Vec<f64>,
        frictions: Vec<f64>,
    ) -> Result<Self, InvalidProblem> {
        let dofs = mass.rows();
        let components = directions.columns();
        check_square("M", &mass)?;
        if directions.rows() != dofs {
            return invalid("H", format!("has {} rows, but M has {dofs}", directions.rows()));
        }
        check_entries("H", &directions)?;
        check_vector("f", &momentum, dofs, &format!("M has {dofs} rows"))?;
        check_vector("w", &biases, components, &format!("H has {components} columns"))?;
        check_frictions(&frictions, "H", components)?;
        check_symmetry(&mass)?;

        let inverse = InverseMass::new(&mass)?;
        let jacobian = directions.transposed();
        let mut free_gaps = vec![0.0; components];
        jacobian.multiply(&inverse.times(&momentum), &mut free_gaps);
        add_scaled(&mut free_gaps, 1.0, &biases);
        let reduced = LocalProblem::new(inverse.between(&jacobian, &directions)?, free_gaps, frictions)
            .or_else(|fault| invalid("M", format!("is too nearly singular: the reduced form's {fault}")))?;
        Ok(Self { mass, directions, momentum, biases, inverse: Arc::new(inverse), reduced })
    }

    /// The number of velocities.
    pub fn dofs(&self) -> usize {
        self.momentum.len()
    }

    /// M.
    pub fn mass(&self) -> &Sparse {
        &self.mass
    }

    /// H, with a row for each velocity and three columns for each contact.
    pub fn directions(&self) -> &Sparse {
        &self.directions
    }

    /// f.
    pub fn momentum(&self) -> &[f64] {
        &self.momentum
    }

    /// w.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// Each contact's μ.
    pub fn frictions(&self) -> &[f64] {
        self.reduced.frictions()
    }

    /// The local problem with W = Hᵀ M⁻¹ H and q = Hᵀ M⁻¹ f + w.
    pub fn reduced(&self) -> &LocalProblem {
        &self.reduced
    }

    /// v = M⁻¹(H r + f).
    ///
    /// # Panics
    /// If there are not three reactions for each contact.
    pub fn velocities(&self, reactions: &[f64]) -> Vec<f64> {
        assert_eq!(reactions.len(), self.biases.len(), "wrong number of reactions");
        let mut momentum = vec![0.0; self.dofs()];
        self.directions.multiply(reactions, &mut momentum);
        add_scaled(&mut momentum, 1.0, &self.momentum);
        self.inverse.times(&momentum)
    }
}

fn check_symmetry(mass: &Sparse) -> Result<(), InvalidProblem> {
    for (row, column, value) in mass.entries() {
        let opposite = mass.at(column, row);
        if (value - opposite).abs() > ASYMMETRY * (mass.at(row, row) * mass.at(column, column)).abs().sqrt() {
            let places = format!("{value:e} at row {row}, column {column}, and {opposite:e} opposite");
            return invalid("M", format!("is not symmetric: it has {places}"));
        }
    }
    Ok(())
}

enum Factor {
    Scalar(f64),
    Block(Box<SparseBlock>),
}

/// A factor for each of M's diagonal blocks.
struct InverseMass {
    blocks: Partition,
    factors: Vec<Factor>,
}

impl InverseMass {
    fn new(mass: &Sparse) -> Result<Self, InvalidProblem> {
        let indefinite =
            |dof: usize| invalid("M", format!("is not positive definite: velocity {dof} has no positive mass"));
        if let Some(dof) = (0..mass.rows()).find(|&dof| mass.at(dof, dof) <= 0.0) {
            return indefinite(dof);
        }
        let blocks = Groups::new(mass.rows(), couplings(mass)).partition();
        let mut factors = Vec::new();
        for (block, dofs) in blocks.members.iter().enumerate() {
            factors.push(match dofs[..] {
                [dof] => Factor::Scalar(mass.at(dof, dof)),
                _ => match SparseBlock::new(dofs.len(), &blocks.lower_block(block, mass), &[]) {
                    Ok(factor) => Factor::Block(Box::new(factor)),
                    Err(fault) => return indefinite(dofs[fault.dof]),
                },
            });
        }
        Ok(Self { blocks, factors })
    }

    /// One block's part of M⁻¹ x.
    fn solve_block(&self, block: usize, x: &[f64], part: &mut Vec<f64>) {
        part.clear();
        part.extend(self.blocks.members[block].iter().map(|&dof| x[dof]));
        match &self.factors[block] {
            Factor::Scalar(mass) => part[0] /= mass,
            Factor::Block(factor) => factor.solve(part),
        }
    }

    fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; x.len()];
        let mut part = Vec::new();
        for (block, dofs) in self.blocks.members.iter().enumerate() {
            self.solve_block(block, x, &mut part);
            dofs.iter().zip(&part).for_each(|(&dof, &value)| product[dof] = value);
        }
        product
    }

    /// Hᵀ M⁻¹ H, row by row. Only the blocks that a row's impulse reaches are solved with.
    fn between(&self, jacobian: &Sparse, directions: &Sparse) -> Result<Sparse, InvalidProblem> {
        let size = jacobian.rows();
        let mut impulse = vec![0.0; directions.rows()];
        let mut sums = vec![None; size];
        let (mut entries, mut response, mut reached) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..size {
            let (dofs, values) = jacobian.row(row);
            dofs.iter().zip(values).for_each(|(&dof, &value)| impulse[dof] = value);
            let mut blocks: Vec<usize> = dofs.iter().map(|&dof| self.blocks.places[dof].0).collect();
            blocks.sort_unstable();
            blocks.dedup();
            for block in blocks {
                self.solve_block(block, &impulse, &mut response);
                for (&dof, velocity) in self.blocks.members[block].iter().zip(&response) {
                    let (columns, values) = directions.row(dof);
                    for (&column, value) in columns.iter().zip(values) {
                        reached.extend(sums[column].is_none().then_some(column));
                        *sums[column].get_or_insert(0.0) += velocity * value;
                    }
                }
            }
            dofs.iter().for_each(|&dof| impulse[dof] = 0.0);
            reached.sort_unstable();
            entries.extend(reached.drain(..).filter_map(|column| Some((row, column, sums[column].take()?))));
            if entries.len() > MOST_ENTRIES {
                return invalid("H", format!("couples too many contacts: W would have over {MOST_ENTRIES} entries"));
            }
        }
        Ok(Sparse::new(size, size, entries))
    }
}
