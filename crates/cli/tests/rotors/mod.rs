//! A scene that ends too fast for its step.

/// An unbalanced arm on an upright hinge.
const ROTOR: &str = r#"<robot name="rotor"><link name="base"/>
<link name="arm"><inertial><origin xyz="0.1 0 0"/><mass value="1"/><inertia ixx="0.001" iyy="0.002" izz="0.003"/></inertial></link>
<joint name="hinge" type="continuous"><parent link="base"/><child link="arm"/><axis xyz="0 0 1"/></joint>
</robot>"#;

/// 64 sub-steps of 0.1 rad suffice up to 1,536 rad/s, which `early` passes at 0.31 s and `late` at 0.61 s. The two
/// balls start `overlap` deep in each other.
const SCENE: &str = r#"duration = 1
parameters = { rate = 5000, overlap = 0.01 }
robot = [
    { name = "calm", urdf = "rotor.urdf", controller = { type = "velocity", target = 1 } },
    { name = "late", urdf = "rotor.urdf", position = [1, 0, 0], controller = { type = "velocity", rate = "rate / 2" } },
    { name = "early", urdf = "rotor.urdf", position = [2, 0, 0], controller = { type = "velocity", rate = "rate" } },
]
[[body]]
name = "ball"
count = 2
shape = { type = "sphere", radius = 0.05 }
mass = 1
position = ["i * (0.1 - overlap)", 1, 0]
"#;

/// With which it needs neither sub-steps nor corrections.
pub const CALM: &str = "--set rate=1 --set overlap=-0.1";

/// Holds the scene as `rotors.toml`.
pub fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rotor.urdf"), ROTOR).unwrap();
    std::fs::write(folder.path().join("rotors.toml"), SCENE).unwrap();
    folder
}
