//! Internal to Stiction, with no stable API: use the crate `stiction`.
//!
//! URDF, xacro and mesh files as a plain robot description.
//!
//! The text is mended into strict XML, and expanded if it is xacro. A pass of our own checks each element
//! with its line number and tidies it; urdf-rs then reads the tidy document, and the result is arranged
//! as a tree with its meshes loaded.

mod description;
mod disk;
mod error;
mod gmsh;
mod joints;
mod links;
mod markup;
mod mesh;
mod resolve;
mod schema;
#[doc(hidden)]
pub mod shared;
mod text;
mod texture;
mod tidy;
mod tree;
mod values;
mod version;
mod warnings;
mod xacro;

#[doc(hidden)]
pub use description::GeomRules;
pub use description::{Description, Geometry, Inertial, Joint, JointKind, Link, Mesh, Mimic, Part, Surface};
pub use disk::{Disk, Record};
pub use error::Error;
pub use gmsh::VolumeMesh;
pub use texture::{Pixels, Projection, Texture, Wrap};

use description::Pose;
use error::Place;
use indexmap::IndexSet;
use std::path::{Path, PathBuf};
use stiction_input::{guarded, limits};

/// Where to look for what a robot file names, and what to tell a xacro file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Searched for packages, before the folders around the file and those in `ROS_PACKAGE_PATH` and
    /// `AMENT_PREFIX_PATH`.
    pub package_paths: Vec<PathBuf>,
    /// The names and values of a xacro file's arguments.
    pub arguments: Vec<(String, String)>,
    /// Leaves out, with a warning, a collision mesh whose file cannot be found. Otherwise that is an error.
    pub skip_missing_meshes: bool,
    /// Where files come from.
    #[doc(hidden)]
    pub disk: Disk,
}

impl Description {
    /// Reads a URDF or xacro file.
    pub fn from_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let mut description = Self::from_text(&options.disk.read_text(path.as_ref())?, &path, options)?;
        description.files.insert(0, path.as_ref().into());
        Ok(description)
    }

    /// Reads text as if it were the file at `path`, which need not exist.
    pub fn from_text(text: &str, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        check_length(text, path)?;
        let mut resolver = resolve::Resolver::new(path, options);
        let mut warnings = Default::default();
        let text = markup::mend(text, path, &mut warnings)?;
        let document = markup::parse(&text, path)?;
        let mut files = IndexSet::new();
        tidy::check_format(&document, path)?;
        let tidy = if xacro::is_xacro(&document, path) {
            let expansion = xacro::expand(&text, path, &options.arguments, &mut resolver, &mut warnings)?;
            let document = markup::parse(&expansion.text, path)
                .map_err(|_| Place::new(path, None).error("its macros expand to text that is not valid XML"))?;
            files.clone_from(&expansion.files);
            tidy::tidy(&document, &|node| expansion.place(node), &mut warnings)?
        } else if let Some((name, _)) = options.arguments.first() {
            return Err(
                Place::new(path, None).error(format!("this is not a xacro file, so it has no argument \"{name}\""))
            );
        } else {
            let lines = markup::Lines::new(&text);
            tidy::tidy(&document, &|node| Place::new(path, Some(lines.of(node))), &mut warnings)?
        };
        let strict = tidy.to_string();
        let robot = guarded("URDF", || urdf_rs::read_from_string(&strict).map_err(|cause| cause.to_string()));
        let robot = robot.flatten().map_err(|cause| tidy.place.error(cause))?;

        // What is quick to check comes first, so that a broken file is refused before its meshes are read.
        let tree = tree::Tree::new(&robot, &tidy)?;
        let joints = joints::read(&tree, &mut warnings)?;
        let links = links::read(&tree, resolver, options.skip_missing_meshes, &mut files, &mut warnings)?;
        let (links, joints) = joints::join(links, joints);
        Ok(Self { name: robot.name.clone(), links, joints, warnings: warnings.lines(), files: Vec::from_iter(files) })
    }
}

fn check_length(robot_text: &str, path: &Path) -> Result<(), Error> {
    limits::ROBOT_BYTES.check(robot_text.len()).map_err(|excess| Error::new(path, None, format!("the file {excess}")))
}
