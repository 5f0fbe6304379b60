//! The matrix A + Σ Jᵀ G J of a Newton step: its pattern, its assembly and its factor.

mod assembly;
mod couples;

pub(crate) use couples::CoupleWeight;

use crate::blocks::block::Block;
use crate::blocks::block_factor::{self, Pivot};
use crate::blocks::pattern::{DENSE_NODES, Pattern};
use crate::problem::Kind;
use crate::{Problem, refill};
use assembly::{Assembly, Window};
use couples::CoupleAssembly;
use fearless_simd::{Level, Simd, dispatch};

/// An analysis is kept for each size up to this.
const KEPT_NODES: usize = 200;
/// The fewest blocks whose assembly is worth handing to another thread.
const BLOCKS_PER_TASK: usize = 600;

/// The G of every constraint.
#[derive(Default)]
pub(crate) struct Weights {
    pub contacts: Vec<Block>,
    pub rows: Vec<f64>,
    pub couples: Vec<CoupleWeight>,
}

#[derive(Default)]
pub(crate) struct Hessian {
    pub weights: Weights,
    /// For each degree of freedom, 4 · the rank of its node + its lane there.
    places: Vec<u32>,
    edges: Vec<(u32, u32)>,
    pattern: Pattern,
    /// Other islands' analyses, by their number of nodes, since islands take turns.
    earlier_patterns: Vec<Pattern>,
    assembly: Assembly,
    couples: CoupleAssembly,
    /// A alone.
    mass: Vec<Block>,
    upper: Vec<Block>,
    lower: Vec<Block>,
    pivots: Vec<Pivot>,
    symmetric: bool,
    /// Whether to split a large matrix over the current rayon pool.
    pub parallel: bool,
    vector: Vec<[f64; 4]>,
}

/// All that the matrix is summed from.
#[derive(Clone, Copy)]
struct Terms<'a> {
    weights: &'a Weights,
    pattern: &'a Pattern,
    assembly: &'a Assembly,
    couples: &'a CoupleAssembly,
    mass: &'a [Block],
}

impl Terms<'_> {
    /// Fills some rows of both triangles, from the slot `first` on.
    #[inline(always)]
    fn sum<S: Simd, const SYMMETRIC: bool>(self, simd: S, first: usize, [upper, lower]: [&mut [Block]; 2]) {
        let Self { weights, assembly, couples, mass, .. } = self;
        upper.copy_from_slice(&mass[first..first + upper.len()]);
        let [upper, lower] = &mut [upper, lower].map(|blocks| Window { blocks, first });
        // What is symmetric is summed once, for both triangles.
        let is_symmetric = |weights: &[Block]| SYMMETRIC || weights.iter().all(Block::is_diagonal);
        assembly.add_joint_rows(weights, upper);
        assembly.add::<S, false>(simd, weights, upper, is_symmetric);
        if !SYMMETRIC {
            lower.blocks.copy_from_slice(upper.blocks);
            assembly.add::<S, false>(simd, weights, upper, |weights| !is_symmetric(weights));
            assembly.add::<S, true>(simd, weights, lower, |weights| !is_symmetric(weights));
            couples.add::<S, true>(simd, weights, lower);
        }
        couples.add::<S, false>(simd, weights, upper);
    }

    /// The same for these ranks, of which each thread takes a share.
    fn share<const SYMMETRIC: bool>(
        self,
        ranks: std::ops::Range<usize>,
        [upper, lower]: [&mut [Block]; 2],
        threads: usize,
    ) {
        let first = self.pattern.row(ranks.start).start;
        let middle = ranks.start.midpoint(ranks.end);
        if threads < 2 || ranks.len() < 2 || upper.len() < 2 * BLOCKS_PER_TASK {
            return dispatch!(Level::new(), simd => self.sum::<_, SYMMETRIC>(simd, first, [upper, lower]));
        }
        let count = self.pattern.row(middle).start - first;
        let upper = upper.split_at_mut(count);
        let lower = lower.split_at_mut(if SYMMETRIC { 0 } else { count });
        rayon::join(
            || self.share::<SYMMETRIC>(ranks.start..middle, [upper.0, lower.0], threads / 2),
            || self.share::<SYMMETRIC>(middle..ranks.end, [upper.1, lower.1], threads - threads / 2),
        );
    }
}

