//! Seeded random scenes of each kind that is differentiated, and their steps' Jacobians against central differences.

use super::dice::Dice;
use super::scene::{Kind, Scene};
use super::shapes::solid;
use crate::solids::Floor;
use std::sync::Arc;
use stiction::nalgebra::{DMatrix, DVector, Vector3};
use stiction::{
    Body, Builder, DerivativeFlags, Differentiation, JointId, Mass, Motion, Pose, Shape, Simulation, State,
};
use stiction_scenario::{LoadOptions, Scenario};

/// The solver's default tolerance, in m/s.
pub const TOLERANCE: f64 = 1e-6;
/// Those of the differences, which magnify what a solve leaves. At the first, redundant contacts may stall the solver.
pub const REFERENCES: [f64; 3] = [1e-13, 1e-11, 1e-9];
/// A Jacobian agrees if each of its blocks is within this share of the differences.
pub const AGREEMENT: f64 = 1e-5;
/// Each column is compared with the nearest of the differences of these sizes. A larger one may straddle a kink, and a smaller
/// one magnifies the solver's error.
const NUDGES: [f64; 3] = [1e-8, 4e-8, 2e-9];

/// The kinds of scene.
pub const KINDS: [&str; 14] = [
    "primitives",
    "hulls",
    "meshes",
    "dishes",
    "threads",
    "terrain",
    "couples",
    "robots",
    "cartesian",
    "tendons",
    "ropes",
    "loops",
    "rotors",
    "limp",
];

/// A body of one of these kinds, tossed from just above a height.
fn tossed(dice: &mut Dice, kinds: &[&str], name: &str, height: f64) -> Body {
    let radius = dice.between(0.03, 0.06);
    let solid = std::iter::repeat_with(|| solid(dice, radius)).find(|solid| kinds.contains(&solid.kind)).unwrap();
    let mut body =
        Body::compound(name, solid.parts, Mass::Total(dice.decades(0.05, 1.0))).with_friction(dice.between(0.3, 1.0));
    body.pose =
        Pose::from_parts((dice.ball() * 0.01 + Vector3::z() * (height + radius + 0.01)).into(), dice.rotation());
    body.velocity = Motion::new(dice.ball() * 0.3, dice.ball() * 4.0);
    body
}

/// A part falls on a floor of any kind, and a ball falls on it or beside it.
fn parts(dice: &mut Dice, kinds: &[&str], floor: Floor) -> Builder {
    let builder =
        floor.add_to(Builder::default(), 1.0, dice.between(0.3, 1.0)).with_body(tossed(dice, kinds, "part", 0.0));
    builder.with_body(tossed(dice, &["sphere"], "ball", 0.14))
}

fn terrain(dice: &mut Dice) -> Builder {
    let heights = Vec::from_iter((0..81).map(|_| dice.between(-0.03, 0.0)));
    let field = stiction::Heightfield::new([1.0, 1.0], 9, heights).unwrap();
    let ground = Body::new("terrain", Shape::Heightfield(Arc::new(field)), Mass::Fixed).with_friction(1.0);
    Builder::default().with_body(ground).with_body(tossed(dice, &["sphere", "capsule", "box", "hull"], "part", 0.0))
}

fn couples(dice: &mut Dice) -> Builder {
    let mut builder = parts(dice, &["sphere", "capsule"], Floor::Plane);
    for body in &mut builder.bodies {
        body.rolling_friction = dice.decades(1e-4, 3e-3);
        body.torsional_friction = dice.decades(1e-4, 3e-3);
    }
    builder
}

