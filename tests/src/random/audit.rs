//! Runs a scene, and holds each step to the laws of physics.

use super::laws::{Energy, Momentum, Reference, Step, Tunnelling, check_cones, check_residual};
use super::scene::Scene;
use stiction::{Inspection, Simulation, StepReport};

/// The residual is computed again at every step of this many.
const RECOUNT_PERIOD: usize = 7;

/// A broken law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The library panicked.
    Panic,
    /// The run diverged, or its state is not finite.
    NotFinite,
    /// Energy appeared that no motor gave.
    Energy,
    /// Energy vanished where nothing can dissipate it.
    Loss,
    /// Linear or angular momentum changed where nothing can change it.
    Momentum,
    /// A contact pulled, or its force left its cone.
    Cone,
    /// A body left its pen, or went through another.
    Tunnel,
    /// The reported residual or outcome is not that of the impulses.
    Residual,
    /// A few steps ended far from where much shorter ones do.
    Reference,
}

/// How a scene went. Gains, losses and changes are those of steps that were not flagged as unresolved.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The first of each kind of fault, in words.
    pub faults: Vec<(Fault, String)>,
    /// How many were taken.
    pub steps: usize,
    /// Steps that missed their tolerance.
    pub unconverged: usize,
    /// Steps that were flagged.
    pub flagged: usize,
    /// The sub-steps of all steps.
    pub substeps: usize,
    /// The most of any one.
    pub most_substeps: usize,
    /// The deepest overlap, in metres.
    pub penetration: f64,
    /// The largest rise of energy, as a share of that in play.
    pub energy_gain: f64,
    /// The largest fall, if nothing can dissipate.
    pub energy_loss: f64,
    /// The largest changes of linear and of angular momentum, as shares of the parts' own.
    pub momentum_changes: [f64; 2],
    /// How many stretches were compared with a run at a shorter step.
    pub stretches: usize,
    /// The largest difference from such a run, as a share of what is allowed.
    pub reference_error: f64,
    /// Whether the latest step was flagged.
    is_flagged: bool,
}

impl Audit {
    /// Notes a broken law, unless the engine has said itself that the latest step is wrong.
    pub(super) fn fault(&mut self, fault: Fault, words: String) {
        let is_excused = self.is_flagged && fault != Fault::Panic;
        if !is_excused && self.faults.iter().all(|(known, _)| *known != fault) {
            self.faults.push((fault, format!("step {}: {words}", self.steps)));
        }
    }

    fn count(&mut self, report: &StepReport) {
        self.steps += 1;
        self.unconverged += usize::from(!report.converged());
        self.is_flagged = !report.resolved;
        self.flagged += usize::from(self.is_flagged);
        self.substeps += report.substeps;
        self.most_substeps = self.most_substeps.max(report.substeps);
        self.penetration = self.penetration.max(report.penetration);
    }
}

/// Runs `scene`, and calls `watch` after every step.
pub fn audit(scene: &Scene, watch: impl FnMut(&Simulation, &StepReport, &Audit)) -> Audit {
    let mut audit = Audit::default();
    if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(scene, &mut audit, watch))).is_err() {
        audit.fault(Fault::Panic, "see the message above".into());
    }
    audit
}

fn run(scene: &Scene, audit: &mut Audit, mut watch: impl FnMut(&Simulation, &StepReport, &Audit)) {
    let mut simulation = scene.start(1);
    let parts: Vec<_> = scene.parts.iter().map(|part| (simulation.model().body(&part.name).unwrap(), part)).collect();
    let start = Step { scene, simulation: &simulation, report: &StepReport::default(), parts: &parts };
    let mut energy = Energy::new(&start);
    let mut momentum = Momentum::new(&start);
    let mut tunnelling = Tunnelling::new(&start);
    let mut reference = Reference::default();

    for number in 0..scene.steps {
        let mut inspection = Inspection::default();
        inspection.problem = number % RECOUNT_PERIOD == 0;
        simulation.inspect(inspection);
        let report = match simulation.step() {
            Ok(report) => report,
            Err(diverged) => return audit.fault(Fault::NotFinite, diverged.to_string()),
        };
        audit.count(&report);

        let state = simulation.state();
        if !state.positions().iter().chain(state.velocities()).all(|value| value.is_finite()) {
            audit.fault(Fault::NotFinite, "the state is not finite".into());
        }
        let step = Step { scene, simulation: &simulation, report: &report, parts: &parts };
        energy.check(&step, audit);
        momentum.check(&step, audit);
        check_cones(&step, audit);
        tunnelling.check(&step, audit);
        check_residual(&step, audit);
        reference.check(&step, audit);
        watch(&simulation, &report, audit);
    }
}
