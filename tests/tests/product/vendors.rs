//! Vendors' robot files, unedited.

use std::path::PathBuf;
use stiction::Simulation;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn reference(name: &str) -> serde_json::Value {
    serde_json::from_str(&std::fs::read_to_string(data_folder().join(format!("dynamics/{name}.json"))).unwrap())
        .unwrap()
}

fn file(name: &str) -> PathBuf {
    data_folder().join(reference(name)["urdf"].as_str().unwrap())
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn every_vendors_robot_holds_its_pose() {
    let files = std::fs::read_dir(data_folder().join("dynamics")).unwrap().map(|entry| entry.unwrap().path());
    let names: Vec<String> = files.map(|path| path.file_stem().unwrap().to_string_lossy().into()).collect();
    assert_eq!(names.len(), 18);
    for name in names {
        let mut options = LoadOptions::default();
        options.floating = !reference(&name)["floating_base"].is_null();
        let model = Scenario::load(file(&name), &options).unwrap().model;
        let mut run = Run { simulation: Simulation::new(model.clone()), unconverged: 0, penetration: 0.0 };
        run.advance(5.0);
        let positions = run.simulation.state().positions().iter().zip(model.initial_state().positions());
        let moved = positions.map(|(now, start)| (now - start).abs()).fold(0.0, f64::max);
        assert!(
            moved < 0.02 && run.penetration < 1e-3 && run.unconverged <= 60,
            "{name}: {moved}, {}, {}",
            run.penetration,
            run.unconverged
        );
        assert!(!options.floating || run.force("ground").z < 0.0, "{name} is not on the ground");
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn the_vendors_panda_picks_the_cube() {
    let (_, failed) = run_scenario("panda-pick", &[&format!("robot.arm.urdf={}", file("panda").display())]);
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn a_robotiq_on_a_ur5_lifts_and_swings_a_cube_with_its_fingers_coupled() {
    let files = [("arm", "ur5"), ("hand", "robotiq_2f85")]
        .map(|(robot, name)| format!("robot.{robot}.urdf={}", file(name).display()));
    let (run, failed) =
        run_scenario(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/ur5-robotiq.toml"), &[&files[0], &files[1]]);
    assert!(failed.is_empty() && run.unconverged == 0, "{failed:?}, {}", run.unconverged);
}
