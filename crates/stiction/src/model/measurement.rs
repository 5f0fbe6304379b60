//! Sensors of one quantity each, in MuJoCo's conventions.

use nalgebra::Vector3;

/// What a sensor of an MJCF file reads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each comment is for the variants that follow it")]
pub enum Measurement {
    /// These are in the sensor's axes. The acceleration is less gravity.
    Acceleration,
    AngularVelocity,
    Velocity,
    /// With which its link's parent holds that link.
    Force,
    Torque,
    /// A vector that is constant in the world.
    Field(Vector3<f64>),
    /// The sum of the normal forces on its body, of the contacts whose normals lead into its zone.
    Touch,
    /// Along z, or −1.
    Range,
    /// These are of its subject.
    JointPosition,
    JointVelocity,
    JointEffort,
    BallRotation,
    BallVelocity,
    TendonLength,
    TendonVelocity,
    ActuatorLength,
    ActuatorVelocity,
    ActuatorForce,
    /// These are of its frame, in that of its reference or in the world.
    Position,
    Rotation,
    Axis(usize),
    FrameVelocity,
    FrameAngularVelocity,
    FrameAcceleration,
    FrameAngularAcceleration,
    /// These are of its body with all that hangs on it.
    CenterOfMass,
    CenterVelocity,
    AngularMomentum,
    /// How many contacts bear a load between its body and its reference.
    Contacts,
    Clock,
}

impl Measurement {
    pub(crate) fn channels(self) -> &'static [&'static str] {
        use Measurement::*;
        match self {
            Rotation | BallRotation => &["qw", "qx", "qy", "qz"],
            Touch | Range | JointPosition | JointVelocity | JointEffort | TendonLength | TendonVelocity
            | ActuatorLength | ActuatorVelocity | ActuatorForce | Contacts | Clock => &["value"],
            _ => &["x", "y", "z"],
        }
    }
}
