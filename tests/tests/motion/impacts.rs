//! Elastic balls, several of whose impacts fall in one step. Impacts under 0.1 m/s do not bounce.

use crate::scenes::{ball, bouncing, hang, pen};
use crate::trial::{Trial, Verdict, each, extremes, for_all, near, within};
use stiction::nalgebra::Vector3;
use stiction::{Builder, Ground};
use stiction_tests::{GRAVITY, STEP, block, weightless};

const RADIUS: f64 = 0.0125;

/// Runs a row of balls with `gap` between them, of which the first `strikers` come from afar at `speed`.
/// Checks the energy, and that each leaves with its share of that speed.
fn strike_row(masses: &[f64], strikers: usize, [gap, speed, step]: [f64; 3], shares: &[f64]) -> Verdict {
    let mut builder = weightless();
    for (number, &mass) in masses.iter().enumerate() {
        let (lead, velocity) = if number < strikers { (0.074, speed) } else { (0.0, 0.0) };
        let ball = ball(&format!("ball{number}"), RADIUS, mass).moving([velocity, 0.0, 0.0], [0.0; 3]);
        builder.bodies.push(bouncing(ball.at([(2.0 * RADIUS + gap) * number as f64 - lead, 0.0, 0.0]), 1.0));
    }
    let mut trial = Trial::new(builder, step);
    let energy = trial.simulation.kinetic_energy();
    trial.advance(0.5 / speed)?;
    for (number, share) in shares.iter().enumerate() {
        let own = trial.velocity(&format!("ball{number}")).linear.x / speed;
        within(&format!("the share of ball {number}"), own, share - 0.02..=share + 0.02)?;
    }
    near("the energy", trial.simulation.kinetic_energy(), energy, 0.02)
}

#[test]
fn as_many_balls_leave_a_row_as_strike_it() {
    let rows = each([(5, 1), (3, 1), (12, 1), (5, 2)], [0.001, 0.0, 1e-5, 0.01]);
    for_all(
        each(rows, [(1.0, STEP), (0.3, STEP), (6.0, STEP), (1.0, 0.01)]),
        |(((balls, strikers), gap), (speed, step))| {
            let shares: Vec<_> = (0..balls).map(|number| f64::from(number + strikers >= balls)).collect();
            strike_row(&vec![0.06; balls], strikers, [gap, speed, step], &shares)
        },
    );
}

/// Each ball is `ratio` times as heavy as the last. It passes on 2 / (1 + ratio) of its speed, and keeps the rest but one.
#[test]
fn unequal_balls_pass_on_their_speed_one_by_one() {
    for_all(
        each(each([0.3, 0.5, 2.0], [1e-4, 0.001, 0.01]), [1.0, 4.0]),
        |((ratio, gap), speed): ((f64, f64), f64)| {
            let passed = 2.0 / (1.0 + ratio);
            let masses = [0, 1, 2, 3].map(|number| 0.06 * ratio.powi(number));
            let shares = [0, 1, 2, 3].map(|number| passed.powi(number) * if number < 3 { passed - 1.0 } else { 1.0 });
            strike_row(&masses, 1, [gap, speed, STEP], &shares)
        },
    );
}

