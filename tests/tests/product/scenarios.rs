//! The built-in scenarios pass their checks, and those checks can fail.

use stiction_scenario::{LoadOptions, builtin};
use stiction_tests::*;

#[test]
fn every_scenario_passes_by_default() {
    for name in builtin::scenarios() {
        assert_eq!(run_scenario(name, small_version(name)).1, [], "{name}");
    }
}

#[test]
fn the_robot_scenarios_pass_with_canal_and_subadmm() {
    for (name, depth) in
        [("panda-pick", 1e-4), ("laikago-drop", 2e-3), ("bolt-nut", 1e-4), ("dish-piling", 5e-4), ("pouring", 5e-4)]
    {
        for solver in ["solver.name=canal", "solver.name=subadmm"] {
            let (run, failed) = run_scenario(name, &[solver]);
            assert!(failed.is_empty() && run.penetration < depth, "{name}, {solver}: {failed:?}, {}", run.penetration);
        }
    }
}

#[test]
fn the_other_small_rigid_scenarios_pass_with_subadmm() {
    for name in
        ["incline", "heavy-stack", "sphere-stack", "nut-spin", "dish-stack", "peg-in-hole", "parallel-link-robot"]
    {
        assert_eq!(run_scenario(name, &["solver.name=subadmm"]).1, [], "{name}");
    }
}

/// They are too large for the iterations that a small problem gets, and the other checks need the ball's whole run.
#[test]
fn whole_walls_stand_and_rest_on_the_ground_with_subadmm() {
    let failed = run_scenario("wrecking-ball", &["solver.name=subadmm", "duration=1"]).1;
    assert!(failed.iter().all(|check| !check.name.starts_with("until")), "{failed:?}");
}

#[test]
fn a_deep_bed_lands_within_a_fiftieth_of_a_diameter_with_subadmm() {
    let options = with_overrides(&["solver.name=subadmm"]);
    let scenario = stiction_scenario::Scenario::load("silo", &options).unwrap();
    let mut simulation = stiction::Simulation::new(scenario.model);
    let deepest = (0..35).map(|_| simulation.step().unwrap().penetration).fold(0.0, f64::max);
    assert!(deepest < 0.02 * 0.06, "{deepest}");
}

#[test]
fn subadmm_misses_a_tenth_of_a_millimetre_a_second_in_under_a_tenth_of_each_task() {
    for name in ["panda-pick", "laikago-drop", "bolt-nut", "dish-piling", "pouring"] {
        let (run, failed) = run_scenario(name, &["solver.name=subadmm", "solver.tolerance=1e-4"]);
        let share = run.unconverged as f64 * run.simulation.model().step() / run.simulation.time();
        assert!(failed.is_empty() && share < 0.1, "{name}: {failed:?}, {share}");
    }
}

#[test]
fn the_robots_fall_well_in_other_numbers_and_from_other_poses() {
    for change in ["robots=1", "robots=27", "seed=1", "seed=2", "seed=3"] {
        assert_eq!(run_scenario("laikago-drop", &[change]).1, [], "{change}");
    }
}

#[test]
fn no_manipulation_balances_on_a_lucky_number() {
    for name in ["bolt-nut", "dish-piling", "pouring"] {
        for change in ["grip=0.8", "grip=1.2", "shift=0.001", "shift=-0.001"] {
            assert_eq!(run_scenario(name, &[change]).1, [], "{name}, {change}");
        }
    }
}

#[test]
fn a_nut_that_is_not_turned_does_not_go_on() {
    // The bolt's tip is at 0.11 m, and the two lead-ins let the nut sink by less than two pitches.
    let (run, failed) = run_scenario("bolt-nut", &["turns=0"]);
    assert!(
        !failed.is_empty()
            && (run.position("nut").z > 0.1 || (run.position("nut") - run.position("bolt")).xy().norm() > 0.05)
    );
}

#[test]
fn a_peg_that_is_a_tenth_of_a_millimetre_too_wide_stays_on_the_rim() {
    let run = run_scenario("peg-in-hole", &["width=0.0202"]).0;
    assert_near!(run.position("peg").z, 0.04, 1e-5);
    assert_near!(run.penetration, 0.0, 1e-5);
}

#[test]
fn a_peg_goes_in_from_nudged_starts() {
    let mut dice = fastrand::Rng::with_seed(0);
    for _ in 0..24 {
        let mut within = |most: f64| most * (2.0 * dice.f64() - 1.0);
        let position = format!("body.peg.position=[{:e}, {:e}, {}]", within(3e-5), within(3e-5), 0.041 + within(5e-4));
        let force = format!("body.peg.force=[{}, {}, -20]", within(0.5), within(0.5));
        assert_eq!(run_scenario("peg-in-hole", &[&position, &force]).1, [], "{position} {force}");
    }
}

#[test]
fn wrong_physics_fails_the_checks() {
    for (name, change) in [
        ("panda-pick", "body.cube.friction=0"),
        ("bolt-nut", "body.nut.friction=0"),
        ("incline", "body.slope.friction=0.9"),
        ("heavy-stack", "solver.name=pgs"),
        ("laikago-drop", "gravity=[0, 0, -8]"),
    ] {
        assert_ne!(run_scenario(name, &[change]).1, [], "{name}");
    }
}

#[test]
fn the_built_in_list_holds_every_file() {
    for (folder, mut names) in
        [("scenarios", builtin::scenarios().collect::<Vec<_>>()), ("robots", builtin::robots().collect())]
    {
        let entries = std::fs::read_dir(format!("{}/../{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut files: Vec<String> = entries
            .map(|entry| entry.unwrap().path().file_stem().unwrap().to_string_lossy().into())
            .filter(|name| name != "meshes")
            .collect();
        files.sort();
        names.sort();
        assert_eq!(files, names);
    }
}

#[test]
fn arrays_and_fills_lay_copies_out_apart_and_in_their_region() {
    let text = r#"
        duration = 1
        gravity = [0, 0, 0]
        parameters = { balls = 500, radius = "0.5 * 0.026" }
        [[body]]
        name = "ball"
        count = "balls"
        fill = { size = [0.3, 0.2] }
        shape = { type = "sphere", radius = "radius" }
        density = 1000
        [[body]]
        name = "bead"
        count = 100
        fill = { radius = 0.05 }
        position = [1, 0, 0]
        shape = { type = "sphere", radius = 0.01 }
        mass = 0.01
        [[body]]
        name = "brick"
        count = 12
        array = { columns = [3, 2], spacing = [0.2, 0.3, 0.4] }
        position = [0, 2, 0]
        shape = { type = "box", size = [0.1, 0.1, 0.1] }
        mass = "1 + i"
    "#;
    let mut run = Run::from_text(text, &LoadOptions::default().set("balls=1000"));
    assert_eq!((run.simulation.model().dofs(), run.step().contacts), (6 * 1112, 0));
    let inside = |place: [f64; 3]| place[0].abs() <= 0.137 && place[1].abs() <= 0.087 && place[2] >= 0.013;
    assert!((0..1000).all(|index| inside(run.position(&format!("ball{index}")).into())));
    assert!(
        (0..100).map(|index| run.position(&format!("bead{index}"))).all(|place| (place.x - 1.0).hypot(place.y) <= 0.04)
    );
    assert_near!((run.position("brick11") - stiction::nalgebra::Vector3::new(0.2, 2.15, 0.4)).norm(), 0.0, 1e-12);
}
