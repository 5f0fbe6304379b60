//! How `compare` and `experiment` show their progress and their findings.

use crate::recording::{RecordingArguments, check_paths};
use crate::{DONE, Failure, print, tell};
use indicatif::ProgressBar;
use std::path::PathBuf;
use stiction_lab::{Findings, Status};

#[derive(clap::Args)]
pub(crate) struct Presentation {
    /// Write each chart into this folder as an SVG file
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    recording: RecordingArguments,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

impl Presentation {
    /// Does `work` and shows what it found. `name` is the recording's.
    pub fn present(
        &self,
        name: &str,
        inputs: &[PathBuf],
        work: impl FnOnce(&mut Status<'_>) -> Result<Findings, Failure>,
    ) -> Result<u8, Failure> {
        self.recording.check()?;
        check_paths(inputs, self.recording.file(name))?;
        // It draws itself only on a terminal.
        let spinner = ProgressBar::new_spinner();
        let findings = work(&mut |status| spinner.set_message(status.to_string()));
        spinner.finish_and_clear();
        let findings = findings?;
        print(&if self.json { findings.json().to_string() } else { findings.text() })?;
        if let Some(folder) = &self.svg {
            findings.write_svg(folder)?.iter().for_each(|path| tell("drawn", &path.display().to_string()));
        }
        #[cfg(feature = "rerun")]
        if let Some(destination) = self.recording.destination(name).filter(|_| !findings.charts().is_empty()) {
            stiction_record::record_charts(&destination, name, findings.charts())?;
            crate::recording::announce(&destination);
        }
        Ok(DONE)
    }
}
