//! Distances, collisions, rays and inverse kinematics, with no step.

use std::sync::Arc;
use stiction::nalgebra::{Point3, Vector3};
use stiction::urdf::Description;
use stiction::{
    Body, Builder, Dish, Goal, Ground, Heightfield, InverseKinematics, Mass, Motion, Pose, Robot, Shape, Simulation,
    Thread, pose,
};
use stiction_tests::solids::{hull_wheel, mesh_ring, mesh_wheel};
use stiction_tests::*;

fn shapes() -> Vec<(&'static str, Shape)> {
    vec![
        ("sphere", Shape::Sphere { radius: 0.05 }),
        ("box", Shape::Box { size: [0.1, 0.08, 0.06].into() }),
        ("capsule", Shape::Capsule { radius: 0.03, length: 0.1 }),
        ("cylinder", Shape::Cylinder { radius: 0.04, length: 0.1 }),
        ("hull", hull_wheel(0.05, 0.04, 12)),
        ("mesh", mesh_wheel(0.05, 0.02, 0.04, 12)),
        ("dish", Shape::Dish(Dish::new([0.03, 0.0], [0.06, 0.04], 0.003).unwrap())),
        ("nut", Shape::Thread(Arc::new(Thread::nut(0.048, 0.005, 0.038, 0.0003).unwrap()))),
    ]
}

/// A shape's furthest point along a unit direction, from its dimensions.
fn support(name: &str, direction: Vector3<f64>) -> Vector3<f64> {
    let radial = direction.xy().normalize().push(0.0);
    let up = Vector3::z() * direction.z.signum();
    let best = |points: Vec<Vector3<f64>>| {
        points.into_iter().max_by(|a, b| a.dot(&direction).total_cmp(&b.dot(&direction))).unwrap()
    };
    let ring = |count: u32, radius: f64, phase: f64| {
        best(Vec::from_iter(
            (0..count)
                .map(|corner| (f64::from(corner) + phase) * std::f64::consts::TAU / f64::from(count))
                .map(|angle| Vector3::new(angle.cos(), angle.sin(), 0.0) * radius),
        ))
    };
    match name {
        "sphere" => direction * 0.05,
        "box" => Vector3::new(0.05, 0.04, 0.03).zip_map(&direction, f64::copysign),
        "capsule" => up * 0.05 + direction * 0.03,
        "cylinder" => up * 0.05 + radial * 0.04,
        "hull" | "mesh" => up * 0.02 + ring(12, 0.05, 0.0),
        "dish" => best(vec![radial * 0.03, radial * 0.06 + Vector3::z() * 0.04]) + direction * 0.003,
        // An M48 nut is 75 mm across its flats, which face along x.
        _ => Vector3::z() * 0.019 + up * 0.019 + ring(6, 0.0375 / 0.75_f64.sqrt(), 0.5),
    }
}

