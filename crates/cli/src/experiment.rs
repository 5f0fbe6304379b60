//! `stiction experiment`.

use crate::Failure;
use crate::presentation::Presentation;
use std::path::PathBuf;
use stiction_lab::Setup;

#[derive(clap::Args)]
pub(crate) struct Experiment {
    /// Which one; `stiction list` names them
    name: String,
    /// FCLIB files or folders, for acary-profiles
    files: Vec<PathBuf>,
    /// The seed of the random wrenches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run a small version, whose figures mean little
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    presentation: Presentation,
}

impl Experiment {
    pub fn execute(&self) -> Result<u8, Failure> {
        let experiment = stiction_lab::Experiment::named(&self.name)?;
        let mut setup = Setup::default();
        (setup.files, setup.seed, setup.quick) = (self.files.clone(), self.seed, self.quick);
        self.presentation.present(&self.name, &self.files, |status| Ok(experiment.run(&setup, status)?))
    }
}
