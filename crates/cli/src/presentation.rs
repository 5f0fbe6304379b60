//! How `compare` and `experiment` show their progress and their findings.

use crate::losses::Losses;
use crate::recording::RecordingArguments;
use crate::signals::Interruption;
use crate::{DONE, Failure, print, tell};
use indicatif::ProgressBar;
use std::path::PathBuf;
use stiction_lab::{Case, Findings, Status};
use stiction_record::check_outputs;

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
    /// Does `work` and shows what it found. `name` is the recording's, and `inputs` are files or folders of FCLIB files.
    pub fn present(
        &self,
        name: &str,
        inputs: &[PathBuf],
        work: impl FnOnce(&mut Status<'_>) -> Result<Findings, Failure>,
    ) -> Result<u8, Failure> {
        self.recording.check()?;
        let mut kept = inputs.iter().map(|input| Case::files(input)).collect::<Result<Vec<_>, _>>()?.concat();
        check_outputs(&kept, self.recording.file(name).as_slice())?;
        // It draws itself only on a terminal.
        let spinner = ProgressBar::new_spinner();
        let findings = work(&mut |status| spinner.set_message(status.to_string()));
        spinner.finish_and_clear();
        let findings = findings?;

        // No file was touched so far, so Ctrl-C could simply end the work.
        let interruption = Interruption::watch()?;
        let mut losses = Losses::default();
        losses.note(print(&if self.json { findings.json().to_string() } else { findings.text() }));
        #[cfg(feature = "rerun")]
        if let Some(destination) = self.recording.destination(name).filter(|_| !findings.charts().is_empty())
            && losses.note(stiction_record::record_charts(&destination, name, findings.charts())).is_some()
        {
            crate::recording::announce(&destination);
        }
        kept.extend(self.recording.file(name));
        let drawn = self.svg.as_ref().and_then(|folder| losses.note(findings.write_svg(folder, &kept)));
        drawn.iter().flatten().for_each(|path| tell("drawn", &path.display().to_string()));
        Ok(losses.status().or(interruption.status()).unwrap_or(DONE))
    }
}
