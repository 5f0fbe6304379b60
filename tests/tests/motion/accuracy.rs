//! The error against an independent integrator falls as `accuracy` is tightened.

use crate::reference::Pendulum;
use crate::scenes::{Y, ball, hang, robot};
use crate::trial::{Trial, Verdict, extremes, for_all, require, within};
use stiction::Builder;
use stiction::nalgebra::{Rotation3, Vector3};
use stiction_tests::{STEP, axle, link_with_moments};

/// Each arm has this length, and at its tip a ball of 1 kg with this radius.
const LENGTH: f64 = 0.3;
const RADIUS: f64 = 0.05;
const MOMENT: f64 = 0.4 * RADIUS * RADIUS;

/// A level pendulum of so many arms, and the names of those.
fn on_joints(arms: usize) -> (Builder, Vec<String>) {
    let mut elements = String::new();
    for arm in 0..arms {
        let (parent, place) = if arm == 0 { ("base".into(), 0.0) } else { (format!("arm{}", arm - 1), LENGTH) };
        elements += &link_with_moments(&format!("arm{arm}"), 1.0, [LENGTH, 0.0, 0.0], [MOMENT; 3]);
        elements += &axle(&parent, &format!("arm{arm}"), [place, 0.0, 0.0], Y);
    }
    (Builder::default().with_robot(robot(&elements)), (0..arms).map(|arm| format!("robot.arm{arm}")).collect())
}

/// The same of free balls, each on a closure at the centre of the last.
fn on_closures(arms: usize) -> (Builder, Vec<String>) {
    let names: Vec<_> = (0..arms).map(|arm| format!("arm{arm}")).collect();
    let mut builder = Builder::default();
    for (arm, name) in names.iter().enumerate() {
        let ball = ball(name, RADIUS, 1.0).at([LENGTH * (arm + 1) as f64, 0.0, 0.0]);
        let before = arm.checked_sub(1).map(|before| names[before].clone());
        builder = hang(builder, ball, Vector3::x() * (LENGTH * arm as f64), before);
    }
    (builder, names)
}

/// The largest error of any arm's angle in a second.
fn error((mut builder, names): (Builder, Vec<String>), accuracy: f64) -> Verdict<f64> {
    builder.accuracy = Some(accuracy);
    let mut reference = Pendulum::new(names.len(), LENGTH, MOMENT);
    let errors = Trial::new(builder, STEP).extremes(1.0, |run| {
        let angles = reference.advance(run.simulation.model().step());
        let errors = names.iter().zip(angles).map(|(name, &angle)| {
            let along = Rotation3::new(Vector3::y() * -angle) * run.pose(name).rotation * Vector3::x();
            along.z.atan2(along.x).abs()
        });
        extremes(errors)[1]
    });
    errors.map(|[_, most]| most).map_err(|why| format!("at {accuracy:e}, {why}"))
}

fn falls_steadily(scene: (Builder, Vec<String>)) -> Verdict {
    let errors = [1e-3, 1e-4, 1e-5, 1e-6].map(|accuracy| error(scene.clone(), accuracy));
    let errors = errors.into_iter().collect::<Verdict<Vec<_>>>()?;
    require(errors.windows(2).all(|pair| pair[1] < 0.5 * pair[0]), &format!("not each halves the last: {errors:?}"))?;
    within("the last error in rad", errors[3], ..=1e-3)
}

#[test]
fn a_pendulum_on_joints_errs_less_with_each_decade_of_accuracy() {
    for_all([2, 3], |arms| falls_steadily(on_joints(arms)));
}

#[test]
fn a_pendulum_on_closures_errs_less_with_each_decade_of_accuracy() {
    for_all([1, 2], |arms| falls_steadily(on_closures(arms)));
}
