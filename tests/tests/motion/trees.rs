//! Centrifugal and Coriolis forces in robots.

use crate::reference::tumble;
use crate::scenes::{ORIGIN, Y, Z, ball, motors, robot};
use crate::trial::{Trial, each, for_all, near, within};
use std::f64::consts::{FRAC_PI_2, PI};
use stiction::nalgebra::{UnitQuaternion, Vector3};
use stiction::{Body, Builder, Connection, ConnectionKind, JointControl, Mass, PrescribedMotion, Shape};
use stiction_tests::{GRAVITY, Run, STEP, axle, joint, link_with_moments, weightless};

/// A hub that turns about z, and a `slider` that starts `radius` from its axis and moves along x.
fn slider_on_hub(mass: f64, radius: f64, damping: f64) -> String {
    let more = format!(
        "<origin xyz='{radius} 0 0'/><limit lower='-10' upper='10' effort='1'/><dynamics damping='{damping}'/>"
    );
    link_with_moments("hub", 10.0 * mass, ORIGIN, [0.01 * mass; 3])
        + &link_with_moments("slider", mass, ORIGIN, [1e-5 * mass; 3])
        + &axle("base", "hub", ORIGIN, Z)
        + &joint("prismatic", "hub", "slider", "1 0 0", &more)
}

/// r = r₀ cosh ωt.
#[test]
fn a_bead_flies_out_along_a_spinning_rod() {
    for_all(each([15.0, 3.0, 14.0, 20.0, 30.0, 60.0], [STEP, 0.001]), |(rate, step)| {
        let rod = robot(&slider_on_hub(0.1, 0.1, 0.0)).with_controller(motors(&[("hub", rate)]));
        let mut trial = Trial::new(Builder::default().with_robot(rod), step);
        trial.advance(2.0 / rate)?;
        let angle = rate * trial.simulation.time();
        let (travel, speed) = trial.joint("robot.slider");
        // The rod takes the first step to start, and the bead grows by ω h in each.
        let offset = rate * step;
        near("its radius", 0.1 + travel, 0.1 * angle.cosh(), 0.01 + 0.85 * offset)?;
        near("its speed", speed, 0.1 * rate * angle.sinh(), 0.01 + 1.12 * offset)
    });
}

/// k x = m ω² (r₀ + x).
#[test]
fn a_spring_bears_the_centrifugal_force() {
    for_all(each([2000.0, 200.0, 700.0, 1400.0, 4000.0], [STEP, 0.001]), |(rpm, step)| {
        let mass = 0.01;
        let radius = 0.05;
        let stiffness = 5000.0;
        let rate = rpm * PI / 30.0;
        let mut centrifuge = robot(&slider_on_hub(mass, radius, 5.0)).with_controller(motors(&[("hub", rate)]));
        centrifuge.dynamics.stiffness = [("slider", stiffness)].into();
        let mut trial = Trial::new(Builder::default().with_robot(centrifuge), step);
        trial.advance(2.0)?;
        let pull = mass * rate * rate;
        near("the stretch", trial.joint("robot.slider").0, radius * pull / (stiffness - pull), 0.039)
    });
}

const GOVERNOR_ARM: f64 = 0.2;

/// Arms that are hinged on the axis stand out from it by cos θ = g / (ω² L).
fn governor_angle(rate: f64) -> f64 {
    (GRAVITY / (rate * rate * GOVERNOR_ARM)).acos()
}

#[test]
fn a_governors_arms_rise_to_their_angle() {
    for_all(each([9.0, 15.0, 40.0, 120.0], [STEP, 0.01]), |(rate, step)| {
        let mut elements = link_with_moments("spindle", 1.0, ORIGIN, [1e-3; 3]) + &axle("base", "spindle", ORIGIN, Z);
        for (name, axis) in [("left", Y), ("right", [0.0, -1.0, 0.0])] {
            elements += &link_with_moments(name, 0.5, [0.0, 0.0, -GOVERNOR_ARM], [1e-4; 3]);
            elements += &axle("spindle", name, ORIGIN, axis);
        }
        let mut governor = robot(&elements).with_controller(motors(&[("spindle", rate)]));
        governor.joints = [("left", 0.3), ("right", 0.3)].into();
        governor.dynamics.damping = [("left", 0.15), ("right", 0.15)].into();
        let mut trial = Trial::new(Builder::default().with_robot(governor), step);
        trial.advance(3.0)?;
        near("the left arm's angle", trial.joint("robot.left").0, governor_angle(rate), 0.01)?;
        near("the right arm's angle", trial.joint("robot.right").0, governor_angle(rate), 0.01)
    });
}

