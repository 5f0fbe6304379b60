//! The scenarios and robots that are compiled in, so that they run from any folder.

macro_rules! embed {
    ($($name:literal),* => $file:ident) => {
        &[$(($name, include_str!($file!($name)))),*]
    };
}
macro_rules! scenario_file {
    ($name:literal) => {
        concat!("../scenarios/", $name, ".toml")
    };
}
macro_rules! robot_file {
    ($name:literal) => {
        concat!("../robots/", $name, "/", $name, ".urdf")
    };
}

const SCENARIOS: &[(&str, &str)] = embed!("panda-pick", "laikago-drop", "incline", "heavy-stack", "sphere-stack", "bolt-nut", "dish-piling", "pouring", "nut-spin", "dish-stack", "peg-in-hole", "wrecking-ball", "parallel-link-robot", "shaker", "silo", "flexible-bars", "soft-grasp" => scenario_file);
const ROBOTS: &[(&str, &str)] =
    embed!("panda", "laikago", "allegro", "x5-gripper", "g1", "parallel-link" => robot_file);

const MESHES: &[(&str, &[u8])] = &[
    ("meshes/peg.obj", include_bytes!("../scenarios/meshes/peg.obj")),
    ("meshes/socket.obj", include_bytes!("../scenarios/meshes/socket.obj")),
];

/// A mesh that a built-in scenario names.
pub(crate) fn mesh(name: &str) -> Option<&'static [u8]> {
    MESHES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// The scenarios' names.
pub fn scenarios() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|entry| entry.0)
}

/// The robots' names.
pub fn robots() -> impl Iterator<Item = &'static str> {
    ROBOTS.iter().map(|entry| entry.0)
}

/// A scenario's TOML. Its first line is a comment that sums it up.
pub fn scenario(name: &str) -> Option<&'static str> {
    SCENARIOS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// A robot's URDF.
pub fn robot(name: &str) -> Option<&'static str> {
    ROBOTS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}
