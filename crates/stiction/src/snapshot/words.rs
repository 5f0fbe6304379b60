//! The parts of a state as 64-bit words. A list is its length and then its items.

use crate::state::amendments::{Aim, Amendments, Attachment, Center, JointSetting, Override, Placement, Push};
use crate::state::drives::Queues;
use crate::state::identity::{Identity, Item};
use crate::state::looks::{Looks, Mounting, Tint};
use crate::state::pace::{Pace, Past};
use crate::state::{ConnectionState, TransmissionState};
use crate::{BodyId, CartesianDrive, Drive, DriveMode, Force, JointParameter, Light, Motion, Pose, Vector};
use nalgebra::{Matrix3, Rotation3};

const MODES: [DriveMode; 4] = [DriveMode::Impedance, DriveMode::Velocity, DriveMode::Torque, DriveMode::Prescribed];

const PARAMETERS: [JointParameter; 7] = {
    use JointParameter::*;
    [Armature, Damping, Friction, EffortLimit, VelocityLimit, StallEffort, Delay]
};

pub(super) trait Stored: Sized {
    fn put(&self, words: &mut Vec<u64>);
    fn take(words: &mut &[u64]) -> Option<Self>;
}

impl Stored for u64 {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(*self);
    }

    fn take(words: &mut &[u64]) -> Option<Self> {
        words.split_off_first().copied()
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(self.len() as u64);
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut &[u64]) -> Option<Self> {
        (0..u64::take(words)?).map(|_| T::take(words)).collect()
    }
}

impl<const N: usize> Stored for [f64; N] {
    fn put(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|real| real.put(words));
    }

    fn take(words: &mut &[u64]) -> Option<Self> {
        let mut reals = [0.0; N];
        reals.iter_mut().try_for_each(|real| f64::take(words).map(|taken| *real = taken)).map(|()| reals)
    }
}

/// Its length in bytes, and then those, with zeros to the end of a word.
impl Stored for String {
    fn put(&self, words: &mut Vec<u64>) {
        words.push(self.len() as u64);
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        words.extend(self.as_bytes().chunks(8).map(word));
    }

    fn take(words: &mut &[u64]) -> Option<Self> {
        let length = usize::try_from(u64::take(words)?).ok()?;
        let bytes = words.split_off(..length.div_ceil(8))?.iter().flat_map(|word| word.to_le_bytes());
        Self::from_utf8(bytes.take(length).collect()).ok()
    }
}

/// Stores a type as another.
macro_rules! stored_as {
    ($($kind:ty => $plain:ty: $to:expr, $from:expr;)*) => {$(
        impl Stored for $kind {
            fn put(&self, words: &mut Vec<u64>) {
                let to: fn(&Self) -> $plain = $to;
                to(self).put(words);
            }

            fn take(words: &mut &[u64]) -> Option<Self> {
                let from: fn($plain) -> Option<Self> = $from;
                from(Stored::take(words)?)
            }
        }
    )*};
}

/// Stores a struct as its fields, in this order.
macro_rules! stored_fields {
    ($($kind:ident { $($field:ident),* })*) => {$(
        impl Stored for $kind {
            fn put(&self, words: &mut Vec<u64>) {
                $(self.$field.put(words);)*
            }

            fn take(words: &mut &[u64]) -> Option<Self> {
                Some(Self { $($field: Stored::take(words)?),* })
            }
        }
    )*};
}

stored_as! {
    f64 => u64: |real| real.to_bits(), |word| Some(f64::from_bits(word)).filter(|real| real.is_finite());
    bool => u64: |&flag| flag.into(), |word| (word < 2).then_some(word == 1);
    BodyId => u64: |body| body.0 as u64, |word| word.try_into().ok().map(BodyId);
    DriveMode => u64: |mode| MODES.iter().take_while(|other| *other != mode).count() as u64, |word| MODES.get(usize::try_from(word).ok()?).copied();
    Force => [f64; 6]: |force| force.to_array(), |reals| Some(Force::from_slice(&reals));
    Motion => [f64; 6]: |motion| motion.to_array(), |reals| Some(Motion::from_slice(&reals));
    Pose => [f64; 12]:
        |pose| std::array::from_fn(|index| if index < 3 { pose.translation.vector[index] } else { pose.rotation.matrix()[index - 3] }),
        |reals| Some(Pose::from_parts([reals[0], reals[1], reals[2]].into(), Rotation3::from_matrix_unchecked(Matrix3::from_column_slice(&reals[3..]))));
    Identity => Vec<Item>: |identity| identity.items.to_vec(), |items| Some(Identity { items: items.into() });
    u32 => u64: |&count| count.into(), |word| word.try_into().ok();
    Option<f64> => Vec<f64>: |value| value.iter().copied().collect(), |list| (list.len() < 2).then(|| list.first().copied());
    usize => u64: |&index| index as u64, |word| word.try_into().ok();
    JointParameter => usize: |own| PARAMETERS.iter().take_while(|other| *other != own).count(), |place| PARAMETERS.get(place).copied();
    Option<Vector> => Vec<[f64; 3]>:
        |point| point.iter().map(|&point| point.into()).collect(),
        |list| (list.len() < 2).then(|| list.first().map(|&point| point.into()));
    Light => [f64; 13]:
        |light| std::array::from_fn(|index| {
            let parts = [light.direction, light.color, light.ambient, light.background, [light.shadows.into(); 3]];
            parts[index / 3][index % 3]
        }),
        |reals| {
            let mut light = Light::default();
            let parts = reals.as_chunks().0;
            [light.direction, light.color, light.ambient, light.background] = parts.try_into().ok()?;
            light.shadows = reals[12] != 0.0;
            Some(light)
        };
    Past => u32:
        |past| match *past { Past::Nothing => 0, Past::Set => u32::MAX, Past::Parts(count) => count },
        |word| Some(match word { 0 => Past::Nothing, u32::MAX => Past::Set, count => Past::Parts(count) });
}

stored_fields! {
    TransmissionState { control, activation, force, impulses }
    Drive { mode, stiffness, damping, target, target_velocity, feedforward, gravity_compensation, follows_waypoints }
    CartesianDrive { stiffness, damping, target, target_velocity, wrench, follows_waypoints }
    ConnectionState { impulses, bends }
    Override { body, value }
    Looks { tints, mountings, light }
    Tint { body, color }
    Mounting { camera, pose }
    Push { body, point, wrench }
    Aim { connection, pose, gains }
    JointSetting { joint, parameter, value }
    Center { body, point }
    Placement { body, pose }
    Attachment { body, to, pose }
    Queues { drives, cartesian_drives }
    Item { label, structure, mass, size }
    Pace { past, floor, age, pose_energy }
}

/// Its aims have a section of their own.
impl Stored for Amendments {
    fn put(&self, words: &mut Vec<u64>) {
        self.joints.put(words);
        self.centers.put(words);
        self.placements.put(words);
        self.disabled.put(words);
        self.attachments.put(words);
    }

    fn take(words: &mut &[u64]) -> Option<Self> {
        Some(Self {
            joints: Stored::take(words)?,
            centers: Stored::take(words)?,
            placements: Stored::take(words)?,
            disabled: Stored::take(words)?,
            attachments: Stored::take(words)?,
            aims: Vec::new(),
        })
    }
}