#[test]
fn the_last_ball_of_a_hanging_cradle_rises_as_high_as_the_first_was() {
    for_all(each(each([0.0, 0.0005], [0.3_f64, 1.0]), [STEP, 0.001]), |((gap, angle), step)| {
        let length = 0.15;
        let mut builder = Builder::default();
        let pivot = |number: u32| Vector3::x() * ((2.0 * RADIUS + gap) * f64::from(number));
        for number in 0..5 {
            let own = if number == 0 { angle } else { 0.0 };
            let center = pivot(number) - Vector3::new(own.sin(), 0.0, own.cos()) * length;
            let ball = bouncing(ball(&format!("ball{number}"), RADIUS, 0.06).at(center.into()), 1.0);
            builder = hang(builder, ball, pivot(number), None);
        }
        // The first strikes at 0.2 s, and the last is back at 0.6 s.
        let mut trial = Trial::new(builder, step);
        trial.advance(0.25)?;
        let swings = trial.record(0.3, |run| {
            [0, 1, 2, 3, 4].map(|number| ((run.position(&format!("ball{number}")) - pivot(number)).x / length).asin())
        })?;
        near("the last one's angle", extremes(swings.iter().map(|angles| angles[4]))[1], angle, 0.03)?;
        let others = swings.iter().flat_map(|angles| &angles[..4]).map(|angle| angle.abs());
        within("the others' greatest angle", extremes(others)[1], ..=0.05 * angle)
    });
}

#[test]
fn a_gas_of_elastic_balls_keeps_its_energy() {
    for_all([(2.0, STEP), (5.0, STEP), (2.0, 0.01), (2.0, 0.001)], |(speed, step)| {
        let mut builder = pen(weightless(), [0.2; 3]);
        let mut dice = fastrand::Rng::with_seed(1);
        for number in 0..18 {
            let position = [number % 3, number / 3 % 3, number / 9].map(|place| 0.06 * f64::from(place - 1));
            let velocity = [(); 3].map(|()| speed * (2.0 * dice.f64() - 1.0));
            let ball = ball(&format!("ball{number}"), 0.02, 0.05 + 0.05 * dice.f64());
            builder.bodies.push(bouncing(ball.at(position).moving(velocity, [0.0; 3]), 1.0));
        }
        let mut trial = Trial::new(builder, step);
        let energy = trial.simulation.kinetic_energy();
        trial.advance(3.0)?;
        let [_, farthest] = extremes((0..18).map(|number| trial.position(&format!("ball{number}")).amax()));
        within("the farthest centre", farthest, ..=0.081)?;
        near("the energy", trial.simulation.kinetic_energy(), energy, 0.02)
    });
}

/// The ground holds the plate, however light that is, so the ball rises to e² of its height.
#[test]
fn a_ball_bounces_on_a_loose_plate_as_on_the_ground() {
    for_all(each(each([10.0, 0.5, 0.02], [1.0, 0.7]), [STEP, 0.001]), |((plate, restitution), step)| {
        let height = 0.5;
        let rest = 0.01 + RADIUS;
        let ball = bouncing(ball("ball", RADIUS, 0.06).at([0.0, 0.0, rest + height]), restitution);
        let plate = block("plate", [0.2, 0.2, 0.01], plate).at([0.0, 0.0, 0.005]);
        let mut trial =
            Trial::new(Builder::default().with_ground(Ground::default()).with_body(plate).with_body(ball), step);
        let fall = (2.0 * height / GRAVITY).sqrt();
        trial.advance(fall)?;
        let heights =
            trial.record(1.5 * restitution * fall, |run| [run.position("ball").z, run.position("plate").z])?;
        let [ball, plate] = [0, 1].map(|body| extremes(heights.iter().map(|both| both[body]))[1]);
        near("the ball's rise", ball - rest, restitution * restitution * height, 0.05)?;
        within("the plate's rise", plate - 0.005, ..=1e-4)
    });
}

#[test]
fn an_elastic_ball_keeps_its_height() {
    for_all(each([0.05, 0.3, 2.0], [STEP, 0.001]), |(height, step)| {
        let ball = bouncing(ball("ball", RADIUS, 0.06).at([0.0, 0.0, RADIUS + height]), 1.0);
        let mut trial = Trial::new(Builder::default().with_ground(Ground::default()).with_body(ball), step);
        let period = 2.0 * (2.0 * height / GRAVITY).sqrt();
        trial.advance(9.5 * period)?;
        near("its tenth rise", trial.extremes(period, |run| run.position("ball").z - RADIUS)?[1], height, 0.05)
    });
}
