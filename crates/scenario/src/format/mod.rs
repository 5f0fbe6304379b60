//! The scenario format: from a document to a model and its checks.

mod blame;
mod body;
mod color;
mod connection;
mod control;
mod files;
mod flexible;
mod heights;
mod instance;
pub(crate) mod later;
mod layout;
mod material;
pub(crate) mod mjcf;
mod pair;
mod parameters;
mod recording;
mod robot;
pub(crate) mod schema;
mod sensor;
mod shape;
mod site;
mod size;
mod solver;
mod transmission;
mod visual;
mod world;

use crate::Scenario;
use crate::checks::{CheckTable, Checks};
use crate::document::{Node, Problem, Scope};
use crate::limits::MAX_STEPS;
use crate::quantity::Directory;
use color::Color;
use files::Files;
use instance::{Instance, for_each_item};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use stiction::urdf::{Description, ReadOptions};
use world::World;

/// `folder` is the one that its paths start from; a built-in scenario has none. `robot` is a robot file that has been read already.
pub(crate) fn read(
    name: String,
    document: &Node,
    folder: Option<&Path>,
    reading: &ReadOptions,
    robot: Option<(&Path, Description)>,
) -> Result<Scenario, Problem> {
    let scope = parameters::read(document)?;
    let world: World = scope.read(document)?;
    let mut files = Files::new(folder, reading, robot, size::Totals::of_items(document, &scope)?);
    let mut builder = world.builder();
    let mut rows = layout::Rows::default();
    builder.bodies = instances(document, "body", &scope, |instance| body::read(instance, &mut files, &mut rows))?;
    builder.flexibles = instances(document, "flexible", &scope, |instance| flexible::read(instance, &mut files))?;
    // An MJCF file adds to all these lists, and the scenario's own items come after its.
    instances(document, "robot", &scope, |instance| robot::add(instance, &mut builder, &mut files))?;
    files.mjcf.lend_settings(document, &mut builder);
    builder.sites.extend(instances(document, "site", &scope, site::site)?);
    builder.connections.extend(instances(document, "closure", &scope, connection::closure)?);
    builder.connections.extend(instances(document, "spring", &scope, connection::spring)?);
    builder.tendons.extend(instances(document, "tendon", &scope, transmission::tendon)?);
    builder.actuators.extend(instances(document, "actuator", &scope, transmission::actuator)?);
    builder.sensors.extend(instances(document, "sensor", &scope, sensor::read)?);
    builder.keyframes.extend(instances(document, "keyframe", &scope, site::keyframe)?);
    let foreign_pairs = builder.pairs.len();
    builder.pairs.extend(instances(document, "pair", &scope, pair::read)?);
    builder.groups = pair::groups(document, &scope)?;
    let model = builder.build().map_err(|cause| {
        let node = blame::node_of(document, &cause, foreign_pairs);
        let foreign = files.mjcf.locate(&cause).filter(|_| std::ptr::eq(node, document) || node.get("mjcf").is_some());
        foreign.unwrap_or_else(|| Problem::new(&cause)).at(node)
    })?;
    let steps = (world.duration / model.step()).round();
    if world.duration < 0.0 || steps > MAX_STEPS {
        let problem = Problem::new(format!(
            "`duration` must be from zero to {MAX_STEPS:e} steps, not {} s, or {steps:e}",
            world.duration
        ));
        return Err(problem.at(document.get("duration").unwrap_or(document)));
    }
    let mut checks = Checks::default();
    let directory = std::cell::LazyCell::new(|| Directory::new(&model));
    for_each_item(document, "check", |node| {
        checks.add(scope.read::<CheckTable>(node)?, &scope, &directory, steps as u64).map_err(Problem::new)
    })?;
    drop(directory);
    let focus = world.recording.map(|table| table.focus(document, &model)).transpose()?.unwrap_or_default();
    files.warnings.extend_from_slice(model.warnings());
    let Files { mut inputs, warnings, textures, .. } = files;
    inputs.extend(textures.files());
    Ok(Scenario {
        name,
        model: Arc::new(model),
        steps: steps as u64,
        checks,
        camera: world.camera.map(Into::into),
        focus,
        warnings,
        choices: Vec::new(),
        inputs,
        values: BTreeMap::new(),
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
        if count == Some(0) {
            // Its values may make no sense without a copy, but its keys must.
            schema::outline().key(key).item().check_keys(node)?;
        }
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
