//! Sub-steps are for the island that needs them and for no other, and a step says when they are too few.

use crate::reference::Pendulum;
use crate::scenes::{ORIGIN, Rope, Z, ball, bouncing, hang, pen, robot};
use crate::trial::{Trial, Verdict, each, for_all, near, require, within};
use stiction::nalgebra::Vector3;
use stiction::{Builder, Ground, Simulation, State, pose};
use stiction_tests::{GRAVITY, STEP, axle, block, joint, link, weightless};

/// A hammer is a ball of this size and mass that whirls about z, at this distance.
const RADIUS: f64 = 0.01;
const MASS: f64 = 0.1;
const ARM: f64 = 0.2;

/// What holds it.
#[derive(Clone, Copy, Debug)]
enum Hammer {
    Closure,
    Joint,
}

impl Hammer {
    const ALL: [Self; 2] = [Self::Closure, Self::Joint];

    /// Adds it at the height `RADIUS` above `center`, and starts the run.
    fn whirl(self, builder: Builder, center: [f64; 3], rate: f64) -> Trial {
        let pivot = Vector3::from(center) + Vector3::z() * RADIUS;
        match self {
            Self::Closure => {
                let head = ball("hammer", RADIUS, MASS).at((pivot + Vector3::x() * ARM).into());
                let head = head.moving([0.0, rate * ARM, 0.0], [0.0, 0.0, rate]).with_friction(0.0);
                Trial::new(hang(builder, head, pivot, None), STEP)
            }
            Self::Joint => {
                let shape = format!("<geometry><sphere radius='{RADIUS}'/></geometry>");
                let collision = format!("<collision><origin xyz='{ARM} 0 0'/>{shape}</collision>");
                let head = link("head", MASS, &format!("{ARM} 0 0"), 0.4 * MASS * RADIUS * RADIUS, &collision);
                let mut arm = robot(&(head + &axle("base", "head", ORIGIN, Z)));
                arm.name = "hammer".into();
                arm.pose.translation = pivot.into();
                arm.friction = 0.0;
                Trial::new(builder.with_robot(arm), STEP).with_rate("hammer.head", rate)
            }
        }
    }

    fn rate(self, trial: &Trial) -> f64 {
        match self {
            Self::Closure => trial.position("hammer").cross(&trial.velocity("hammer").linear).z / (ARM * ARM),
            Self::Joint => trial.joint("hammer.head").1,
        }
    }
}

/// The ground, and a box on it or above it.
fn bystander(doing: &str) -> Builder {
    let resting = block("box", [0.1, 0.2, 0.3], 1.0).at([0.0, 0.0, 0.15]);
    let body = match doing {
        "falls" => resting.at([0.0, 0.0, 1.0]).moving([0.3, 0.0, 0.0], [1.0, 2.0, 0.5]),
        "slides" => resting.moving([0.0, 2.0, 0.0], [0.0, 0.0, 1.0]).with_friction(0.1),
        _ => resting,
    };
    Builder::default().with_ground(Ground::default()).with_body(body)
}

#[test]
fn a_fast_island_changes_no_bit_of_a_far_body() {
    for_all(each(each(Hammer::ALL, [60.0, 500.0]), ["falls", "slides", "rests"]), |((hammer, rate), doing)| {
        let mut alone = Trial::new(bystander(doing), STEP);
        let mut beside = hammer.whirl(bystander(doing), [10.0, 0.0, 1.0], rate);
        let motion = |trial: &Trial| (trial.pose("box"), trial.velocity("box"), trial.force("box"));
        for step in 1..=240 {
            alone.step().and(beside.step())?;
            require(motion(&alone) == motion(&beside), &format!("the box differs at step {step}"))?;
        }
        beside.was_divided()
    });
}

/// The ball lies on the hammer's circle, on frictionless ground or in empty space.
#[test]
fn a_divided_island_passes_its_momentum_to_what_it_strikes() {
    let targets = [(0.1, 1.0, false), (0.03, 0.0, false), (0.1, 0.0, true), (0.3, 1.0, true)];
    for_all(each(each(Hammer::ALL, [40.0, 150.0, 600.0]), targets), |((hammer, rate), (mass, restitution, lies))| {
        let angle = 2.5_f64;
        let lift = 0.001;
        let center = [ARM * angle.cos(), ARM * angle.sin(), RADIUS + lift];
        let target = bouncing(ball("target", RADIUS + lift, mass).at(center), restitution);
        let builder = if lies { Builder::default().with_ground(Ground::new(0.0)) } else { weightless() };
        let mut trial = hammer.whirl(builder.with_body(target), [0.0, 0.0, lift], rate);
        trial.advance((2.0 * angle / rate).max(2.0 * STEP))?;

        // A blow of (1 + e) M / (M + m). Without a bounce the hammer goes on pushing a little, as the ball slides off it.
        let blow = (1.0 + restitution) * MASS / (MASS + mass) * rate * ARM;
        let velocity = trial.velocity("target").linear;
        within("the ball's speed", velocity.norm(), 0.95 * blow..=if restitution > 0.0 { 1.05 } else { 1.2 } * blow)?;
        let momentum = MASS * ARM * ARM * hammer.rate(&trial) + mass * trial.position("target").cross(&velocity).z;
        // The blow comes up to a sub-step early, so its lever is off by up to half of that turn.
        near("the angular momentum", momentum, MASS * ARM * ARM * rate, 0.05)?;
        within("the deepest overlap", trial.penetration, ..=0.1 * RADIUS)?;
        trial.was_divided()
    });
}

