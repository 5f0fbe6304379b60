//! What was stored in each format still opens whole. `tests/fixtures/write.py` says how the files were made.

use std::path::PathBuf;
use stiction::{Simulation, State};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

fn fixture(format: u32, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), &format!("fixtures/format-{format}"), name].iter().collect()
}

fn stored(format: u32) -> State {
    State::from_bytes(&std::fs::read(fixture(format, "world.snapshot")).unwrap()).unwrap()
}

fn stored_state() -> State {
    stored(1)
}

fn world_of(format: u32, overrides: &[&str]) -> Simulation {
    Simulation::new(Scenario::load(fixture(format, "world.toml"), &with_overrides(overrides)).unwrap().model)
}

fn world(overrides: &[&str]) -> Simulation {
    world_of(1, overrides)
}

#[test]
fn every_key_keeps_its_meaning() {
    for format in [1, 2] {
        let (run, failed) = run_scenario(fixture(format, "every-key.toml").to_str().unwrap(), &[]);
        assert_eq!(failed, []);
        assert_eq!(run.simulation.state().steps(), 200);
    }
    assert_eq!(run_scenario(fixture(2, "more-keys.toml").to_str().unwrap(), &[]).1, []);
}

#[test]
fn a_snapshot_of_format_1_opens_whole() {
    opens_whole(1);
}

#[test]
fn a_snapshot_of_format_2_opens_whole() {
    opens_whole(2);
    let mut simulation = world_of(2, &[]);
    simulation.restore(&stored(2)).unwrap();
    // The mean of m v²/r over a divided step, of which a turn by 0.21 rad cancels 0.2%.
    let pull = simulation.connection_wrench(simulation.model().connection("sling").unwrap()).linear;
    assert_near!(pull.xy().norm(), 0.5 * 5.0 * 5.0 / 0.1, 1.0);
}

#[test]
fn the_optional_sections_of_format_2_open_whole() {
    let mut run = Run::from_text(&std::fs::read_to_string(fixture(2, "extras.toml")).unwrap(), &LoadOptions::default());
    run.simulation
        .restore(&State::from_bytes(&std::fs::read(fixture(2, "extras.snapshot")).unwrap()).unwrap())
        .unwrap();
    assert_near!(run.advance(0.5).position("ball").z, 0.5 + 20.0 / 400.0, 1e-6);
    let image = run.simulation.render(run.simulation.model().camera("eye").unwrap()).unwrap();
    assert_near!(f64::from(image.depth[40]), 0.55 - 0.1 + 0.8, 1e-5);
    assert_eq!([image.rgb[0], image.rgb[40]], [[0, 255, 0], [0; 3]]);
}

#[test]
fn a_state_of_format_1_is_stored_again_without_loss() {
    let [mut direct, mut again] = [(); 2].map(|()| world(&[]));
    direct.restore(&stored_state()).unwrap();
    again.restore(&State::from_bytes(&stored_state().to_bytes()).unwrap()).unwrap();
    assert!(direct.state() == again.state());
}

fn opens_whole(format: u32) {
    let mut run = Run { simulation: world_of(format, &[]), unconverged: 0, penetration: 0.0 };
    run.simulation.restore(&stored(format)).unwrap();
    let model = run.simulation.model().clone();
    assert_near!(run.simulation.friction(model.body("cube").unwrap()), 0.2, 1e-12);
    // Before any step, the forces can come only from the stored impulses.
    for time in [1.0, 1.5] {
        assert_near!(run.simulation.time(), time, 1e-12);
        assert_near!(run.force("cube").z, 3.0 * GRAVITY, 1e-2);
        assert_near!(run.force("cube").x, -1.0, 1e-2);
        assert_near!(run.reading("imu")[2], GRAVITY, 1e-2);
        assert_near!(run.force("pad").z, GRAVITY, 1e-2);
        assert_near!(run.position("belt").x, 0.1 * time, 1e-9);
        assert_near!(run.velocity("bowl").linear.x, 0.1, 1e-4);
        assert_near!(run.position("lamp").z, 1.0 - GRAVITY / 400.0, 1e-5);
        assert_near!(
            run.simulation.connection_wrench(model.connection("nail").unwrap()).linear.norm(),
            4.0 * GRAVITY,
            1e-2
        );
        assert_near!(run.joint("arm.hinge").0, 0.5, 1e-4);
        assert_near!(run.effort("arm.hinge"), GRAVITY * (0.25 + 0.75 * 0.5) * 0.5_f64.cos(), 1e-2);
        assert_near!(run.position("probe.hand").x, 0.6, 1e-4);
        run.advance(0.5);
    }
}

#[test]
fn a_snapshot_of_another_model_is_refused_by_what_differs() {
    for (change, words) in [
        ("body.cube.mass=5", "of body \"cube\" is 2 there, and 5 here"),
        ("body.cube.name=die\nsensor.imu.body=die", "it has body \"cube\", which this one lacks"),
        ("body.cube.shape.size=[0.11, 0.09, 0.1]", "body \"cube\" has other sizes"),
        ("body.lamp.shape={ type = 'box', size = [0.1, 0.1, 0.1] }", "body \"lamp\" is of another kind"),
        ("robot.arm.arguments.mass=2", "of robot \"arm\" is 2.75 there, and 3.75 here"),
        ("robot.arm.base=floating", "robot \"arm\" is of another kind"),
        ("flexible.pad.cells=[2, 1, 1]", "flexible \"pad\" is of another kind, or has other parts"),
        ("closure.nail.type=weld", "closure \"nail\" is of another kind"),
    ] {
        let refusal = world(&change.lines().collect::<Vec<_>>()).restore(&stored_state()).unwrap_err().to_string();
        assert!(refusal.contains("another model") && refusal.contains(words), "{refusal}");
    }
}

#[test]
fn rounding_and_the_builders_own_choices_make_no_other_model() {
    // Whatever digit they were rounded to, some of these would fall on two sides of it.
    for mass in ["1.0005", "1.00005", "1.000005", "1.0004997", "1.0000005"] {
        let [below, mut above] = ["-", "+"].map(|sign| world(&[&format!("body.cube.mass={mass} {sign} 1e-7")]));
        above.restore(below.state()).unwrap();
    }
    for change in ["robot.arm.convex=false", "robot.arm.self_collision=true", "solver.name=pgs", "body.cube.friction=1"]
    {
        world(&[change]).restore(&stored_state()).unwrap();
    }
}

#[test]
fn a_replayed_load_keeps_the_built_in_files_of_its_own_release() {
    use stiction_urdf::{Disk, Record};
    let mut options = LoadOptions::default();
    options.reading.disk = Disk::recording(Record::default());
    Scenario::load("panda-pick", &options).unwrap();
    let mut record = options.reading.disk.record();
    for text in record.contents.values_mut() {
        *text = String::from_utf8_lossy(text).replace("panda_link3", "elbow").replace("cube", "die").into();
    }
    options.reading.disk = Disk::replaying(record.into());
    let model = Scenario::load("panda-pick", &options).unwrap().model;
    assert!(model.body("die").is_ok() && model.bodies().any(|body| model.body_name(body).ends_with(".elbow")));
}
