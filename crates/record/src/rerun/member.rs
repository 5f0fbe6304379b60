//! All that is recorded of one simulation.

use super::actuators::Actuators;
use super::bodies::Bodies;
use super::cameras::Cameras;
use super::clock::Clock;
use super::contacts::Contacts;
use super::controllers::Controllers;
use super::events::{Events, Kind, rounded};
use super::grasps::Grasps;
use super::iterations::Iterations;
use super::joints::Joints;
use super::labels::Labels;
use super::loads::Loads;
use super::motors::Motors;
use super::pairs::Pairs;
use super::pen::Pen;
use super::plots::Plots;
use super::poses::Poses;
use super::resolution::Resolution;
use super::sensors::Sensors;
use super::series::Series;
use super::skins::Skins;
use super::stage::Stage;
use super::worst::Worst;
use super::{RecorderOptions, Sent};
use std::sync::Arc;
use stiction::{Contact, Model, Simulation, StepReport};

pub(super) const EPISODE: &str = "plots/episode";

pub(super) struct Member {
    pub pen: Pen,
    pub model: Arc<Model>,
    pub clock: Clock,
    steps_per_frame: u64,
    /// The times of the frames that wait to be sent, and the latest frame's tick.
    frames: Vec<i64>,
    last_frame: Option<u64>,
    bodies: Bodies,
    skins: Skins,
    cameras: Cameras,
    joints: Joints,
    pub motors: Motors,
    pub poses: Poses,
    pub events: Events,
    /// None in a replay, which knows only positions.
    pub physics: Option<Physics>,
}

/// What only a step can tell.
pub(super) struct Physics {
    /// Those of the latest frame.
    found: Vec<Contact>,
    loads: Loads,
    frames: Vec<i64>,
    contacts: Contacts,
    labels: Labels,
    pairs: Pairs,
    grasps: Grasps,
    plots: Plots,
    episodes: Series,
    resolution: Resolution,
    worst: Worst,
    controllers: Controllers,
    actuators: Actuators,
    pub sensors: Sensors,
    pub iterations: Option<Iterations>,
}

impl Physics {
    fn new(model: &Model, options: &RecorderOptions) -> Self {
        Self {
            found: Vec::new(),
            loads: Loads::default(),
            frames: Vec::new(),
            contacts: Contacts::default(),
            labels: Labels::new(),
            pairs: Pairs::new(model, &options.focus.pairs),
            grasps: Grasps::default(),
            plots: Plots::new(),
            episodes: Series::line(EPISODE, "episode", 0).changes(),
            resolution: Resolution::new(),
            worst: Worst::default(),
            controllers: Controllers::new(model),
            actuators: Actuators::new(model),
            sensors: Sensors::new(model),
            iterations: options.iterations.then(Iterations::new),
        }
    }

    fn describe(&self, pen: &Pen, stage: &Stage) -> Sent {
        Contacts::describe(pen)?;
        Labels::describe(pen)?;
        Worst::describe(pen)?;
        self.controllers.describe(pen, stage.distance())?;
        self.sensors.describe(pen)
    }

    fn find_contacts(&mut self, simulation: &Simulation) {
        self.found.clear();
        self.found.extend(simulation.contacts());
        self.loads.update_from(&self.found);
    }

    fn add_step(&mut self, clock: &Clock, simulation: &Simulation, report: &StepReport, events: &mut Events) {
        let time = clock.now();
        let model = simulation.model();
        self.pairs.add(time, model, &self.loads);
        self.grasps.add(time, simulation, &self.loads, events);
        self.plots.add(time, simulation, report);
        self.episodes.add(time, [clock.episode as f64]);
        self.resolution.add(time, simulation, report, events);
        self.worst.add_step(time, simulation, report, events);
        self.controllers.add_step(time, simulation);
        self.actuators.add_step(time, simulation);
        self.sensors.add_step(time, simulation);
    }

    fn add_frame(&mut self, time: i64, simulation: &Simulation, stage: &Stage) {
        self.frames.push(time);
        let middle = self.labels.add(time, simulation, stage, &self.pairs, &self.loads);
        self.contacts.add(simulation.model(), stage, &middle, &mut self.found, &self.loads);
        self.worst.add_frame(simulation);
        self.controllers.add_frame(time, simulation);
        self.sensors.add_frame(simulation);
    }

    fn send(&mut self, pen: &Pen, model: &Model) -> Sent {
        let frames = std::mem::take(&mut self.frames);
        // Each part is emptied, even after another has failed.
        [
            self.plots.send(pen),
            self.episodes.send(pen),
            self.resolution.send(pen),
            self.iterations.as_mut().map_or(Ok(()), |iterations| iterations.send(pen)),
            self.pairs.send(pen),
            self.controllers.send(pen),
            self.actuators.send(pen),
            self.sensors.send(pen, &frames),
            self.contacts.send(pen, model, &frames),
            self.labels.send(pen, &frames),
            self.worst.send(pen, &frames),
        ]
        .into_iter()
        .collect()
    }
}

