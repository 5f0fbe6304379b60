//! Pendulums, ropes, cables and chains.

use crate::scenes::{ORIGIN, Rope, Y, ball, hang, robot};
use crate::trial::{Trial, each, energy, extremes, for_all, near, within};
use std::f64::consts::FRAC_PI_2;
use stiction::nalgebra::Vector3;
use stiction::{Body, Builder, Mass, PairRule, pose};
use stiction_tests::solids::mesh_ring;
use stiction_tests::{GRAVITY, STEP, axle, link_with_moments};

#[test]
fn a_pendulum_keeps_its_amplitude_at_any_theta() {
    let swings = [(0.1, STEP), (0.5, STEP), (2.5, STEP), (0.1, 0.01), (1.5, 0.01)];
    for_all(each(swings, [0.0, 0.25, 0.5]), |((amplitude, step), theta)| {
        let bob = link_with_moments("bob", 1.0, [0.0, 0.0, -0.3], [0.00016; 3]);
        let mut pendulum = robot(&(bob + &axle("base", "bob", ORIGIN, Y)));
        pendulum.joints = amplitude.into();
        let mut builder = Builder::default().with_robot(pendulum);
        builder.theta = theta;
        let mut trial = Trial::new(builder, step);
        for seconds in [18.0, 2.0] {
            near("its amplitude", trial.extremes(seconds, |run| run.joint("robot.bob").0.abs())?[1], amplitude, 0.02)?;
        }
        Ok(())
    });
}

/// It starts level, at zero energy.
#[test]
fn a_pendulum_on_a_closure_keeps_its_energy_at_any_theta() {
    for_all(each([(0.3, STEP), (0.1, STEP), (2.0, STEP), (0.3, 0.01)], [0.0, 0.25, 0.5]), |((length, step), theta)| {
        let bob = ball("bob", 0.02, 1.0).at([length, 0.0, 0.0]);
        let mut builder = hang(Builder::default(), bob, Vector3::zeros(), None);
        builder.theta = theta;
        let [_, error] = Trial::new(builder, step).extremes(20.0, |run| energy(run).abs())?;
        within("its energy's error over m g L", error / (GRAVITY * length), ..=0.05)
    });
}

/// A swing takes 1.5 s, so each half of the run has the whole energy at some time.
#[test]
fn a_nudged_load_on_a_light_rope_keeps_its_energy() {
    let nudges = [(5.0, 0.1, STEP), (0.5, 0.1, STEP), (50.0, 0.1, STEP), (5.0, 1.0, STEP), (5.0, 0.1, 0.01)];
    for_all(
        nudges.into_iter().chain([(0.05, 0.1, STEP), (1.5, 0.01, STEP), (5.0, 0.1, 0.001)]),
        |(load, speed, step)| {
            let mut trial = Trial::new(Rope::cable(0.0).with_load(load, speed), step);
            for _ in 0..2 {
                let [_, most] = trial.extremes(1.5, |run| run.simulation.kinetic_energy())?;
                near("its greatest kinetic energy", most, 0.5 * load * speed * speed, 0.2)?;
            }
            Ok(())
        },
    );
}

/// T = 2π √(L / g) (1 + θ²/16 + 11 θ⁴/3072).
#[test]
fn a_load_on_a_cable_swings_as_a_pendulum() {
    for_all(each([0.5, 2.0, 10.0, 50.0], [0.2_f64, 0.8]), |(load, angle)| {
        let length = 0.5 + Rope::LOAD_RADIUS;
        let stretch = 1.0 + angle.powi(2) / 16.0 + 11.0 * angle.powi(4) / 3072.0;
        let period = std::f64::consts::TAU * (length / GRAVITY).sqrt() * stretch;
        let mut trial = Trial::new(Rope::cable(angle).with_load(load, 0.0), STEP);
        let path = trial.record(1.25 * period, |run| run.position("load"))?;

        within("the cable's greatest length", extremes(path.iter().map(Vector3::norm))[1], ..=length + 1e-4)?;
        let angles: Vec<_> = path.iter().map(|position| position.x.atan2(-position.z)).collect();
        near("the angle to which it returns", extremes(angles[angles.len() / 2..].iter().copied())[1], angle, 0.03)?;
        // It then passes the bottom, where 0.1 of the angle is 1.3% of the time.
        within("its last angle over its first", angles[angles.len() - 1] / angle, -0.1..=0.1)
    });
}

/// It starts level, at zero energy. Only its links' impacts on each other can take any.
#[test]
fn a_falling_rope_gains_no_energy() {
    for_all(each([(20, STEP), (20, 0.002), (10, STEP), (5, 0.01)], [true, false]), |((links, step), collides)| {
        let rope = Rope::level(links);
        let mut rule = PairRule::new("*", "*");
        rule.collide = (!collides).then_some(false);
        let builder = rope.add_to(Builder::default());
        let builder = if collides { builder } else { builder.with_pair(rule) };
        let to_give = 0.5 * (links * links) as f64 * Rope::LINK_MASS * GRAVITY * rope.length;
        let [least, most] = Trial::new(builder, step).extremes(2.0, |run| energy(run) / to_give)?;
        within("its highest energy, of what it has to give", most, ..=0.1)?;
        if collides { Ok(()) } else { within("its lowest energy, of what it has to give", least, -0.1..) }
    });
}

/// The centres of two linked rings are at most 30 mm apart.
#[test]
fn a_chain_of_mesh_rings_holds() {
    for_all([(14, STEP), (8, STEP), (8, 0.008), (5, 0.002)], |(rings, step)| {
        let ring = mesh_ring(0.02, 0.005);
        let mut builder = Builder::default().with_body(Body::new("ring0", ring.clone(), Mass::Fixed));
        for number in 1..=rings {
            let mut body = Body::new(format!("ring{number}"), ring.clone(), Mass::Density(7800.0));
            body.pose = pose([0.028 * f64::from(number), 0.0, 0.0], [FRAC_PI_2 * f64::from(number % 2), 0.0, 0.0]);
            builder.bodies.push(body);
        }
        let last = format!("ring{rings}");
        let [_, reach] = Trial::new(builder, step).extremes(0.5, |run| run.position(&last).norm())?;
        within("its greatest length", reach, ..=0.03 * f64::from(rings) + 0.01)
    });
}
