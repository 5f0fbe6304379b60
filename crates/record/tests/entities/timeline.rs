//! Episodes, simulations side by side, and the user's own data.

use crate::{Recording, assert_near, built_in, options, step, written};
use re_sdk_types::archetypes::Scalars;
use stiction::nalgebra::Vector3;
use stiction::{Batch, Rollout, Simulation, Trajectories};
use stiction_record::{Recorder, record_rollout};

const BALL: &str = "duration = 1\nstep = 0.01\ntheta = 0.5
body = [{ name = 'ball', shape = { type = 'sphere', radius = 0.1 }, mass = 1, position = [0, 0, 10] }]";

fn height(time: f64, speed: f64) -> f64 {
    10.0 + speed * time - 0.5 * 9.81 * time * time
}

/// Its members are thrown upwards at 0, 1 and 2 m/s.
fn thrown() -> Batch {
    let mut batch = Batch::new(written(BALL).model, 3).unwrap();
    batch.map(|index, member| {
        let ball = member.model().body("ball").unwrap();
        let velocity = stiction::Motion::new(Vector3::z() * index as f64, Vector3::zeros());
        member.place(ball, &member.pose(ball), &velocity).unwrap();
    });
    batch
}

#[test]
fn a_reset_or_a_restore_starts_an_episode_after_the_last() {
    let (recording, _) = Recording::with(&written(BALL), |recorder, simulation| {
        // No step has been taken, so this starts none.
        simulation.reset();
        step(recorder, simulation, 30);
        let later = simulation.state().clone();
        simulation.reset();
        step(recorder, simulation, 10);
        simulation.restore(&later).unwrap();
        step(recorder, simulation, 5);
        simulation.reset();
    });
    assert_near(
        recording.times("poses/position/ball"),
        &(1..=45).map(|step| 0.01 * f64::from(step)).collect::<Vec<_>>(),
    );
    let own_steps = (1..=30).chain(1..=10).chain(31..=35);
    let heights: Vec<_> = own_steps.map(|step| height(0.01 * f64::from(step), 0.0)).collect();
    assert_near(recording.scalars("poses/position/ball").iter().map(|row| row[2]), &heights);
    assert_eq!(recording.scalars("plots/episode").concat(), [1.0, 1.0, 2.0, 2.0, 3.0, 3.0]);
    assert_near(recording.events("begins").iter().map(|event| event.0), &[0.3, 0.4]);
    let frames = recording.vectors("world/bodies/ball", "Transform3D:translation");
    assert!(recording.times("world/bodies/ball").is_sorted_by(|a, b| a < b) && frames.last().unwrap()[0][2] < 9.5);
}

#[test]
fn a_fixed_body_is_recorded_once() {
    let (recording, _) = Recording::run(&built_in("peg-in-hole", &[]), 24);
    assert_eq!((recording.times("world/bodies/socket").len(), recording.times("world/bodies/peg").len()), (1, 7));
}

#[test]
fn members_are_side_by_side_and_keep_their_own_numbers() {
    let mut batch = thrown();
    let recording = Recording::of(|file| {
        let members = [("low", &batch.members()[0]), ("high one", &batch.members()[2])];
        let mut recorder = Recorder::side_by_side(file, &members, &options(&written(BALL)))?;
        for _ in 0..20 {
            batch.step(1);
            for (place, index) in [0, 2].into_iter().enumerate() {
                recorder.record_member(place, &batch.members()[index], batch.report(index))?;
            }
        }
        assert!(recorder.record_member(2, &batch.members()[1], batch.report(1)).is_err());
        assert!(recorder.finish_member(0, &Simulation::new(built_in("panda", &[]).model)).is_err());
        recorder.close()
    });
    let [low, high] = [("low", 0.0), ("high\\ one", 2.0)].map(|(name, speed)| {
        assert_near(recording.last(&format!("members/{name}/poses/position/ball")), &[0.0, 0.0, height(0.2, speed)]);
        Vector3::from(recording.vectors(&format!("members/{name}"), "Transform3D:translation")[0][0])
    });
    assert!((low - high).norm() > 0.2 && low.z == high.z);
}

