//! Steps of a simulation as FCLIB files.

use crate::Error;
use std::path::Path;
use stiction::{StepProblem, StepReport};
use stiction_solver::{GlobalProblem, StandardProblem};

/// Writes a step as a global FCLIB problem, with the step's own answer as its solution. Its velocities are in the order of the
/// state's. Returns what became of the rows that FCLIB cannot express, which is empty if there were none.
pub fn save_step(step: &StepProblem, title: &str, path: &Path) -> Result<String, Error> {
    let mut sorted = step.dofs.clone();
    sorted.sort_unstable();
    let order: Vec<usize> = step.dofs.iter().map(|dof| sorted.partition_point(|other| other < dof)).collect();
    let saved = GlobalProblem::from_step(&step.problem, &step.solution, &order)
        .map_err(|cause| Error(format!("{}: cannot save {title}: {cause}", path.display())))?;
    let note = saved.summary.to_string();
    let description = format!("One step of a Stiction simulation, in SI units; r holds impulses. {note}");
    stiction_fclib::write(
        path,
        &StandardProblem::Global(saved.problem),
        title,
        description.trim_end(),
        Some(&saved.solution),
    )
    .map_err(Error::of)?;
    Ok(note)
}

/// Keeps the hardest steps of a run: first those that missed their tolerance, by their residual; then the others, by their
/// iterations and their factorisations.
pub struct HardestSteps {
    count: usize,
    kept: Vec<((f64, usize, usize), u64, StepProblem)>,
}

impl HardestSteps {
    /// For at most `count` steps.
    pub fn new(count: usize) -> Self {
        Self { count, kept: Vec::new() }
    }

    /// Offers the step with this number. One with no constraint is never kept.
    pub fn offer(&mut self, number: u64, report: &StepReport, step: &StepProblem) {
        let hardness =
            (if report.converged() { 0.0 } else { report.residual }, report.iterations, report.factorizations);
        let rank = self.kept.partition_point(|kept| kept.0 >= hardness);
        if rank < self.count && step.problem.components() > 0 {
            self.kept.insert(rank, (hardness, number, step.clone()));
            self.kept.truncate(self.count);
        }
    }

    /// Their numbers and problems, the hardest first.
    pub fn steps(&self) -> impl Iterator<Item = (u64, &StepProblem)> {
        self.kept.iter().map(|(_, number, step)| (*number, step))
    }
}
