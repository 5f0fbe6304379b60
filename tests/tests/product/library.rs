//! What only a Rust program can do: build a world by hand, edit a description, and handle errors.

use stiction::nalgebra::Vector3;
use stiction::urdf::{Description, JointKind, ReadOptions};
use stiction::{
    Body, Builder, Connection, ConnectionKind, Error, Flexible, Force, Ground, Hull, Mass, PairRule, Robot, Sensor,
    SensorKind, Shape, Simulation, Tetrahedra,
};
use stiction_tests::*;

fn arm(joint_name: &str) -> Description {
    let mut arm = urdf(&(link("arm", 1.0, "0 0 0", 0.1, "") + &joint("continuous", "base", "arm", "0 0 1", "")));
    arm.joints[0].name = joint_name.into();
    arm
}

#[test]
fn a_builder_takes_springs_sensors_pairs_and_flexible_bodies() {
    let mut spring = Connection::new("spring", ConnectionKind::Spring { length: Some(1.0) }, "bob", [0.0; 3]);
    (spring.stiffness, spring.damping) = (Some(100.0), 20.0);
    let mut ghost = PairRule::new("bob", "ground");
    ghost.collide = Some(false);
    let corners =
        [Vector3::zeros(), Vector3::x(), Vector3::y(), Vector3::z()].map(|corner| 0.1 * corner.add_scalar(9.0));
    let builder = Builder::default()
        .with_ground(Ground::default())
        .with_body(block("bob", [0.1; 3], 1.0).at([0.0, 0.0, -1.0]))
        .with_connection(spring)
        .with_sensor(Sensor::new("imu", SensorKind::Imu, "bob"))
        .with_pair(ghost)
        .with_flexible(Flexible::new("jelly", Tetrahedra::new(&corners, &[[0, 1, 2, 3]]).unwrap(), 1000.0, 1e6));
    let mut run = Run::new(&builder, Default::default());
    run.advance(3.0);
    assert_near!(run.position("bob").z, -1.0 - GRAVITY / 100.0, 1e-4);
    assert_near!(run.reading("imu")[2], GRAVITY, 1e-3);
    assert_near!(run.force("jelly").z, 1000.0 * 0.001 / 6.0 * GRAVITY, 0.05);
}

#[test]
fn a_step_that_diverges_is_told_from_a_control_law_that_gives_up() {
    let mut simulation = Simulation::new(weightless().with_body(block("cube", [0.1; 3], 1.0)).build().unwrap());
    let cube = simulation.model().body("cube").unwrap();
    assert_eq!(simulation.step_with(|_| Err(Error::new("lost"))).unwrap_err().diverged(), None);
    let blast = Force::new(Vector3::x() * 1e12, Vector3::zeros());
    let error = simulation.step_with(|simulation| simulation.set_load(cube, blast)).unwrap_err();
    assert_eq!(error.diverged().map(|diverged| (diverged.step, &diverged.bodies[0][..])), Some((1, "cube")));
}

#[test]
fn errors_of_files_and_shapes_pass_through_the_question_mark() {
    let read = || -> Result<_, Error> { Ok(Description::from_text("<robot", "cut.urdf", &ReadOptions::default())?) };
    let wrap = || -> Result<_, Error> { Ok(Hull::new(&[])?) };
    assert!(read().unwrap_err().to_string().starts_with("cut.urdf"));
    assert_eq!(wrap().unwrap_err().to_string(), Hull::new(&[]).unwrap_err().to_string());
}

#[test]
fn only_a_name_that_is_near_is_suggested() {
    let model = Builder::default().with_robot(Robot::new("robot", arm("elbow"))).build().unwrap();
    for (name, is_suggested) in [("robot.elbwo", true), ("elbow", true), ("count", false)] {
        let message = model.joint(name).unwrap_err().to_string();
        assert_eq!(message.contains("did you mean \"robot.elbow\""), is_suggested, "{message}");
    }
}

#[test]
fn two_joints_with_one_full_name_are_refused() {
    let builder = Builder::default().with_robot(Robot::new("a", arm("b.c"))).with_robot(Robot::new("a.b", arm("c")));
    let message = builder.build().unwrap_err().to_string();
    assert_eq!(message, "robot \"a.b\": the joint name \"a.b.c\" is used twice, by robot \"a\" too");
}

#[test]
fn a_description_that_was_edited_into_no_tree_is_refused() {
    type Edit = fn(&mut Description);
    let follower =
        link("hand", 1.0, "0 0 0", 0.1, "") + &joint("continuous", "arm", "hand", "0 0 1", "<mimic joint='arm'/>");
    let whole =
        urdf(&(link("arm", 1.0, "0 0 0", 0.1, "") + &joint("continuous", "base", "arm", "0 0 1", "") + &follower));
    let edits: [(Edit, &str); 6] = [
        (|robot| robot.links.clear(), "one link more than joints, not 0 and 2"),
        (|robot| robot.joints[0].parent = 1, "joint \"arm\": its `parent`"),
        (|robot| robot.joints[1].mimic.as_mut().unwrap().leader = 7, "joint \"hand\": its `leader`"),
        (|robot| robot.joints[0].kind = JointKind::Fixed, "joint \"hand\": its `leader`"),
        (|robot| robot.joints[0].range = Some([1.0, -1.0]), "joint \"arm\": its `range`"),
        (|robot| robot.joints[0].kind = JointKind::Spherical, "three in a row"),
    ];
    for (edit, words) in edits {
        let mut description = whole.clone();
        edit(&mut description);
        let message = Builder::default().with_robot(Robot::new("r", description)).build().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_tolerance_that_is_chosen_holds_in_a_heap_too() {
    let mut builder = Builder::default().with_ground(Ground::default());
    for index in 0..144 {
        let place = [index % 6, index / 6 % 6, index / 36].map(|cell| 0.05 + 0.1 * f64::from(cell));
        builder
            .bodies
            .push(Body::new(format!("ball{index}"), Shape::Sphere { radius: 0.05 }, Mass::Total(1.0)).at(place));
    }
    let in_force = |builder: &Builder| Simulation::new(builder.build().unwrap()).step().unwrap().tolerance;
    assert_eq!(in_force(&builder), 1e-4);
    builder.solver.tolerance = 1e-7;
    assert_eq!(in_force(&builder), 1e-7);
    builder.solver.granular_tolerance = Some(1e-3);
    assert_eq!(in_force(&builder), 1e-3);
}
