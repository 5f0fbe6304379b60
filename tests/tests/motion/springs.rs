//! Springs have the damping that they are given, up to about 12 Hz at 1/240 s.

use crate::scenes::{ORIGIN, Z, ball, robot};
use crate::trial::{Trial, each, for_all, near, within};
use std::f64::consts::TAU;
use stiction::{Builder, Connection, ConnectionKind, JointControl};
use stiction_tests::{GRAVITY, Run, STEP, axle, link_with_moments};

/// What a spring is.
#[derive(Clone, Copy, Debug)]
enum Spring {
    Drive,
    Joint,
    /// A connection, on which a ball hangs.
    Hanger,
}

impl Spring {
    const ALL: [Self; 3] = [Self::Drive, Self::Joint, Self::Hanger];

    /// With this inertia on it, at rest 0.1 rad or m from its balance.
    fn scene(self, inertia: f64, stiffness: f64, damping: f64) -> Builder {
        let mut rotor =
            robot(&(link_with_moments("rotor", 1.0, ORIGIN, [inertia; 3]) + &axle("base", "rotor", ORIGIN, Z)));
        rotor.joints = 0.1.into();
        match self {
            Self::Drive => {
                let mut control = JointControl::new(stiffness, damping);
                control.target = 0.0.into();
                rotor.controller = Some(control.into());
            }
            Self::Joint => {
                rotor.dynamics.stiffness = stiffness.into();
                rotor.dynamics.damping = damping.into();
            }
            Self::Hanger => {
                let length = Some(2.0 - inertia * GRAVITY / stiffness);
                let mut spring = Connection::new("spring", ConnectionKind::Spring { length }, "ball", ORIGIN);
                spring.to_position = Some([0.0, 0.0, 2.0].into());
                spring.stiffness = Some(stiffness);
                spring.damping = damping;
                let ball = ball("ball", 0.05, inertia).at([0.0, 0.0, 0.1]);
                return Builder::default().with_body(ball).with_connection(spring);
            }
        }
        Builder::default().with_robot(rotor)
    }

    fn displacement(self, run: &Run) -> f64 {
        match self {
            Self::Hanger => run.position("ball").z,
            _ => run.joint("robot.rotor").0,
        }
    }
}

#[test]
fn an_undamped_spring_keeps_its_amplitude_and_its_period() {
    let tones = [(2.0, STEP), (0.5, STEP), (5.0, STEP), (10.0, STEP), (2.0, 0.01), (40.0, 0.001)];
    for_all(each(Spring::ALL, tones), |(spring, (frequency, step))| {
        let mut trial = Trial::new(spring.scene(0.2, 0.2 * (TAU * frequency).powi(2), 0.0), step);
        let period = trial.run.period(9.5 / frequency, |run| spring.displacement(run));
        let [_, amplitude] = trial.extremes(1.0 / frequency, |run| spring.displacement(run))?;
        near("its amplitude after ten periods", amplitude, 0.1, 0.05)?;
        near("its period", period, 1.0 / frequency, 0.01)
    });
}

/// The peaks of a unit inertia fall as exp(−c t / 2). The first gains are those of a humanoid's hip.
#[test]
fn a_ring_down_shows_the_damping_that_was_asked_for() {
    let gains = each([(150.0, 2.0), (150.0, 0.3), (600.0, 2.0)], [0.002, STEP, 0.005, 0.01]);
    for_all(each(gains, Spring::ALL), |(((stiffness, damping), step), spring)| {
        let mut trial = Trial::new(spring.scene(1.0, stiffness, damping), step);
        let path = trial.record(4.0, |run| (run.simulation.time(), spring.displacement(run)))?;
        let is_peak = |three: &&[(f64, f64)]| three[0].1 < three[1].1 && three[1].1 >= three[2].1;
        let peaks: Vec<_> = path.windows(3).filter(is_peak).map(|three| three[1]).collect();
        let first = peaks[0];
        let last = peaks[peaks.len() - 1];
        near("its damping", 2.0 * (first.1 / last.1).ln() / (last.0 - first.0), damping, 0.05)
    });
}

/// A step cannot follow these, and may damp them.
#[test]
fn a_stiff_spring_never_swings_wider() {
    for_all(each(Spring::ALL, [13.0, 20.0, 38.0, 76.0, 120.0, 1000.0]), |(spring, frequency)| {
        let mut trial = Trial::new(spring.scene(0.2, 0.2 * (TAU * frequency).powi(2), 0.0), STEP);
        within("its amplitude", trial.extremes(2.0, |run| spring.displacement(run).abs())?[1], ..=0.102)
    });
}