/// Puts two shapes' furthest points opposite each other, so that a slab of known width lies between the two.
#[test]
fn every_pair_of_shapes_is_as_far_apart_as_it_was_put() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut failures = Vec::new();
    let floors = [
        ("ground", Shape::Sphere { radius: 1.0 }),
        ("field", Shape::Heightfield(Arc::new(Heightfield::new([2.0; 2], 5, vec![0.0; 25]).unwrap()))),
    ];
    for (first, second) in
        shapes().iter().flat_map(|first| shapes().into_iter().chain(floors.clone()).map(move |second| (first, second)))
    {
        let builder = weightless().with_body(Body::new("a", first.1.clone(), Mass::Total(1.0)));
        let builder = if second.0 == "ground" {
            builder.with_ground(Ground::default())
        } else {
            builder.with_body(Body::new("b", second.1, Mass::Fixed))
        };
        let mut simulation = Simulation::new(builder.build().unwrap());
        let bodies = Vec::from_iter(simulation.model().bodies());
        for gap in [1.5, 0.1, 0.01, 1e-4, 0.0].repeat(6) {
            for (&body, (name, sign)) in bodies
                .iter()
                .zip([(first.0, -1.0), (second.0, 1.0)])
                .filter(|own| !["ground", "field"].contains(&own.1.0))
            {
                let mut placed = pose([0.0; 3], [0; 3].map(|_| 6.0 * random.f64()));
                let point = placed.rotation * support(name, placed.rotation.inverse() * Vector3::z() * sign);
                placed.translation.vector = Vector3::new(0.1, 0.2, if sign < 0.0 { gap } else { 0.0 }) - point;
                simulation.place(body, &placed, &Motion::ZERO).unwrap();
            }
            let found = simulation.distance(&bodies[..1], &bodies[1..]).unwrap();
            let misses = [
                found.distance - gap,
                (found.points[0] - found.points[1]).norm() - gap,
                0.002 * (found.points[0] - Vector3::new(0.1, 0.2, gap)).norm(),
            ];
            if misses.iter().any(|miss| miss.abs() > if gap > 0.0 { 1e-6 } else { 1e-5 }) {
                failures.push(format!(
                    "{} and {} at {gap}: {:.1e} {:.1e} {:.1e}",
                    first.0, second.0, misses[0], misses[1], misses[2]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{} fail:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn distances_reach_into_hollows_across_edges_and_into_overlap() {
    let between = |first: Shape, second: Shape, placed: Pose| {
        let mut body = Body::new("a", first, Mass::Total(1.0));
        body.pose = placed;
        let simulation = Simulation::new(
            weightless().with_body(body).with_body(Body::new("b", second, Mass::Fixed)).build().unwrap(),
        );
        let bodies = Vec::from_iter(simulation.model().bodies());
        simulation.distance(&bodies[..1], &bodies[1..]).unwrap().distance
    };
    let ball = |radius| Shape::Sphere { radius };
    let cube = |size| Shape::Box { size: [size; 3].into() };
    let level = [0.0; 3];
    let tube = || mesh_wheel(0.05, 0.02, 0.04, 4);
    let quarter = std::f64::consts::FRAC_PI_4;
    assert_near!(between(ball(0.01), tube(), pose(level, level)), 0.02 * quarter.cos() - 0.01, 1e-9);
    assert_near!(between(cube(0.02), tube(), pose(level, [0.0, 0.0, quarter])), 0.02 * quarter.cos() - 0.01, 1e-7);
    assert_near!(
        between(
            ball(0.01),
            Shape::Dish(Dish::new([0.05, 0.0], [0.08, 0.05], 0.003).unwrap()),
            pose([0.0, 0.0, 0.02], level)
        ),
        0.007,
        1e-9
    );
    // Two edges at right angles, and two rings that are linked.
    assert_near!(between(tube(), tube(), pose([0.13, 0.0, 0.0], [2.0 * quarter, 0.0, 0.0])), 0.03, 1e-7);
    let linked =
        between(mesh_ring(0.05, 0.01), mesh_ring(0.05, 0.01), pose([0.05, 0.0, 0.0], [2.0 * quarter, 0.0, 0.0]));
    assert!((0.028..=0.0301).contains(&linked), "{linked}");
    for (shape, half) in [
        (ball(0.05), 0.05),
        (cube(0.1), 0.05),
        (Shape::Cylinder { radius: 0.1, length: 0.1 }, 0.05),
        (hull_wheel(0.1, 0.1, 12), 0.05),
        (mesh_wheel(0.1, 0.03, 0.1, 12), 0.05),
    ] {
        assert_near!(between(shape, cube(1.0), pose([0.1, 0.0, 0.5 + half - 0.01], level)), -0.01, 1e-7);
    }
}

const CELL: &str = r#"
[ground]
[[body]]
name = "post"
shape = { type = "box", size = [0.1, 0.1, 1] }
fixed = true
position = [0, 0.45, 0.5]
[[body]]
name = "rod"
shape = { type = "capsule", radius = 0.01, length = 0.3 }
mass = 0.1
position = [2, 0, 1]
[[robot]]
name = "arm"
urdf = "panda"
self_collision = true
joints = { panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8 }
"#;

#[test]
fn the_pairs_that_collide_are_those_whose_distance_is_below_the_margin() {
    let mut run = Run::scene(CELL);
    let model = run.simulation.model().clone();
    let [rod, hand] = ["rod", "arm.panda_hand"].map(|name| model.body(name).unwrap());
    run.simulation.place(rod, &(run.pose("arm.panda_hand") * pose([0.0, 0.0, 0.3], [0.0; 3])), &Motion::ZERO).unwrap();
    run.simulation.attach(rod, hand).unwrap();
    run.simulation.set_joint(model.joint("arm.panda_finger_joint1").unwrap(), 0.04, 0.0).unwrap();
    let joints = model.joints_to(hand);
    let mut moved = run.simulation.clone();
    let mut random = fastrand::Rng::with_seed(2);
    let mut checker = run.simulation.collision_checker(&joints, 0.01).unwrap();
    let mut counts = [0; 3];
    let movers =
        Vec::from_iter(model.bodies_matching("arm").into_iter().filter(|&link| model.body_moves(link)).chain([rod]));
    for _ in 0..200 {
        let positions = Vec::from_iter(
            joints.iter().map(|&joint| model.joint_range(joint)).map(|[low, high]| low + (high - low) * random.f64()),
        );
        joints.iter().zip(&positions).for_each(|(&joint, &position)| moved.set_joint(joint, position, 0.0).unwrap());
        let found = checker.collisions(&positions).unwrap().to_vec();
        assert_eq!(found, moved.collisions(&[], &[], 0.01).unwrap());
        for (&own, other) in
            movers.iter().flat_map(|own| ["post", "ground"].map(|name| (own, model.body(name).unwrap())))
        {
            let is_near = moved.distance(&[own], &[other]).is_some_and(|found| found.distance < 0.01);
            assert_eq!(found.contains(&[own.min(other), own.max(other)]), is_near);
            counts[usize::from(own == rod)] += usize::from(is_near);
        }
        counts[2] += found.iter().filter(|pair| pair.iter().all(|&body| model.body_owner_name(body) == "arm")).count();
    }
    assert!(counts.iter().all(|&count| count > 3), "{counts:?}");
    assert_eq!(run.simulation.state().steps(), 0);
}

#[test]
fn rays_find_the_nearest_of_many_bodies_and_pass_through_those_left_out() {
    let ball = |index: u32| {
        Body::new(format!("ball{index}"), Shape::Sphere { radius: 0.1 }, Mass::Total(1.0)).at([
            f64::from(index % 20),
            0.0,
            1.0 + f64::from(index / 20),
        ])
    };
    let simulation = Simulation::new(
        (0..40).map(ball).fold(Builder::default().with_ground(Ground::default()), Builder::with_body).build().unwrap(),
    );
    let origins = Vec::from_iter((0..21).map(|index| Vector3::new(f64::from(index), 0.06, 5.0)));
    let cast = |direction: f64, excluded: &[_]| {
        simulation.raycast(&origins, &[Vector3::z() * direction; 21], excluded).unwrap()
    };
    let upper = Vec::from_iter(simulation.model().bodies().skip(20).take(20));
    for (excluded, height) in [(&[][..], 2.08), (&upper, 1.08)] {
        for (index, hit) in cast(-3.0, excluded).into_iter().enumerate() {
            assert_near!(hit.unwrap().distance, if index < 20 { 5.0 - height } else { 5.0 }, 1e-12);
        }
    }
    assert!(cast(1.0, &[]).iter().all(Option::is_none));
    assert!(simulation.raycast(&origins[..1], &[Vector3::zeros()], &[]).is_err());
}

/// Of 500 poses that random joint positions give.
fn solved(description: Description, tool: &str) -> usize {
    let start = Simulation::new(Builder::default().with_robot(Robot::new("arm", description)).build().unwrap());
    let model = start.model();
    let mut moved = start.clone();
    let mut random = fastrand::Rng::with_seed(3);
    let (link, joints) = model.body(tool).map(|link| (link, model.joints_to(link))).unwrap();
    let mut pose_at = |positions: &[f64]| {
        joints.iter().zip(positions).for_each(|(&joint, &position)| moved.set_joint(joint, position, 0.0).unwrap());
        moved.pose(link)
    };
    let trial = |_: &usize| {
        let goal = pose_at(&Vec::from_iter(
            joints.iter().map(|&joint| model.joint_range(joint)).map(|[low, high]| low + (high - low) * random.f64()),
        ));
        let Ok(found) = start.inverse_kinematics(&[Goal::new(link, &goal)], &joints, &Default::default()) else {
            return false;
        };
        let miss = goal.inv_mul(&pose_at(&found));
        assert!(miss.translation.vector.norm() <= 1e-4 && (miss.rotation * Point3::new(1.0, 0.0, 0.0)).x > 1.0 - 1e-6);
        true
    };
    (0..500).filter(trial).count()
}

#[test]
fn inverse_kinematics_solves_99_percent_of_the_pandas_poses() {
    let count = solved(stiction_scenario::load_robot("panda", &Default::default()).unwrap(), "arm.panda_hand_tcp");
    assert!(count >= 495, "{count}");
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn inverse_kinematics_solves_99_percent_of_the_ur5s_poses() {
    let path = data_folder().join(crate::reference::reference("ur5")["urdf"].as_str().unwrap());
    let count = solved(Description::from_file(path, &Default::default()).unwrap(), "arm.ee_link");
    assert!(count >= 495, "{count}");
}

#[test]
fn inverse_kinematics_keeps_clear_of_obstacles_if_asked() {
    let mut run = Run::scene(CELL);
    let model = run.simulation.model().clone();
    let [hand, rod] = ["arm.panda_hand", "rod"].map(|name| model.body(name).unwrap());
    let joints = model.joints_to(hand);
    let goal = [Goal::new(hand, &run.pose("arm.panda_hand"))];
    let mut search = InverseKinematics::default();
    // The rod hangs down on the elbow.
    let elbow = run.position("arm.panda_link4") + Vector3::new(-0.03, 0.0, 0.2);
    run.simulation.place(rod, &pose(elbow.into(), [0.0; 3]), &Motion::ZERO).unwrap();
    let collides = |search: &InverseKinematics| {
        let found = run.simulation.inverse_kinematics(&goal, &joints, search).unwrap();
        !run.simulation.collisions(&joints, &found, 0.005).unwrap().is_empty()
    };
    assert!(collides(&search));
    search.clearance = Some(0.005);
    assert!(!collides(&search));
    run.simulation.place(rod, &run.pose("arm.panda_hand"), &Motion::ZERO).unwrap();
    assert!(run.simulation.inverse_kinematics(&goal, &joints, &search).unwrap_err().to_string().contains("\"rod\""));
}

#[test]
fn a_rounded_right_angle_leaves_a_pose_in_reach() {
    let arm = [("base", "a", "rpy='1.5708 0 0'"), ("a", "b", "xyz='0.2 0 0'"), ("b", "c", "xyz='0.2 0 0'")].map(
        |(parent, child, origin)| {
            link(child, 1.0, "0 0 0", 0.01, "")
                + &joint("continuous", parent, child, "0 0 1", &format!("<origin {origin}/>"))
        },
    );
    let text = "[[robot]]\nname = 'r'\nURDF\njoints = { a = 0.5, b = -1, c = 0.5 }\nstart = { link = 'c', position = [0.3, 0, 0], rpy = ['pi/2', 0, 0] }";
    assert_near!(Run::with_urdf(text, &arm.concat()).position("r.c").x, 0.3, 1e-6);
    let askew = text.replace("'pi/2', 0, 0]", "1.56, 0, 0], tolerance = 0.02");
    assert_near!(Run::with_urdf(&askew, &arm.concat()).position("r.c").x, 0.3, 0.02);
}