/// 64 sub-steps of 0.1 rad follow 1,536 rad/s.
#[test]
fn what_is_too_fast_for_the_cap_is_flagged_by_name() {
    for_all(each(Hammer::ALL, [1000.0, 2500.0, 20_000.0]), |(hammer, rate)| {
        let mut trial = hammer.whirl(bystander("rests"), [10.0, 0.0, 1.0], rate);
        if rate < 1536.0 {
            return trial.advance(0.1).and(trial.was_divided());
        }
        let report = trial.run.simulation.step().map_err(|diverged| diverged.to_string())?;
        let model = trial.simulation.model();
        let names: Vec<_> = report.unresolved_bodies().map(|body| model.body_owner_name(body)).collect();
        require(!report.resolved && names == ["hammer"], &format!("resolved is {}, with {names:?}", report.resolved))?;
        require(report.substeps <= 64, &format!("it took {} sub-steps", report.substeps))
    });
}

#[test]
fn a_huge_load_on_a_light_rope_is_right_or_flagged() {
    for_all([500.0, 5000.0, 50_000.0], |load| {
        let mut simulation = Trial::new(Rope::cable(0.0).with_load(load, 0.1), STEP).run.simulation;
        let given = simulation.kinetic_energy();
        let mut most = 0.0_f64;
        // The load also sinks by the stretch of six closures of 1e9 N/m.
        let allowed = 1.2 * given + 0.5 * (load * GRAVITY).powi(2) * 6.0 / 1e9;
        while simulation.time() < 1.5 {
            let report = simulation.step().map_err(|diverged| format!("with no step flagged, {diverged}"))?;
            if !report.resolved {
                return require(report.unresolved_bodies().count() > 0, "no body is named");
            }
            within("the kinetic energy, with no step flagged,", simulation.kinetic_energy(), ..=allowed)?;
            most = if simulation.time() > 0.4 { most.max(simulation.kinetic_energy()) } else { 0.0 };
        }
        within("the kinetic energy of the swing back, with no step flagged,", most, 0.8 * given..)
    });
}

/// Islands that are divided unequally, meet and part: ropes that whip, and a hammer that scatters a row of boxes.
fn busy_scene() -> Trial {
    let mut builder = Builder::default().with_ground(Ground::default());
    for (number, name) in ["first", "second", "third", "fourth"].into_iter().enumerate() {
        let top = Vector3::new(0.0, 1.0 + number as f64, 0.2);
        builder = Rope { name, top, ..Rope::level(5 + 2 * number) }.add_to(builder);
    }
    for number in 0..60 {
        let angle = 0.5 + 0.25 * f64::from(number % 20);
        let distance = ARM + 0.05 * f64::from(number / 20);
        let cube = block(&format!("box{number}"), [0.03; 3], 0.002);
        builder.bodies.push(cube.at([distance * angle.cos(), distance * angle.sin(), 0.015]));
    }
    Hammer::Joint.whirl(builder, [0.0, 0.0, 0.005], 40.0)
}

/// Whether or not the steps are resolved.
fn after(simulation: &mut Simulation, steps: usize) -> State {
    (0..steps).for_each(|_| _ = simulation.step().unwrap());
    simulation.state().clone()
}

fn was_divided(simulation: &mut Simulation, steps: usize) -> Verdict {
    let most = (0..steps).map(|_| simulation.step().unwrap().substeps).max();
    require(most > Some(1), "no step was divided")
}

#[test]
fn a_snapshot_of_a_divided_run_repeats_bit_for_bit() {
    let scenes = [("busy", 3), ("busy", 50), ("loaded rope", 1), ("loaded rope", 70)];
    for_all(scenes, |(scene, steps)| {
        let trial = if scene == "busy" { busy_scene() } else { Trial::new(Rope::cable(0.3).with_load(5.0, 0.0), STEP) };
        let mut used = trial.run.simulation;
        let snapshot = after(&mut used, steps);
        let mut copy = used.clone();
        let division = was_divided(&mut used, 30);
        let expected = used.state().clone();
        require(after(&mut copy, 30) == expected, "a clone differs")?;

        let stored = State::from_bytes(&snapshot.to_bytes()).map_err(|error| error.to_string())?;
        let mut fresh = Simulation::new(used.model().clone());
        fresh.restore(&stored).map_err(|error| error.to_string())?;
        require(after(&mut fresh, 30) == expected, "a fresh simulation differs, from bytes")?;
        used.restore(&snapshot).map_err(|error| error.to_string())?;
        require(after(&mut used, 30) == expected, "the same simulation differs")?;
        used.reset();
        let mut new = Simulation::new(used.model().clone());
        require(after(&mut used, 10) == after(&mut new, 10), "it differs after a reset").and(division)
    });
}

