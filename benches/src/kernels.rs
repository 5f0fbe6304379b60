//! The dynamics algorithms. Each time includes the forward kinematics that it needs.

use crate::Outcome;
use std::hint::black_box;
use std::time::Instant;
use stiction::nalgebra::Vector3;
use stiction::{Pose, RobotTree};
use stiction_dynamics::{self as dynamics, Kinematics, Workspace};
use stiction_scenario::{builtin, load_robot};

const CALLS: u32 = 2000;
const ROUNDS: usize = 15;

/// With `--json`, prints an object a line in place of the table.
pub fn run(arguments: &[String]) -> Outcome {
    let mut robots: Vec<&str> = arguments.iter().map(String::as_str).filter(|&name| name != "--json").collect();
    let json = robots.len() < arguments.len();
    if robots.is_empty() {
        builtin::robots().for_each(|name| robots.push(name));
    }
    if !json {
        println!("µs a call, best of {ROUNDS} rounds, base fixed\n");
        println!("| robot | dof | kinematics | RNEA | CRBA | CRBA, factor and solve | ABA |\n|{}", " --- |".repeat(7));
    }
    for name in robots {
        let tree = RobotTree::fixed(&load_robot(name, &Default::default())?, Pose::identity()).tree;
        let [positions, velocities, inputs] =
            [1.0, 2.0, 3.0].map(|rate| (0..tree.dofs()).map(|dof| (rate * (dof + 1) as f64).sin()).collect::<Vec<_>>());
        let mut kinematics = Kinematics::default();
        let mut workspace = Workspace::default();
        let mut matrix = Vec::new();
        let mut output = inputs.clone();
        let gravity = Vector3::new(0.0, 0.0, -9.81);
        let mut best = [f64::INFINITY; 5];
        for (kernel, _) in (0..best.len()).cycle().zip(0..ROUNDS * best.len()) {
            let start = Instant::now();
            for _ in 0..CALLS {
                dynamics::forward_kinematics(&tree, black_box(&positions), &mut kinematics);
                match kernel {
                    0 => {}
                    1 => dynamics::inverse_dynamics(
                        &tree,
                        &kinematics,
                        &velocities,
                        &inputs,
                        &gravity,
                        &mut workspace,
                        &mut output,
                    ),
                    2 => dynamics::mass_matrix(&tree, &kinematics, &mut workspace, &mut matrix),
                    3 => {
                        dynamics::mass_matrix(&tree, &kinematics, &mut workspace, &mut matrix);
                        dynamics::factorize(tree.topology(), &mut matrix)?;
                        output.copy_from_slice(&inputs);
                        dynamics::solve(tree.topology(), &matrix, &mut output);
                    }
                    _ => dynamics::forward_dynamics(
                        &tree,
                        &kinematics,
                        &velocities,
                        &inputs,
                        &gravity,
                        &mut workspace,
                        &mut output,
                    )?,
                }
                black_box((&kinematics, &matrix, &output));
            }
            best[kernel] = best[kernel].min(start.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS));
        }
        if json {
            let [_, rnea, crba, _, aba] = best;
            println!(
                "{}",
                serde_json::json!({ "robot": name, "dof": tree.dofs(), "RNEA": rnea, "CRBA": crba, "ABA": aba })
            );
            continue;
        }
        println!("| {name} | {} | {} |", tree.dofs(), best.map(|time| format!("{time:.2}")).join(" | "));
    }
    println!();
    Ok(())
}
