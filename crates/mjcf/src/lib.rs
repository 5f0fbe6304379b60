//! MuJoCo's MJCF files, as a [`Builder`] with the same names, masses and meaning of `ctrl` and `qpos`.
//!
//! ```
//! use stiction::Simulation;
//! use stiction_mjcf::{Mjcf, Options, ReadOptions};
//!
//! let text = r#"<mujoco>
//!   <worldbody><body name="cart"><joint name="rail" type="slide" axis="1 0 0"/><geom size="0.1" mass="2"/></body></worldbody>
//!   <actuator><motor joint="rail" gear="10"/></actuator>
//! </mujoco>"#;
//! let file = Mjcf::from_text(text, "cart.xml", &ReadOptions::default())?;
//! let mut simulation = Simulation::new(file.model(&Options::default())?);
//! simulation.set_control(&[0.4])?;
//! for _ in 0..500 {
//!     simulation.step()?;
//! }
//! let (_, qvel) = simulation.mujoco_state();
//! assert!((qvel[0] - 2.0).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `file/` is the XML with its includes and defaults, `spec/` what that means, and `fill/` the same in Stiction's terms.

mod file;
mod fill;
mod mobility;
mod place;
mod report;
mod spec;

pub use stiction::urdf::Error;

use spec::Spec;
use std::path::{Path, PathBuf};
use stiction::urdf::Description;
use stiction::{Builder, Model, Place, Pose};
use stiction_urdf::Disk;

type Vector = stiction::nalgebra::Vector3<f64>;

/// How to read a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Leaves out, with a warning, what cannot be simulated, such as a muscle. Otherwise that is an error.
    pub drop_unsupported: bool,
    /// Where files come from.
    #[doc(hidden)]
    pub disk: Disk,
}

/// How to put a file's contents into a world.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The keyframe to start from. By default the start is as the bodies are written.
    pub keyframe: Option<String>,
    /// Whether meshes collide as they are drawn. By default they collide as their hulls, as in MuJoCo.
    pub as_drawn: bool,
    /// That of the main robot, which is the tree with the most joints. By default it is the file's.
    pub name: Option<String>,
    /// What goes before every name of the file.
    pub prefix: String,
    /// Where the file's world is.
    pub pose: Pose,
    /// Whether a [`Controller`](stiction::Controller) is to take the place of the main robot's actuators. Their limits become
    /// its joints', and joints that an equality couples become mimics.
    pub is_controlled: bool,
}

/// What [`Mjcf::fill`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filled {
    /// The main robot's place among the builder's.
    pub main: usize,
    /// What was changed of the start.
    pub warnings: Vec<String>,
}

/// A file that has been read, with all that it includes and its meshes.
#[derive(Debug)]
pub struct Mjcf {
    spec: Spec,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
}

/// Whether a text is XML that starts with `<mujoco>` or `<mujocoinclude>`.
pub fn is_mjcf(text: &str) -> bool {
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        match tag.strip_prefix("!--") {
            Some(comment) => rest = comment.split_once("-->").map_or("", |halves| halves.1),
            None if tag.starts_with(['?', '!']) => rest = tag,
            None => return tag.starts_with("mujoco"),
        }
    }
    false
}

impl Mjcf {
    /// Reads a file.
    pub fn from_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_text(&options.disk.read_text(path.as_ref())?, path, options)
    }

    /// Reads text as if it were the file at `path`, which need not exist.
    pub fn from_text(text: &str, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let mut report = report::Report::new(options);
        let mut spec = Spec::read(text, path.as_ref(), &mut report)?;
        mobility::resolve(&mut spec)?;
        Ok(Self { spec, warnings: report.warnings(), files: Vec::from_iter(report.files) })
    }

    /// What was ignored or dropped, with one line for each kind.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that was read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// A builder with the file's step and gravity, and nothing in it yet.
    pub fn empty_builder(&self) -> Builder {
        let mut builder = Builder::default();
        (builder.step, builder.gravity) = (self.spec.options.step, self.spec.options.gravity);
        builder
    }

    /// Adds the file's contents to a builder. Each body of its `<worldbody>` becomes a robot.
    pub fn fill(&self, builder: &mut Builder, options: &Options) -> Result<Filled, Error> {
        fill::fill(&self.spec, builder, options)
    }

    /// The file alone, with its own step and gravity.
    pub fn model(&self, options: &Options) -> Result<Model, Error> {
        let mut builder = self.empty_builder();
        self.fill(&mut builder, options)?;
        builder
            .build()
            .map_err(|cause| self.locate(&cause, &options.prefix).unwrap_or_else(|| self.spec.place.error(cause)))
    }

    /// A builder's error with its file and line, if it is about something that was filled in with this `prefix`.
    pub fn locate(&self, error: &stiction::Error, prefix: &str) -> Option<Error> {
        let place = error.path().iter().rev().find_map(|place| match place {
            Place::Named(kind, name) => self.spec.place_of(kind, name.strip_prefix(prefix).unwrap_or(name)),
            _ => None,
        });
        place.map(|place| place.error(error))
    }

    /// All its bodies as one robot, whose root is the world.
    pub fn description(&self) -> Description {
        let mut description = fill::whole(&self.spec);
        (description.warnings, description.files) = (self.warnings.clone(), self.files.clone());
        description
    }
}