#[test]
fn the_number_of_threads_changes_no_bit_of_a_divided_run() {
    let mut single = busy_scene().run.simulation;
    let division = was_divided(&mut single, 70);
    for_all([2, 3, 8], |threads| {
        let mut simulation = busy_scene().run.simulation;
        simulation.set_threads(threads).unwrap();
        require(after(&mut simulation, 70) == *single.state(), "it differs from one thread")
    });
    division.unwrap();
}

#[test]
fn a_heap_is_not_divided() {
    for_all(["boxes", "spheres"], |kind| {
        let mut builder = pen(Builder::default(), [0.5, 0.5, 1.0]);
        let mut dice = fastrand::Rng::with_seed(1);
        for number in 0..216 {
            let name = format!("piece{number}");
            let mut piece = if kind == "boxes" { block(&name, [0.05; 3], 0.1) } else { ball(&name, 0.03, 0.1) };
            let place = Vector3::from([number % 6, number / 6 % 6, number / 36].map(f64::from));
            let jitter = Vector3::from_fn(|_, _| 0.004 * (dice.f64() - 0.5));
            // Layers are staggered, or they would land as separate columns.
            let stagger = Vector3::new(1.0, 1.0, 0.0) * (0.036 * (place.z % 2.0));
            let position = place * 0.072 + stagger + jitter - Vector3::new(0.198, 0.198, 0.46);
            piece.pose = pose(position.into(), [(); 3].map(|()| 0.4 * (dice.f64() - 0.5)));
            builder.bodies.push(piece);
        }
        let mut trial = Trial::new(builder, STEP);
        // Until most pieces have joined it, they are islands like any others.
        let mut heaped = 0;
        for step in 1..=160 {
            let report = trial.step()?;
            heaped += usize::from(report.islands < 20);
            require(
                report.substeps == 1 || report.islands >= 20,
                &format!("step {step} has {} sub-steps", report.substeps),
            )?;
        }
        within("the steps as a heap", heaped as f64, 90.0..)
    });
}

const LIMB: [&str; 2] = ["thigh", "shin"];
const LIMB_LENGTH: f64 = 0.1;
const LIMB_MOMENT: f64 = 1e-3;

/// A [`Pendulum`] of two servos, each with a range.
fn limb(gains: [f64; 2], targets: [f64; 2]) -> Trial {
    let part = |parent: &str, name: &str, place: f64| {
        let more = format!("<origin xyz='{place} 0 0'/><limit lower='-3' upper='3' effort='1000' velocity='100'/>");
        link(name, 1.0, &format!("{LIMB_LENGTH} 0 0"), LIMB_MOMENT, "")
            + &joint("revolute", parent, name, "0 1 0", &more)
    };
    let elements = part("base", LIMB[0], 0.0) + &part(LIMB[0], LIMB[1], LIMB_LENGTH);
    let mut trial = Trial::new(Builder::default().with_robot(robot(&elements)), STEP);
    for (name, target) in LIMB.into_iter().zip(targets) {
        let joint = trial.simulation.model().joint(&format!("robot.{name}")).unwrap();
        let mut drive = stiction::Drive::default();
        (drive.stiffness, drive.damping, drive.target) = (gains[0], gains[1], target);
        trial.run.simulation.set_drive(joint, drive).unwrap();
    }
    trial
}

#[test]
fn a_limb_of_damped_servos_flicks_undivided_and_soon_forgets_the_error() {
    for_all([([20.0, 0.4], [0.0, 2.0]), ([20.0, 0.4], [1.5, 1.5]), ([40.0, 0.7], [1.5, 1.5])], |(gains, targets)| {
        let mut trial = limb(gains, targets);
        let mut reference = Pendulum::new(2, LIMB_LENGTH, LIMB_MOMENT).with_servos(gains, &targets);
        let mut fastest = 0.0_f64;
        let mut worst = 0.0_f64;
        let mut error = 0.0;
        for _ in 0..360 {
            require(trial.step()?.substeps == 1, "it was divided")?;
            let [thigh, shin] = LIMB.map(|name| trial.joint(&format!("robot.{name}")));
            let angles = reference.advance(STEP);
            error = (thigh.0 - angles[0]).abs().max((thigh.0 + shin.0 - angles[1]).abs());
            (fastest, worst) = (fastest.max(STEP * thigh.1.abs().max(shin.1.abs())), worst.max(error));
        }
        within("its largest turn in a step", fastest, 0.1..0.25)?;
        // Drives act from the middle of the step before time zero, so it leads by half a step.
        within("its worst error over that turn", worst / fastest, ..1.0)?;
        within("its last error", error, ..1e-3)
    });
}

#[test]
fn a_limb_whose_dampers_are_too_weak_to_forget_is_divided() {
    for_all([[20.0, 0.0], [20.0, 0.01]], |gains| {
        let mut trial = limb(gains, [0.0, 1.0]);
        trial.advance(0.2)?;
        trial.was_divided()
    });
}
