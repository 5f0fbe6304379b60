//! The flags that say where a Rerun recording goes.

use crate::Failure;
use std::path::PathBuf;
#[cfg(feature = "rerun")]
use stiction_record::Destination;

#[derive(clap::Args)]
pub(crate) struct RecordingArguments {
    /// Record to this file [default: NAME.rrd]
    #[arg(long, value_name = "FILE", group = "recording")]
    rrd: Option<PathBuf>,
    /// Start a Rerun viewer and stream to it
    #[arg(long, group = "recording")]
    view: bool,
    /// Stream to a running viewer, such as rerun+http://127.0.0.1:9876/proxy
    #[arg(long, value_name = "URL", group = "recording")]
    connect: Option<String>,
    /// Make no recording
    #[arg(long, group = "recording")]
    pub no_record: bool,
}

impl RecordingArguments {
    pub fn check(&self) -> Result<(), Failure> {
        if cfg!(not(feature = "rerun")) && !self.no_record {
            return Err("this build has no `rerun` feature, so it needs --no-record".into());
        }
        Ok(())
    }

    /// The file to record to, if it is one. `name` is for the default.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let elsewhere = self.view || self.connect.is_some() || self.no_record;
        (!elsewhere).then(|| self.rrd.clone().unwrap_or_else(|| format!("{name}.rrd").into()))
    }

    #[cfg(feature = "rerun")]
    pub fn destination(&self, name: &str) -> Option<Destination> {
        let live = self.connect.clone().map(Destination::Connect).or(self.view.then_some(Destination::Viewer));
        live.or(self.file(name).map(Destination::File))
    }
}

#[cfg(feature = "rerun")]
pub(crate) fn announce(destination: &Destination) {
    if let Destination::File(path) = destination {
        crate::tell("recorded", &format!("open it with `rerun {}`", path.display()));
    }
}

/// Fails if an output is an input, or another output.
pub(crate) fn check_paths(inputs: &[PathBuf], outputs: impl IntoIterator<Item = PathBuf>) -> Result<(), Failure> {
    let identity = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> = inputs.iter().filter(|input| input.is_file()).map(identity).collect();
    for path in outputs {
        if taken.contains(&identity(&path)) {
            return Err(format!("{}: this run already reads or writes that file", path.display()).into());
        }
        taken.push(identity(&path));
    }
    Ok(())
}
