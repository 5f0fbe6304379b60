//! The point of view that a scenario suggests and a recording takes.

/// Where a viewer's camera starts, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its position.
    pub eye: [f64; 3],
    /// What it looks at.
    pub target: [f64; 3],
}

impl Camera {
    /// At `eye`, looking at `target`.
    pub fn new(eye: [f64; 3], target: [f64; 3]) -> Self {
        Self { eye, target }
    }
}
