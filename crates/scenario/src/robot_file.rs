//! The scenario for a robot file alone: it stands clear of the ground and holds its pose.

use crate::Error;
use crate::document::Node;
use std::path::Path;
use std::sync::Arc;
use stiction::urdf::Description;
use stiction::{BodyKind, JointParameter, Model, Simulation};

const DURATION: f64 = 5.0;
/// The gap (m) under the robot at the start.
const CLEARANCE: f64 = 1e-3;
/// Each joint's natural frequency, in rad/s. A link 0.3 m long then sags by 3 mrad under its own weight.
const BANDWIDTH: f64 = 100.0;

/// A motor that cannot hold its joint's weight is given this many times what that takes.
const EFFORT_MARGIN: f64 = 1.5;

/// That of links whose file gives none: water's, in kg/m³.
const DENSITY: f64 = 1000.0;

/// For a file whose links have only shapes, an override that gives them a density, and a warning.
pub(crate) fn density(path: &Path, description: &Description, floating: bool) -> Option<(String, String)> {
    let key = format!("robot.{}.density", name(path, description));
    let warning = format!(
        "its links have shapes but no <inertial>, so they are given a density of {DENSITY} kg/m³; the override {key}=VALUE gives another"
    );
    (!stiction::weightless_links(description, floating).is_empty())
        .then(|| (format!("robot.0.density={DENSITY}"), warning))
}

fn name(path: &Path, description: &Description) -> String {
    if ["", "ground"].contains(&description.name.as_str()) {
        format!("{}_robot", path.file_stem().unwrap_or_default().to_string_lossy())
    } else {
        description.name.clone()
    }
}

fn quoted(text: &str) -> toml::Value {
    toml::Value::String(text.into())
}

pub(crate) fn document(path: &Path, description: &Description, floating: bool) -> Result<Node, Error> {
    let text = format!(
        "duration = {DURATION}\n[ground]\n[[robot]]\nname = {}\nurdf = {}\nbase = \"{}\"\nclearance = {CLEARANCE}\n\
         controller = {{ bandwidth = {BANDWIDTH} }}",
        quoted(&name(path, description)),
        quoted(&path.to_string_lossy()),
        if floating { "floating" } else { "fixed" },
    );
    Ok(Node::parse(&text).map_err(|problem| problem.in_file(path))?.without_lines())
}

/// Some files leave out the springs that counterbalance a heavy arm. For each motor that is too weak to
/// hold its start pose, an override that strengthens it, and a warning.
pub(crate) fn weak_motors(model: &Arc<Model>) -> Vec<(String, String)> {
    let simulation = Simulation::new(model.clone());
    let joints: Vec<_> = model.joints().filter(|&joint| simulation.drive(joint).is_active()).collect();
    let loads = simulation.gravity_forces(&joints).abs();
    let weak = joints.into_iter().zip(&loads).filter(|&(joint, &load)| load > model.effort_limit(joint));
    let remedy = |(joint, load): (_, &f64)| {
        let robot = model.joint_owner_name(joint);
        let limit = model.effort_limit(joint);
        let raised = EFFORT_MARGIN * load;
        let key = format!("robot.{robot}.dynamics.effort_limit.{}", &model.joint_name(joint)[robot.len() + 1..]);
        let warning = format!(
            "joint \"{}\" needs an effort of {load:.1} to hold its pose, so its limit of {limit} is raised to {raised:.1}; the override {key}={limit} keeps the file's",
            model.joint_name(joint)
        );
        (format!("{key}={raised:e}"), warning)
    };
    weak.map(remedy).collect()
}

/// Where the robot was put, and the gains that it was given.
pub(crate) fn choices(model: &Arc<Model>) -> Vec<String> {
    let simulation = Simulation::new(model.clone());
    let bases = model.bodies().filter_map(|body| match model.body_kind(body) {
        BodyKind::FixedBase => Some((body, "fixed")),
        BodyKind::FloatingBase => Some((body, "floating")),
        _ => None,
    });
    let place = |(body, base)| {
        format!(
            "the base of \"{}\" is {base} at z = {:.4} m, which puts its lowest point just above the ground",
            model.body_owner_name(body),
            simulation.pose(body).translation.z
        )
    };
    let mut notes: Vec<String> = bases.map(place).collect();
    let driven: Vec<_> = model.joints().filter(|&joint| simulation.drive(joint).is_active()).collect();
    if let Some(&first) = driven.first() {
        let name = |joint| &model.joint_name(joint)[model.joint_owner_name(joint).len() + 1..];
        let width = driven.iter().map(|&joint| name(joint).chars().count()).fold(5, usize::max);
        let mut table = format!(
            "its joints hold their pose, with gains from the inertia that each moves\n  {:width$}  {:>9}  {:>9}  {:>9}",
            "joint", "target", "stiffness", "damping"
        );
        for joint in driven {
            let drive = simulation.drive(joint);
            table += &format!(
                "\n  {:width$}  {:9.4}  {:9.3e}  {:9.3e}",
                name(joint),
                drive.target,
                drive.stiffness,
                drive.damping
            );
        }
        notes.push(table);
        let robot = model.joint_owner_name(first);
        let is_off = |parameter, off| simulation.joint_parameter(first, parameter) == off;
        if is_off(JointParameter::VelocityLimit, f64::INFINITY) && is_off(JointParameter::Delay, 0.0) {
            notes.push(format!(
                "its motors have no speed limit and no delay; the overrides robot.{robot}.dynamics.velocity_limit=file, \
                 robot.{robot}.dynamics.stall_effort=EFFORT and robot.{robot}.controller.delay=SECONDS turn them on"
            ));
        }
    }
    notes
}

/// The scenario for an MJCF file alone, which has its own floor, actuators and names.
pub(crate) fn mjcf_document(path: &Path, floating: bool) -> Result<Node, Error> {
    let text = format!(
        "duration = {DURATION}\n[[robot]]\nname = {}\nmjcf = {}\nprefix = \"\"\n{}",
        quoted(&path.file_stem().unwrap_or_default().to_string_lossy()),
        quoted(&path.to_string_lossy()),
        if floating { "base = \"floating\"" } else { "" },
    );
    Ok(Node::parse(&text).map_err(|problem| problem.in_file(path))?.without_lines())
}
