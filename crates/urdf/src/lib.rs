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

impl Description {
    /// Reads a URDF file. `package_paths` are searched for `package://` addresses, before the folders
    /// around the file and those in `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`.
    pub fn from_file(path: impl AsRef<Path>, package_paths: &[PathBuf]) -> Result<Self, Error> {
        Self::from_text(&read_text(path.as_ref())?, path, package_paths)
    }

    /// Reads URDF text as if it were the file at `path`, which need not exist.
    pub fn from_text(text: &str, path: impl AsRef<Path>, package_paths: &[PathBuf]) -> Result<Self, Error> {
        let path = path.as_ref();
        let tidy = tidy::tidy(text, path)?;
        let robot = urdf_rs::read_from_string(&tidy.text).map_err(|cause| Error::new(path, None, cause.to_string()))?;
        tree::arrange(&robot, tidy, path, &resolve::Resolver::new(path, package_paths))
    }
}
