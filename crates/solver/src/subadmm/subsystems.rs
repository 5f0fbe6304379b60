//! SubADMM's subsystem half: (A + Σ β JᵀJ) v = b + Σ Jᵀ(β z + λ), each subsystem on its own.
//!
//! A contact's weight is a point mass on its link, so the matrix comes from the same CRBA as A and
//! keeps its sparsity. Subsystems gather from their constraints, so threads never share a sum.

use super::Constraints;
use crate::body::TOPOLOGY;
use crate::problem::{Kind, Subsystem};
use crate::{NodalFactor, Problem, TreeSolve, refill};
use std::ops::Range;
use stiction_dynamics as dynamics;
use stiction_dynamics::{Articulation, Force, GeneralInertia, Motion, Topology};

/// From this mean depth on, the articulated-body algorithm beats the tree-sparse factor.
const DEEP: usize = 16;
/// The fewest ports worth handing to another thread.
const PORTS_PER_TASK: usize = 96;

/// One entry for each degree of freedom, port, matrix entry or subsystem.
#[derive(Default)]
pub(crate) struct Subsystems {
    pub velocities: Vec<f64>,
    diagonal: Vec<f64>,
    pub twists: Vec<Motion>,
    wrenches: Vec<Force>,
    inertias: Vec<GeneralInertia>,
    articulations: Vec<Articulation>,
    factors: Vec<f64>,
    sparse_factors: Vec<Option<NodalFactor>>,
}

/// The part of [`Subsystems`] that belongs to some consecutive subsystems.
struct Share<'a> {
    subsystems: &'a [Subsystem],
    velocities: &'a mut [f64],
    diagonal: &'a mut [f64],
    twists: &'a mut [Motion],
    wrenches: &'a mut [Force],
    inertias: &'a mut [GeneralInertia],
    articulations: &'a mut [Articulation],
    factors: &'a mut [f64],
    sparse_factors: &'a mut [Option<NodalFactor>],
}

/// What every subsystem reads.
pub(crate) struct Task<'a> {
    pub problem: &'a Problem,
    pub constraints: &'a Constraints,
    /// b.
    pub momentum: &'a [f64],
    pub tree_solve: TreeSolve,
    /// Whether the weights have changed.
    pub refactor: bool,
    pub parallel: bool,
}

impl Subsystems {
    pub fn start(&mut self, problem: &Problem, velocities: &[f64]) {
        crate::assign(&mut self.velocities, velocities);
        problem.port_twists(velocities, &mut self.twists);
        let ports = self.twists.len();
        self.diagonal.resize(problem.dofs(), 0.0);
        refill(&mut self.wrenches, ports, Force::ZERO);
        self.inertias.resize(ports, GeneralInertia::default());
        self.articulations.resize(ports, Articulation::default());
        self.factors.resize(problem.entries(), 0.0);
        self.sparse_factors.resize_with(problem.subsystems.len(), || None);
    }

    /// Updates the velocities and twists. Returns false if a matrix could not be factorised.
    pub fn solve(&mut self, task: &Task<'_>) -> bool {
        // The ground's port belongs to no subsystem.
        let share = Share {
            subsystems: &task.problem.subsystems,
            velocities: &mut self.velocities,
            diagonal: &mut self.diagonal,
            twists: &mut self.twists[1..],
            wrenches: &mut self.wrenches[1..],
            inertias: &mut self.inertias[1..],
            articulations: &mut self.articulations[1..],
            factors: &mut self.factors,
            sparse_factors: &mut self.sparse_factors,
        };
        share.solve(task)
    }
}

fn shifted(range: &Range<usize>, origin: &Range<usize>) -> Range<usize> {
    range.start - origin.start..range.end - origin.start
}

impl Task<'_> {
    #[inline(always)]
    fn articulates(&self, topology: &Topology) -> bool {
        match self.tree_solve {
            TreeSolve::Auto => topology.entries() > DEEP * topology.dofs(),
            TreeSolve::Factor => false,
            TreeSolve::Articulated => true,
        }
    }
}

