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
        // As a shell and the viewer have to be given it.
        let path = path.to_string_lossy();
        let word = if path.starts_with('-') { format!("./{path}") } else { path.into() };
        let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
        let word = if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) };
        crate::tell("recorded", &format!("open it with `rerun {word}`"));
    }
}