impl Member {
    pub fn new(pen: Pen, simulation: &Simulation, options: &RecorderOptions, is_replay: bool) -> Self {
        let model = simulation.model();
        Self {
            cameras: Cameras::new(model, pen.place == 0),
            pen,
            model: model.clone(),
            clock: Clock::new(simulation),
            steps_per_frame: (1.0 / (options.frame_rate * model.step())).round().max(1.0) as u64,
            frames: Vec::new(),
            last_frame: None,
            bodies: Bodies::new(model),
            skins: Skins::new(model),
            joints: Joints::new(model),
            motors: Motors::new(model),
            poses: Poses::new(model, &options.focus.bodies),
            events: Events::default(),
            physics: (!is_replay).then(|| Physics::new(model, options)),
        }
    }

    /// Logs all that never changes.
    pub fn describe(&self, stage: &Stage, warnings: &mut Vec<String>) -> Sent {
        self.bodies.describe(&self.pen, &self.model, warnings)?;
        self.cameras.describe(&self.pen, &self.model, stage.distance())?;
        self.skins.describe(&self.pen, &self.model)?;
        self.physics.as_ref().map_or(Ok(()), |physics| physics.describe(&self.pen, stage))
    }

    pub fn add_step(&mut self, simulation: &Simulation, report: &StepReport, stage: &Stage) {
        let start = self.clock.now();
        let is_new_episode = self.clock.advance(simulation);
        let time = self.clock.now();
        let is_frame = is_new_episode || self.clock.ticks.is_multiple_of(self.steps_per_frame);
        if is_new_episode {
            let episode = self.clock.episode;
            let from = rounded(simulation.time() - self.clock.step);
            self.events.add(Kind::Episode, start, || format!("episode {episode} begins, from its own time {from} s"));
        }
        self.add_positions(simulation);
        self.joints.add_commands(time, simulation, &mut self.events);
        self.motors.add_commands(time, simulation);
        if let Some(physics) = &mut self.physics {
            if is_new_episode {
                physics.grasps.forget();
            }
            if is_frame {
                physics.find_contacts(simulation)
            } else {
                physics.loads.update(simulation)
            }
            physics.add_step(&self.clock, simulation, report, &mut self.events);
        }
        if is_frame {
            self.add_frame(simulation, stage);
        }
    }

    /// Takes the next positions of a replay.
    pub fn add_replayed(&mut self, simulation: &Simulation, stage: &Stage) {
        self.clock.catch_up(simulation);
        self.add_positions(simulation);
        if self.last_frame.is_none_or(|last| self.clock.ticks - last >= self.steps_per_frame) {
            self.add_frame(simulation, stage);
        }
    }

    /// Adds a frame of a state at the start or at the end, unless it has one. One that was reset since the last step
    /// belongs to no episode.
    pub fn add_state(&mut self, simulation: &Simulation, stage: &Stage) {
        if !self.clock.is_current(simulation) {
            return;
        }
        self.clock.catch_up(simulation);
        if self.last_frame != Some(self.clock.ticks) {
            if let Some(physics) = &mut self.physics {
                physics.find_contacts(simulation);
                if self.last_frame.is_none() {
                    physics.pairs.add(self.clock.now(), &self.model, &physics.loads);
                }
            }
            self.add_frame(simulation, stage);
        }
    }

    fn add_positions(&mut self, simulation: &Simulation) {
        let time = self.clock.now();
        self.joints.add_positions(time, simulation);
        self.motors.add_positions(time, simulation);
        self.poses.add(time, simulation);
    }

    fn add_frame(&mut self, simulation: &Simulation, stage: &Stage) {
        let time = self.clock.now();
        self.last_frame = Some(self.clock.ticks);
        self.frames.push(time);
        self.bodies.add(time, simulation);
        self.skins.add(simulation);
        self.cameras.add(&self.pen, time, simulation);
        self.physics.iter_mut().for_each(|physics| physics.add_frame(time, simulation, stage));
    }

    /// Gives plots to the pairs of the last steps too.
    pub fn conclude(&mut self) {
        self.physics.iter_mut().for_each(|physics| physics.pairs.rank(&self.model));
    }

    pub fn send(&mut self) -> Sent {
        let pen = &self.pen;
        let frames = std::mem::take(&mut self.frames);
        [
            self.physics.as_mut().map_or(Ok(()), |physics| physics.send(pen, &self.model)),
            self.events.send(pen),
            self.joints.send(pen),
            self.motors.send(pen),
            self.poses.send(pen),
            self.bodies.send(pen, &frames),
            self.skins.send(pen, &frames),
            self.cameras.send(pen),
        ]
        .into_iter()
        .collect()
    }
}
