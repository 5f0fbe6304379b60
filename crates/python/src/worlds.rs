//! The object behind Python's `Simulation` and `Batch`.
//!
//! Its lock is never waited for with the GIL held, and no Python code runs under it, so threads cannot deadlock.

use crate::arrays::Array;
use crate::errors::{count, diverged, guard, invalid, warn_unresolved};
use crate::goals::{Goals, offset_from};
use crate::interrupt::{INTERVAL, interruptible};
use crate::members::{Chosen, Members};
use crate::model::{Model, pick};
use crate::report::StepReport;
use crate::rollout::{Plan, Tracks, commands_from, mode_named};
use crate::settings::Change;
use crate::single::{Single, Verdict};
use crate::{quantities, state::State};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use stiction::{Batch, Simulation, UnresolvedSteps};

type Object<'py> = Bound<'py, PyAny>;

/// The cost of a batch's last steps says little about more steps than this.
const FEW_STEPS: u64 = 100;

#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct Worlds {
    pub model: Py<Model>,
    size: usize,
    members: Mutex<Members>,
    /// Nanoseconds that a batch's step took lately.
    pace: AtomicU64,
    /// Whether unresolved steps were warned of since all members were last reset together.
    has_warned: AtomicBool,
}

impl Worlds {
    /// For short work, which keeps the GIL unless it has to wait.
    fn with<T>(&self, py: Python<'_>, work: impl FnOnce(&mut Members) -> PyResult<T>) -> PyResult<T> {
        let mut members = self.members.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        guard(|| work(&mut members))
    }

    /// For a thread that does not hold the GIL.
    pub fn locked<T>(&self, work: impl FnOnce(&mut Members) -> PyResult<T>) -> PyResult<T> {
        let mut members = self.members.lock().unwrap_or_else(PoisonError::into_inner);
        guard(|| work(&mut members))
    }

    /// The numbers that `append` gives for each chosen member. They have the shape `each`.
    fn gather(
        &self,
        chosen: &Object<'_>,
        each: &[usize],
        mut append: impl FnMut(&Simulation, &mut Vec<f64>) -> PyResult<()>,
    ) -> PyResult<Array> {
        let (py, chosen) = (chosen.py(), Chosen::new(chosen, self.size)?);
        let shape = chosen.shape(each);
        let mut values = Vec::with_capacity(shape.iter().product());
        self.with(py, |members| chosen.indices.iter().try_for_each(|&index| append(members.get(index), &mut values)))?;
        Ok(Array { shape, values })
    }

    /// Warns of unresolved steps if that is due, even when the work that took them failed.
    fn warn_after<T>(&self, py: Python<'_>, outcome: PyResult<T>) -> PyResult<T> {
        if self.has_warned.load(Ordering::Relaxed) {
            return outcome;
        }
        let warned = match self.with(py, |members| Ok(members.warning(&self.model.get().scenario.model)))? {
            Some(warning) if !self.has_warned.swap(true, Ordering::Relaxed) => warn_unresolved(py, &warning),
            _ => Ok(()),
        };
        outcome.and_then(|value| warned.map(|()| value))
    }

    fn advance(&self, py: Python<'_>, mut remaining: usize) -> PyResult<StepReport> {
        loop {
            let report = py.detach(|| self.locked(|members| members.single()?.advance(&mut remaining, INTERVAL)))?;
            if remaining == 0 {
                return Ok(StepReport { report, model: self.model.clone_ref(py) });
            }
            py.check_signals()?;
        }
    }

    fn run(&self, py: Python<'_>, plan: &Plan) -> PyResult<Tracks> {
        let steps = (plan.ticks as u64).saturating_mul(plan.steps_per_tick as u64).max(1);
        let work = |stop: Option<&AtomicBool>| {
            let start = Instant::now();
            let tracks = self.locked(|members| {
                let (batch, unresolved) = members.batch()?;
                plan.run(batch, unresolved, stop)
            })?;
            let is_stopped = stop.is_some_and(|stop| stop.load(Ordering::Relaxed));
            let pace = if is_stopped { u64::MAX } else { start.elapsed().as_nanos() as u64 / steps };
            self.pace.store(pace, Ordering::Relaxed);
            Ok(tracks)
        };
        // Work that will be over soon is not worth a thread to watch for Ctrl-C.
        let expected = Duration::from_nanos(self.pace.load(Ordering::Relaxed).saturating_mul(steps));
        let outcome = if steps <= FEW_STEPS && expected < INTERVAL {
            py.detach(|| work(None))
        } else {
            interruptible(py, |stop| work(Some(stop)))
        };
        self.warn_after(py, outcome)
    }
}

