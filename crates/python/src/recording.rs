//! A recording of simulations or of a batch's members.
//!
//! Its lock is taken after theirs, and never with the GIL held.

use crate::arrays::{Array, written};
use crate::errors::{count, guard, invalid, unwritten};
use crate::members::Members;
use crate::model::{Model, pick};
use crate::seat::{Seat, Shared};
use crate::worlds::Worlds;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use stiction::nalgebra::Vector3;
use stiction::{Simulation, StepReport, Tab};
use stiction_record::{Destination, Recorder, RecorderOptions, check_outputs};

/// Its name, which is empty for a lone simulation, and where it is.
#[derive(FromPyObject)]
pub(crate) struct Subject(String, Py<Worlds>, usize);

/// The arguments of Python's `record`. With neither a file nor a URL, a viewer is started.
#[derive(FromPyObject)]
pub(crate) struct Request {
    file: Option<PathBuf>,
    connect: Option<String>,
    frame_rate: f64,
    bodies: Option<Vec<usize>>,
    pairs: Option<Vec<[usize; 2]>>,
    tab: Option<String>,
}

impl Request {
    fn destination(&self) -> Destination {
        let live = self.connect.clone().map_or(Destination::Viewer, Destination::Connect);
        self.file.clone().map_or(live, Destination::File)
    }

    fn options(&self, Model { scenario, body_ids, .. }: &Model) -> PyResult<RecorderOptions> {
        if self.frame_rate <= 0.0 || self.frame_rate.is_nan() {
            return Err(invalid(format!("`frame_rate` must be positive, not {}", self.frame_rate)));
        }
        let mut options = RecorderOptions::new(&scenario.name);
        (options.frame_rate, options.camera, options.focus) =
            (self.frame_rate, scenario.camera, scenario.focus.clone());
        if let Some(bodies) = &self.bodies {
            options.focus.bodies = pick(body_ids, bodies);
        }
        if let Some(pairs) = &self.pairs {
            options.focus.pairs = pairs.iter().map(|pair| pair.map(|index| body_ids[index])).collect();
        }
        options.focus.tab = match self.tab.as_deref() {
            None => options.focus.tab,
            Some("task") => Tab::Task,
            Some("contacts") => Tab::Contacts,
            Some("controllers") => Tab::Controllers,
            Some("solver") => Tab::Solver,
            Some("cameras") => Tab::Cameras,
            Some(other) => {
                let known = "\"task\", \"contacts\", \"controllers\", \"solver\" or \"cameras\"";
                return Err(invalid(format!("`tab` must be {known}, not \"{other}\"")));
            }
        };
        Ok(options)
    }

    /// A copy of each subject, and the options, if all can be recorded so. It changes no file.
    fn prepare(&self, subjects: &[Subject], is_live: bool) -> PyResult<(Vec<Simulation>, RecorderOptions)> {
        let first = subjects.first().ok_or_else(|| invalid("there must be a simulation to record"))?;
        if subjects.len() > Recorder::MAX_MEMBERS {
            let most = Recorder::MAX_MEMBERS;
            let found = subjects.len();
            return Err(invalid(format!("a recording takes at most {most} simulations, not {found}")));
        }
        let options = self.options(first.1.get().model.get())?;
        let mut copies = Vec::new();
        for (place, Subject(name, worlds, index)) in subjects.iter().enumerate() {
            if subjects[..place].iter().any(|other| other.1.is(worlds) && other.2 == *index) {
                return Err(invalid(format!("\"{name}\" is listed twice")));
            }
            let scenario = &worlds.get().model.get().scenario;
            copies.push(worlds.get().locked(|members| {
                if let Members::One(single) = members {
                    single.check_recording(scenario, self.file.as_deref())?;
                } else if is_live && members.get_mut(*index).watcher_mut().is_some() {
                    return Err(invalid(format!("member {index} is being recorded already")));
                } else {
                    check_outputs(&scenario.inputs, self.file.as_slice()).map_err(unwritten)?;
                }
                Ok(members.get(*index).clone())
            })?);
        }
        Recorder::check(&named(subjects, &copies), &options).map_err(invalid)?;
        Ok((copies, options))
    }
}

fn named<'a>(subjects: &'a [Subject], copies: &'a [Simulation]) -> Vec<(&'a str, &'a Simulation)> {
    subjects.iter().map(|subject| subject.0.as_str()).zip(copies).collect()
}

#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct Recording {
    shared: Shared,
    subjects: Vec<Subject>,
}

