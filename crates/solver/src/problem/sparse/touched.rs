//! The nodes of a flexible body that something touches, and its block of A condensed on them.
//!
//! Its factor is kept, and gives their response W. A solver then sees W⁻¹, which is dense but far smaller than A.

use crate::{NodalMass, NodalMatrix, NodalPattern};
use faer::Side;
use faer::linalg::solvers::DenseSolveCore;
use nalgebra::Matrix3;
use std::sync::Arc;

/// A body is condensed if its own factor takes this many times the work of the dense one.
const LEAST_GAIN: usize = 3;

pub(crate) struct Touched {
    /// In the order of their elimination.
    pub nodes: Vec<usize>,
    /// For each, trace(A⁻¹)/3.
    pub mobilities: Vec<f64>,
    /// W⁻¹, if that is quicker to solve with.
    pub condensed: Option<Arc<NodalMass>>,
}

impl Touched {
    fn new(mass: &NodalMass, nodes: Vec<usize>, parallel: bool) -> Self {
        if LEAST_GAIN * (nodes.len() + 1).pow(3) / 6 > mass.matrix.pattern.products() {
            return Self { mobilities: mass.factor.mobilities(&nodes, parallel), nodes, condensed: None };
        }
        let response = mass.factor.response(&nodes, parallel);
        let mobility = |node: usize| (3 * node..3 * node + 3).map(|dof| response[(dof, dof)]).sum::<f64>() / 3.0;
        let condensed = response.llt(Side::Lower).ok().and_then(|factor| {
            let inverse = factor.inverse();
            let pairs = (0..nodes.len()).flat_map(|row| (0..=row).map(move |column| [row, column]));
            let mut matrix = NodalMatrix::new(NodalPattern::new(3 * nodes.len(), pairs.clone()).into());
            for [row, column] in pairs {
                matrix.add(row, column, &Matrix3::from_fn(|i, j| inverse[(3 * row + i, 3 * column + j)]));
            }
            NodalMass::new(matrix, parallel).ok().map(Arc::new)
        });
        Self { mobilities: (0..nodes.len()).map(mobility).collect(), nodes, condensed }
    }
}

impl NodalMass {
    /// For some nodes, which may be repeated. A later pass that touches the same ones finds it ready.
    pub(crate) fn touched(&self, nodes: impl Iterator<Item = usize>, parallel: bool) -> Arc<Touched> {
        let mut nodes = Vec::from_iter(nodes);
        nodes.sort_unstable_by_key(|&node| self.matrix.pattern.rank(node));
        nodes.dedup();
        let known = self.latest.lock().ok().and_then(|latest| latest.clone()).filter(|known| known.nodes == nodes);
        let touched = known.unwrap_or_else(|| Arc::new(Touched::new(self, nodes, parallel)));
        self.latest.lock().into_iter().for_each(|mut latest| *latest = Some(touched.clone()));
        touched
    }
}
