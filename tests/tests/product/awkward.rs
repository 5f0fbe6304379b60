//! Starts that no careful user would write. Each must recover calmly, or say who is in trouble.

use std::sync::Arc;
use stiction::{Body, Builder, Dish, Ground, Hull, Mass, Method, Pose, Shape, Thread, TriangleMesh};
use stiction_tests::{Run, STEP, assert_near, block, joint, link, slab, weightless};

/// One of each kind, about 6 cm across.
fn shapes() -> Vec<(&'static str, Shape)> {
    let dish = Shape::Dish(Dish::new([0.02, 0.0], [0.04, 0.02], 0.002).unwrap());
    let bowl = dish.surface(16).unwrap();
    let cylinder = Shape::Cylinder { radius: 0.03, length: 0.04 };
    vec![
        ("sphere", Shape::Sphere { radius: 0.03 }),
        ("box", Shape::Box { size: [0.06, 0.05, 0.04].into() }),
        ("capsule", Shape::Capsule { radius: 0.02, length: 0.03 }),
        ("hull", Shape::Hull(Arc::new(Hull::new(&cylinder.surface(7).unwrap().vertices).unwrap()))),
        ("cylinder", cylinder),
        ("dish", dish),
        ("mesh", Shape::Mesh(Arc::new(TriangleMesh::new(&bowl.vertices, &bowl.triangles).unwrap()))),
        ("nut", Shape::Thread(Arc::new(Thread::nut(0.03, 0.005, 0.02, 1e-4).unwrap()))),
        ("bolt", Shape::Thread(Arc::new(Thread::bolt(0.03, 0.005, 0.04).unwrap()))),
    ]
}

/// Steps on, and returns the highest speed of any body's points within 5 cm of its origin, and the last overlap.
fn watch(run: &mut Run, seconds: f64) -> (f64, f64) {
    let (mut fastest, mut overlap): (f64, f64) = (0.0, 0.0);
    for _ in 0..(seconds / STEP) as usize {
        let report = run.step();
        assert!(report.penetration == 0.0 || report.deepest.is_some());
        let velocities = run.simulation.model().bodies().map(|body| run.simulation.velocity(body));
        fastest = velocities.fold(fastest, |most, own| most.max(own.linear.norm() + 0.05 * own.angular.norm()));
        overlap = report.penetration;
    }
    (fastest, overlap)
}

