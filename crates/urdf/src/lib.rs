//! URDF and mesh files as a plain robot description.
//!
//! A pass of our own checks each element with its line number and tidies it; urdf-rs then reads the
//! tidy document, and the result is arranged as a tree with its meshes loaded.

mod description;
mod error;
mod mesh;
mod resolve;
mod text;
mod tidy;
mod tree;

pub use description::{Description, Geometry, Inertial, Joint, JointKind, Link, Mimic, Part, Pose};
pub use error::Error;
pub use mesh::Mesh;
pub use text::read_text;

use std::path::{Path, PathBuf};

/// Where to look for what a robot file names, and what to tell a xacro file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Searched for packages, before the folders around the file and those in `ROS_PACKAGE_PATH` and
    /// `AMENT_PREFIX_PATH`.
    pub package_paths: Vec<PathBuf>,
    /// The names and values of a xacro file's arguments.
    pub arguments: Vec<(String, String)>,
}

impl Description {
    /// Reads a URDF or xacro file.
    pub fn from_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_text(&read_text(path.as_ref())?, path, options)
    }

    /// Reads text as if it were the file at `path`, which need not exist.
    pub fn from_text(text: &str, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let tidy = tidy::tidy(text, path)?;
        let robot = urdf_rs::read_from_string(&tidy.text).map_err(|cause| Error::new(path, None, cause.to_string()))?;
        tree::arrange(&robot, tidy, path, &resolve::Resolver::new(path, &options.package_paths))
    }
}
