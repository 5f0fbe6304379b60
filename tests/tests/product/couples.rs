//! Rolling and torsional friction against their closed forms, on every solver.

use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_tests::*;

const MASS: f64 = 0.5;
const RADIUS: f64 = 0.05;
const TORSIONAL: f64 = 0.002;
const ROLLING: f64 = 0.001;

fn with_couple(mut body: Body) -> Body {
    (body.rolling_friction, body.torsional_friction) = (ROLLING, TORSIONAL);
    body
}

fn ball() -> Body {
    with_couple(Body::new("body", Shape::Sphere { radius: RADIUS }, Mass::Total(MASS)).at([0.0, 0.0, RADIUS]))
}

fn on_ground(body: Body) -> Builder {
    Builder::default().with_ground(Ground::default()).with_body(body)
}

/// No solver is excused. Each is asked for the accuracy that a threshold needs.
fn on_all(builder: &Builder, experiment: impl Fn(&mut Run)) {
    for &method in Method::PRODUCTION {
        let mut builder = builder.clone();
        builder.solver = SolverSettings::new(method);
        (builder.solver.tolerance, builder.solver.max_iterations) = (1e-9, Some(5000));
        let mut run = Run { simulation: Simulation::new(builder.build().unwrap()), unconverged: 0, penetration: 0.0 };
        println!("{}", method.name());
        experiment(&mut run);
        assert_eq!(run.unconverged, 0);
    }
}

/// Runs on, and returns how far the body ever was from its height.
fn lift(run: &mut Run, seconds: f64) -> f64 {
    let height = run.position("body").z;
    (0..(seconds / STEP) as usize).map(|_| (run.advance(STEP).position("body").z - height).abs()).fold(0.0, f64::max)
}

#[test]
fn a_ball_stops_where_its_rolling_friction_says_and_never_lifts() {
    let speed = 0.5;
    on_all(&on_ground(ball().moving([speed, 0.0, 0.0], [0.0, speed / RADIUS, 0.0])), |run| {
        assert!(lift(run, 4.0) < 1e-9);
        assert_near!(
            run.position("body").x,
            0.7 * speed * speed * RADIUS / (ROLLING * GRAVITY) - 0.5 * speed * STEP,
            1e-5
        );
        assert_near!(run.velocity("body").angular.norm(), 0.0, 1e-7);
    });
}

#[test]
fn a_lying_cylinder_stops_however_many_points_it_has() {
    let (speed, length) = (0.2, 0.1);
    let mut can = with_couple(Body::new("body", Shape::Cylinder { radius: RADIUS, length }, Mass::Total(MASS)));
    can.pose = pose([0.0, 0.0, RADIUS], [std::f64::consts::FRAC_PI_2, 0.0, 0.0]);
    on_all(&on_ground(can.moving([speed, 0.0, 0.0], [0.0, speed / RADIUS, 0.0])), |run| {
        assert!(lift(run, 2.0) < 1e-8);
        assert_near!(
            run.position("body").x,
            0.75 * speed * speed * RADIUS / (ROLLING * GRAVITY) - 0.5 * speed * STEP,
            1e-5
        );
    });
}

#[test]
fn a_ball_rests_on_a_slope_up_to_its_threshold() {
    for share in [0.999, 1.001] {
        let mut builder = on_ground(ball());
        let angle = (share * ROLLING / RADIUS).atan();
        builder.gravity = Vector3::new(angle.sin(), 0.0, -angle.cos()) * GRAVITY;
        let acceleration = (GRAVITY * (angle.sin() - ROLLING / RADIUS * angle.cos()) / 1.4).max(0.0);
        on_all(&builder, |run| assert_near!(run.advance(2.0).velocity("body").linear.x, 2.0 * acceleration, 1e-7));
    }
}