/// A Panda reaches for a random pose, which may lie under the floor or beyond its reach.
fn cartesian(dice: &mut Dice, tolerance: f64) -> Simulation {
    let [linear, angular] = [dice.decades(300.0, 3000.0), dice.decades(10.0, 100.0)];
    let spin = if dice.chance(0.3) { 0.0 } else { angular };
    let [damping, posture] = [dice.between(5.0, 150.0), dice.between(0.0, 20.0)];
    let text = format!(
        "duration = 1\n[ground]\n[solver]\ntolerance = {tolerance:e}\n[[robot]]\nname = 'panda'\nurdf = 'panda'\n\
         joints = {{ panda_joint2 = 0.3, panda_joint4 = -2.3, panda_joint6 = 2.6, panda_finger_joint1 = 0.02 }}\n\
         [robot.controller]\ntype = 'cartesian_impedance'\nlink = 'panda_hand_tcp'\n\
         stiffness = [{linear}, {linear}, {linear}, {angular}, 20, {spin}]\ndamping = [{damping}, 100, 100, 4, 4, 4]\n\
         posture_stiffness = {posture}\nposture_damping = 2\n"
    );
    let mut simulation =
        Simulation::new(Scenario::from_text(&text, "test.toml", &LoadOptions::default()).unwrap().model);
    let hand = simulation.model().cartesian("panda").unwrap();
    let mut target = simulation.cartesian_pose(hand);
    target.translation.vector += dice.ball() * 0.3;
    target.rotation = stiction::nalgebra::Rotation3::new(dice.ball() * 0.5) * target.rotation;
    simulation.set_cartesian_target(hand, &target).unwrap();
    simulation
}

/// A finger with a ball joint, tendons and each kind of actuator, over a floor.
fn tendons(dice: &mut Dice, tolerance: f64) -> Simulation {
    let [stiffness, gain, most, friction] =
        [dice.decades(0.1, 30.0), dice.decades(0.5, 200.0), dice.decades(0.05, 2.0), dice.between(0.0, 0.02)];
    let text = format!(
        "<mujoco><compiler angle='radian'/><option timestep='0.004'/><default><geom type='capsule' size='0.01' fromto='0 0 0 0.1 0 0'/>\
         <joint axis='0 1 0' damping='0.003' armature='1e-4'/></default><worldbody><site name='home'/>\
         <body pos='0 0 0.15'><joint name='a' type='ball' range='0 0.8' stiffness='0.2'/><geom/>\
         <body pos='0.1 0 0'><joint name='b' range='-1 1'/><geom/><body pos='0.1 0 0'><joint name='c' frictionloss='{friction}'/><geom/>\
         <site name='tip' pos='0.1 0 0'/></body></body></body></worldbody>\
         <tendon><fixed name='t' range='-0.5 0.7' stiffness='{stiffness}' springlength='-0.1 0.1'><joint joint='b' coef='1'/><joint joint='c' coef='0.5'/></fixed></tendon>\
         <actuator><position tendon='t' kp='{gain}' forcerange='-{most} {most}'/><motor joint='b' gear='0.05'/>\
         <position joint='c' kp='0.3' timeconst='0.05'/><position site='tip' refsite='home' gear='0 1 0 0 0 0.1' kp='3'/></actuator></mujoco>"
    );
    let file = stiction_mjcf::Mjcf::from_text(&text, "finger.xml", &Default::default()).unwrap();
    let mut builder = file.empty_builder();
    file.fill(&mut builder, &Default::default()).unwrap();
    builder.ground = Some(stiction::Ground::new(dice.between(0.3, 1.0)));
    let mut simulation = tightened(builder, tolerance);
    simulation.set_control(&[(); 4].map(|()| dice.between(-1.0, 1.0))).unwrap();
    simulation
}

fn tightened(mut builder: Builder, tolerance: f64) -> Simulation {
    builder.solver.tolerance = tolerance;
    Simulation::new(builder.build().unwrap())
}

/// The hand-sized scene of this number, among those of a kind.
fn family(make: fn(u64) -> Scene, kind: Kind, seed: u64, tolerance: f64) -> Simulation {
    let mut scene = (0..).step_by(2).map(make).filter(|scene| scene.kind == kind).nth(seed as usize).unwrap();
    scene.builder.solver.tolerance = tolerance;
    if kind == Kind::Robots {
        scene.builder.bodies.clear();
    }
    scene.start(1)
}

