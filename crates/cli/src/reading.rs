//! The flags that say how to read a robot file.

use std::path::PathBuf;
use stiction::urdf::ReadOptions;

#[derive(clap::Args)]
pub(crate) struct ReadArguments {
    /// A folder in which to look for package:// addresses and $(find …)
    #[arg(long, value_name = "DIR")]
    package_path: Vec<PathBuf>,
    /// An argument of a xacro file
    #[arg(long, value_name = "NAME=VALUE", value_parser = argument)]
    arg: Vec<(String, String)>,
}

/// ROS writes these as `NAME:=VALUE`.
fn argument(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim_end_matches(':').into(), value.into()))
}

impl ReadArguments {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.package_paths, options.arguments) = (self.package_path.clone(), self.arg.clone());
        options
    }
}
