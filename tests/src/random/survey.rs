//! The figures of many scenes together.

use super::{Audit, Scene};
use std::fmt;

/// Sums and extremes over a set of scenes. It displays as a row of a Markdown table.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// How many there were.
    pub scenes: usize,
    /// Each broken law, with its scene.
    pub faults: Vec<String>,
    /// The steps of all.
    pub steps: usize,
    /// Those that missed their tolerance.
    pub unconverged: usize,
    /// The deepest overlap, in metres.
    pub penetration: f64,
    /// The same as a share of the parts' size.
    relative_penetration: f64,
    energy_gain: f64,
    momentum_changes: [f64; 2],
}

impl Survey {
    /// The headings of its columns.
    pub const HEADINGS: &str = "scenes | steps | broken laws | unconverged steps | deepest overlap | as a share of size | energy gained | momentum changed | angular";

    /// Takes in one more scene.
    pub fn add(&mut self, scene: &Scene, audit: &Audit) {
        self.scenes += 1;
        self.faults.extend(audit.faults.iter().map(|(fault, words)| format!("{scene}: {fault:?} at {words}")));
        self.steps += audit.steps;
        self.unconverged += audit.unconverged;
        self.penetration = self.penetration.max(audit.penetration);
        self.relative_penetration = self.relative_penetration.max(audit.penetration / scene.size());
        self.energy_gain = self.energy_gain.max(audit.energy_gain);
        self.momentum_changes = [0, 1].map(|kind| self.momentum_changes[kind].max(audit.momentum_changes[kind]));
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scenes, steps, faults, .. } = self;
        let unconverged = 100.0 * self.unconverged as f64 / self.steps.max(1) as f64;
        write!(
            formatter,
            "{scenes} | {steps} | {} | {unconverged:.2}% | {:.2} mm | ",
            faults.len(),
            1e3 * self.penetration
        )?;
        let shares = [self.relative_penetration, self.energy_gain, self.momentum_changes[0], self.momentum_changes[1]];
        write!(formatter, "{}", shares.map(|share| format!("{:.2}%", 100.0 * share)).join(" | "))
    }
}
