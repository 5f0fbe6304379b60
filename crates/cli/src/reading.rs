//! The flags that say how to read a robot file.

use crate::Failure;
use std::path::{Path, PathBuf};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_urdf::{Disk, ReadOptions, Record};

#[derive(clap::Args)]
pub(crate) struct ReadArguments {
    /// A folder in which to look for package:// addresses and $(find …)
    #[arg(long, value_name = "DIR")]
    package_path: Vec<PathBuf>,
    /// An argument of a xacro file
    #[arg(long, value_name = "NAME=VALUE", value_parser = argument)]
    arg: Vec<(String, String)>,
    /// Leave out each collision mesh whose file is not found
    #[arg(long)]
    skip_missing_meshes: bool,
}

/// ROS writes these as `NAME:=VALUE`.
fn argument(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim_end_matches(':').into(), value.into()))
}

/// A scenario, and every file that was read for it, down to a mesh's materials.
pub(crate) fn load(source: &Path, mut options: LoadOptions) -> Result<(Scenario, Vec<PathBuf>), Failure> {
    options.reading.disk = Disk::recording(Record::default());
    let scenario = Scenario::load(source, &options)?;
    let read = options.reading.disk.record().contents.into_keys().map(PathBuf::from);
    let inputs = read.chain(scenario.inputs.iter().cloned()).filter(|path| path.is_file()).collect();
    Ok((scenario, inputs))
}

impl ReadArguments {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.package_paths, options.arguments) = (self.package_path.clone(), self.arg.clone());
        options.skip_missing_meshes = self.skip_missing_meshes;
        options
    }
}
