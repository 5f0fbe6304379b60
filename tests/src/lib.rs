//! Helpers for the tests of the whole product.

#[cfg(doctest)]
mod manual;
pub mod random;
pub mod solids;

use std::path::PathBuf;
use stiction::urdf::Description;
use stiction::{Body, Builder, Mass, Method, Motion, Pose, Shape, Simulation, SolverSettings, StepReport};
use stiction_scenario::{CheckResult, LoadOptions, Scenario};

/// In m/s².
pub const GRAVITY: f64 = 9.81;
/// The default step, in seconds.
pub const STEP: f64 = 1.0 / 240.0;

/// Asserts that two numbers differ by no more than a third.
#[macro_export]
macro_rules! assert_near {
    ($actual:expr, $expected:expr, $tolerance:expr) => {{
        let (actual, expected): (f64, f64) = ($actual, $expected);
        assert!((actual - expected).abs() <= $tolerance, "{} is {actual:e}, not {expected:e}", stringify!($actual));
    }};
}

/// A simulation that remembers how its steps went.
pub struct Run {
    /// What is run.
    pub simulation: Simulation,
    /// Steps that missed the tolerance.
    pub unconverged: usize,
    /// The deepest overlap so far.
    pub penetration: f64,
}

impl Run {
    /// Builds the model with the given solver.
    pub fn new(builder: &Builder, method: Method) -> Self {
        let mut builder = builder.clone();
        builder.solver = SolverSettings::new(method);
        Self { simulation: Simulation::new(builder.build().unwrap()), unconverged: 0, penetration: 0.0 }
    }

    /// Loads scenario text.
    pub fn from_text(text: &str, options: &LoadOptions) -> Self {
        let model = Scenario::from_text(text, "test.toml", options).unwrap().model;
        Self { simulation: Simulation::new(model), unconverged: 0, penetration: 0.0 }
    }

    /// Loads scenario text, in which `URDF` stands for a file with these links and joints under `base`.
    pub fn with_urdf(text: &str, elements: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("test.urdf"),
            format!("<robot name='test'><link name='base'/>{elements}</robot>"),
        )
        .unwrap();
        let text = format!("duration = 1\n{}", text.replace("URDF", "urdf = 'test.urdf'"));
        let model = Scenario::from_text(&text, folder.path().join("test.toml"), &LoadOptions::default()).unwrap().model;
        Self { simulation: Simulation::new(model), unconverged: 0, penetration: 0.0 }
    }

    /// Loads scenario text that has no `duration`.
    pub fn scene(text: &str) -> Self {
        Self::from_text(&format!("duration = 1\n{text}"), &LoadOptions::default())
    }

    /// The mean time between the rises of `measure` through zero, over some seconds.
    pub fn period(&mut self, seconds: f64, mut measure: impl FnMut(&Self) -> f64) -> f64 {
        let mut before = measure(self);
        let mut rises = Vec::new();
        let step = self.simulation.model().step();
        for _ in 0..(seconds / step) as usize {
            self.step();
            let now = measure(self);
            rises.extend((before < 0.0 && now >= 0.0).then(|| self.simulation.time() - step * now / (now - before)));
            before = now;
        }
        (rises[rises.len() - 1] - rises[0]) / (rises.len() - 1) as f64
    }

    /// Whether one of the model's warnings has all these words.
    pub fn warns(&self, words: &[&str]) -> bool {
        self.simulation.model().warnings().iter().any(|warning| words.iter().all(|word| warning.contains(word)))
    }

    /// What a sensor reads.
    pub fn reading(&self, sensor: &str) -> stiction::Reading {
        self.simulation.reading(self.simulation.model().sensor(sensor).unwrap())
    }

    /// What a joint's motor gave.
    pub fn effort(&self, joint: &str) -> f64 {
        self.simulation.joint_effort(self.simulation.model().joint(joint).unwrap())
    }

    /// Takes one step.
    pub fn step(&mut self) -> StepReport {
        let report = self.simulation.step().unwrap();
        self.unconverged += usize::from(!report.converged());
        self.penetration = self.penetration.max(report.penetration);
        report
    }

    /// Steps on for some seconds.
    pub fn advance(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds / self.simulation.model().step()).round() as usize).for_each(|_| _ = self.step());
        self
    }

    /// A body's pose.
    pub fn pose(&self, body: &str) -> Pose {
        self.simulation.pose(self.simulation.model().body(body).unwrap())
    }

    /// A body's position.
    pub fn position(&self, body: &str) -> stiction::nalgebra::Vector3<f64> {
        self.pose(body).translation.vector
    }

    /// A body's velocity.
    pub fn velocity(&self, body: &str) -> Motion {
        self.simulation.velocity(self.simulation.model().body(body).unwrap())
    }

    /// The net contact force on a body.
    pub fn force(&self, body: &str) -> stiction::nalgebra::Vector3<f64> {
        self.simulation.contact_wrench(self.simulation.model().body(body).unwrap()).linear
    }

    /// A joint's position and velocity.
    pub fn joint(&self, joint: &str) -> (f64, f64) {
        let joint = self.simulation.model().joint(joint).unwrap();
        (self.simulation.joint_position(joint), self.simulation.joint_velocity(joint))
    }
}