/// The same of free balls on hinges. Nothing damps them, so they start at their angle.
#[test]
fn a_governor_on_closures_holds_its_angle() {
    for_all(each([9.0, 15.0, 40.0, 120.0], [STEP, 0.001]), |(rate, step)| {
        let mut spindle = Body::new("spindle", Shape::Sphere { radius: 0.01 }, Mass::Fixed);
        let mut motion = PrescribedMotion::default();
        motion.velocity.angular.z = rate;
        spindle.motion = Some(motion);
        let mut builder = Builder::default().with_body(spindle);
        let angle = governor_angle(rate);
        for (name, side) in [("left", -1.0), ("right", 1.0)] {
            let center = Vector3::new(side * angle.sin(), 0.0, -angle.cos()) * GOVERNOR_ARM;
            let ball = ball(name, 0.02, 0.5).at(center.into()).moving([0.0, rate * center.x, 0.0], [0.0, 0.0, rate]);
            let hinge = Connection::new(name, ConnectionKind::Hinge { axis: Y.into() }, name, (-center).into());
            builder = builder.with_body(ball).with_connection(hinge.to("spindle"));
        }
        let error = |run: &Run| ((-run.position("left").z / GOVERNOR_ARM).acos() - angle).abs();
        within("the angle's greatest error", Trial::new(builder, step).extremes(3.0, error)?[1], ..=0.02)
    });
}

#[test]
fn a_free_robot_that_waves_keeps_its_center_of_mass() {
    let waves = [(1.1, 0.001), (1.1, 0.002), (1.1, STEP), (1.1, 0.01), (0.3, STEP), (3.0, STEP), (3.0, 0.001)];
    for_all(waves, |(frequency, step)| {
        let limb = |name: &str| link_with_moments(name, 1.0, [0.14, 0.0, 0.0], [0.01; 3]);
        let links = link_with_moments("hull", 4.0, ORIGIN, [0.04, 0.05, 0.06]) + &limb("arm") + &limb("hand");
        let joints = joint("fixed", "base", "hull", "0 0 1", "")
            + &axle("hull", "arm", [0.12, 0.0, 0.0], Z)
            + &axle("arm", "hand", [0.28, 0.0, 0.0], Y);
        let mut control = JointControl::new(200.0, 5.0);
        control.amplitude = 0.75.into();
        control.frequency = frequency.into();
        control.phase = [("arm", -FRAC_PI_2)].into();
        let mut waver = robot(&(links + &joints)).with_controller(control);
        waver.floating = true;

        let center = |run: &Run| {
            let middle = |link: &str| run.position(link) + run.pose(link).rotation * Vector3::x() * 0.14;
            (run.position("robot.hull") * 4.0 + middle("robot.arm") + middle("robot.hand")) / 6.0
        };
        let mut trial = Trial::new(weightless().with_robot(waver), step);
        let start = center(&trial);
        within("its drift", trial.extremes(20.0, |run| (center(run) - start).norm())?[1], ..=0.02)
    });
}

/// Its one joint is fixed or held stiffly. The moments are about those of a quadruped.
#[test]
fn a_stiff_robot_tumbles_as_a_rigid_body() {
    let speeds = [(1.0, STEP), (1.0, 0.001), (0.3, STEP), (2.0, STEP), (5.0, 0.001)];
    let joints = [("fixed", 0.0), ("continuous", 0.0), ("continuous", 0.5)];
    for_all(each(speeds, joints), |((speed, step), (kind, theta))| {
        let moments = Vector3::new(0.17, 0.48, 0.53);
        let spin = Vector3::new(3.0, 6.0, 2.0) * speed;
        let elements = link_with_moments("hull", 14.0, ORIGIN, moments.add_scalar(-1e-3).into())
            + &link_with_moments("limb", 1.0, ORIGIN, [1e-3; 3])
            + &joint("fixed", "base", "hull", "0 0 1", "")
            + &joint(kind, "hull", "limb", "1 0 0", "");
        let mut tumbler = robot(&elements).with_controller(JointControl::new(200.0, 3.0));
        tumbler.floating = true;
        tumbler.velocity.angular = spin;
        let mut builder = weightless().with_robot(tumbler);
        builder.theta = theta;

        let mut trial = Trial::new(builder, step);
        trial.advance(2.0 / speed)?;
        let attitude = UnitQuaternion::from_rotation_matrix(&trial.pose("robot").rotation);
        let error = attitude.angle_to(&tumble(moments, spin, trial.simulation.time()));
        within("its attitude's error in degrees", error.to_degrees(), ..=2.0)?;
        near("its energy", trial.simulation.kinetic_energy(), 0.5 * moments.dot(&spin.component_mul(&spin)), 0.01)
    });
}
