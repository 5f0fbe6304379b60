//! What a step keeps for study, if asked: its contact problem, and the residual of each iteration.

use super::Inspection;
use super::island::Island;
use super::shelf::Shelf;
use crate::{Model, State};
use stiction_solver::{Problem, Solution};

/// All islands of one step as a single contact problem, each as it was last solved. Of a divided island, that is its last sub-step.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct StepProblem {
    /// Its unknown is the mean velocity over the step.
    pub problem: Problem,
    /// The velocities before the step, and the impulses that each island's last solve started from.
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
    /// Before the step.
    velocities: Vec<f64>,
}

impl Inspector {
    pub(super) fn begin(&mut self, state: &State) {
        self.problem = None;
        self.residuals.clear();
        if self.wanted.problem {
            self.velocities.clone_from(&state.velocities);
        }
    }

    /// Keeps the longest series of residuals of a pass's islands, as the report does.
    #[inline]
    pub(super) fn note(&mut self, islands: &[Box<Island>]) {
        if self.wanted.iterations {
            let longest = islands.iter().max_by_key(|island| (island.residuals.len(), island.number));
            self.residuals.extend(longest.iter().flat_map(|island| &island.residuals));
        }
    }

    /// Joins the problems of the islands that have these first mechanisms, if that is wanted.
    #[inline]
    pub(super) fn assemble(&mut self, model: &Model, shelf: &Shelf, firsts: impl Iterator<Item = usize>) {
        if !self.wanted.problem {
            return;
        }
        // For the answer and the start: the contacts' impulses, the rows', and the couples'.
        let mut whole = StepProblem::default();
        let mut impulses = <[[Vec<f64>; 3]; 2]>::default();
        for island in firsts.filter_map(|first| shelf.get(first)) {
            let problem = &island.problem;
            let ends = [0, 3 * problem.contacts().len(), problem.first_couple(), problem.components()];
            whole.problem.append(problem);
            whole.solution.velocities.extend(&island.solution.velocities);
            for (kinds, own) in impulses.iter_mut().zip([&island.solution.impulses, &island.start]) {
                kinds.iter_mut().zip(ends.windows(2)).for_each(|(kind, ends)| kind.extend(&own[ends[0]..ends[1]]));
            }
            whole
                .dofs
                .extend(island.handles.iter().flat_map(|&(mechanism, _)| model.mechanisms[mechanism].dofs.clone()));
        }
        [whole.solution.impulses, whole.start.impulses] = impulses.map(|kinds| kinds.concat());
        whole.start.velocities = whole.dofs.iter().map(|&dof| self.velocities[dof]).collect();
        self.problem = Some(whole);
    }
}