#[test]
fn a_finished_rollout_is_replayed() {
    let mut batch = thrown();
    let mut rollout = Rollout::new(10);
    let mut trajectories = Trajectories::default();
    rollout.steps_per_tick = 3;
    batch.rollout(&rollout, &mut trajectories).unwrap();
    let options = options(&written(BALL));
    let recording = Recording::of(|file| {
        assert!(
            record_rollout(file, &batch, &trajectories, 3, &[3], &options)
                .unwrap_err()
                .to_string()
                .contains("no member 3")
        );
        assert!(record_rollout(file, &batch, &trajectories, 3, &[1, 1], &options).is_err());
        assert!(record_rollout(file, &batch, &trajectories, 0, &[1], &options).is_err());
        record_rollout(file, &batch, &trajectories, 3, &[2, 1], &options)
    });
    assert_eq!(recording.children("members"), ["1", "2"]);
    let path = "members/2/world/bodies/ball";
    let times = (1..=10).map(|tick| 0.03 * f64::from(tick)).collect::<Vec<_>>();
    assert_near(recording.times(path), &times);
    let heights = recording.vectors(path, "Transform3D:translation").into_iter().map(|frame| frame[0][2]);
    assert_near(heights, &times.iter().map(|&time| height(time, 2.0)).collect::<Vec<_>>());
}

#[test]
fn the_users_data_is_on_the_timeline_and_gets_views() {
    let (recording, _) = Recording::with(&written(BALL), |recorder, simulation| {
        for episode in [1.0, 2.0] {
            step(recorder, simulation, 10);
            simulation.reset();
            recorder.log_number("reward/total", episode).unwrap();
            recorder.log_points("goal", &[Vector3::x() * episode]).unwrap();
            recorder.rerun().unwrap().log("mine", &Scalars::single(-episode)).unwrap();
        }
        recorder.log_warning("<b>plain</b>");
    });
    for path in ["user/reward/total", "user/goal", "mine"] {
        assert_near(recording.times(path), &[0.1, 0.2]);
    }
    assert_eq!(
        [recording.scalars("user/reward/total").concat(), recording.scalars("mine").concat()],
        [[1.0, 2.0], [-1.0, -2.0]]
    );
    assert_eq!(recording.vectors("user/goal", "Points3D:positions"), [[[1.0, 0.0, 0.0]], [[2.0, 0.0, 0.0]]]);
    assert_eq!(recording.events("plain")[0].1, "0.200 s: <b>plain</b>");
    let origins = recording.layout("ViewBlueprint:space_origin");
    assert!(origins.contains(&"/user/reward".into()) && origins.contains(&"/mine".into()));
}

#[test]
fn bad_names_and_points_are_refused_and_events_have_a_bound() {
    let (recording, _) = Recording::with(&written(BALL), |recorder, _| {
        for name in ["", "a//b", &"n".repeat(1025)] {
            assert!(recorder.log_number(name, 0.0).is_err(), "{name}");
        }
        for points in [vec![Vector3::repeat(f64::NAN)], vec![Vector3::repeat(1e39)], vec![Vector3::zeros(); 1_000_001]]
        {
            assert!(recorder.log_points("cloud", &points).is_err());
        }
        (0..1000).for_each(|number| recorder.log_number(&format!("all/{number}"), 0.0).unwrap());
        assert!(recorder.log_points("all/0", &[]).unwrap_err().to_string().contains("both numbers and points"));
        assert!(recorder.log_number("more", 0.0).unwrap_err().to_string().contains("the limit is 1000"));
        (0..2000).for_each(|_| recorder.log_warning("again"));
    });
    assert_eq!((recording.events("again").len(), recording.events("no more").len()), (1000, 1));
}

#[test]
fn a_fixture_is_drawn_where_it_was_placed_and_not_while_it_is_disabled() {
    let scenario = crate::written(
        "duration = 1\nbody = [{ name = 'jig', fixed = true, shape = { type = 'sphere', radius = 1 } }]",
    );
    let (recording, _) = Recording::with(&scenario, |recorder, simulation| {
        let jig = simulation.model().body("jig").unwrap();
        simulation.place(jig, &stiction::pose([2.0, 0.0, 0.0], [0.0; 3]), &stiction::Motion::ZERO).unwrap();
        for is_enabled in [true, false, true] {
            simulation.set_enabled(jig, is_enabled).unwrap();
            step(recorder, simulation, 20);
        }
    });
    let firsts = |component: &'static str| -> Vec<f32> {
        let rows =
            recording.chunks("world/bodies/jig").flat_map(|chunk| chunk.iter_slices::<[f32; 3]>(component.into()));
        rows.map(|row| row[0][0]).collect()
    };
    assert_eq!(firsts("Transform3D:translation"), [0.0, 2.0, 2.0, 2.0]);
    assert!(firsts("Transform3D:scale").ends_with(&[1e-6, 1.0]));
}
