//! `stiction inspect`.

use crate::reading::ReadArguments;
use crate::{Failure, print};
use serde_json::json;
use std::path::PathBuf;
use stiction::dynamics::{self, Kinematics, Workspace};
use stiction::urdf::{Description, Joint, JointKind};
use stiction::{Builder, Pose, Robot, RobotTree};

#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// A .urdf file, or the name of a built-in robot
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

fn describe(joint: &Joint, robot: &Description) -> String {
    let mut facts = vec![match (joint.kind, joint.range) {
        (JointKind::Fixed, _) => "fixed".into(),
        (JointKind::Prismatic, Some([lower, upper])) => format!("prismatic, {lower:.4} to {upper:.4} m"),
        (JointKind::Prismatic, None) => "prismatic".into(),
        (_, Some([lower, upper])) => format!("revolute, {lower:.4} to {upper:.4} rad"),
        (_, None) => "continuous".to_string(),
    }];
    let amounts = [("effort", joint.effort.unwrap_or(0.0)), ("damping", joint.damping), ("friction", joint.friction)];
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
    format!("{} ({})", joint.name, facts.join(", "))
}

impl Inspect {
    pub fn execute(&self) -> Result<(), Failure> {
        let robot = stiction_scenario::load_robot(&self.robot, &self.reading.options())?;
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

        let (tree, builder) = (RobotTree::fixed(&robot, Pose::identity()).tree, Builder::default());
        let (mut kinematics, mut workspace, mut matrix, mut torques) =
            (Kinematics::default(), Workspace::default(), Vec::new(), positions.clone());
        dynamics::forward_kinematics(&tree, &positions, &mut kinematics);
        dynamics::mass_matrix(&tree, &kinematics, &mut workspace, &mut matrix);
        dynamics::gravity_forces(&tree, &kinematics, &builder.gravity, &mut workspace, &mut torques);

        let mut warnings = robot.warnings.clone();
        match builder
            .with_robot(Robot::new(if robot.name.is_empty() { "robot" } else { &robot.name }, robot.clone()))
            .build()
        {
            Ok(model) => warnings.extend_from_slice(model.warnings()),
            Err(cause) => warnings.push(format!("it cannot be simulated: {cause}")),
        }
        let shapes: usize = robot.links.iter().map(|link| link.collisions.len()).sum();
        if self.json {
            let rows: Vec<Vec<f64>> = dynamics::to_dense(tree.topology(), &matrix)
                .row_iter()
                .map(|row| row.iter().copied().collect())
                .collect();
            return print(
                &json!({
                    "name": robot.name, "total_mass": robot.mass(), "joints": names, "mass_matrix": rows,
                    "gravity_torques": torques, "collision_shapes": shapes, "warnings": warnings,
                })
                .to_string(),
            );
        }

        let mut text = format!(
            "{}: {} links, {} moving joints, {:.4} kg, {shapes} collision shapes\n",
            robot.name,
            robot.links.len(),
            names.len(),
            robot.mass()
        );
        let (mut depths, mut torques) = (Vec::new(), torques.iter());
        for (index, link) in robot.links.iter().enumerate() {
            let joint = index.checked_sub(1).map(|joint| &robot.joints[joint]);
            depths.push(joint.map_or(0, |joint| depths[joint.parent] + 1));
            text += &format!("{}{}, {} kg", " ".repeat(depths[index]), link.name, link.inertial.mass);
            text.extend(joint.map(|joint| format!(", on {}", describe(joint, &robot))));
            text.extend(
                joint
                    .filter(|joint| joint.kind != JointKind::Fixed)
                    .and_then(|_| torques.next())
                    .map(|torque| format!(", gravity {torque:.3}")),
            );
            text.push('\n');
        }
        text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
        print(&text)
    }
}
