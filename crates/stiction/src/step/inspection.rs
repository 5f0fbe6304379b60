//! What a step keeps for study, if asked: its contact problem, and the residual of each iteration.

use super::island_solver::{Inputs, IslandSolver};
use stiction_solver::{Problem, Solution};

/// What [`Simulation::inspect`](crate::Simulation::inspect) has each step keep. Either slows the step, and changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// For [`Simulation::problem`](crate::Simulation::problem).
    pub problem: bool,
    /// For [`Simulation::iteration_residuals`](crate::Simulation::iteration_residuals).
    pub iterations: bool,
}

/// All islands of one step as a single contact problem, as its last pass saw them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct StepProblem {
    /// Its unknown is θ v_old + (1 − θ) v_new.
    pub problem: Problem,
    /// The velocities before the step, and the impulses that the last pass started from.
    pub start: Solution,
    /// What the step found.
    pub solution: Solution,
    /// The place of each degree of freedom in [`State::velocities`](crate::State::velocities). Prescribed bodies have none here.
    pub dofs: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Inspector {
    pub wanted: Inspection,
    pub problem: Option<StepProblem>,
    pub residuals: Vec<f64>,
    /// For each mechanism, whether its island needed relief.
    pub(super) relieved: Vec<bool>,
}

impl Inspector {
    pub(super) fn begin(&mut self) {
        self.problem = None;
        self.residuals.clear();
    }

    /// The problem that `inputs` pose, with the impulses and velocities that they hold as its solution.
    pub(super) fn assemble(&self, inputs: &Inputs<'_>) -> StepProblem {
        let (mut whole, mut worker, mut row_impulses) = (StepProblem::default(), IslandSolver::default(), Vec::new());
        for (number, island) in inputs.islands.list.iter().enumerate() {
            let mechanisms = inputs.islands.mechanisms(island);
            let is_relieved = mechanisms.iter().any(|&mechanism| self.relieved.get(mechanism) == Some(&true));
            let Some((problem, solution)) = worker.posed(inputs, number, is_relieved) else { continue };
            let (contacts, rows) = solution.impulses.split_at(3 * problem.contacts().len());
            whole.problem.append(problem);
            whole.solution.velocities.extend(&solution.velocities);
            whole.solution.impulses.extend(contacts);
            row_impulses.extend(rows);
            whole.dofs.extend(mechanisms.iter().flat_map(|&mechanism| inputs.model.mechanisms[mechanism].dofs.clone()));
        }
        whole.solution.impulses.append(&mut row_impulses);
        whole
            .solution
            .velocities
            .iter_mut()
            .zip(&whole.dofs)
            .for_each(|(velocity, &dof)| *velocity -= inputs.shoves.get(dof).unwrap_or(&0.0));
        whole.start.velocities = whole.dofs.iter().map(|&dof| inputs.state.velocities[dof]).collect();
        whole
    }

    /// Notes what the workers did in a pass. Of the islands' residuals it keeps the longest series, as the report does.
    pub(super) fn note(&mut self, inputs: &Inputs<'_>, workers: &[IslandSolver]) {
        self.relieved.resize(inputs.model.mechanisms.len(), false);
        let answers = || workers.iter().map(|worker| &worker.answers);
        for &(number, ..) in answers().flat_map(|answers| &answers.islands) {
            let is_relieved = answers().any(|answers| answers.relieved.contains(&number));
            inputs
                .islands
                .mechanisms(&inputs.islands.list[number])
                .iter()
                .for_each(|&index| self.relieved[index] = is_relieved);
        }
        let longest =
            answers().flat_map(|answers| &answers.residuals).max_by_key(|(number, series)| (series.len(), *number));
        self.residuals.extend(longest.iter().flat_map(|(_, series)| series));
    }
}
