//! The figures of many scenes together.

use super::{Audit, Scene, audit};
use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Sums and extremes over a set of scenes. It displays as a row of a Markdown table.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// How many there were.
    pub scenes: usize,
    /// Each broken law, with its scene.
    pub faults: Vec<String>,
    /// Each scene that has a flagged step.
    pub flagged: Vec<String>,
    /// The steps of all.
    pub steps: usize,
    /// Those that missed their tolerance.
    pub unconverged: usize,
    /// The deepest overlap, in metres.
    pub penetration: f64,
    /// The same as a share of the parts' size.
    relative_penetration: f64,
    substeps: usize,
    most_substeps: usize,
    energy_gain: f64,
    energy_loss: f64,
    momentum_changes: [f64; 2],
    stretches: usize,
    reference_error: f64,
}

impl Survey {
    /// The headings of its columns.
    pub const HEADINGS: &str = "scenes | steps | broken laws | flagged scenes | sub-steps, mean / most | unconverged steps \
        | deepest overlap | as a share of size | energy gained | lost | momentum changed | angular \
        | stretches compared | their worst, of what is allowed";

    /// Audits the scene that `make` gives for each seed, on all cores, and calls `watch` as each one ends.
    /// Returns the survey of the hand-sized scenes, and that of the others.
    pub fn take(seeds: &[u64], make: fn(u64) -> Scene, watch: impl Fn(&Scene, &Audit, Duration) + Sync) -> [Self; 2] {
        let next = AtomicUsize::new(0);
        let surveys = Mutex::new([Self::default(), Self::default()]);
        let work = || {
            while let Some(&seed) = seeds.get(next.fetch_add(1, Ordering::Relaxed)) {
                let scene = make(seed);
                let start = Instant::now();
                let audit = audit(&scene, |_, _, _| {});
                watch(&scene, &audit, start.elapsed());
                surveys.lock().unwrap()[usize::from(!scene.is_hand_sized)].add(&scene, &audit);
            }
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(work)));
        surveys.into_inner().unwrap()
    }

    /// Takes in one more scene.
    pub fn add(&mut self, scene: &Scene, audit: &Audit) {
        self.scenes += 1;
        self.faults.extend(audit.faults.iter().map(|(fault, words)| format!("{scene}: {fault:?} at {words}")));
        self.flagged.extend((audit.flagged > 0).then(|| scene.to_string()));
        self.steps += audit.steps;
        self.unconverged += audit.unconverged;
        self.penetration = self.penetration.max(audit.penetration);
        self.relative_penetration = self.relative_penetration.max(audit.penetration / scene.size());
        self.substeps += audit.substeps;
        self.most_substeps = self.most_substeps.max(audit.most_substeps);
        self.energy_gain = self.energy_gain.max(audit.energy_gain);
        self.energy_loss = self.energy_loss.max(audit.energy_loss);
        self.momentum_changes = [0, 1].map(|kind| self.momentum_changes[kind].max(audit.momentum_changes[kind]));
        self.stretches += audit.stretches;
        self.reference_error = self.reference_error.max(audit.reference_error);
    }

    /// Whether under 1% of the scenes have a flagged step.
    pub fn is_rarely_flagged(&self) -> bool {
        100 * self.flagged.len() < self.scenes.max(1)
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f64| format!("{:.2}%", 100.0 * share);
        let per_step = |count: usize| count as f64 / self.steps.max(1) as f64;
        let cells = [
            self.scenes.to_string(),
            self.steps.to_string(),
            self.faults.len().to_string(),
            self.flagged.len().to_string(),
            format!("{:.2} / {}", per_step(self.substeps), self.most_substeps),
            percent(per_step(self.unconverged)),
            format!("{:.2} mm", 1e3 * self.penetration),
            percent(self.relative_penetration),
            percent(self.energy_gain),
            percent(self.energy_loss),
            percent(self.momentum_changes[0]),
            percent(self.momentum_changes[1]),
            self.stretches.to_string(),
            percent(self.reference_error),
        ];
        formatter.write_str(&cells.join(" | "))
    }
}
