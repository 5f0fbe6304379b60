//! `stiction inspect`.

use crate::reading::ReadArguments;
use crate::{Failure, print};
use serde_json::json;
use std::path::PathBuf;
use stiction::urdf::{Description, Joint, JointKind, Link};
use stiction::{BodyKind, Builder, Model, Pose, Robot, RobotTree};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_scenario::{LoadOptions, Scenario};

#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// A .urdf, .xacro or MJCF file, or the name of a built-in robot
    robot: PathBuf,
    /// A joint's position for the mass matrix and the gravity torques; the others are at 0
    #[arg(long, value_name = "NAME=VALUE", num_args = 1.., value_parser = joint_position)]
    joint: Vec<(String, f64)>,
    #[command(flatten)]
    reading: ReadArguments,
    /// Print one JSON object, with the mass matrix
    #[arg(long)]
    json: bool,
}

fn joint_position(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("expected NAME=VALUE")?;
    let position = value.trim().parse().ok().filter(|position: &f64| position.is_finite());
    Ok((name.into(), position.ok_or_else(|| format!("\"{value}\" is not a finite number"))?))
}

/// One of the file's joints, from its axes.
fn describe(axes: &[Joint], robot: &Description) -> String {
    let joint = &axes[0];
    let (name, kind) = match (axes.len(), joint.name.rsplit_once('.')) {
        (2.., Some((name, _))) if joint.floating => (name, "floating".into()),
        (2.., Some((name, _))) if joint.kind == JointKind::Spherical => (name, "spherical".into()),
        (2.., Some((name, _))) => (name, "planar".into()),
        _ => (joint.name.as_str(), motion(joint)),
    };
    let mut facts = vec![kind];
    if axes.len() > 1 {
        facts.push(format!("axes {}", axes.iter().map(|axis| &axis.name[name.len()..]).collect::<Vec<_>>().join(" ")));
    }
    let amounts =
        [("effort", joint.effort_limit.unwrap_or(0.0)), ("damping", joint.damping), ("friction", joint.friction)];
    facts.extend(
        amounts
            .iter()
            .filter(|amount| joint.kind != JointKind::Fixed && amount.1 > 0.0)
            .map(|(name, value)| format!("{name} {value}")),
    );
    facts.extend(
        joint
            .mimic
            .map(|mimic| format!("= {} × {} + {}", mimic.multiplier, robot.joints[mimic.leader].name, mimic.offset)),
    );
    format!("{name} ({})", facts.join(", "))
}

fn motion(joint: &Joint) -> String {
    match (joint.kind, joint.range) {
        (JointKind::Fixed, _) => "fixed".into(),
        (JointKind::Prismatic, Some([lower, upper])) => format!("prismatic, {lower:.4} to {upper:.4} m"),
        (JointKind::Prismatic, None) => "prismatic".into(),
        (_, Some([lower, upper])) => format!("revolute, {lower:.4} to {upper:.4} rad"),
        (_, None) => "continuous".into(),
    }
}

/// The links that are in the file.
fn written(robot: &Description) -> impl Iterator<Item = &Link> {
    robot.links.iter().filter(|link| !link.implied)
}

/// Each link under its parent, with its joint and the gravity torques on that.
fn tree_text(robot: &Description, torques: &[f64]) -> String {
    let mut text = String::new();
    let mut depths = vec![0; robot.links.len()];
    let mut torques = torques.iter();
    let mut first = 0;
    for (index, link) in robot.links.iter().enumerate().filter(|entry| !entry.1.implied) {
        let axes = &robot.joints[std::mem::replace(&mut first, index)..index];
        depths[index] = axes.first().map_or(0, |joint| depths[joint.parent] + 1);
        text += &format!("{}{}, {} kg", " ".repeat(depths[index]), link.name, link.inertial.mass);
        if let Some(joint) = axes.first() {
            text += &format!(", on {}", describe(axes, robot));
            if joint.kind != JointKind::Fixed {
                text += ", gravity";
                text.extend(torques.by_ref().take(axes.len()).map(|torque| format!(" {torque:.3}")));
            }
        }
        text.push('\n');
    }
    text
}

/// Without the noise in the last digits that turning a tensor into the link's axes leaves.
fn figures(numbers: &[f64]) -> String {
    let noise = 1e-13 * numbers.iter().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    let figure = |number: &f64| match format!("{number:.11e}").parse().unwrap_or(*number) {
        number if number.abs() <= noise => "0".into(),
        number if number.abs() < 1e-4 => format!("{number:e}"),
        number => number.to_string(),
    };
    numbers.iter().map(figure).collect::<Vec<_>>().join(" ")
}

