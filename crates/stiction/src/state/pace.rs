//! What a mechanism remembers of how its last step was divided.

/// A count of sub-steps that had to be held is lowered by a quarter after this many steps.
const HOLD_STEPS: u32 = 60;
/// No step has more sub-steps than this.
pub(crate) const MOST_PARTS: u32 = 256;

/// What came before a step. A velocity is the mean over the sub-step before it, so the forces of the next act from
/// that one's middle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Past {
    /// It is time zero.
    #[default]
    Nothing,
    /// The positions and velocities were set from outside.
    Set,
    /// A step of this many sub-steps.
    Parts(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pace {
    pub past: Past,
    /// The fewest sub-steps to try, if above one, and the steps since that was last changed.
    pub floor: u32,
    pub age: u32,
    /// Half of the kinetic energy (J) that the last sub-step's change of pose alone gave, if it was measured.
    pub pose_energy: Option<f64>,
}

impl Pace {
    /// After a step. With `held`, fewer sub-steps than that made energy. The instability would need some steps to show
    /// again, so the next steps keep a margin above it.
    #[inline]
    pub fn grow_older(&mut self, held: Option<u32>) {
        if let Some(count) = held {
            (self.floor, self.age) = (count + count.div_ceil(2), 0);
        } else if self.floor > 1 {
            self.age += 1;
            if self.age >= HOLD_STEPS {
                (self.floor, self.age) = (self.floor - self.floor.div_ceil(4), 0);
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        let is_count = |count: u32| (1..=MOST_PARTS).contains(&count);
        self.floor <= 2 * MOST_PARTS
            && self.age < HOLD_STEPS
            && !matches!(self.past, Past::Parts(count) if !is_count(count))
    }
}
