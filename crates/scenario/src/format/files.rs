//! What a scenario reads besides itself.

use super::size::Totals;
use crate::document::{Node, Origin, Problem};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use stiction::urdf::{Description, Mesh, Part as Drawn, ReadOptions};
use stiction::{Builder, Shape, Tetrahedra};
use stiction_mjcf::Mjcf;

/// The names and values of a xacro file's arguments.
type Arguments = Vec<(String, String)>;

/// The files that a scenario names, each loaded once, and the shapes that its copies share.
pub(super) struct Files<'a> {
    folder: &'a Path,
    /// Whether the scenario is compiled in, and so are its meshes.
    pub is_builtin: bool,
    pub reading: &'a ReadOptions,
    /// Also by whether missing meshes are skipped.
    pub robots: HashMap<(PathBuf, Arguments, bool), Arc<Description>>,
    pub mjcf: Library,
    /// Each with the parts that draw it, if it has textures.
    pub shapes: HashMap<String, (Shape, Vec<Drawn>)>,
    pub visuals: HashMap<String, (Arc<Mesh>, Vec<Drawn>)>,
    pub textures: stiction_urdf::shared::Textures,
    pub solids: HashMap<String, Arc<Tetrahedra>>,
    pub totals: Totals,
    pub inputs: Vec<PathBuf>,
    known_inputs: HashSet<PathBuf>,
    pub warnings: Vec<String>,
}

impl<'a> Files<'a> {
    pub fn new(
        folder: Option<&'a Path>,
        reading: &'a ReadOptions,
        robot: Option<(&Path, Description)>,
        totals: Totals,
    ) -> Self {
        Self {
            folder: folder.unwrap_or(Path::new("")),
            is_builtin: folder.is_none(),
            reading,
            warnings: robot.iter().flat_map(|robot| robot.1.warnings.clone()).collect(),
            robots: robot
                .map(|(path, description)| {
                    ((path.into(), reading.arguments.clone(), reading.skip_missing_meshes), Arc::new(description))
                })
                .into_iter()
                .collect(),
            mjcf: Default::default(),
            shapes: HashMap::new(),
            visuals: HashMap::new(),
            textures: Default::default(),
            solids: HashMap::new(),
            totals,
            inputs: Vec::new(),
            known_inputs: HashSet::new(),
        }
    }

    /// Paths are relative to the scenario; one that an override gave may be relative to where it was typed.
    pub fn locate(&mut self, name: &str, node: Option<&Node>) -> PathBuf {
        let beside = self.folder.join(name);
        let here = PathBuf::from(name);
        let typed = node.is_some_and(|node| matches!(node.origin, Origin::Override(_)));
        let is_builtin = crate::builtin::robot(name).is_some();
        let disk = &self.reading.disk;
        let path = if !disk.is_file(&beside) && (is_builtin || (typed && disk.is_file(&here))) { here } else { beside };
        self.add_input(&path);
        path
    }

    pub fn add_input(&mut self, path: &Path) {
        if !self.known_inputs.contains(path) {
            self.known_inputs.insert(path.into());
            self.inputs.push(path.into());
        }
    }
}

/// The files that have been read, and the prefix of each copy of them.
#[derive(Default)]
pub(super) struct Library {
    pub(super) files: Vec<(PathBuf, bool, Rc<Mjcf>)>,
    pub(super) copies: Vec<(String, Rc<Mjcf>)>,
}

impl Library {
    /// The first file's step and gravity hold, unless the scenario has its own.
    pub fn lend_settings(&self, document: &Node, builder: &mut Builder) {
        if let Some(settings) = self.files.first().map(|file| file.2.empty_builder()) {
            builder.step = if document.get("step").is_some() { builder.step } else { settings.step };
            builder.gravity = if document.get("gravity").is_some() { builder.gravity } else { settings.gravity };
        }
    }

    /// An error of the builder with its place in an MJCF file, if it has one.
    pub fn locate(&self, error: &stiction::Error) -> Option<Problem> {
        let is_own = |prefix: &str| {
            error
                .path()
                .iter()
                .any(|place| matches!(place, stiction::Place::Named(_, name) if name.starts_with(prefix)))
        };
        let mut copies = self.copies.iter().filter(|copy| is_own(&copy.0));
        copies.find_map(|(prefix, file)| file.locate(error, prefix)).map(Problem::located)
    }
}
