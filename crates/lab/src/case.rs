//! The problems that solvers are compared on.

use crate::Error;
use fastrand::Rng;
use std::path::{Path, PathBuf};
use stiction::nalgebra::Vector3;
use stiction::{BodyId, Inspection, Simulation};
use stiction_scenario::Scenario;
use stiction_solver::{Problem, Solution, StandardProblem};

pub(crate) enum Posed {
    Step(Box<Problem>, Solution),
    Standard(Box<StandardProblem>),
}

/// One problem, and where every solver starts on it.
pub struct Case {
    pub(crate) name: String,
    pub(crate) posed: Posed,
}

/// How a scenario is turned into cases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// The times, in seconds, of the states to take. If there is none, `states` are spread evenly over the run.
    pub times: Vec<f64>,
    /// 10 by default.
    pub states: usize,
    /// The cases for each state, each with its own random wrenches; 10 by default.
    pub wrenches: usize,
    /// Each free body gets a force of up to this many times its weight on Earth, and a torque of up to that force times its
    /// radius of gyration. 1 by default.
    pub strength: f64,
    /// Of the random wrenches.
    pub seed: u64,
    /// Whether solvers start from the simulation's last impulses instead of none.
    pub warm: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { times: Vec::new(), states: 10, wrenches: 10, strength: 1.0, seed: 0, warm: false }
    }
}

const EARTH_GRAVITY: f64 = 9.81;

/// Uniform in the unit ball.
fn random_vector(rng: &mut Rng) -> Vector3<f64> {
    loop {
        let vector = Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0);
        if vector.norm() <= 1.0 {
            return vector;
        }
    }
}

/// Each free body and floating base, once.
fn free_bodies(simulation: &Simulation) -> Vec<BodyId> {
    let mut bodies: Vec<_> = simulation.model().bodies().filter(|&body| simulation.load(body).is_ok()).collect();
    bodies.dedup_by_key(|body| simulation.model().body_owner_name(*body));
    bodies
}

/// Adds a random wrench to the load of every free body.
pub(crate) fn shake(simulation: &mut Simulation, strength: f64, rng: &mut Rng) -> Result<(), Error> {
    for body in free_bodies(simulation) {
        let (mass, inertia) = simulation.inertia(body);
        let load = simulation.load(body).map_err(Error::of)?;
        let force = strength * mass * EARTH_GRAVITY;
        let torque = strength * EARTH_GRAVITY * (mass * inertia.trace() / 3.0).sqrt();
        let (force, torque) = (load.linear + random_vector(rng) * force, load.angular + random_vector(rng) * torque);
        simulation.set_load(body, stiction::Force::new(force, torque)).map_err(Error::of)?;
    }
    Ok(())
}

impl Case {
    /// Takes a step, and makes a case of it unless it has no constraint.
    pub(crate) fn of_next_step(simulation: &mut Simulation, name: String, warm: bool) -> Result<Option<Self>, Error> {
        let mut inspection = Inspection::default();
        inspection.problem = true;
        simulation.inspect(inspection);
        let stepped = simulation.step();
        simulation.inspect(Inspection::default());
        stepped.map_err(|cause| Error(format!("{name}: {cause}")))?;
        Ok(simulation.problem().filter(|step| step.problem.components() > 0).map(|step| {
            let mut start = step.start.clone();
            if !warm {
                start.impulses.fill(0.0);
            }
            Self { name, posed: Posed::Step(step.problem.clone().into(), start) }
        }))
    }

    /// Runs a scenario with its own solver, and from some of its states takes single steps under random wrenches. Steps with
    /// no constraint are left out; it fails if none is left.
    pub fn sample(scenario: &Scenario, sampling: &Sampling) -> Result<Vec<Self>, Error> {
        if !(sampling.strength >= 0.0 && sampling.strength.is_finite()) {
            return Err(Error(format!("the wrenches' strength must be zero or more, not {}", sampling.strength)));
        }
        let length = scenario.model.step();
        let duration = scenario.steps as f64 * scenario.model.step();
        if let Some(time) = sampling.times.iter().find(|&time| !(0.0..=duration + 0.5 * length).contains(time)) {
            return Err(Error(format!("{}: the time {time} s is not within its {duration} s", scenario.name)));
        }
        let mut steps: Vec<u64> = match &sampling.times[..] {
            [] => (1..=sampling.states as u64).map(|state| scenario.steps * state / sampling.states as u64).collect(),
            times => times.iter().map(|time| (time / length).round() as u64).collect(),
        };
        steps.sort_unstable();
        steps.dedup();

        let (mut simulation, mut branch) =
            (Simulation::new(scenario.model.clone()), Simulation::new(scenario.model.clone()));
        let is_shaken = sampling.strength > 0.0 && !free_bodies(&simulation).is_empty();
        let mut rng = Rng::with_seed(sampling.seed);
        let mut cases = Vec::new();
        for step in steps {
            while simulation.state().steps() < step {
                simulation.step().map_err(|cause| Error(format!("{}: {cause}", scenario.name)))?;
            }
            for wrench in 0..if is_shaken { sampling.wrenches } else { 1 } {
                branch.restore(simulation.state()).map_err(Error::of)?;
                shake(&mut branch, sampling.strength, &mut rng)?;
                let name = format!("{} at {:.4} s, wrench {wrench}", scenario.name, simulation.time());
                cases.extend(Self::of_next_step(&mut branch, name, sampling.warm)?);
            }
        }
        if cases.is_empty() {
            return Err(Error(format!("{}: nothing is in contact at the times that were sampled", scenario.name)));
        }
        Ok(cases)
    }

    /// An FCLIB file; or every `.hdf5` and `.h5` file in a folder and below it, in the order of their paths.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        if !path.is_dir() {
            let problem = stiction_fclib::read(path).map_err(Error::of)?.problem;
            return Ok(vec![Self { name: path.display().to_string(), posed: Posed::Standard(problem.into()) }]);
        }
        let files = files_below(path)?;
        if files.is_empty() {
            return Err(Error(format!("{}: this folder holds no .hdf5 file", path.display())));
        }
        Ok(files.iter().map(Self::read).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// The files that [`read`](Self::read) would take.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
        if path.is_dir() { files_below(path) } else { Ok(vec![path.into()]) }
    }

    /// Whether a path names what [`read`](Self::read) takes, and not a scenario.
    pub fn is_fclib(path: &Path) -> bool {
        path.is_dir()
            || path.extension().is_some_and(|extension| {
                ["hdf5", "h5", "hdf"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            })
    }

    /// Its number of contacts.
    pub fn contacts(&self) -> usize {
        match &self.posed {
            Posed::Step(problem, _) => problem.contacts().len(),
            Posed::Standard(problem) => problem.contacts(),
        }
    }
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let blame = |cause: std::io::Error| Error(format!("{}: {cause}", folder.display()));
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(blame)? {
        let entry = entry.map_err(blame)?;
        // Links to folders are not followed, since they can loop.
        if entry.file_type().map_err(blame)?.is_dir() {
            files.extend(files_below(&entry.path())?);
        } else if entry.path().is_file() && Case::is_fclib(&entry.path()) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
