//! The steps that a run saves as FCLIB files.

use crate::losses::Losses;
use crate::{Failure, tell};
use std::collections::BTreeSet;
use std::path::PathBuf;
use stiction::{Simulation, StepProblem, StepReport};
use stiction_lab::{HardestSteps, save_step};
use stiction_record::check_outputs;
use stiction_scenario::Scenario;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("saved").args(["save_step", "save_hardest"]).multiple(true))]
pub(crate) struct SaveArguments {
    /// Save the step with this number, counted from 1, as the FCLIB file NAME-step-N.hdf5
    #[arg(long, value_name = "N", value_delimiter = ',')]
    save_step: Vec<u64>,
    /// Save this many of the hardest steps in the same way
    #[arg(long, value_name = "COUNT", default_value_t = 0, hide_default_value = true)]
    save_hardest: usize,
    /// The folder for those files
    #[arg(long, value_name = "DIR", default_value = ".", requires = "saved")]
    save_to: PathBuf,
}

pub(crate) struct Saver<'a> {
    arguments: &'a SaveArguments,
    name: String,
    hardest: HardestSteps,
    /// The files so far, each with its step.
    saved: Vec<(u64, PathBuf)>,
}

impl<'a> Saver<'a> {
    pub fn new(arguments: &'a SaveArguments, scenario: &Scenario) -> Result<Self, Failure> {
        if let Some(number) = arguments.save_step.iter().find(|&number| !(1..=scenario.steps).contains(number)) {
            return Err(format!(
                "--save-step {number}: the steps of {} are numbered 1 to {}",
                scenario.name, scenario.steps
            )
            .into());
        }
        if arguments.save_hardest > 0 || !arguments.save_step.is_empty() {
            let folder = &arguments.save_to;
            std::fs::create_dir_all(folder)
                .map_err(|cause| format!("{}: cannot make the folder: {cause}", folder.display()))?;
        }
        Ok(Self {
            arguments,
            name: scenario.name.clone(),
            hardest: HardestSteps::new(arguments.save_hardest),
            saved: Vec::new(),
        })
    }

    /// Whether the step with this number has to keep its problem.
    pub fn wants(&self, number: u64) -> bool {
        self.arguments.save_hardest > 0 || self.arguments.save_step.contains(&number)
    }

    fn path(&self, number: u64) -> PathBuf {
        self.arguments.save_to.join(format!("{}-step-{number}.hdf5", self.name))
    }

    /// The files that are known before the run.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        BTreeSet::from_iter(&self.arguments.save_step).into_iter().map(|&number| self.path(number))
    }

    pub fn offer(&mut self, simulation: &Simulation, report: &StepReport) -> Result<(), Failure> {
        let (number, Some(step)) = (simulation.state().steps(), simulation.problem()) else { return Ok(()) };
        self.hardest.offer(number, report, step);
        if self.arguments.save_step.contains(&number) {
            self.saved.push((number, self.save(number, step)?));
        }
        Ok(())
    }

    fn save(&self, number: u64, step: &StepProblem) -> Result<PathBuf, Failure> {
        let path = self.path(number);
        let note = save_step(step, &format!("{}, step {number}", self.name), &path)?;
        tell("saved", format!("{} with {} contacts. {note}", path.display(), step.problem.contacts().len()).trim_end());
        Ok(path)
    }

    /// Saves the hardest steps, though not over one of `kept`, and returns all files.
    pub fn finish(mut self, kept: &[PathBuf], losses: &mut Losses) -> Vec<(u64, PathBuf)> {
        for (number, step) in self.hardest.steps().filter(|(number, _)| !self.arguments.save_step.contains(number)) {
            let checked = check_outputs(kept, &[self.path(number)]).map_err(Failure::from);
            let saved = losses.note(checked.and_then(|()| self.save(number, step)));
            self.saved.extend(saved.map(|path| (number, path)));
        }
        if self.arguments.save_hardest > 0 && self.hardest.steps().next().is_none() {
            tell("warning", "no step had a contact or another constraint, so none is the hardest");
        }
        self.saved
    }
}
