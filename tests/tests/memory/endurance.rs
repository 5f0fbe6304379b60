//! An hour of simulated time. `--nocapture` shows the figures.

use crate::BYTES_HELD;
use stiction::Simulation;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::Run;

fn start(name: &str) -> Run {
    let simulation = Simulation::new(Scenario::load(name, &LoadOptions::default()).unwrap().model);
    Run { simulation, unconverged: 0, penetration: 0.0 }
}

/// Holds each of `bodies` to a micrometre against `frame`, at its origin and `radius` from there.
fn rests_for_an_hour(run: &mut Run, bodies: &[&str], frame: &str, radius: f64) {
    let relative = |run: &Run, body: &str| run.pose(frame).inv_mul(&run.pose(body));
    let starts = bodies.iter().map(|body| relative(run, body)).collect::<Vec<_>>();
    let unconverged = run.unconverged;
    let bytes = BYTES_HELD.get();
    let mut creep = 0.0_f64;
    for _ in 0..3600 {
        run.advance(1.0);
        for (body, start) in bodies.iter().zip(&starts) {
            let now = relative(run, body);
            let turn = (now.rotation.matrix() - start.rotation.matrix()).norm() / 2f64.sqrt();
            creep = creep.max((now.translation.vector - start.translation.vector).norm() + radius * turn);
        }
    }
    let growth = BYTES_HELD.get() - bytes;
    println!("{bodies:?}: {:.4} µm of creep, and {growth} more bytes", 1e6 * creep);
    assert!(creep < 1e-6 && growth <= 0 && run.unconverged == unconverged);
}

#[test]
fn a_grasp_holds_for_an_hour() {
    let mut run = start("panda-pick");
    // By then the cube has been lifted.
    run.advance(3.2);
    for joint in run.simulation.model().joints() {
        let mut drive = run.simulation.drive(joint);
        (drive.follows_waypoints, drive.target_velocity) = (false, 0.0);
        run.simulation.set_drive(joint, drive).unwrap();
    }
    assert!(run.advance(2.0).position("cube").z > 0.1);
    rests_for_an_hour(&mut run, &["cube"], "arm.panda_hand", 0.035);
}

#[test]
fn the_dish_stack_stands_for_an_hour() {
    rests_for_an_hour(start("dish-stack").advance(5.0), &["bowl1", "bowl2", "plate", "pot"], "ground", 0.12);
}
