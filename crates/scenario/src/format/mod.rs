//! The scenario format: from a document to a model and its checks.

mod body;
mod control;
mod flexible;
mod layout;
mod mechanism;
mod robot;
mod shape;
mod size;

use crate::Scenario;
use crate::checks::{CheckTable, Checks};
use crate::document::{Node, Problem, Scope, Value};
use crate::limits::MAX_STEPS;
use crate::quantity::Directory;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use stiction::urdf::{Description, ReadOptions};
use stiction::{Builder, Ground, Shape, SolverSettings, Tetrahedra};

/// The latest version of the format. Earlier ones must still open: `tests/fixtures` holds every key of each.
const FORMAT: u64 = 1;

/// Keys that are read before the rest, or one copy at a time, are only listed here.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    #[serde(default, rename = "seed")]
    _seed: IgnoredAny,
    #[serde(default, rename = "parameters")]
    _parameters: IgnoredAny,
    duration: f64,
    step: Option<f64>,
    gravity: Option<[f64; 3]>,
    theta: Option<f64>,
    contact_cap: Option<usize>,
    #[serde(default)]
    solver: SolverTable,
    ground: Option<GroundTable>,
    camera: Option<CameraTable>,
    #[serde(default, rename = "body")]
    _bodies: Vec<IgnoredAny>,
    #[serde(default, rename = "flexible")]
    _flexibles: Vec<IgnoredAny>,
    #[serde(default, rename = "robot")]
    _robots: Vec<IgnoredAny>,
    #[serde(default, rename = "closure")]
    _closures: Vec<IgnoredAny>,
    #[serde(default, rename = "spring")]
    _springs: Vec<IgnoredAny>,
    #[serde(default, rename = "pair")]
    _pairs: Vec<IgnoredAny>,
    #[serde(default, rename = "sensor")]
    _sensors: Vec<IgnoredAny>,
    #[serde(default)]
    groups: BTreeMap<String, Vec<String>>,
    #[serde(default, rename = "check")]
    _checks: Vec<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraTable {
    eye: [f64; 3],
    target: [f64; 3],
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SolverTable {
    name: Option<MethodName>,
    tolerance: Option<f64>,
    granular_tolerance: Option<f64>,
    max_iterations: Option<usize>,
    budget_ms: Option<Budget>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct MethodName(SolverSettings);

impl TryFrom<String> for MethodName {
    type Error = crate::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        crate::solver_named(&name).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Budget(Duration);

impl TryFrom<f64> for Budget {
    type Error = String;

    fn try_from(milliseconds: f64) -> Result<Self, String> {
        let budget = Duration::try_from_secs_f64(milliseconds / 1e3).ok().filter(|_| milliseconds > 0.0);
        budget.map(Self).ok_or_else(|| format!("expected a positive time, not {milliseconds}"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroundTable {
    friction: Option<f64>,
    restitution: Option<f64>,
}

/// The names and values of a xacro file's arguments.
type Arguments = Vec<(String, String)>;

/// The files that a scenario names, each loaded once, and the shapes that its copies share.
struct Files<'a> {
    folder: &'a Path,
    /// Whether the scenario is compiled in, and so are its meshes.
    is_builtin: bool,
    reading: &'a ReadOptions,
    robots: HashMap<(PathBuf, Arguments), Arc<Description>>,
    shapes: HashMap<String, Shape>,
    solids: HashMap<String, Arc<Tetrahedra>>,
    totals: size::Totals,
    inputs: Vec<PathBuf>,
    known_inputs: HashSet<PathBuf>,
    warnings: Vec<String>,
}

impl Files<'_> {
    /// Paths are relative to the scenario; one that an override gave may be relative to where it was typed.
    fn locate(&mut self, name: &str, node: Option<&Node>) -> PathBuf {
        let (beside, here) = (self.folder.join(name), PathBuf::from(name));
        let typed = node.is_some_and(|node| matches!(node.origin, crate::document::Origin::Override(_)));
        let (is_builtin, disk) = (crate::builtin::robot(name).is_some(), &self.reading.disk);
        let path = if !disk.is_file(&beside) && (is_builtin || (typed && disk.is_file(&here))) { here } else { beside };
        self.add_input(&path);
        path
    }

    fn add_input(&mut self, path: &Path) {
        if !self.known_inputs.contains(path) {
            self.known_inputs.insert(path.into());
            self.inputs.push(path.into());
        }
    }
}

/// Red, green and blue, and perhaps opacity.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Color([f64; 4]);

impl TryFrom<Vec<f64>> for Color {
    type Error = String;

    fn try_from(channels: Vec<f64>) -> Result<Self, String> {
        match channels[..] {
            [red, green, blue, ref rest @ ..]
                if rest.len() <= 1 && channels.iter().all(|value| (0.0..=1.0).contains(value)) =>
            {
                Ok(Self([red, green, blue, rest.first().copied().unwrap_or(1.0)]))
            }
            _ => Err(format!("expected three or four numbers from 0 to 1, not {channels:?}")),
        }
    }
}

/// One of the copies that an item's `count` asks for; or the item itself, if it has none.
struct Instance<'a> {
    node: &'a Node,
    scope: Scope,
    index: usize,
    count: Option<usize>,
}

impl Instance<'_> {
    fn name(&self, name: &str) -> String {
        if self.count.is_some() { format!("{name}{}", self.index) } else { name.into() }
    }
}

/// Calls `visit` with each item of the list at `key`, and tells which one an error is about.
fn for_each_item(
    document: &Node,
    key: &str,
    mut visit: impl FnMut(&Node) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let Some(Node { value: Value::List(items), .. }) = document.get(key) else { return Ok(()) };
    items.iter().enumerate().try_for_each(|(index, node)| {
        visit(node).map_err(|problem| problem.at(node).under(node.label(index)).under(key))
    })
}

fn instances<T>(
    document: &Node,
    key: &str,
    scope: &Scope,
    mut read: impl FnMut(&Instance<'_>) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    let mut all = Vec::new();
    for_each_item(document, key, |node| {
        let count: Option<usize> = scope.clone().read_key(node, "count")?;
        for index in 0..count.unwrap_or(1) {
            all.push(read(&Instance {
                node,
                scope: scope.instance(node.name().unwrap_or_default(), index),
                index,
                count,
            })?);
        }
        Ok(())
    })?;
    Ok(all)
}

/// The seed and the parameters, each of which may use those before it.
fn read_scope(document: &Node) -> Result<Scope, Problem> {
    let blank = Scope::new(0);
    if let Some(format) = blank.read_key::<u64>(document, "format")?.filter(|&format| format != FORMAT) {
        return Err(Problem::new(format!("`format` is {format}, but this release reads only up to {FORMAT}"))
            .at(document.get("format").unwrap_or(document)));
    }
    let mut scope = Scope::new(blank.read_key(document, "seed")?.unwrap_or(0));
    match document.get("parameters") {
        None => {}
        Some(Node { value: Value::Table(entries), .. }) => {
            for (name, node) in entries {
                let value = scope.read(node).map_err(|problem| {
                    let unknown = |(other, _): &&(String, Node)| {
                        problem.to_string().contains(&format!("unknown parameter \"{other}\""))
                    };
                    let too_late = |(other, _): &(String, Node)| {
                        Problem::new(format!("it uses \"{other}\", but a parameter may use only those before it"))
                            .at(node)
                    };
                    entries.iter().find(unknown).map(too_late).unwrap_or(problem).under(name).under("parameters")
                })?;
                scope.define(name, value);
            }
        }
        Some(node) => {
            return Err(Problem::new(format!("expected a table, not {}", node.value)).at(node).under("parameters"));
        }
    }
    Ok(scope)
}

impl File {
    fn builder(&self) -> Builder {
        let (mut builder, table) = (Builder::default(), &self.solver);
        builder.step = self.step.unwrap_or(builder.step);
        builder.gravity = self.gravity.map_or(builder.gravity, Into::into);
        builder.theta = self.theta.unwrap_or(builder.theta);
        builder.contact_cap = self.contact_cap.unwrap_or(builder.contact_cap);
        builder.solver = table.name.as_ref().map(|name| name.0).unwrap_or_default();
        builder.solver.tolerance = table.tolerance.unwrap_or(builder.solver.tolerance);
        // A tolerance that was asked for holds everywhere.
        builder.solver.granular_tolerance = table.granular_tolerance.or(table.tolerance);
        builder.solver.max_iterations = table.max_iterations;
        builder.solver.budget = table.budget_ms.as_ref().map(|budget| budget.0);
        builder.ground = self.ground.as_ref().map(|table| {
            let mut ground = Ground::default();
            ground.friction = table.friction.unwrap_or(ground.friction);
            ground.restitution = table.restitution.unwrap_or(ground.restitution);
            ground
        });
        builder
    }
}

/// Finds the place of an error from the builder, which starts with the item's kind and name, and quotes its key.
fn locate(document: &Node, cause: &str) -> Problem {
    let (kind, rest) = cause.split_once([' ', ':']).unwrap_or_default();
    let item = match document.get(kind) {
        Some(Node { value: Value::List(items), .. }) => {
            let (name, _) = rest.trim_start_matches('"').split_once(['"', ':']).unwrap_or_default();
            let is_copy = |item: &&Node| {
                item.name().and_then(|stem| name.strip_prefix(stem)).is_some_and(|index| index.parse::<usize>().is_ok())
            };
            let numbered = || items.get(name.parse::<usize>().ok()?);
            items
                .iter()
                .rfind(|item| item.name() == Some(name))
                .or_else(|| items.iter().find(is_copy))
                .or_else(numbered)
        }
        table => table,
    };
    let (item, key) = (item.unwrap_or(document), cause.split('`').nth(1).unwrap_or_default());
    let part = cause.split(": ").nth(1).and_then(|part| item.get(part)).unwrap_or(item);
    Problem::new(cause).at(part.get(key).unwrap_or(part))
}

/// `folder` is the one that its paths start from; a built-in scenario has none. `robot` is a robot file that has been read already.
pub(crate) fn read(
    name: String,
    document: &Node,
    folder: Option<&Path>,
    reading: &ReadOptions,
    robot: Option<(&Path, Description)>,
) -> Result<Scenario, Problem> {
    let is_builtin = folder.is_none();
    let (folder, scope) = (folder.unwrap_or(Path::new("")), read_scope(document)?);
    let file: File = scope.read(document)?;
    let mut files = Files {
        folder,
        is_builtin,
        reading,
        warnings: robot.iter().flat_map(|robot| robot.1.warnings.clone()).collect(),
        robots: robot
            .map(|(path, description)| ((path.into(), reading.arguments.clone()), Arc::new(description)))
            .into_iter()
            .collect(),
        shapes: HashMap::new(),
        solids: HashMap::new(),
        totals: size::Totals::of_items(document, &scope)?,
        inputs: Vec::new(),
        known_inputs: HashSet::new(),
    };
    let (mut builder, mut rows) = (file.builder(), layout::Rows::default());
    builder.bodies = instances(document, "body", &scope, |instance| body::read(instance, &mut files, &mut rows))?;
    builder.flexibles = instances(document, "flexible", &scope, |instance| flexible::read(instance, &mut files))?;
    builder.robots = instances(document, "robot", &scope, |instance| robot::read(instance, &mut files))?;
    builder.connections = instances(document, "closure", &scope, mechanism::closure)?;
    builder.connections.extend(instances(document, "spring", &scope, mechanism::spring)?);
    builder.sensors = instances(document, "sensor", &scope, mechanism::sensor)?;
    (builder.pairs, builder.groups) =
        (instances(document, "pair", &scope, mechanism::pair)?, file.groups.into_iter().collect());
    let model = builder.build().map_err(|cause| locate(document, &cause.to_string()))?;

    let steps = (file.duration / model.step()).round();
    if file.duration < 0.0 || steps > MAX_STEPS {
        let problem = Problem::new(format!(
            "`duration` must be from zero to {MAX_STEPS:e} steps, not {} s, or {steps:e}",
            file.duration
        ));
        return Err(problem.at(document.get("duration").unwrap_or(document)));
    }
    let (mut checks, directory) = (Checks::default(), std::cell::LazyCell::new(|| Directory::new(&model)));
    for_each_item(document, "check", |node| {
        checks.add(scope.read::<CheckTable>(node)?, &scope, &directory, steps as u64).map_err(Problem::new)
    })?;
    drop(directory);
    files.warnings.extend_from_slice(model.warnings());
    let Files { inputs, warnings, .. } = files;
    Ok(Scenario {
        name,
        model: Arc::new(model),
        steps: steps as u64,
        checks,
        camera: file.camera.map(|camera| stiction::Camera::new(camera.eye, camera.target)),
        warnings,
        choices: Vec::new(),
        inputs,
        values: BTreeMap::new(),
    })
}
