//! The object behind Python's `Simulation` and `Batch`.
//!
//! Its lock is never waited for with the GIL held, and no Python code runs under it, so threads cannot deadlock.

use crate::arrays::{Array, room_for};
use crate::errors::{count, diverged, guard, invalid, warn_unresolved};
use crate::interrupt::{INTERVAL, interruptible};
use crate::members::{Chosen, Members};
use crate::model::{Model, pick};
use crate::report::StepReport;
use crate::rollout::{Plan, Tracks, Watched};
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
use stiction::{Batch, Error, Simulation, UnresolvedSteps};

type Object<'py> = Bound<'py, PyAny>;

/// The cost of a batch's last steps says little about more steps than this.
const FEW_STEPS: u64 = 100;

#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct Worlds {
    pub model: Py<Model>,
    pub size: usize,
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

    /// Changes each chosen member, which is given with its row, or none of them.
    pub fn change(
        &self,
        py: Python<'_>,
        chosen: &Chosen,
        work: impl FnMut(usize, &mut Simulation) -> Result<(), Error>,
    ) -> PyResult<()> {
        self.with(py, |members| members.change(&chosen.indices, work).map_err(invalid))
    }

    /// The numbers that `append` gives for each chosen member. They have the shape `each`.
    pub fn gather(
        &self,
        chosen: &Object<'_>,
        each: &[usize],
        mut append: impl FnMut(&Simulation, &mut Vec<f64>) -> PyResult<()>,
    ) -> PyResult<Array> {
        let py = chosen.py();
        let chosen = Chosen::new(chosen, self.size)?;
        let shape = chosen.shape(each);
        let mut values = room_for("the result", shape.iter().product())?;
        self.with(py, |members| chosen.indices.iter().try_for_each(|&index| append(members.get(index), &mut values)))?;
        Ok(Array { shape, values })
    }

    pub fn model(&self) -> &Model {
        self.model.get()
    }

    /// What `work` gives for each chosen member and its row, without the GIL. A whole batch works on its threads.
    pub fn each<T: Send>(
        &self,
        py: Python<'_>,
        chosen: &Chosen,
        work: impl Fn(usize, &Simulation) -> Result<T, Error> + Sync,
    ) -> PyResult<Vec<T>> {
        let all = |members: &mut Members| {
            let blame = |index: usize, error| invalid(format!("member {index}: {error}"));
            match members {
                Members::One(single) => Ok(vec![work(0, &single.simulation).map_err(invalid)?]),
                Members::Many(batch, _) if chosen.indices.iter().copied().eq(0..self.size) => {
                    let outcomes = batch.map(|index, member| work(index, member)).into_iter().enumerate();
                    outcomes.map(|(index, outcome)| outcome.map_err(|error| blame(index, error))).collect()
                }
                Members::Many(batch, _) => (chosen.indices.iter().enumerate())
                    .map(|(row, &index)| work(row, &batch.members()[index]).map_err(|error| blame(index, error)))
                    .collect(),
            }
        };
        py.detach(|| self.locked(all))
    }

    /// The same for numbers, which have the shape `each`.
    pub fn map(
        &self,
        py: Python<'_>,
        chosen: &Chosen,
        each: &[usize],
        append: impl Fn(usize, &Simulation, &mut Vec<f64>) -> Result<(), Error> + Sync,
    ) -> PyResult<Array> {
        let shape = chosen.shape(each);
        let mut values = room_for("the result", shape.iter().product())?;
        let own = |row, member: &Simulation| {
            let mut numbers = Vec::new();
            append(row, member, &mut numbers).map(|()| numbers)
        };
        values.extend(self.each(py, chosen, own)?.into_iter().flatten());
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
        let py = chosen.py();
        let chosen = Chosen::new(chosen, self.size)?;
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
        let model = &self.model.get().scenario.model;
        let body = self.model.get().body_ids[body];
        let rigid = || invalid(format!("\"{}\" is not flexible, so it has no nodes", model.body_name(body)));
        let count = model.tetrahedra(body).ok_or_else(rigid)?.nodes().len();
        self.gather(chosen, &[count, 3], |member, numbers| {
            member.nodes(body).for_each(|node| numbers.extend(&node));
            Ok(())
        })
    }

    fn contact_force(&self, chosen: &Object<'_>, on: Vec<usize>, against: Vec<usize>) -> PyResult<Array> {
        let [on, from] = [on, against].map(|bodies| pick(&self.model().body_ids, &bodies));
        self.gather(chosen, &[3], |member, numbers| {
            numbers.extend(&member.contact_force(&on, &from));
            Ok(())
        })
    }

    /// The two lists are in MuJoCo's order if `is_mujoco`.
    fn set_state(
        &self,
        chosen: &Object<'_>,
        positions: &Object<'_>,
        velocities: &Object<'_>,
        is_mujoco: bool,
    ) -> PyResult<()> {
        let py = chosen.py();
        let chosen = Chosen::new(chosen, self.size)?;
        let model = &self.model().scenario.model;
        let (names, sizes) = match (is_mujoco, model.initial_state()) {
            (true, _) => (["qpos", "qvel"], model.mujoco_sizes()),
            (false, state) => (["positions", "velocities"], [state.positions().len(), state.velocities().len()]),
        };
        let positions = Array::new(names[0], positions)?.fitting(names[0], &chosen.shape(&sizes[..1]))?;
        let velocities = Array::new(names[1], velocities)?.fitting(names[1], &chosen.shape(&sizes[1..]))?;
        let set = if is_mujoco { Simulation::set_mujoco_state } else { Simulation::set_state };
        let set = |row, member: &mut Simulation| {
            set(member, &Vec::from_iter(positions.row(row, sizes[0])), &Vec::from_iter(velocities.row(row, sizes[1])))
        };
        self.change(py, &chosen, set)
    }

    fn reset_to_keyframe(&self, chosen: &Object<'_>, name: &str) -> PyResult<()> {
        let mut start = Simulation::new(self.model().scenario.model.clone());
        start.reset_to_keyframe(name).map_err(invalid)?;
        self.restore(chosen, None).and_then(|()| self.restore(chosen, Some(&State(start.state().clone()))))
    }

    /// For each pair: its two bodies, its two shapes, and its three frictions.
    fn shape_pairs(&self, py: Python<'_>) -> PyResult<Vec<[f64; 7]>> {
        let row = |pair: stiction::ShapePair| {
            let [first, second] = pair.bodies.map(|body| body.index() as f64);
            let [own, other] = pair.shapes.map(|place| place as f64);
            [first, second, own, other, pair.friction, pair.torsional_friction, pair.rolling_friction]
        };
        self.with(py, |members| Ok(members.get(0).shape_pairs().map(row).collect()))
    }

    fn set_control(&self, chosen: &Object<'_>, values: &Object<'_>) -> PyResult<()> {
        let py = chosen.py();
        let count = self.model().scenario.model.actuator_names().len();
        let chosen = Chosen::new(chosen, self.size)?;
        let values = Array::new("values", values)?.fitting("values", &chosen.shape(&[count]))?;
        let set = |row, member: &mut Simulation| member.set_control(&Vec::from_iter(values.row(row, count)));
        self.change(py, &chosen, set)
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
        let indices = Chosen::new(chosen, self.size)?.indices;
        let state = state.map(|state| &state.0);
        self.with(chosen.py(), |members| {
            if state.is_none() && indices.len() == self.size {
                self.has_warned.store(false, Ordering::Relaxed);
            }
            indices.iter().try_for_each(|&index| members.restore(index, state)).map_err(invalid)
        })
    }

    fn reset_keeping_parameters(&self, chosen: &Object<'_>) -> PyResult<()> {
        let indices = Chosen::new(chosen, self.size)?.indices;
        self.with(chosen.py(), |members| {
            self.has_warned.fetch_and(indices.len() != self.size, Ordering::Relaxed);
            for index in indices {
                members.get_mut(index).reset_keeping_parameters();
                members.unresolved()[index] = UnresolvedSteps::default();
            }
            Ok(())
        })
    }

    fn unresolved_steps(&self, chosen: &Object<'_>) -> PyResult<Array> {
        let py = chosen.py();
        let chosen = Chosen::new(chosen, self.size)?;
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
        py: Python<'_>,
        joints: (Vec<usize>, Vec<usize>, Option<Object<'_>>, String),
        cartesians: (Vec<usize>, Vec<usize>, Option<Object<'_>>),
        steps_per_tick: i64,
        watched: Watched,
        is_differentiable: bool,
    ) -> PyResult<Tracks> {
        let mut plan = Plan::idle(count("steps_per_tick", steps_per_tick, 1)?);
        plan.command(self.model(), self.size, joints, cartesians)?;
        plan.is_differentiable = is_differentiable;
        plan.watch(self.model(), watched);
        self.run(py, &plan)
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