#[pymethods]
impl Worlds {
    /// A batch, or with no size a simulation. By default it has a thread for each core.
    #[new]
    fn new(py: Python<'_>, model: Py<Model>, size: Option<i64>, threads: Option<i64>) -> PyResult<Self> {
        let cores = || Ok(std::thread::available_parallelism().map_or(1, usize::from));
        let threads = threads.map_or_else(cores, |threads| count("threads", threads, 1))?;
        let size = size.map(|size| count("size", size, 1)).transpose()?;
        let scenario = &model.get().scenario;
        let make = || match size {
            Some(size) => {
                let mut batch = Batch::new(scenario.model.clone(), size).map_err(invalid)?;
                batch.set_threads(threads).map_err(invalid)?;
                Ok(Members::Many(batch, vec![UnresolvedSteps::default(); size]))
            }
            None => Ok(Members::One(Box::new(Single::new(scenario, threads)?))),
        };
        let members = Mutex::new(py.detach(|| guard(make))?);
        Ok(Self {
            model,
            size: size.unwrap_or(1),
            members,
            pace: AtomicU64::new(u64::MAX),
            has_warned: AtomicBool::new(false),
        })
    }

    fn read(&self, chosen: &Object<'_>, quantity: &str, items: Vec<usize>, axis: Vec<usize>) -> PyResult<Array> {
        let model = self.model.get();
        let each = [axis, quantities::shape(model, quantity)].concat();
        self.gather(chosen, &each, |member, numbers| quantities::read(model, member, quantity, &items, numbers))
    }

    fn write(
        &self,
        chosen: &Object<'_>,
        setting: &str,
        items: Vec<usize>,
        axis: Vec<usize>,
        values: Vec<Object<'_>>,
    ) -> PyResult<()> {
        let (py, chosen) = (chosen.py(), Chosen::new(chosen, self.size)?);
        let change = Change::new(setting, &chosen.shape(&axis), &values)?;
        self.with(py, |members| change.apply(self.model.get(), members, &chosen.indices, &items).map_err(invalid))
    }

    fn reading(&self, chosen: &Object<'_>, sensor: usize) -> PyResult<Array> {
        let sensor = self.model.get().sensor_ids[sensor];
        let channels = self.model.get().scenario.model.sensor_kind(sensor).channels().len();
        self.gather(chosen, &[channels], |member, numbers| {
            numbers.extend_from_slice(&member.reading(sensor));
            Ok(())
        })
    }

    fn nodes(&self, chosen: &Object<'_>, body: usize) -> PyResult<Array> {
        let (model, body) = (&self.model.get().scenario.model, self.model.get().body_ids[body]);
        let rigid = || invalid(format!("\"{}\" is not flexible, so it has no nodes", model.body_name(body)));
        let count = model.tetrahedra(body).ok_or_else(rigid)?.nodes().len();
        self.gather(chosen, &[count, 3], |member, numbers| {
            member.nodes(body).for_each(|node| numbers.extend(&node));
            Ok(())
        })
    }

    fn mass_matrix(&self, chosen: &Object<'_>, joints: Vec<usize>) -> PyResult<Array> {
        let joints = pick(&self.model.get().joint_ids, &joints);
        self.gather(chosen, &[joints.len(); 2], |member, numbers| {
            numbers.extend(&member.mass_matrix(&joints));
            Ok(())
        })
    }

    fn bias_forces(&self, chosen: &Object<'_>, joints: Vec<usize>, moving: bool) -> PyResult<Array> {
        let joints = pick(&self.model.get().joint_ids, &joints);
        self.gather(chosen, &[joints.len()], |member, numbers| {
            numbers.extend(&if moving { member.bias_forces(&joints) } else { member.gravity_forces(&joints) });
            Ok(())
        })
    }

    fn jacobian(&self, chosen: &Object<'_>, link: usize, offset: &Object<'_>, joints: Vec<usize>) -> PyResult<Array> {
        let (model, offset) = (self.model.get(), offset_from(offset)?);
        let joints = pick(&model.joint_ids, &joints);
        self.gather(chosen, &[6, joints.len()], |member, numbers| {
            numbers.extend(&member.jacobian(model.body_ids[link], &offset, &joints).transpose());
            Ok(())
        })
    }