/// The scene of one of [`KINDS`] and a seed, at time zero.
pub fn scene(kind: &str, seed: u64, tolerance: f64) -> Simulation {
    let tightened = |builder| tightened(builder, tolerance);
    let family = |make, kind, seed| family(make, kind, seed, tolerance);
    let dice = &mut Dice(fastrand::Rng::with_seed((seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let floor = Floor::ALL[seed as usize % 3];
    match kind {
        "primitives" => tightened(parts(dice, &["sphere", "capsule", "cylinder", "box"], floor)),
        "hulls" => tightened(parts(dice, &["hull"], floor)),
        "meshes" => tightened(parts(dice, &["mesh"], floor)),
        "dishes" => tightened(parts(dice, &["dish"], floor)),
        "threads" => tightened(parts(dice, &["bolt", "nut"], Floor::ALL[seed as usize % 2])),
        "terrain" => tightened(terrain(dice)),
        "couples" => tightened(couples(dice)),
        "cartesian" => cartesian(dice, tolerance),
        "tendons" => tendons(dice, tolerance),
        "robots" => family(Scene::new, Kind::Robots, seed),
        "ropes" => family(Scene::in_motion, Kind::Rope, seed),
        "loops" => family(Scene::in_motion, Kind::Loop, seed),
        "rotors" => family(Scene::in_motion, Kind::Rotor, seed),
        "limp" => family(Scene::in_motion, Kind::Limp, seed),
        _ => panic!("there is no kind {kind}"),
    }
}

/// The central difference of the step after `start`, in what `nudge` changes by the amount that it is given.
pub fn difference(
    copy: &mut Simulation,
    start: &State,
    size: f64,
    nudge: impl Fn(&mut Simulation, f64),
) -> DVector<f64> {
    let mut after = |amount: f64| {
        copy.restore(start).unwrap();
        nudge(copy, amount);
        copy.step().unwrap();
        copy.state().clone()
    };
    let below = after(-size);
    let _ = after(size);
    copy.displacement_from(&below).unwrap() / (2.0 * size)
}

/// One step's flags, and its Jacobians beside their differences: in the positions, the velocities, and all commands.
pub fn compare(simulation: &Simulation, references: &mut [Simulation]) -> (DerivativeFlags, [[DMatrix<f64>; 2]; 3]) {
    let mut copy = simulation.clone();
    let dofs = simulation.state().velocities().len();
    // Pairs at rest are measured afresh, as they are after any displacement.
    copy.displace(&vec![0.0; 2 * dofs]).unwrap();
    let start = copy.state().clone();
    let joints = Vec::<JointId>::from_iter(copy.model().joints());
    let mut options = Differentiation::default();
    options.literal = true;
    let own = copy.linearize_with(&joints, options).unwrap();

    let mut blocks = [(); 3].map(|()| [(); 2].map(|()| vec![DVector::zeros(2 * dofs)]));
    let mut add = |block: usize, column: DVector<f64>, nudge: &dyn Fn(&mut Simulation, f64)| {
        // A light link makes much of a torque.
        let scale =
            if block == 2 { 10.0 / column.norm().max(10.0) } else { 1.0 } * if block == 0 { 1.0 } else { 100.0 };
        let mut best = DVector::repeat(2 * dofs, f64::INFINITY);
        for (reference, size) in (0..references.len()).flat_map(|own| NUDGES.map(|size| (own, size))) {
            if (&best - &column).norm() > 0.1 * AGREEMENT * column.norm().max(1.0) {
                let other = difference(&mut references[reference], &start, size * scale, nudge);
                best = if (&other - &column).norm() < (&best - &column).norm() { other } else { best };
            }
        }
        blocks[block][0].push(column);
        blocks[block][1].push(best);
    };
    for (place, column) in own.state.column_iter().enumerate() {
        add(place / dofs, column.into(), &|copy, amount| {
            copy.displace(DVector::from_fn(2 * dofs, |row, _| if row == place { amount } else { 0.0 }).as_slice())
                .unwrap()
        });
    }
    for (place, &joint) in joints.iter().enumerate() {
        for (matrix, is_target) in [(&own.target, true), (&own.torque, false)] {
            if !(is_target && simulation.drive(joint).follows_waypoints) {
                add(2, matrix.column(place).into(), &|copy, amount| {
                    let mut drive = copy.drive(joint);
                    *(if is_target { &mut drive.target } else { &mut drive.feedforward }) += amount;
                    copy.set_drive(joint, drive).unwrap();
                });
            }
        }
    }
    for (place, column) in own.control.column_iter().enumerate() {
        add(2, column.into(), &|copy, amount| {
            let mut control = Vec::from_iter(copy.control());
            control[place] += amount;
            copy.set_control(&control).unwrap();
        });
    }
    for (place, column) in own.cartesian_target.column_iter().enumerate() {
        add(2, column.into(), &|copy, amount| {
            let controller = copy.model().cartesians().nth(place / 6).unwrap();
            let mut drive = copy.cartesian_drive(controller);
            let change = Vector3::ith(place % 3, amount);
            match place % 6 < 3 {
                true => drive.target.translation.vector += change,
                false => drive.target.rotation = stiction::nalgebra::Rotation3::new(change) * drive.target.rotation,
            }
            copy.set_cartesian_drive(controller, drive).unwrap();
        });
    }
    (own.flags, blocks.map(|block| block.map(|columns| DMatrix::from_columns(&columns))))
}

/// How far a block is from its differences, as a share of them, or of one if they are smaller.
pub fn error([own, differences]: &[DMatrix<f64>; 2]) -> f64 {
    (own - differences).norm() / differences.norm().max(1.0)
}

/// What some scenes' steps came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// All that were compared, and those of them that were divided.
    pub steps: usize,
    /// As above.
    pub divided: usize,
    /// Those whose literal derivative has any flag, and those whose default one has.
    pub flagged: usize,
    /// As above.
    pub flagged_by_default: usize,
    /// Of the first, those with each: unconverged, at a change of mode, not unique, not covered.
    pub flags: [usize; 4],
    /// Those with none, that do not agree.
    pub wrong: usize,
}

/// Compares every `stride`th of the first 240 steps of a scene, and calls `watch` with each one's number, flags and errors.
pub fn survey(
    kind: &str,
    (seed, tolerance): (u64, f64),
    stride: usize,
    tally: &mut Tally,
    mut watch: impl FnMut(usize, DerivativeFlags, [f64; 3]),
) {
    let mut simulation = scene(kind, seed, tolerance);
    let mut references = REFERENCES.map(|tolerance| scene(kind, seed, tolerance));
    for step in 0..240 {
        let compared = (step % stride == stride / 2)
            .then(|| (compare(&simulation, &mut references), simulation.linearize(&[]).unwrap().flags));
        let Ok(report) = simulation.step() else { break };
        let Some(((flags, blocks), by_default)) = compared else { continue };
        let errors = blocks.each_ref().map(error);
        tally.steps += 1;
        tally.flagged_by_default += usize::from(!by_default.is_trusted());
        tally.divided += usize::from(report.substeps > 1);
        tally.flagged += usize::from(!flags.is_trusted());
        tally.wrong += usize::from(flags.is_trusted() && !errors.iter().all(|&error| error <= AGREEMENT));
        let each = [flags.unconverged, flags.mode_change, flags.not_unique, flags.not_covered];
        tally.flags.iter_mut().zip(each).for_each(|(count, is_set)| *count += usize::from(is_set));
        watch(step, flags, errors);
    }
}