fn inertia_text(robot: &Description) -> String {
    let massive = || written(robot).filter(|link| link.inertial.mass > 0.0 || link.inertial.inertia.amax() > 0.0);
    let width = massive().map(|link| link.name.chars().count()).max();
    let heading =
        "\ncentres of mass (m), and inertias about them in each link's axes (ixx iyy izz ixy ixz iyz; kg·m²):\n";
    let rows = massive().map(|link| {
        let entries = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|entry| link.inertial.inertia[entry]);
        let center = figures(link.inertial.center.as_slice());
        let width = width.unwrap_or(0);
        format!("{:width$}  centre {center}  inertia {}\n", link.name, figures(&entries))
    });
    width.map(|_| heading.to_string()).into_iter().chain(rows).collect()
}

fn link_json(link: &Link) -> serde_json::Value {
    let (center, inertia): ([f64; 3], [[f64; 3]; 3]) = (link.inertial.center.into(), link.inertial.inertia.into());
    json!({ "name": link.name, "mass": link.inertial.mass, "center": center, "inertia": inertia })
}

/// What an MJCF file has beyond its bodies.
fn scene_lists(model: &Model) -> Vec<(&'static str, Vec<&str>)> {
    let sites = model.bodies().filter(|&body| model.body_kind(body) == BodyKind::Site);
    vec![
        ("actuators", model.actuator_names().collect()),
        ("tendons", model.tendon_names().collect()),
        ("closures", model.connections().map(|own| model.connection_name(own)).collect()),
        ("sites", sites.map(|site| model.body_name(site)).collect()),
        ("sensors", model.sensors().map(|own| model.sensor_name(own)).collect()),
        ("keyframes", model.keyframe_names().collect()),
    ]
}

impl Inspect {
    pub fn execute(&self) -> Result<(), Failure> {
        let scene = stiction_scenario::is_mjcf(&self.robot)
            .then(|| Scenario::load(&self.robot, &LoadOptions::default().set("robot.0.drop_unsupported=true")));
        let scene = scene.transpose()?;
        let robot = stiction_scenario::load_robot(&self.robot, &self.reading.options())?;
        let robot = stiction::weighed(&Robot::new("robot", robot));
        let names: Vec<&str> = robot.moving_joints().map(|joint| joint.name.as_str()).collect();
        let mut positions = vec![0.0; names.len()];
        for (name, position) in &self.joint {
            let unknown = || {
                format!(
                    "{}: --joint: {}",
                    self.robot.display(),
                    stiction::Error::unknown("moving joint", name, names.iter().copied())
                )
            };
            positions[names.iter().position(|known| known == name).ok_or_else(unknown)?] = *position;
        }

        let tree = RobotTree::fixed(&robot, Pose::identity()).tree;
        let mut builder = Builder::default();
        builder.gravity = scene.as_ref().map_or(builder.gravity, |scene| scene.model.gravity());
        let mut kinematics = Kinematics::default();
        let mut workspace = Workspace::default();
        let mut matrix = Vec::new();
        let mut torques = positions.clone();
        dynamics::forward_kinematics(&tree, &positions, &mut kinematics);
        dynamics::mass_matrix(&tree, &kinematics, &mut workspace, &mut matrix);
        dynamics::gravity_forces(&tree, &kinematics, &builder.gravity, &mut workspace, &mut torques);

        let mut warnings = robot.warnings.clone();
        let alone = || {
            builder
                .with_robot(Robot::new(if robot.name.is_empty() { "robot" } else { &robot.name }, robot.clone()))
                .build()
        };
        match &scene {
            Some(scene) => warnings.clone_from(&scene.warnings),
            None => match alone() {
                Ok(model) => warnings.extend_from_slice(model.warnings()),
                Err(cause) => warnings.push(format!("it cannot be simulated: {cause}")),
            },
        }
        let lists = scene.as_ref().map(|scene| scene_lists(&scene.model)).unwrap_or_default();
        let shapes: usize = robot.links.iter().map(|link| link.collisions.len()).sum();
        if self.json {
            let refusal = |excess| format!("{}: --json: the robot {excess}", self.robot.display());
            stiction_input::limits::PRINTED_JOINTS.check(names.len()).map_err(refusal)?;
            let rows: Vec<Vec<f64>> = dynamics::to_dense(tree.topology(), &matrix)
                .row_iter()
                .map(|row| row.iter().copied().collect())
                .collect();
            let mut summary = json!({
                "name": robot.name, "total_mass": robot.mass(), "joints": names, "mass_matrix": rows, "gravity_torques": torques,
                "collision_shapes": shapes, "warnings": warnings, "links": written(&robot).map(link_json).collect::<Vec<_>>(),
            });
            lists.into_iter().for_each(|(key, names)| summary[key] = json!(names));
            return print(&summary.to_string());
        }

        let mut text = format!(
            "{}: {} links, {} moving joints, {:.4} kg, {shapes} collision shapes\n",
            robot.name,
            written(&robot).count(),
            names.len(),
            robot.mass()
        );
        text.extend([tree_text(&robot, &torques), inertia_text(&robot)]);
        text.extend(
            lists
                .iter()
                .filter(|list| !list.1.is_empty())
                .map(|(key, names)| format!("\n{key}: {}\n", names.join(", "))),
        );
        text.extend(warnings.first().map(|_| '\n'));
        text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
        print(&text)
    }
}