#[test]
fn a_ball_spins_down_at_a_steady_torque_which_is_reported() {
    let spin = 30.0;
    let inertia = 0.4 * MASS * RADIUS * RADIUS;
    let torque = TORSIONAL * MASS * GRAVITY;
    on_all(&on_ground(ball().moving([0.0; 3], [0.0, 0.0, spin])), |run| {
        assert!(lift(run, 1.0) < 1e-9);
        assert_near!(run.velocity("body").angular.z, spin - torque / inertia, 1e-5);
        let body = run.simulation.model().body("body").unwrap();
        assert_near!(run.simulation.contact_wrench(body).angular.z, -torque, 1e-8);
        assert_near!(run.simulation.contacts().map(|contact| contact.torque.z).sum(), -torque, 1e-8);
        assert_near!(run.advance(spin * inertia / torque - 1.0 + STEP).velocity("body").angular.z, 0.0, 1e-7);
    });
}

#[test]
fn a_pinched_ball_holds_a_torque_up_to_both_pads_bounds() {
    let force = 10.0;
    let inertia = 0.4 * MASS * RADIUS * RADIUS;
    let pad = |name: &str, side: f64| {
        link(name, 0.1, "0 0 0", 1e-4, &collision_box("0.04 0.01 0.04", &format!("0 {} 0.05", 0.055 * side)))
            + &joint("prismatic", "base", name, &format!("0 {} 0", -side), "")
    };
    for share in [0.999, 1.001] {
        let mut held = ball();
        held.torque.y = share * 2.0 * TORSIONAL * force;
        let hand = Robot::new("hand", urdf(&(pad("left", 1.0) + &pad("right", -1.0))));
        on_all(&weightless().with_robot(hand).with_body(held), |run| {
            for joint in run.simulation.model().joints() {
                let mut drive = Drive::default();
                drive.feedforward = force;
                run.simulation.set_drive(joint, drive).unwrap();
            }
            let acceleration = (share - 1.0_f64).max(0.0) * 2.0 * TORSIONAL * force / inertia;
            assert_near!(run.advance(1.0).velocity("body").angular.y, acceleration, 1e-5);
        });
    }
}

#[test]
fn on_a_face_the_couple_adds_to_what_the_points_give() {
    let side = 0.1;
    let weight = MASS * GRAVITY;
    let cube = || with_couple(block("body", [side; 3], MASS).at([0.0, 0.0, 0.5 * side]));
    let twisting = (0.8 * side / 2.0_f64.sqrt() + TORSIONAL) * weight;
    on_all(&on_ground(cube().moving([0.0; 3], [0.0, 0.0, 20.0])), |run| {
        let spin = run.advance(STEP).velocity("body").angular.z;
        let slowing = (spin - run.advance(6.0 * STEP).velocity("body").angular.z) / (6.0 * STEP);
        assert_near!(slowing * MASS * side * side / 6.0 / twisting, 1.0, 2e-3);
    });
    for (share, tips) in [(0.995, false), (1.005, true)] {
        let mut pushed = cube();
        pushed.torque.y = share * (0.5 * side + ROLLING) * weight;
        on_all(&on_ground(pushed), |run| assert_eq!(run.advance(0.1).velocity("body").angular.y.abs() > 1e-6, tips));
    }
}

#[test]
fn a_turntable_takes_a_ball_on_its_axis_along() {
    let mut table = slab("table", [0.4, 0.4, 0.1]).at([0.0, 0.0, -0.05]);
    let mut motion = PrescribedMotion::default();
    motion.velocity.angular.z = 2.0;
    table.motion = Some(motion);
    let acceleration = TORSIONAL * GRAVITY / (0.4 * RADIUS * RADIUS);
    on_all(&Builder::default().with_body(table).with_body(ball()), |run| {
        assert_near!(run.advance(0.05).velocity("body").angular.z, 0.05 * acceleration, 1e-5);
        assert_near!(run.advance(0.2).velocity("body").angular.z, 2.0, 1e-6);
    });
}

