//! What a scenario reads besides itself.

use super::size::Totals;
use crate::document::{Node, Origin};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use stiction::urdf::Part as Drawn;
use stiction::urdf::{Description, Mesh, ReadOptions};
use stiction::{Shape, Tetrahedra};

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
    pub mjcf: super::mjcf::Library,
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
        let (beside, here) = (self.folder.join(name), PathBuf::from(name));
        let typed = node.is_some_and(|node| matches!(node.origin, Origin::Override(_)));
        let (is_builtin, disk) = (crate::builtin::robot(name).is_some(), &self.reading.disk);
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
