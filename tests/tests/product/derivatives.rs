//! A step's Jacobians and a rollout's gradient, against physics and against central differences.

use stiction::nalgebra::{DVector, Rotation3, Vector3};
use stiction::{
    Batch, Builder, CommandMode, Cotangents, DerivativeFlags, Differentiation, Force, Gradient, Ground, JointId, Pose,
    Rollout, Simulation, Trajectories,
};
use stiction_tests::random::slopes::{AGREEMENT, KINDS, REFERENCES, Tally, compare, error, scene, survey};
use stiction_tests::{GRAVITY, Run, STEP, assert_near, block};

fn options(smoothing: f64, literal: bool) -> Differentiation {
    let mut options = Differentiation::default();
    (options.smoothing, options.literal) = (smoothing, literal);
    options
}

fn from_text(text: &str, tolerance: f64) -> Simulation {
    Run::scene(&format!("solver = {{ tolerance = {tolerance:e} }}\n{text}")).simulation
}

/// A box of 0.5 kg on a floor, with this velocity and spin about z.
fn puck(speed: f64, spin: f64) -> Simulation {
    let puck = block("puck", [0.1, 0.1, 0.02], 0.5).at([0.0, 0.0, 0.01]).moving([speed, 0.0, 0.0], [0.0, 0.0, spin]);
    let mut simulation = Simulation::new(
        Builder::default().with_ground(Ground::new(1.0)).with_body(puck.with_friction(0.09)).build().unwrap(),
    );
    simulation.step().unwrap();
    simulation
}

#[test]
fn the_steps_of_random_scenes_of_each_kind_match_central_differences_unless_they_are_flagged() {
    let mut all = Tally::default();
    for kind in KINDS {
        let before = all;
        (0..6).for_each(|seed| survey(kind, (seed, 1e-10), 12, &mut all, |_, _, _| ()));
        assert!(all.wrong - before.wrong <= 4, "{kind}: {all:?} after {before:?}");
    }
    assert!(100 * all.wrong <= all.steps - all.flagged && 20 * all.flagged_by_default < all.steps, "{all:?}");
    assert!(10 * all.flagged < all.steps && 20 * all.divided > all.steps, "{all:?}");
}

const BALL: &str = "[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.05 }\nmass = 1\n";
const DOG: &str = "[ground]\n[[robot]]\nname = 'dog'\nurdf = 'laikago'\nbase = 'floating'\nposition = [0, 0, 0.56]\nrpy = [0.1, 0.05, 0]\n";
const ARM: &str = "[[robot]]\nname = 'arm'\nurdf = 'panda'\njoints = { panda_joint2 = -0.4, panda_joint4 = -2.2, panda_joint6 = 1.8, panda_finger_joint1 = 0.02 }\n";

/// What the random scenes lack.
fn features() -> Vec<(&'static str, String)> {
    let hand = "[robot.controller]\ntype = 'cartesian_impedance'\nlink = 'panda_hand_tcp'\nstiffness = 800\ndamping = [60, 60, 60, 3, 3, 3]\nposture_stiffness = 10\n";
    vec![
        (
            "a prescribed table",
            format!(
                "{BALL}position = [0.1, 0, 0.1]\n[[body]]\nname = 'table'\nshape = {{ type = 'box', size = [2, 2, 0.1] }}\nmotion = {{ velocity = [0.2, 0, 0.1], angular_velocity = [0.1, 0, 1] }}"
            ),
        ),
        (
            "a compliant floor",
            format!(
                "[ground]\n{BALL}position = [0, 0, 0.06]\nvelocity = [1, 0, 0]\n[[pair]]\nbetween = ['ground', 'ball']\nstiffness = 2000\ndamping = 10"
            ),
        ),
        (
            "a stiff spring",
            format!(
                "{BALL}velocity = [1, 0.5, 0]\n[[spring]]\nname = 'own'\nbody = 'ball'\nposition = [0.03, 0, 0]\nto_position = [0, 0, 1]\nstiffness = 3e4"
            ),
        ),
        (
            "a damped weld",
            format!(
                "{BALL}velocity = [1, 0.5, 0]\nangular_velocity = [1, 2, 3]\n[[closure]]\nname = 'own'\ntype = 'weld'\nbody = 'ball'\nstiffness = 500\ndamping = 5"
            ),
        ),
        (
            "an open closure",
            format!(
                "{BALL}[[closure]]\nname = 'own'\ntype = 'point'\nbody = 'ball'\nposition = [0.03, 0, 0]\nto_position = [0.1, 0.1, 0.1]"
            ),
        ),
        (
            "motors with a curve and a delay",
            format!(
                "{DOG}dynamics = {{ velocity_limit = 2, stall_effort = 60, armature = 0.02 }}\ncontroller = {{ stiffness = 100, damping = 3, delay = 0.0125 }}"
            ),
        ),
        ("undamped drives", format!("{DOG}controller = {{ stiffness = 2000, damping = 0.1 }}")),
        (
            "drives that set the motion",
            format!(
                "{ARM}controller = {{ stiffness = 100, damping = 10, modes = {{ panda_joint1 = 'prescribed', panda_joint3 = 'velocity', panda_joint4 = 'torque' }}, target = {{ panda_joint1 = 0.001 }} }}"
            ),
        ),
        (
            "a hand in its base's frame",
            format!(
                "gravity = [0, 0, 0]\n{ARM}base = 'floating'\nangular_velocity = [0.5, 1, 0]\n{hand}frame = 'base'\nwrench = [3, 0, 5, 0, 0.2, 0]"
            ),
        ),
        ("a hand that stretches", format!("{ARM}{}wrench = [400, 0, 0, 0, 0, 0]", hand.replace("800", "100"))),
    ]
}