/// Runs an experiment under every solver. The default solver and CANAL must pass it. The others must
/// pass it too, or else have reported that they did not converge.
pub fn on_every_solver(builder: &Builder, experiment: impl Fn(&mut Run)) {
    for &method in Method::PRODUCTION {
        let mut run = Run::new(builder, method);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| experiment(&mut run)));
        let excused = matches!(method, Method::SubAdmm | Method::Pgs) && run.unconverged > 0;
        println!(
            "{}: {}, {} steps unconverged",
            method.name(),
            if outcome.is_ok() { "right" } else { "wrong" },
            run.unconverged
        );
        assert!(outcome.is_ok() || excused, "{} is wrong", method.name());
    }
}

/// A box of a given mass.
pub fn block(name: &str, size: [f64; 3], mass: f64) -> Body {
    Body::new(name, Shape::Box { size: size.into() }, Mass::Total(mass))
}

/// A fixed box.
pub fn slab(name: &str, size: [f64; 3]) -> Body {
    Body::new(name, Shape::Box { size: size.into() }, Mass::Fixed)
}

/// A builder with no gravity.
pub fn weightless() -> Builder {
    let mut builder = Builder::default();
    builder.gravity *= 0.0;
    builder
}

/// The robot made of these links and joints, and a root link named `base`.
pub fn urdf(elements: &str) -> Description {
    Description::from_text(
        &format!("<robot name='test'><link name='base'/>{elements}</robot>"),
        "test.urdf",
        &Default::default(),
    )
    .unwrap()
}

/// A link with a mass at `center`, the same moment about each axis there, and more elements.
pub fn link(name: &str, mass: f64, center: &str, moment: f64, more: &str) -> String {
    format!(
        "<link name='{name}'><inertial><origin xyz='{center}'/><mass value='{mass}'/>\
         <inertia ixx='{moment}' iyy='{moment}' izz='{moment}'/></inertial>{more}</link>"
    )
}

/// A link with a mass at `center`, and these moments about its own axes there.
pub fn link_with_moments(name: &str, mass: f64, center: [f64; 3], moments: [f64; 3]) -> String {
    let ([x, y, z], [about_x, about_y, about_z]) = (center, moments);
    format!(
        "<link name='{name}'><inertial><origin xyz='{x} {y} {z}'/><mass value='{mass}'/>\
         <inertia ixx='{about_x}' iyy='{about_y}' izz='{about_z}'/></inertial></link>"
    )
}

/// A joint with no limits that has its child's name, at `place` on its parent.
pub fn axle(parent: &str, child: &str, place: [f64; 3], axis: [f64; 3]) -> String {
    let words = |[x, y, z]: [f64; 3]| format!("{x} {y} {z}");
    joint("continuous", parent, child, &words(axis), &format!("<origin xyz='{}'/>", words(place)))
}

/// A joint that has its child's name.
pub fn joint(kind: &str, parent: &str, child: &str, axis: &str, more: &str) -> String {
    format!(
        "<joint name='{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/><axis xyz='{axis}'/>{more}</joint>"
    )
}

/// A `<collision>` box with its middle at `center`.
pub fn collision_box(size: &str, center: &str) -> String {
    format!("<collision><origin xyz='{center}'/><geometry><box size='{size}'/></geometry></collision>")
}

/// The overrides that shrink a built-in scenario to a test's size, with all its checks in force.
pub fn small_version(name: &str) -> &'static [&'static str] {
    match name {
        "wrecking-ball" => &["walls=2", "rows=3", "columns=4", "hit=0.5", "duration=2"],
        "shaker" => &["spheres=300", "width=0.2", "intruders=1", "cycles=32", "step=0.005"],
        "silo" => &["spheres=1200", "outlet=6", "opens=0.4"],
        "flexible-bars" => &["layers=2", "across=2", "along=8"],
        "soft-grasp" => &["cells=3"],
        _ => &[],
    }
}

/// Options with these overrides.
pub fn with_overrides(overrides: &[&str]) -> LoadOptions {
    overrides.iter().fold(LoadOptions::default(), |options, assignment| options.set(*assignment))
}

/// Runs a scenario to its end. Returns the run and its failed checks.
pub fn run_scenario(source: &str, overrides: &[&str]) -> (Run, Vec<CheckResult>) {
    let mut scenario = Scenario::load(source, &with_overrides(overrides)).unwrap();
    let mut run = Run { simulation: Simulation::new(scenario.model.clone()), unconverged: 0, penetration: 0.0 };
    scenario.checks.observe(&run.simulation, &StepReport::default());
    for _ in 0..scenario.steps {
        let report = run.step();
        scenario.checks.observe(&run.simulation, &report);
    }
    assert!(
        scenario.checks.results().count() > 0 && scenario.checks.unreached().count() == 0,
        "{source} has unused checks"
    );
    (run, scenario.checks.results().filter(|check| !check.passed).collect())
}

/// The folder of third-party robots and reference values.
pub fn data_folder() -> PathBuf {
    let folder =
        PathBuf::from(std::env::var_os("STICTION_DATA").expect("set STICTION_DATA to the folder of reference data"));
    assert!(folder.join("dynamics").is_dir(), "{} holds no reference data", folder.display());
    folder
}