impl Recording {
    fn start(subjects: Vec<Subject>, request: &Request) -> PyResult<Self> {
        let (copies, options) = request.prepare(&subjects, true)?;
        let file = request.file.as_ref().map(std::path::absolute).transpose()?;
        let recorder = Recorder::side_by_side(&request.destination(), &named(&subjects, &copies), &options);
        let mut recorder = recorder.map_err(unwritten)?;
        subjects[0].1.get().model.get().scenario.warnings.iter().for_each(|warning| recorder.log_warning(warning));
        let shared = Shared(Arc::new(Mutex::new(Some(recorder))));
        for (place, Subject(_, worlds, index)) in subjects.iter().enumerate() {
            let seat = Seat { shared: shared.clone(), place };
            worlds.get().locked(|members| {
                if let Members::One(single) = members {
                    single.set_seat(Some(seat), file.clone());
                } else {
                    // A failed output stays failed, and so is told when the recording ends.
                    let watcher = move |member: &Simulation, report: &StepReport| _ = seat.record(member, report);
                    *members.get_mut(*index).watcher_mut() = Some(Box::new(watcher));
                }
                Ok(())
            })?;
        }
        Ok(Self { shared, subjects })
    }

    fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Recorder) -> PyResult<T> + Send) -> PyResult<T> {
        py.detach(|| guard(|| work(self.shared.lock().as_mut().ok_or_else(|| invalid("this recording has ended"))?)))
    }

    fn end(&self) -> PyResult<()> {
        let Some(mut recorder) = self.shared.lock().take() else { return Ok(()) };
        let mut outcome = Ok(());
        for (place, Subject(_, worlds, index)) in self.subjects.iter().enumerate() {
            outcome = outcome.and(worlds.get().locked(|members| {
                match members {
                    Members::One(single) => single.set_seat(None, None),
                    Members::Many(batch, _) => {
                        *batch.member_mut(*index).watcher_mut() = None;
                        batch
                            .failure(*index)
                            .iter()
                            .for_each(|own| recorder.log_member_warning(place, &own.to_string()));
                    }
                }
                recorder.finish_member(place, members.get(*index)).map_err(invalid)
            }));
        }
        recorder.close().map_err(unwritten).and(outcome)
    }
}

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python<'_>, subjects: Vec<Subject>, request: Request) -> PyResult<Self> {
        py.detach(|| guard(|| Self::start(subjects, &request)))
    }

    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |recorder| Ok(recorder.time()))
    }

    fn log(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let Array { shape, values } = Array::new("value", value)?;
        self.with(value.py(), |recorder| match shape[..] {
            [] => recorder.log_number(name, values[0]).map_err(invalid),
            [0 | 3] | [_, 3] => {
                let points: Vec<_> = values.chunks_exact(3).map(Vector3::from_column_slice).collect();
                recorder.log_points(name, &points).map_err(invalid)
            }
            _ => Err(invalid(format!("`value` must be a number, (3,) or (n, 3), not of shape {}", written(&shape)))),
        })
    }

    fn merge(&self, py: Python<'_>, data: &[u8]) -> PyResult<()> {
        self.with(py, |recorder| recorder.merge(data).map_err(unwritten))
    }

    fn finish(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| guard(|| self.end()))
    }
}

/// Records a finished rollout. `positions` is `(subjects, ticks, n)`.
#[pyfunction]
pub(crate) fn replay(
    subjects: Vec<Subject>,
    request: Request,
    positions: &Bound<'_, PyAny>,
    steps_per_tick: i64,
) -> PyResult<()> {
    let py = positions.py();
    let positions = Array::new("trajectories", positions)?;
    let steps_per_tick = count("steps_per_tick", steps_per_tick, 1)?;
    if steps_per_tick > stiction_record::MAX_STEPS_PER_TICK {
        return Err(invalid(format!("`steps_per_tick` must be at most 2**30, not {steps_per_tick}")));
    }
    let work = || {
        let (copies, options) = request.prepare(&subjects, false)?;
        let width = copies[0].state().positions().len();
        if !matches!(positions.shape[..], [members, _, own] if members == copies.len() && own == width) {
            return Err(invalid("`trajectories` is not a rollout of this batch's model"));
        }
        let length = positions.values.len() / copies.len();
        let tracks =
            subjects.iter().zip(copies).enumerate().map(|(place, (subject, copy))| {
                (subject.0.clone(), copy, &positions.values[place * length..][..length])
            });
        stiction_record::replay(&request.destination(), tracks.collect(), steps_per_tick, &options).map_err(unwritten)
    };
    py.detach(|| guard(work))
}
