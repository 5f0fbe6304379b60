//! Scenario files, their checks, and the built-in scenarios and robots.
//!
//! ```
//! use stiction::Simulation;
//! use stiction_scenario::{LoadOptions, Scenario};
//!
//! let mut scenario = Scenario::load("heavy-stack", &LoadOptions::default().set("load=50"))?;
//! let mut simulation = Simulation::new(scenario.model.clone());
//! scenario.checks.observe(&simulation, &Default::default());
//! for _ in 0..scenario.steps {
//!     let report = simulation.step()?;
//!     scenario.checks.observe(&simulation, &report);
//! }
//! assert!(scenario.checks.results().all(|check| check.passed));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod builtin;
mod checks;
mod document;
mod expression;
mod format;
mod limits;
mod quantity;
mod robot_file;

#[doc(hidden)]
pub use checks::Failures;
pub use checks::{CheckResult, Checks};

use document::Node;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use stiction::solver::UnknownSolver;
use stiction::{Camera, Focus, Method, Model, SolverSettings};
use stiction_urdf::{Description, Disk, ReadOptions};

/// Bad input: the file, the place in it, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Changes to make while loading.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Each is `PATH=VALUE`, as in `body.cube.friction=0.1`. Later ones win.
    pub overrides: Vec<String>,
    /// Where to look for packages; and for a robot file, its xacro arguments.
    pub reading: ReadOptions,
    /// For a robot file: free its base.
    pub floating: bool,
}

impl LoadOptions {
    /// Adds an override.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }
}

/// A model, how long to run it, and how to judge the run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The built-in name, or the file's without its extension.
    pub name: String,
    /// The world.
    pub model: Arc<Model>,
    /// The duration over the step's length, rounded.
    pub steps: u64,
    /// What a good run looks like.
    pub checks: Checks,
    /// The camera, if the scenario places it.
    pub camera: Option<Camera>,
    /// What its recording plots, and shows first.
    pub focus: Focus,
    /// What was ignored, approximated or repaired.
    pub warnings: Vec<String>,
    /// For a robot file: where it was put, and its gains.
    #[doc(hidden)]
    pub choices: Vec<String>,
    /// The scenario, robot and mesh files that it names.
    #[doc(hidden)]
    pub inputs: Vec<PathBuf>,
    /// Every value that the file and the overrides give, as text, by its path.
    #[doc(hidden)]
    pub values: BTreeMap<String, String>,
}

impl Scenario {
    /// Loads a `.toml` file, a built-in scenario, an MJCF file, or a robot (a URDF file or a built-in one), which
    /// is stood on the ground to hold its pose.
    pub fn load(source: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = source.as_ref();
        let disk = &options.reading.disk;
        let name = path.to_string_lossy();
        let extension =
            path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default();
        let is_robot = ["urdf", "xacro", "xml"].contains(&extension.as_str())
            || (!disk.is_file(path) && builtin::robot(&name).is_some());
        if extension == "mjcf" || (extension == "xml" && format::mjcf::is_mjcf(path, disk)) {
            let document = robot_file::mjcf_document(path, options.floating)?;
            return Self::from_document(document, path, Some(Path::new("")), options, None);
        } else if is_robot {
            return Self::from_robot(path, options);
        }
        if let Some((argument, _)) = options.reading.arguments.first() {
            return Err(Error(format!(
                "{name}: arguments are for xacro files; in a scenario, use the override robot.NAME.arguments.{argument}=VALUE"
            )));
        } else if options.floating {
            return Err(Error(format!(
                "{name}: a floating base is an option for robot files; in a scenario, use the override robot.NAME.base=floating"
            )));
        }
        let text = match builtin::scenario(&name) {
            Some(text) if !disk.is_file(path) => {
                return Self::from_document(
                    Node::parse(&built_in(disk, &name, text)).map_err(|problem| problem.in_file(path))?,
                    path,
                    None,
                    options,
                    None,
                );
            }
            None if !disk.exists(path) && extension.is_empty() => {
                return Err(Error(
                    stiction::Error::unknown("scenario or file", &name, builtin::scenarios()).to_string(),
                ));
            }
            _ => {
                document::check_size(disk.size(path).unwrap_or(0)).map_err(|problem| problem.in_file(path))?;
                disk.read_text(path).map_err(|cause| Error(cause.to_string()))?
            }
        };
        Self::from_text(&text, path, options)
    }