#[test]
fn coincident_bodies_part_without_an_explosion() {
    let mut failures = Vec::new();
    for (index, (first, own)) in shapes().into_iter().enumerate() {
        // A nut at its bolt's origin is screwed on.
        for (second, other) in shapes().into_iter().skip(index).filter(|(second, _)| [first, second] != ["nut", "bolt"])
        {
            let bodies = [Body::new("a", own.clone(), Mass::Total(1.0)), Body::new("b", other, Mass::Total(0.01))];
            let mut run = Run::new(&bodies.into_iter().fold(weightless(), Builder::with_body), Method::Auto);
            let (fastest, overlap) = watch(&mut run, 2.0);

            let has_moved = (run.position("a") - run.position("b")).norm() > 1e-3;
            // Concave shapes can be locked in each other, and are then named in every report, or in a warning.
            let must_part = index < 5 && ["sphere", "box", "capsule", "hull", "cylinder"].contains(&second);

            if fastest > 0.2
                || (overlap > 1e-5 && must_part)
                || (overlap < 1e-5 && !has_moved && !run.warns(&["\"a\" and \"b\""]))
            {
                failures.push(format!("{first} and {second}: {fastest} m/s, {overlap} m"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn a_heap_of_coincident_cubes_is_not_thrown() {
    let cubes = (0..8).map(|number| block(&format!("cube{number}"), [0.05; 3], 0.1).at([0.0, 0.0, 0.025]));
    let mut run =
        Run::new(&cubes.fold(Builder::default().with_ground(Ground::default()), Builder::with_body), Method::Auto);
    // At worst they make a tower, and its top falls.
    let (fastest, overlap) = watch(&mut run, 8.0);
    assert!(fastest < 3.0 && overlap < 1e-5, "{fastest} m/s, {overlap} m");
}

#[test]
fn a_body_deep_in_the_ground_rises_without_a_jump() {
    for (name, shape) in shapes() {
        let body = Body::new("body", shape, Mass::Total(1.0)).at([0.0, 0.0, -0.1]);
        let mut run = Run::new(&Builder::default().with_ground(Ground::default()).with_body(body), Method::Auto);
        let (fastest, _) = watch(&mut run, 2.0);
        let (_, overlap) = watch(&mut run, 2.0);
        assert!(fastest < 0.06 && overlap < 1e-5, "{name}: {fastest} m/s, {overlap} m");
    }
}

#[test]
fn faces_that_touch_exactly_stay_at_rest() {
    for (name, shape) in shapes() {
        let lowest = shape.surface(64).unwrap().vertices.iter().fold(0.0, |least: f64, vertex| least.min(vertex.z));
        let body = Body::new("body", shape, Mass::Total(1.0)).at([0.0, 0.0, -lowest]);
        let table = slab("table", [0.25, 0.25, 0.125]).at([0.0, 0.0, -0.0625]);
        let mut run = Run::new(&Builder::default().with_body(table).with_body(body), Method::Auto);
        let (fastest, overlap) = watch(&mut run, 1.0);
        assert!(fastest < 1e-5 && overlap < 1e-6 && run.unconverged == 0, "{name}: {fastest} m/s, {overlap} m");
    }
}

#[test]
fn a_cube_that_fills_its_box_exactly_weighs_on_its_floor() {
    let mut builder = Builder::default().with_body(block("cube", [0.125; 3], 2.0));
    for (axis, sign) in (0..6).map(|side| (side % 3, if side < 3 { -1.0 } else { 1.0 })) {
        let mut wall = slab(&format!("wall{axis}{sign}"), [0.125; 3]);
        wall.pose.translation.vector[axis] = 0.125 * sign;
        builder = builder.with_body(wall);
    }
    let mut run = Run::new(&builder, Method::Auto);
    assert!(watch(&mut run, 1.0).0 < 1e-5 && run.unconverged == 0);
    assert!(run.simulation.contacts().all(|contact| contact.force.norm() < 20.0));
}

const VICE: &str = "[[body]]\nname = 'wall'\nshape = { type = 'box', size = [0.1, 1, 1] }\nfixed = true\nposition = [0.08, 0, 0]\n[ground]\n";

#[test]
fn a_part_between_a_strong_drive_and_a_wall_bears_its_effort() {
    for shape in ["{ type = 'box', size = [0.06, 0.06, 0.06] }", "{ type = 'sphere', radius = 0.03 }"] {
        let ram = link("ram", 5.0, "0 0 0", 0.01, &stiction_tests::collision_box("0.1 0.2 0.2", "0 0 0"))
            + &joint("prismatic", "base", "ram", "1 0 0", "<limit lower='0' upper='1' effort='1e5'/>");
        let scene = format!(
            "{VICE}[[body]]\nname = 'part'\nshape = {shape}\nmass = 0.01\nposition = [0, 0, 0.03]\n\
             [[robot]]\nname = 'press'\nURDF\nposition = [-0.1, 0, 0.105]\ncontroller = {{ type = 'velocity', target = 0.1 }}"
        );
        let mut run = Run::with_urdf(&scene, &ram);
        let (fastest, overlap) = watch(&mut run, 1.0);
        assert!(fastest < 0.2 && overlap < 1e-5, "{shape}: {fastest} m/s, {overlap} m");
        assert_near!(run.force("wall").x, 1e5, 100.0);
    }
}

#[test]
fn a_part_that_an_irresistible_body_crushes_is_reported_and_not_shot() {
    for shape in ["{ type = 'box', size = [0.06, 0.06, 0.06] }", "{ type = 'sphere', radius = 0.03 }"] {
        for tilt in [0.0, 0.01] {
            let mut run = Run::scene(&format!(
                "{VICE}[[body]]\nname = 'part'\nshape = {shape}\nmass = 0.01\nposition = [0, 0, 0.03]\n\
                 [[body]]\nname = 'ram'\nshape = {{ type = 'box', size = [0.1, 1, 1] }}\nposition = [-0.09, 0, 0]\n\
                 rpy = [0, 0, {tilt}]\nmotion = {{ velocity = [0.05, 0, 0] }}"
            ));
            let (fastest, overlap) = watch(&mut run, 0.5);
            assert!(fastest < 0.5, "{shape}, tilt {tilt}: {fastest} m/s");
            // The ram has gone 15 mm too far, less what the part has gained by sliding along the wedge.
            assert!(
                overlap > 0.49 * (0.015 - tilt * run.position("part").y.abs()),
                "{shape}, tilt {tilt}: {overlap} m"
            );
            let deepest = run.step().deepest.unwrap();
            assert!(deepest.contains(&run.simulation.model().body("part").unwrap()));
        }
    }
}

#[test]
fn closures_that_disagree_hold_a_body_midway() {
    let pin = |name: &str, x: f64| {
        format!("[[closure]]\nname = '{name}'\ntype = 'point'\nbody = 'bob'\nto_position = [{x}, 0, 0]\n")
    };
    let bob = "[[body]]\nname = 'bob'\nshape = { type = 'sphere', radius = 0.02 }\nmass = 1\n";
    let mut run = Run::scene(&format!("{bob}{}{}", pin("left", -0.01), pin("right", 0.05)));
    let (fastest, _) = watch(&mut run, 2.0);
    assert!(
        fastest < 0.1 && (-0.01..0.05).contains(&run.position("bob").x),
        "{fastest} m/s, at {}",
        run.position("bob")
    );
}

#[test]
fn a_closure_that_pulls_a_body_into_a_wall_does_not_throw_it() {
    let mut run = Run::scene(&format!(
        "{VICE}[[body]]\nname = 'part'\nshape = {{ type = 'sphere', radius = 0.03 }}\nmass = 0.1\nposition = [0, 0, 0.2]\n\
         [[closure]]\nname = 'rope'\ntype = 'point'\nbody = 'part'\nto_position = [0.05, 0, 0.2]"
    ));
    let (fastest, _) = watch(&mut run, 2.0);
    assert!(fastest < 0.1, "{fastest} m/s");
}

#[test]
fn a_mimic_joint_whose_range_contradicts_its_leader_stays_calm() {
    let arm =
        |name: &str, more: &str| link(name, 1.0, "0.1 0 0", 0.01, "") + &joint("revolute", "base", name, "0 0 1", more);
    let elements = arm("leader", "<limit lower='0' upper='1'/>")
        + &arm("follower", "<limit lower='2' upper='3'/><mimic joint='leader'/>");
    let mut run = Run::with_urdf("[[robot]]\nname = 'pair'\nURDF", &elements);
    for _ in 0..480 {
        run.step();
        assert!(run.joint("pair.leader").1.abs().max(run.joint("pair.follower").1.abs()) < 1.0);
    }
}

#[test]
fn a_joint_that_is_put_outside_its_limits_comes_back_gently() {
    let arm = link("arm", 1.0, "0.3 0 0", 0.01, "")
        + &joint("revolute", "base", "arm", "0 0 1", "<limit lower='-1' upper='1'/>");
    let mut run = Run::with_urdf("[[robot]]\nname = 'robot'\nURDF", &arm);
    let joint = run.simulation.model().joint("robot.arm").unwrap();
    run.simulation.set_joint(joint, 2.5, 3.0).unwrap();
    for _ in 0..960 {
        run.step();
        assert!(run.joint("robot.arm").1.abs() < 0.501);
    }
    assert!(run.joint("robot.arm").0.abs() <= 1.0 + 1e-6 && run.unconverged == 0);
}

#[test]
fn three_kilometres_out_every_shape_lands_as_it_does_at_the_origin() {
    for (name, shape) in shapes() {
        let ends = [0.0, 3000.0].map(|far| {
            let mut body = Body::new("body", shape.clone(), Mass::Total(1.0));
            body.pose = Pose::translation(far, -far, far) * stiction::pose([0.0, 0.0, 0.06], [0.2, 0.1, 0.0]);
            let table = slab("table", [1.0, 1.0, 0.1]).at([far, -far, far - 0.05]);
            let mut run = Run::new(&Builder::default().with_body(table).with_body(body), Method::Auto);
            run.advance(0.3);
            assert!(run.unconverged == 0 && run.penetration < 1e-4, "{name}");
            run.position("body") - run.position("table")
        });
        assert!((ends[0] - ends[1]).norm() < 1e-5, "{name}: {ends:?}");
    }
}