impl Share<'_> {
    fn solve(mut self, task: &Task<'_>) -> bool {
        if task.parallel && self.subsystems.len() > 1 && self.twists.len() >= 2 * PORTS_PER_TASK {
            let (first, second) = self.halve();
            let (first, second) = rayon::join(|| first.solve(task), || second.solve(task));
            return first && second;
        }
        for index in 0..self.subsystems.len() {
            if task.refactor && !self.factorize(task, index) {
                return false;
            }
            self.substitute(task, index);
        }
        true
    }

    fn halve(self) -> (Self, Self) {
        let count = self.subsystems.len() / 2;
        let (origin, middle) = (&self.subsystems[0], &self.subsystems[count]);
        let (dofs, ports) = (middle.dofs.start - origin.dofs.start, middle.ports.start - origin.ports.start);
        let entries = middle.entries.start - origin.entries.start;
        macro_rules! halves {
            ($($field:ident at $index:ident),*) => {{
                $(let $field = self.$field.split_at_mut($index);)*
                let subsystems = self.subsystems.split_at(count);
                (Share { subsystems: subsystems.0, $($field: $field.0),* }, Share { subsystems: subsystems.1, $($field: $field.1),* })
            }};
        }
        halves!(
            velocities at dofs, diagonal at dofs, twists at ports, wrenches at ports, inertias at ports,
            articulations at ports, factors at entries, sparse_factors at count
        )
    }

    fn factorize(&mut self, task: &Task<'_>, index: usize) -> bool {
        let origin = &self.subsystems[0];
        let subsystem = &self.subsystems[index];
        let problem = task.problem;
        let ports = shifted(&subsystem.ports, &origin.ports);
        let inertias = &mut self.inertias[ports.clone()];
        let diagonal = &mut self.diagonal[shifted(&subsystem.dofs, &origin.dofs)];
        for (inertia, port) in inertias.iter_mut().zip(subsystem.ports.clone()) {
            *inertia = task.constraints.weighted_inertia(problem, port);
        }
        diagonal.copy_from_slice(&problem.diagonal[subsystem.dofs.clone()]);
        task.constraints.for_each_joint_side(problem, index, |dof, coefficient, side| {
            diagonal[dof - subsystem.dofs.start] += side.weight * coefficient * coefficient;
        });
        let axes = &problem.axes[subsystem.dofs.clone()];
        let factor = &mut self.factors[shifted(&subsystem.entries, &origin.entries)];
        match &subsystem.kind {
            Kind::Tree(topology) if task.articulates(topology) => {
                dynamics::articulate(topology, axes, inertias, diagonal, &mut self.articulations[ports], factor).is_ok()
            }
            Kind::Tree(topology) => {
                dynamics::composite_matrix(topology, axes, inertias, factor);
                diagonal.iter().enumerate().for_each(|(dof, extra)| factor[topology.row(dof).end - 1] += extra);
                dynamics::factorize(topology, factor).is_ok()
            }
            Kind::Body(_) => {
                dynamics::composite_matrix(&TOPOLOGY, axes, inertias, factor);
                diagonal.iter().enumerate().for_each(|(dof, extra)| factor[dof * (dof + 3) / 2] += extra);
                dynamics::factorize(&TOPOLOGY, factor).is_ok()
            }
            Kind::Sparse(block) => {
                self.sparse_factors[index] = block.factor_with(inertias, diagonal);
                self.sparse_factors[index].is_some()
            }
        }
    }

    #[inline]
    fn substitute(&mut self, task: &Task<'_>, index: usize) {
        let origin = &self.subsystems[0];
        let subsystem = &self.subsystems[index];
        let problem = task.problem;
        let ports = shifted(&subsystem.ports, &origin.ports);
        let (wrenches, twists) = (&mut self.wrenches[ports.clone()], &mut self.twists[ports.clone()]);
        for (wrench, port) in wrenches.iter_mut().zip(subsystem.ports.clone()) {
            *wrench = task.constraints.wrench(problem, port);
        }
        let x = &mut self.velocities[shifted(&subsystem.dofs, &origin.dofs)];
        x.copy_from_slice(&task.momentum[subsystem.dofs.clone()]);
        task.constraints.for_each_joint_side(problem, index, |dof, coefficient, side| {
            x[dof - subsystem.dofs.start] += coefficient * side.push;
        });
        let axes = &problem.axes[subsystem.dofs.clone()];
        let factor = &self.factors[shifted(&subsystem.entries, &origin.entries)];
        match &subsystem.kind {
            Kind::Tree(topology) if task.articulates(topology) => {
                dynamics::solve_articulated(topology, axes, &self.articulations[ports], factor, wrenches, x, twists);
            }
            Kind::Tree(topology) => {
                dynamics::joint_forces(topology, axes, wrenches, x);
                dynamics::solve(topology, factor, x);
                dynamics::link_twists(topology, axes, x, twists);
            }
            Kind::Body(_) => {
                let solved = dynamics::solve_base(factor, (wrenches[0] + Force::from_slice(x)).to_array());
                x.copy_from_slice(&solved);
                twists[0] = Motion::from_slice(&solved);
            }
            Kind::Sparse(block) => {
                block.add_forces(wrenches, x);
                self.sparse_factors[index].iter().for_each(|factor| factor.solve(x));
                block.twists(x, twists);
            }
        }
    }
}