#[test]
fn every_feature_of_a_step_is_differentiated() {
    for (name, text) in features() {
        let mut simulation = from_text(&text, 1e-11);
        let mut trusted = 0;
        let mut references = REFERENCES.map(|tolerance| from_text(&text, tolerance));
        let last = simulation.model().bodies().filter(|&body| simulation.load(body).is_ok()).last().unwrap();
        simulation
            .set_load_at(last, Force::new([0.3, 0.2, 0.1].into(), [0.0, 0.01, 0.0].into()), &[0.01, 0.02, 0.0].into())
            .unwrap();
        for round in 0..10 {
            (0..11).for_each(|_| _ = simulation.step().unwrap());
            let (flags, blocks) = compare(&simulation, &mut references);
            let errors = blocks.each_ref().map(error);
            assert!(
                !flags.is_trusted() || errors.iter().all(|&own| own < AGREEMENT),
                "{name}, round {round}: {errors:?}"
            );
            trusted += usize::from(flags.is_trusted());
        }
        assert!(trusted >= 8, "{name}: {trusted}");
    }
}

/// A rollout from a state, with a random number of all that it notes, and a random direction in all that it starts from.
struct Experiment {
    batch: Batch,
    start: stiction::State,
    joints: Vec<JointId>,
    mode: CommandMode,
}

const TICKS: usize = 8;