impl Hessian {
    /// Does all that does not depend on the weights. The analysis of an unchanged pattern is kept.
    pub fn prepare(&mut self, problem: &Problem) {
        self.weights.contacts.resize(problem.contacts.len(), Block::ZERO);
        self.weights.rows.resize(problem.rows.len(), 0.0);
        self.weights.couples.resize(problem.couples.len(), CoupleWeight::default());
        self.places.clear();
        let mut nodes = 0;
        for dofs in problem.subsystems.iter().map(|subsystem| subsystem.dofs.len() as u32) {
            self.places.extend((0..dofs).map(|dof| 4 * (nodes + dof / 3) + dof % 3));
            nodes += dofs.div_ceil(3);
        }
        self.assembly.group(problem, &self.places);
        self.edges.clear();
        if nodes as usize > DENSE_NODES {
            self.push_mass_edges(problem);
            self.assembly.push_edges(&mut self.edges);
        }
        self.find_pattern(nodes as usize);
        for place in &mut self.places {
            *place = 4 * self.pattern.ranks[*place as usize / 4] + *place % 4;
        }
        self.copy_mass(problem);
        dispatch!(Level::new(), simd => self.assembly.lay_out(simd, problem, &self.pattern, &self.places));
        self.couples.lay_out(problem, &self.pattern, &self.places);
    }

    fn find_pattern(&mut self, nodes: usize) {
        if self.pattern.is_of(nodes, &self.edges) {
            return;
        }
        if nodes != self.pattern.nodes() {
            // Each size has its own place, so that its buffers grow only once.
            let own = self.pattern.nodes().min(KEPT_NODES);
            let wanted = nodes.min(KEPT_NODES);
            self.earlier_patterns.resize_with(KEPT_NODES + 1, Pattern::default);
            std::mem::swap(&mut self.pattern, &mut self.earlier_patterns[own]);
            std::mem::swap(&mut self.pattern, &mut self.earlier_patterns[wanted]);
        }
        if !self.pattern.is_of(nodes, &self.edges) {
            self.pattern.analyse(nodes, &self.edges, &[]);
        }
    }

    fn push_mass_edges(&mut self, problem: &Problem) {
        for subsystem in &problem.subsystems {
            let places = &self.places[subsystem.dofs.clone()];
            let mut couple = |row: usize, column: usize| {
                let edge = (places[row] / 4, places[column] / 4);
                if edge.0 != edge.1 && self.edges.last() != Some(&edge) {
                    self.edges.push(edge);
                }
            };
            match &subsystem.kind {
                Kind::Tree(topology) => {
                    for dof in 0..topology.dofs() {
                        // A child in the same node has all of this one's ancestors.
                        let next = dof + 1;
                        if next % 3 == 0 || next == topology.dofs() || !topology.columns(next).ends_with(&[dof, next]) {
                            let (base, joints) = topology.columns(dof).split_at(topology.base_dofs().min(dof + 1));
                            base.iter().step_by(3).chain(joints).for_each(|&column| couple(dof, column));
                        }
                    }
                }
                Kind::Body(_) => couple(3, 0),
                Kind::Sparse(block) => {
                    block.mass.matrix.pattern.couplings().for_each(|[row, column]| couple(3 * row, 3 * column))
                }
            }
        }
    }

