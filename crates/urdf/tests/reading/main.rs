//! Robot files as people and exporters write them.

mod addresses;
mod collada;
mod expressions;
mod gltf;
mod gmsh;
mod joints;
mod limits;
mod meshes;
mod surfaces;
mod syntax;
mod vendors;
mod versions;
mod xacro;

use std::path::{Path, PathBuf};
use stiction_urdf::{Description, Error, Geometry, Mesh, Part};

fn try_robot(elements: &str) -> Result<Description, Error> {
    Description::from_text(&format!("<robot name='r'>{elements}</robot>"), "r.urdf", &Default::default())
}

#[track_caller]
fn robot(elements: &str) -> Description {
    try_robot(elements).unwrap()
}

/// A link, and a joint of the same name that carries it.
fn limb(name: &str, kind: &str, parent: &str, inside: &str) -> String {
    format!(
        "<link name='{name}'/><joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{name}'/>{inside}</joint>"
    )
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

fn mesh(part: &Part) -> &Mesh {
    let Geometry::Mesh(mesh) = &part.geometry else { panic!("not a mesh: {part:?}") };
    mesh
}

#[track_caller]
fn assert_mentions(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
}

#[track_caller]
fn assert_warns_once(robot: &Description, words: &[&str]) {
    assert_eq!(robot.warnings.len(), 1, "{:?}", robot.warnings);
    assert_mentions(&robot.warnings[0], words);
}