impl Experiment {
    /// The number after a move by `amount` along the direction of one `kind` of input, and its slope by the gradient.
    fn run(&mut self, kind: usize, amount: f64) -> (f64, f64, bool) {
        let dice = &mut fastrand::Rng::with_seed(1);
        let mut random = |count: usize, own: usize| {
            Vec::from_iter((0..count).map(|_| (dice.f64() - 0.5) * f64::from(own == kind || own == 9)))
        };
        self.batch.restore(0, &self.start).unwrap();
        let model = self.batch.model().clone();
        let dofs = self.start.velocities().len();
        let bodies = Vec::from_iter(model.bodies());
        let hands = Vec::from_iter(model.cartesians());
        let member = self.batch.member_mut(0);

        let change = [random(dofs, 0), random(dofs, 1)].concat();
        member.displace(&Vec::from_iter(change.iter().map(|own| own * amount))).unwrap();
        let mut moved = member.clone();
        moved.displace(&Vec::from_iter(change.iter().map(|own| own * 1e-7))).unwrap();
        let shift = Vec::from_iter(
            moved.state().positions().iter().zip(member.state().positions()).map(|(to, from)| (to - from) / 1e-7),
        );

        let [mut masses, frictions] = [2, 3].map(|own| random(bodies.len(), own));
        for (place, &body) in bodies.iter().enumerate() {
            masses[place] *= member.mass(body);
            if member.mass(body) > 0.0 {
                member.set_mass(body, member.mass(body) + amount * masses[place]).unwrap();
            }
            member.set_friction(body, member.friction(body) * (1.0 + amount * frictions[place])).unwrap();
        }
        let frictions = Vec::from_iter(bodies.iter().zip(frictions).map(|(&body, own)| own * member.friction(body)));
        let [mut stiffness, mut damping] = [(); 2].map(|()| random(model.joints().len(), 4));
        for (place, joint) in model.joints().enumerate() {
            let mut drive = member.drive(joint);
            (stiffness[place], damping[place]) = (stiffness[place] * drive.stiffness, damping[place] * drive.damping);
            (drive.stiffness, drive.damping) =
                (drive.stiffness + amount * stiffness[place], drive.damping + amount * damping[place]);
            member.set_drive(joint, drive).unwrap();
        }
        let [mut springs, mut dampers] = [(); 2].map(|()| random(6 * hands.len(), 4));
        for (place, &hand) in hands.iter().enumerate() {
            let mut drive = member.cartesian_drive(hand);
            for (gains, changes) in [(&mut drive.stiffness, &mut springs), (&mut drive.damping, &mut dampers)] {
                for (gain, change) in gains.iter_mut().zip(&mut changes[6 * place..]) {
                    *change *= *gain;
                    *gain += amount * *change;
                }
            }
            member.set_cartesian_drive(hand, drive).unwrap();
        }

        let rest = match self.mode {
            CommandMode::Control => Vec::from_iter(member.control()),
            CommandMode::Target => self.joints.iter().map(|&joint| member.drive(joint).target + 0.02).collect(),
            _ => vec![0.2; self.joints.len()],
        };
        let orders = random(TICKS * rest.len(), 5);
        let aims = random(TICKS * 6 * hands.len(), 5);
        let commands = Vec::from_iter(orders.iter().zip(rest.iter().cycle()).map(|(own, rest)| rest + amount * own));
        let aim = |(own, &hand): (&[f64], _)| {
            let target = member.cartesian_drive(hand).target;
            let [shift, turn] = [0, 3].map(|first| Vector3::from_column_slice(&own[first..first + 3]) * amount);
            Pose::from_parts((target.translation.vector + shift).into(), Rotation3::new(turn) * target.rotation)
        };
        let targets = Vec::from_iter(aims.chunks(6).zip(hands.iter().cycle()).map(aim));
        let mut rollout = Rollout::new(TICKS);
        let mut noted = Trajectories::default();
        (rollout.steps_per_tick, rollout.mode, rollout.joints, rollout.commands) =
            (3, self.mode, &self.joints, &commands);
        (rollout.bodies, rollout.cartesians, rollout.targets) = (&bodies[bodies.len() - 1..], &hands, &targets);
        let history = self.batch.differentiable_rollout(&rollout, &mut noted).unwrap();

        let weights = [&noted.positions, &noted.velocities, &noted.poses].map(|list| random(list.len(), 9));
        let mut cotangents = Cotangents::default();
        [cotangents.positions, cotangents.velocities, cotangents.poses] = weights.each_ref().map(|own| &own[..]);
        let own: Gradient = self.batch.gradient(&history, &cotangents, options(0.0, true)).unwrap().remove(0);
        let dot = |pairs: &[(&[f64], &[f64])]| {
            pairs.iter().flat_map(|(first, second)| first.iter().zip(*second)).map(|(a, b)| a * b).sum::<f64>()
        };
        let number =
            dot(&[(&weights[0], &noted.positions), (&weights[1], &noted.velocities), (&weights[2], &noted.poses)]);
        let slope = dot(&[
            (&own.positions, &shift),
            (&own.velocities, &change[dofs..]),
            (&own.masses, &masses),
            (&own.frictions, &frictions),
        ]) + dot(&[
            (&own.stiffness, &stiffness),
            (&own.damping, &damping),
            (&own.cartesian_stiffness, &springs),
            (&own.cartesian_damping, &dampers),
        ]) + dot(&[(&own.commands, &orders), (&own.targets, &aims)]);
        (number, slope, own.flags.iter().all(|flags| flags.is_trusted()))
    }
}