#[test]
fn a_bounce_brakes_a_spin_by_its_whole_impulse() {
    let mut builder = on_ground(ball().at([0.0, 0.0, RADIUS + 0.001]).moving([0.0, 0.0, -1.0], [0.0, 0.0, 30.0]));
    (builder.gravity, builder.bodies[0].restitution) = (Vector3::zeros(), 0.5);
    on_all(&builder, |run| {
        let velocity = run.advance(0.05).velocity("body");
        assert_near!(velocity.linear.z, 0.5, 1e-6);
        assert_near!(velocity.angular.z, 30.0 - TORSIONAL * 1.5 / (0.4 * RADIUS * RADIUS), 1e-5);
    });
}

#[test]
fn a_part_that_is_pinched_off_its_centre_holds_with_a_few_millimetres() {
    let pad = |name: &str, side: f64| {
        link(name, 0.05, "0 0 0", 1e-5, &collision_box("0.02 0.01 0.02", &format!("0 {} 0", 0.023 * side)))
            + &joint("prismatic", "base", name, &format!("0 {} 0", -side), "")
    };
    for (length, holds) in [(0.0, false), (0.003, true)] {
        let mut run = Run::with_urdf(
            &format!(
                "[[robot]]\nname = 'hand'\nURDF\ncontroller = {{ stiffness = 4000, damping = 50, target = 0.01 }}\n\
                 materials = {{ '*t' = {{ torsional_friction = {length} }} }}\n\
                 [[body]]\nname = 'part'\nmass = 0.066\n\
                 shapes = [{{ type = 'sphere', radius = 0.018 }}, {{ type = 'sphere', radius = 0.018, position = [0.06, 0, 0] }}]"
            ),
            &(pad("left", 1.0) + &pad("right", -1.0)),
        );
        let swing = (0..480).map(|_| run.advance(STEP).pose("part").rotation.angle()).fold(0.0, f64::max);
        assert!(if holds { swing < 1e-6 } else { swing > 1.0 } && run.unconverged == 0, "{swing}");
    }
}

#[test]
fn a_heap_of_balls_on_a_plane_keeps_its_slope_only_with_rolling_friction() {
    let height = |length: f64| {
        let mut run = Run::scene(&format!(
            "[ground]\n[[body]]\nname = 'ball'\ncount = 300\nshape = {{ type = 'sphere', radius = 0.01 }}\ndensity = 1000\n\
             rolling_friction = {length}\ntorsional_friction = {length}\nfill = {{ size = [0.14, 0.14] }}"
        ));
        run.advance(2.5);
        let top = (0..300).map(|index| run.position(&format!("ball{index}")).z).fold(0.0, f64::max);
        (top, (0..300).map(|index| run.velocity(&format!("ball{index}")).linear.norm()).fold(0.0, f64::max))
    };
    let ((flat, _), (heaped, speed)) = (height(0.0), height(0.004));
    assert!(flat < 0.03 && heaped > 0.08 && speed < 0.01, "{flat}, {heaped}, {speed}");
}

#[test]
fn a_snapshot_keeps_the_couples_and_the_run_repeats() {
    let model = on_ground(ball().moving([0.3, 0.0, 0.0], [1.0, 2.0, 9.0])).build().unwrap();
    let mut run = Run { simulation: Simulation::new(model), unconverged: 0, penetration: 0.0 };
    let stored = State::from_bytes(&run.advance(0.1).simulation.state().to_bytes()).unwrap();
    assert_eq!(&stored, run.simulation.state());
    let end = run.advance(0.1).simulation.state().clone();
    run.simulation.restore(&stored).unwrap();
    assert_eq!(run.advance(0.1).simulation.state(), &end);
}

#[test]
fn a_solver_of_the_laboratory_says_that_it_has_no_couples() {
    let builder = on_ground(ball().moving([0.0; 3], [0.0, 0.0, 30.0]));
    for &method in Method::ALL.iter().filter(|method| !Method::PRODUCTION.contains(method)) {
        let mut run = Run::new(&builder, method);
        assert!(run.warns(&[method.name(), "no rolling or torsional friction"]));
        assert_eq!(run.advance(10.0 * STEP).unconverged, 10, "{}", method.name());
        assert_near!(run.velocity("body").angular.z, 30.0, 1e-9);
    }
}
