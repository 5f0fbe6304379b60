//! The versions of URDF, as urdfdom defines them.

/// What `<robot version>` says.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Version(u32, u32);

impl Version {
    /// Of a file that names none.
    pub const FIRST: Self = Self(1, 0);
    /// Adds `quat_xyzw`, and the capsule that other dialects had before.
    pub const QUATERNIONS: Self = Self(1, 1);
    /// Adds limits on acceleration and jerk, and takes a limit that is left out to mean none.
    pub const OPTIONAL_LIMITS: Self = Self(1, 2);

    /// The version to read a file as, and a warning if that is not the one written.
    pub fn parse(text: &str) -> (Self, Option<String>) {
        let number = |part: &str| part.trim().parse().ok();
        let written = text.split_once('.').and_then(|(major, minor)| Some(Self(number(major)?, number(minor)?)));
        let nearest = match written {
            Some(version) if version > Self::OPTIONAL_LIMITS => Self::OPTIONAL_LIMITS,
            Some(version) if version >= Self::FIRST => return (version, None),
            _ => Self::FIRST,
        };
        let Self(major, minor) = nearest;
        (nearest, Some(format!("version=\"{text}\" is not 1.0, 1.1 or 1.2; the file is read as {major}.{minor}")))
    }
}