#[test]
fn a_rollouts_gradient_matches_central_differences_in_everything_that_it_starts_from() {
    let scenes = ["couples", "robots", "cartesian", "tendons", "ropes", "rotors", "limp"]
        .map(|kind| (kind, scene(kind, 1, 1e-12)));
    let others = features().into_iter().map(|(name, text)| (name, from_text(&text, 1e-12)));
    let mut compared = 0;
    for (number, (name, mut simulation)) in scenes.into_iter().chain(others).enumerate() {
        (0..30).for_each(|_| _ = simulation.step().unwrap());
        let model = simulation.model();
        let mode = match name {
            "tendons" => CommandMode::Control,
            "limp" => CommandMode::Torque,
            "rotors" => CommandMode::Velocity,
            _ => CommandMode::Target,
        };
        let is_commanded = |&joint: &JointId| {
            model.joint_leader(joint).is_none() && simulation.drive(joint).mode != stiction::DriveMode::Prescribed
        };
        let joints =
            model.joints().filter(is_commanded).take(if name == "limp" || name == "rotors" { 1 } else { 20 }).collect();
        let mut experiment = Experiment {
            batch: Batch::new(model.clone(), 1).unwrap(),
            start: simulation.state().clone(),
            joints,
            mode,
        };
        for kind in 0..6 {
            let (_, slope, is_trusted) = experiment.run(kind, 0.0);
            let difference = |size: f64| (experiment.run(kind, size).0 - experiment.run(kind, -size).0) / (2.0 * size);
            let errors = [1e-6, 1e-7, 1e-8].map(difference).map(|own| (own - slope).abs() / slope.abs().max(1.0));
            assert!(
                !is_trusted || errors.iter().any(|&own| own < 1e-4),
                "{name} ({number}), input {kind}: {slope}, {errors:?}"
            );
            compared += usize::from(is_trusted);
        }
    }
    assert!(compared >= 6 * 14, "{compared}");
}

#[test]
fn a_sliding_box_goes_less_far_by_as_much_as_coulomb_says_and_its_mass_does_not_count() {
    let start = puck(2.0, 0.0);
    let mut batch = Batch::new(start.model().clone(), 3).unwrap();
    (0..3).for_each(|member| batch.restore(member, start.state()).unwrap());
    let mut rollout = Rollout::new(1);
    let steps = 100.0;
    rollout.steps_per_tick = steps as usize;
    let history = batch.differentiable_rollout(&rollout, &mut Trajectories::default()).unwrap();
    let mut cotangents = Cotangents::default();
    let along_x = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0].repeat(3);
    cotangents.positions = &along_x;
    let gradients = batch.gradient(&history, &cotangents, Differentiation::default()).unwrap();

    // x = v t − μ g h² n (n + 1)/2, with μ the root of the two coefficients' product.
    let own = &gradients[0];
    let by_friction = -GRAVITY * STEP * STEP * steps * (steps + 1.0) / 2.0;
    let [puck, ground] = ["puck", "ground"].map(|name| start.model().body(name).unwrap().index());
    assert!(own.flags[0].is_trusted());
    assert_near!(own.velocities[0], steps * STEP, 1e-9);
    assert_near!(own.frictions[puck], by_friction * 0.5 / 0.3, 1e-6);
    assert_near!(own.frictions[ground], by_friction * 0.5 * 0.3, 1e-6);
    assert_near!(own.masses[puck], 0.0, 1e-6);

    batch.set_threads(2).unwrap();
    assert_eq!(batch.gradient(&history, &cotangents, Differentiation::default()).unwrap(), vec![own.clone(); 3]);
}