    fn copy_mass(&mut self, problem: &Problem) {
        let Self { mass, pattern, places, .. } = self;
        refill(mass, pattern.columns.len(), Block::ZERO);
        for subsystem in &problem.subsystems {
            let places = &places[subsystem.dofs.clone()];
            let mut add = |slot: usize, row: usize, column: usize, value: f64| {
                let (first, second) = (places[row].min(places[column]), places[row].max(places[column]));
                let block = &mut mass[slot].0;
                let i = first as usize % 4 % 3;
                let j = second as usize % 4;
                block[i][j] += value;
                if first / 4 == second / 4 {
                    block[j % 3][i] = block[i][j];
                }
            };
            let slot = |row: usize, column: usize| {
                pattern.slot(places[row].min(places[column]) / 4, places[row].max(places[column]) / 4)
            };
            match &subsystem.kind {
                Kind::Body(index) => {
                    let body = &problem.bodies[*index];
                    mass[slot(0, 0)] = Block::transpose_of(&nalgebra::Matrix3::from_diagonal_element(body.mass));
                    mass[slot(3, 3)] = Block::transpose_of(&body.inertia);
                }
                Kind::Tree(topology) => {
                    let matrix = &problem.matrices[subsystem.entries.clone()];
                    let base = topology.base_dofs();
                    for dof in base..topology.dofs() {
                        let mut latest = (u32::MAX, 0);
                        for (&column, &value) in
                            topology.columns(dof)[base..].iter().zip(&matrix[topology.row(dof)][base..])
                        {
                            if places[column] / 4 != latest.0 {
                                latest = (places[column] / 4, slot(dof, column));
                            }
                            add(latest.1, dof, column, value);
                        }
                    }
                    // Every row of a floating tree starts with the base's two nodes, so those go whole blocks at a time.
                    for (first, node) in (0..topology.dofs())
                        .step_by(3)
                        .flat_map(|first| (0..base.min(first + 1)).step_by(3).map(move |node| (first, node)))
                    {
                        let entry = |row: usize, column: usize| {
                            if row < topology.dofs() {
                                matrix[topology.row(row.max(column)).start + row.min(column)]
                            } else {
                                0.0
                            }
                        };
                        let row = |row: usize| [entry(row, node), entry(row, node + 1), entry(row, node + 2)];
                        let block = Block::from_rows([row(first), row(first + 1), row(first + 2)]);
                        mass[slot(first, node)] =
                            if places[first] <= places[node] { block } else { block.transposed() };
                    }
                }
                Kind::Sparse(block) => {
                    block.mass.matrix.for_each_entry(|row, column, value| add(slot(row, column), row, column, value))
                }
            }
            // The unused lanes of a subsystem's last node are unknowns of their own.
            if let Some(&last) = places.last() {
                let block = &mut mass[pattern.row(last as usize / 4).start].0;
                (last as usize % 4 + 1..3).for_each(|lane| block[lane][lane] = 1.0);
            }
        }
    }

    /// Assembles and factorises with the present weights. Returns false if that breaks down.
    pub fn factorize(&mut self, symmetric: bool) -> bool {
        self.symmetric = symmetric;
        self.upper.resize(self.mass.len(), Block::ZERO);
        if symmetric {
            dispatch!(Level::new(), simd => self.factorize_with::<_, true>(simd))
        } else {
            self.lower.resize(self.mass.len(), Block::ZERO);
            dispatch!(Level::new(), simd => self.factorize_with::<_, false>(simd))
        }
    }

    #[inline(always)]
    fn factorize_with<S: Simd, const SYMMETRIC: bool>(&mut self, simd: S) -> bool {
        let Self { weights, pattern, assembly, couples, mass, upper, lower, pivots, parallel, .. } = self;
        let terms = Terms { weights, pattern, assembly, couples, mass };
        let lower = if SYMMETRIC { &mut [][..] } else { lower };
        if *parallel && mass.len() >= 2 * BLOCKS_PER_TASK {
            terms.share::<SYMMETRIC>(0..pattern.nodes(), [upper, lower], rayon::current_num_threads());
        } else {
            terms.sum::<S, SYMMETRIC>(simd, 0, [upper, lower]);
        }
        block_factor::factorize::<S, SYMMETRIC>(simd, pattern, upper, lower, pivots, *parallel)
    }

    /// x ← H⁻¹ x, after a factorisation that succeeded.
    pub fn solve(&mut self, x: &mut [f64]) {
        refill(&mut self.vector, self.pattern.nodes(), [0.0; 4]);
        let padded = self.vector.as_flattened_mut();
        self.places.iter().zip(&*x).for_each(|(&place, &value)| padded[place as usize] = value);
        let triangles = [&self.upper[..], if self.symmetric { &self.upper } else { &self.lower }];
        dispatch!(Level::new(), simd => {
            block_factor::solve(simd, &self.pattern, triangles, &self.pivots, &mut self.vector);
        });
        let padded = self.vector.as_flattened();
        self.places.iter().zip(x).for_each(|(&place, value)| *value = padded[place as usize]);
    }
}
