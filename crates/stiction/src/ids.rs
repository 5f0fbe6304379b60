//! The numbers by which a model knows its bodies and joints.

/// A body, a robot's link, or the ground, in one [`Model`](crate::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) usize);

impl BodyId {
    /// Its place among [`Model::bodies`](crate::Model::bodies).
    pub fn index(self) -> usize {
        self.0
    }
}

/// A moving joint of a robot, in one [`Model`](crate::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) usize);