    /// Reads scenario text as if it were the file at `path`, which need not exist.
    pub fn from_text(text: &str, path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let document = Node::parse(text).map_err(|problem| problem.in_file(path))?;
        Self::from_document(document, path, Some(path.parent().unwrap_or(Path::new(""))), options, None)
    }

    fn from_robot(path: &Path, options: &LoadOptions) -> Result<Self, Error> {
        let mut amended = options.clone();
        // This key has to be known before the file is read.
        amended.reading.skip_missing_meshes |=
            options.overrides.iter().any(|assignment| assignment.ends_with(".skip_missing_meshes=true"));
        let robot = load_robot(path, &amended.reading)?;
        let document = robot_file::document(path, &robot, options.floating)?;
        let read = |options: &LoadOptions| {
            Self::from_document(document.clone(), path, Some(Path::new("")), options, Some(robot.clone()))
        };
        let is_chosen = |key: &str| options.overrides.iter().any(|assignment| assignment.contains(key));
        let density = robot_file::density(path, &robot, options.floating).filter(|_| !is_chosen(".density="));
        let (mut overrides, mut warnings): (Vec<_>, Vec<_>) = density.into_iter().unzip();
        amended.overrides.append(&mut overrides);
        let mut scenario = read(&amended)?;
        let weak = robot_file::weak_motors(&scenario.model);
        if !weak.is_empty() && !is_chosen(".dynamics.effort_limit") {
            for (assignment, warning) in weak {
                amended.overrides.push(assignment);
                warnings.push(warning);
            }
            scenario = read(&amended)?;
        }
        scenario.warnings.splice(0..0, warnings);
        scenario.choices = robot_file::choices(&scenario.model);
        Ok(scenario)
    }

    fn from_document(
        mut document: Node,
        path: &Path,
        folder: Option<&Path>,
        options: &LoadOptions,
        robot: Option<Description>,
    ) -> Result<Self, Error> {
        let applied = match &options.overrides[..] {
            [] => Ok(()),
            overrides => document.set_all(overrides, &format::schema::outline()),
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let scenario = applied
            .and_then(|()| format::read(name, &document, folder, &options.reading, robot.map(|robot| (path, robot))));
        let mut scenario = scenario.map_err(|problem| problem.in_file(path))?;
        scenario.inputs.push(path.into());
        document.flatten("", &mut scenario.values);
        Ok(scenario)
    }
}

/// Whether a file is MJCF.
#[doc(hidden)]
pub fn is_mjcf(path: &Path) -> bool {
    format::mjcf::is_mjcf(path, &Disk::default())
}

/// The JSON Schema (draft 7) of scenario files, for editors and validators.
pub fn schema() -> String {
    format!("{:#}\n", *format::schema::SCHEMA)
}

/// A built-in file goes through the disk too, so that a pickled model keeps it when a later release changes it.
fn built_in(disk: &Disk, name: &str, text: &str) -> String {
    String::from_utf8_lossy(&disk.built_in(name, text.as_bytes())).into()
}

/// The settings for a solver's name and its options. An error suggests the nearest name.
#[doc(hidden)]
pub fn solver_named(text: &str) -> Result<SolverSettings, Error> {
    SolverSettings::from_name(text).map_err(|cause| match cause {
        UnknownSolver::Name(name) => {
            Error(stiction::Error::unknown("solver", &name, Method::ALL.iter().map(|method| method.name())).to_string())
        }
        _ => Error(cause.to_string()),
    })
}

/// Reads a URDF file, or the built-in robot of that name if there is no such file. Of an MJCF file it reads the bodies,
/// with the world as their root.
pub fn load_robot(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Description, Error> {
    let path = source.as_ref();
    let disk = &options.disk;
    let name = path.to_string_lossy();
    match builtin::robot(&name) {
        Some(text) if !disk.is_file(path) => {
            // What these files hold beyond what is simulated is in the manual, and nothing for a user to mend.
            Description::from_text(&built_in(disk, &name, text), path, options).map(|mut robot| {
                robot.warnings.clear();
                robot
            })
        }
        None if !disk.exists(path) && path.extension().is_none() => {
            return Err(Error(stiction::Error::unknown("robot or file", &name, builtin::robots()).to_string()));
        }
        _ if format::mjcf::is_mjcf(path, disk) => {
            let mut reading = stiction_mjcf::ReadOptions::default();
            (reading.drop_unsupported, reading.disk) = (true, disk.clone());
            stiction_mjcf::Mjcf::from_file(path, &reading).map(|file| file.description())
        }
        _ => Description::from_file(path, options),
    }
    .map_err(|cause| Error(cause.to_string()))
}
