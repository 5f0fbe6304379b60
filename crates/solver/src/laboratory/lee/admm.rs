//! ADMM with one penalty β (section VI), for any way of splitting the problem.

use super::super::norm;
use crate::operators::PortBuffers;
use crate::progress::Progress;
use crate::residual::Evaluation;
use crate::subadmm::{Constraints, Subsystems, Task};
use crate::{Port, Problem, Solution, TreeSolve, add_scaled, larger};

/// β is looked at after this many iterations, and changes if one residual is γ times the other (eq. 43).
const UPDATE_INTERVAL: usize = 10;
const IMBALANCE: f64 = 10.0;
/// β stays within this factor of its first value.
const PENALTY_RANGE: f64 = 1e6;

pub(super) trait Split {
    fn set_penalty(&mut self, problem: &Problem, penalty: f64);
    /// One iteration. Returns false if a matrix could not be factorised.
    fn iterate(&mut self, problem: &Problem) -> bool;
    fn velocities(&self) -> &[f64];
    fn write_impulses(&self, problem: &Problem, impulses: &mut [f64]);
}

/// SubADMM: a slack for each body, with the halves of the production solver.
pub(super) struct ByBody {
    constraints: Constraints,
    subsystems: Subsystems,
    momentum: Vec<f64>,
    refactor: bool,
}

impl ByBody {
    pub fn new(problem: &Problem, start: &Solution) -> Self {
        let (mut constraints, mut subsystems) = (Constraints::default(), Subsystems::default());
        subsystems.start(problem, &start.velocities);
        constraints.start(problem, &start.impulses, &start.velocities, &subsystems.twists);
        Self { constraints, subsystems, momentum: problem.momentum(), refactor: true }
    }
}

impl Split for ByBody {
    fn set_penalty(&mut self, problem: &Problem, penalty: f64) {
        self.constraints.reweigh(problem, false, |_| penalty);
        self.refactor = true;
    }

    fn iterate(&mut self, problem: &Problem) -> bool {
        let refactor = std::mem::take(&mut self.refactor);
        let Self { constraints, subsystems, momentum, .. } = self;
        let task = Task { problem, constraints, momentum, tree_solve: TreeSolve::Auto, refactor, parallel: false };
        let solved = subsystems.solve(&task);
        constraints.project(problem, &subsystems.velocities, &subsystems.twists, 1.0, false);
        solved
    }

    fn velocities(&self) -> &[f64] {
        &self.subsystems.velocities
    }

    fn write_impulses(&self, problem: &Problem, impulses: &mut [f64]) {
        self.constraints.write_impulses(problem, impulses);
    }
}

/// The geometric mean of each touched body's mass over its number of contacts. A port with no mass of its own, and a row
/// where there is no contact, count with the mass that they feel.
fn first_penalty(problem: &Problem) -> f64 {
    let mut touched = vec![(0.0, 0.0); problem.inertias.len()];
    for (contact, mobilities) in problem.contacts.iter().zip(&problem.contact_mobilities) {
        for (port, &mobility) in
            contact.ports.into_iter().zip(mobilities).filter(|side| side.0 != Port::GROUND && *side.1 > 0.0)
        {
            let mass = Some(problem.inertias[port.0].mass()).filter(|&mass| mass > 0.0).unwrap_or(1.0 / mobility);
            touched[port.0] = (mass, touched[port.0].1 + 1.0);
        }
    }
    let mut densities: Vec<f64> =
        touched.iter().filter(|port| port.1 > 0.0).map(|(mass, count)| mass / count).collect();
    if densities.is_empty() {
        densities.extend(problem.row_mobilities.iter().map(|[first, second]| 1.0 / (first + second)));
    }
    (densities.iter().map(|density| density.ln()).sum::<f64>() / densities.len().max(1) as f64).exp()
}

/// θ_p / θ_d of eq. 42. Each J v − z is the last change of its impulse over β.
fn imbalance(problem: &Problem, penalty: f64, changes: &[f64], solution: &Solution, ports: &mut PortBuffers) -> f64 {
    let (contacts, rows) = problem.split(changes);
    let primal =
        contacts.iter().map(|change| norm(change)).chain(rows.iter().map(|change| change.abs())).fold(0.0, larger);
    let [mut excess, mut errors] = [(); 2].map(|()| solution.velocities.clone());
    add_scaled(&mut excess, -1.0, &problem.free);
    problem.multiply_mass(&excess, &mut errors);
    problem.apply_transpose(&solution.impulses, ports, &mut excess);
    add_scaled(&mut errors, -1.0, &excess);
    primal
        / penalty
        / problem.subsystems.iter().map(|subsystem| norm(&errors[subsystem.dofs.clone()])).fold(0.0, larger)
}

pub(super) fn solve(
    mut split: impl Split,
    problem: &Problem,
    progress: &mut Progress,
    evaluation: &mut Evaluation,
    solution: &mut Solution,
) {
    let first = first_penalty(problem);
    let mut changes = solution.impulses.clone();
    let mut penalty = first;
    split.set_penalty(problem, penalty);
    progress.factorizations += 1;
    loop {
        progress.iterations += 1;
        let is_due = progress.iterations.is_multiple_of(UPDATE_INTERVAL);
        if is_due {
            split.write_impulses(problem, &mut changes);
        }
        if !split.iterate(problem) {
            return;
        }
        if progress.is_watched() {
            split.write_impulses(problem, &mut solution.impulses);
            progress.show(&solution.impulses);
        }
        if !is_due && !progress.exhausted() {
            continue;
        }
        split.write_impulses(problem, &mut solution.impulses);
        solution.velocities.copy_from_slice(split.velocities());
        if progress.should_stop(evaluation.of(problem, &solution.impulses)) {
            return;
        }
        add_scaled(&mut changes, -1.0, &solution.impulses);
        let ratio = imbalance(problem, penalty, &changes, solution, &mut evaluation.ports);
        if ratio.is_normal() && !(1.0 / IMBALANCE..=IMBALANCE).contains(&ratio) {
            penalty = (penalty * ratio.sqrt()).clamp(first / PENALTY_RANGE, first * PENALTY_RANGE);
            split.set_penalty(problem, penalty);
            progress.factorizations += 1;
        }
    }
}