#[test]
fn a_resting_box_that_is_lifted_comes_down_unless_the_derivative_is_literal() {
    let mut simulation = puck(0.0, 0.0);
    let resting = simulation.linearize(&[]).unwrap();
    let literal = simulation.linearize_with(&[], options(0.0, true)).unwrap();
    assert!(resting.flags.is_trusted() && literal.flags.is_trusted());
    assert_near!(resting.state[(2, 2)], 0.0, 1e-9);
    assert_near!(resting.state[(8, 2)], -1.0 / STEP, 1e-6);
    assert_near!(literal.state[(2, 2)], 1.0, 1e-9);

    // It is the literal derivative of a box that is lifted a little.
    let lift = DVector::from_column_slice(&[0.0, 0.0, 2e-6, 1e-5, 4e-6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    simulation.displace(lift.as_slice()).unwrap();
    let lifted = simulation.linearize_with(&[], options(0.0, true)).unwrap();
    assert!((&lifted.state - &resting.state).norm() < 1e-3 * resting.state.norm());
}

#[test]
fn smoothing_gives_a_ball_that_is_apart_its_share_of_a_contact() {
    let (gap, length) = (0.04, 0.01);
    let simulation =
        from_text(&format!("gravity = [0, 0, 0]\n[ground]\n{BALL}position = [0, 0, {}]", 0.05 + gap), 1e-6);
    assert_eq!(simulation.linearize(&[]).unwrap().state[(8, 2)], 0.0);
    let share = length * length / (length * length + gap * gap);
    assert_near!(simulation.linearize_with(&[], options(length, false)).unwrap().state[(8, 2)], -share / STEP, 1e-9);
}

#[test]
fn what_is_not_to_be_trusted_is_flagged() {
    let flags = |text: &str| from_text(text, 1e-6).linearize(&[]).unwrap().flags;
    assert!(puck(1.0, 0.0).linearize(&[]).unwrap().flags.is_trusted());
    assert!(puck(0.3, 4.0).linearize(&[]).unwrap().flags.not_unique);
    assert_eq!(
        flags(&format!("gravity = [0, 0, 0]\n[ground]\n{BALL}position = [0, 0, 0.05]")),
        DerivativeFlags::MODE_CHANGE
    );
    assert!(
        flags(&format!("[ground]\n{BALL}position = [0, 0, 0.051]\nvelocity = [0, 0, -2]\nrestitution = 0.8"))
            .not_covered
    );
    assert!(flags(&format!("[ground]\n{BALL}position = [0, 0, 0.0498]")).not_covered);
    assert!(
        flags("[[flexible]]\nname = 'cube'\nsize = [0.1, 0.1, 0.1]\ncells = [1, 1, 1]\ndensity = 1000\nmodulus = 1e6")
            .not_covered
    );
    let slope = "gravity = [3, 0, -10]\n[ground]\nfriction = 0.3\n[[body]]\nname = 'box'\nshape = { type = 'box', size = [0.1, 0.1, 0.02] }\nmass = 1\nfriction = 0.3\nposition = [0, 0, 0.01]";
    assert!(flags(slope).mode_change);
    let stopped = Run::scene(&format!("solver = {{ name = 'pgs', max_iterations = 1 }}\n{slope}"));
    assert!(stopped.simulation.linearize(&[]).unwrap().flags.unconverged);
}

#[test]
fn linearising_changes_no_bit_of_a_run() {
    let [mut plain, mut watched] = [(); 2].map(|()| scene("robots", 2, 1e-6));
    for _ in 0..100 {
        let first = watched.linearize(&[]).unwrap();
        assert_eq!(watched.clone().linearize(&[]).unwrap(), first);
        _ = (plain.step(), watched.step());
        assert!(plain.state() == watched.state());
    }
}

#[test]
fn bad_arguments_are_refused() {
    let mut simulation = puck(1.0, 0.0);
    let refusal = |error: stiction::Error, words: &str| assert!(error.to_string().contains(words), "{error}");
    refusal(simulation.linearize_with(&[], options(-1.0, false)).unwrap_err(), "`smoothing` must be from 0 to 1 m");
    refusal(simulation.displace(&[0.0; 6]).unwrap_err(), "`change` must be 12 numbers, not 6");
    refusal(simulation.displace(&[1e300; 12]).unwrap_err(), "beyond 1e18");
    let many = from_text(&format!("{BALL}count = 334\nposition = ['i', 0, 0]"), 1e-6);
    refusal(many.linearize(&[]).unwrap_err(), "2000 velocities, not 2004");

    let mut batch = Batch::new(simulation.model().clone(), 1).unwrap();
    let history = batch.differentiable_rollout(&Rollout::new(1), &mut Trajectories::default()).unwrap();
    let mut cotangents = Cotangents::default();
    cotangents.velocities = &[f64::NAN; 6];
    refusal(
        batch.gradient(&history, &cotangents, Differentiation::default()).unwrap_err(),
        "`velocities` must be finite",
    );
    cotangents.velocities = &[0.0; 5];
    refusal(batch.gradient(&history, &cotangents, Differentiation::default()).unwrap_err(), "6 numbers or none, not 5");
    let mut other = Batch::new(many.model().clone(), 1).unwrap();
    refusal(other.gradient(&history, &Cotangents::default(), Differentiation::default()).unwrap_err(), "another model");
    refusal(batch.differentiable_rollout(&Rollout::new(1 << 40), &mut Trajectories::default()).unwrap_err(), "memory");
}