    fn inverse_kinematics(
        &self,
        chosen: &Object<'_>,
        link: usize,
        offset: &Object<'_>,
        goal: &Object<'_>,
        joints: Vec<usize>,
    ) -> PyResult<Array> {
        let (model, offset, mut row) = (self.model.get(), offset_from(offset)?, 0);
        let (goals, joints) =
            (Goals::new(goal, &Chosen::new(chosen, self.size)?.shape(&[]))?, pick(&model.joint_ids, &joints));
        self.gather(chosen, &[joints.len()], |member, numbers| {
            let (goal, seed) = (goals.get(row, model.body_ids[link], offset), member.state().positions());
            numbers.extend(member.model().inverse_kinematics(&[goal], &joints, seed).map_err(invalid)?);
            row += 1;
            Ok(())
        })
    }

    fn contacts(&self, py: Python<'_>, member: usize) -> PyResult<Array> {
        self.with(py, |members| {
            let mut numbers = Vec::new();
            quantities::contacts(self.model.get(), members.get(member), &mut numbers);
            Ok(Array::vector(numbers))
        })
    }

    fn snapshot(&self, py: Python<'_>, member: usize) -> PyResult<State> {
        self.with(py, |members| Ok(State(members.get(member).state().clone())))
    }

    fn restore(&self, chosen: &Object<'_>, state: Option<&State>) -> PyResult<()> {
        let (indices, state) = (Chosen::new(chosen, self.size)?.indices, state.map(|state| &state.0));
        self.with(chosen.py(), |members| {
            if state.is_none() && indices.len() == self.size {
                self.has_warned.store(false, Ordering::Relaxed);
            }
            indices.iter().try_for_each(|&index| members.restore(index, state)).map_err(invalid)
        })
    }

    fn unresolved_steps(&self, chosen: &Object<'_>) -> PyResult<Array> {
        let (py, chosen) = (chosen.py(), Chosen::new(chosen, self.size)?);
        self.with(py, |members| {
            let values = chosen.indices.iter().map(|&index| members.unresolved()[index].count as f64).collect();
            Ok(Array { shape: chosen.shape(&[]), values })
        })
    }

    fn step(&self, py: Python<'_>, steps: i64) -> PyResult<StepReport> {
        self.warn_after(py, self.advance(py, count("steps", steps, 1)?))
    }

    fn start_judging(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |members| members.single()?.start_judging(&self.model.get().scenario))?;
        self.has_warned.store(false, Ordering::Relaxed);
        Ok(())
    }

    fn finish_judging(&self, py: Python<'_>) -> PyResult<Verdict> {
        self.warn_after(py, self.with(py, |members| Ok(members.single()?.finish_judging())))
    }

    fn start_csv(&self, py: Python<'_>, file: PathBuf) -> PyResult<()> {
        self.with(py, |members| members.single()?.start_csv(&self.model.get().scenario, &file))
    }

    fn finish_csv(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |members| members.single()?.finish_csv())
    }

    fn step_batch(&self, py: Python<'_>, steps: i64) -> PyResult<()> {
        self.run(py, &Plan::idle(count("steps", steps, 1)?)).map(drop)
    }

    fn rollout(
        &self,
        joints: Vec<usize>,
        axis: Vec<usize>,
        commands: &Object<'_>,
        mode: &str,
        steps_per_tick: i64,
        bodies: Vec<usize>,
    ) -> PyResult<Tracks> {
        let (py, model) = (commands.py(), self.model.get());
        let (mode, steps_per_tick) = (mode_named(mode)?, count("steps_per_tick", steps_per_tick, 1)?);
        let (ticks, commands) = commands_from(commands, self.size, &axis)?;
        let (joints, bodies) = (pick(&model.joint_ids, &joints), pick(&model.body_ids, &bodies));
        self.run(py, &Plan { ticks, steps_per_tick, mode, commands, joints, bodies })
    }

    fn report(&self, py: Python<'_>, member: usize) -> PyResult<StepReport> {
        let report = self.with(py, |members| Ok(*members.batch()?.0.report(member)))?;
        Ok(StepReport { report, model: self.model.clone_ref(py) })
    }

    fn failures(&self, py: Python<'_>) -> PyResult<BTreeMap<usize, PyErr>> {
        self.with(py, |members| {
            let (batch, _) = members.batch()?;
            Ok((0..self.size).filter_map(|index| Some((index, diverged(batch.failure(index)?)))).collect())
        })
    }
}
