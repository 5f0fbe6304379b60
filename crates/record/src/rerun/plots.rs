//! The solver's figures for every step, under `plots/`.

use super::Sent;
use super::pen::Pen;
use super::series::{Series, send_all};
use crate::LEAST_RESIDUAL;
use stiction::{Simulation, StepReport};

pub(super) struct Plots([Series; 8]);

impl Plots {
    pub fn new() -> Self {
        let line =
            |path: &str, color| Series::line(path, path.rsplit('/').next().unwrap_or(path).replace('_', " "), color);
        Self([
            line("plots/residual", 0),
            line("plots/tolerance", 3).reference().changes().color_stride(0),
            line("plots/iterations", 0),
            line("plots/step_time", 0),
            line("plots/contacts", 0),
            line("plots/penetration", 0).color_stride(2),
            line("plots/energy/kinetic", 0).color_stride(2),
            line("plots/energy/total", 1).color_stride(2),
        ])
    }

    pub fn add(&mut self, time: i64, simulation: &Simulation, report: &StepReport) {
        let kinetic = simulation.kinetic_energy();
        let values = [
            report.residual.max(LEAST_RESIDUAL).log10(),
            report.tolerance.max(LEAST_RESIDUAL).log10(),
            report.iterations as f64,
            report.times.total().as_secs_f64() * 1e6,
            report.contacts as f64,
            report.penetration * 1e6,
            kinetic,
            kinetic + simulation.potential_energy(),
        ];
        self.0.iter_mut().zip(values).for_each(|(series, value)| series.add(time, [value]));
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        send_all(pen, &mut self.0)
    }
}
