//! The actuators' controls and forces, under `actuators/`.

use super::Sent;
use super::pen::Pen;
use super::series::{Series, send_all};
use stiction::{Model, Simulation};

/// Each plot's entity and title.
pub(super) const PLOTS: [(&str, &str); 2] = [("actuators/control", "control"), ("actuators/force", "actuator force")];

pub(super) struct Actuators(Option<[Series; 2]>);

impl Actuators {
    pub fn new(model: &Model) -> Self {
        let series =
            |(path, _): (&str, _)| Series::new(path, model.actuator_names().map(String::from).zip(0..)).changes();
        Self((model.actuator_names().len() > 0).then(|| PLOTS.map(series)))
    }

    pub fn add_step(&mut self, time: i64, simulation: &Simulation) {
        if let Some([controls, forces]) = &mut self.0 {
            controls.add(time, simulation.control());
            forces.add(time, simulation.actuator_forces());
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        send_all(pen, self.0.iter_mut().flatten())
    }
}
