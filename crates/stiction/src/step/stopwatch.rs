//! Timing a step's stages by the processor's counter. The system's clock would take a seventh of a small step.

use crate::StageTimes;
use quanta::Clock;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Dynamics,
    Collision,
    Solve,
    Integrate,
}

pub(super) struct Stopwatch {
    clock: Clock,
    /// In the clock's ticks: the end of the last lap, and the sum for each stage.
    last: u64,
    sums: [u64; 4],
}

impl Stopwatch {
    pub fn new() -> Self {
        Self { clock: Clock::new(), last: 0, sums: [0; 4] }
    }

    #[inline]
    pub fn start(&mut self) {
        (self.last, self.sums) = (self.clock.raw(), [0; 4]);
    }

    #[inline]
    pub fn lap(&mut self, stage: Stage) {
        let now = self.clock.raw();
        self.sums[stage as usize] += now.saturating_sub(std::mem::replace(&mut self.last, now));
    }

    #[inline]
    pub fn times(&self) -> StageTimes {
        let time = |stage: Stage| Duration::from_nanos(self.clock.delta_as_nanos(0, self.sums[stage as usize]));
        StageTimes {
            dynamics: time(Stage::Dynamics),
            collision: time(Stage::Collision),
            solve: time(Stage::Solve),
            integrate: time(Stage::Integrate),
        }
    }
}
