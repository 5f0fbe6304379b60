//! Finding the files that a robot names.

use super::*;
use stiction_urdf::ReadOptions;

/// A triangle whose first vertex tells the files apart.
fn triangle(mark: u32) -> String {
    format!("v {mark} 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n")
}

fn load(file: &Path, role: &str, addresses: &[&str], options: &ReadOptions) -> Result<Description, Error> {
    let part = |address: &&str| format!("<{role}><geometry><mesh filename='{address}'/></geometry></{role}>");
    let parts: String = addresses.iter().map(part).collect();
    Description::from_text(&format!("<robot><link name='a'>{parts}</link></robot>"), file, options)
}

#[test]
fn every_form_of_address_finds_its_own_file_which_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let file = write(folder.path(), "src/arm-main/urdf/r.urdf", "");
    write(root, "src/arm-main/package.xml", "<package><name> arm </name></package>");
    write(root, "src/arm-main/meshes/my part.obj", triangle(1));
    write(root, "src/hand/meshes/my part.obj", triangle(2));
    write(root, "far/deep/tools-2/package.xml", "<package><name>tool</name></package>");
    write(root, "far/deep/tools-2/meshes/my part.obj", triangle(3));
    let mut options = ReadOptions::default();
    options.package_paths.push(root.join("far"));
    let absolute = format!("file://{}/src/hand/meshes/my%20part.obj", root.display());
    let (addresses, marks): (Vec<&str>, Vec<f64>) = [
        ("package://arm/meshes/my part.obj", 1.0),
        ("package:///hand/meshes/my part.obj", 2.0),
        ("model://hand/meshes/my part.obj", 2.0),
        ("package://tool/meshes/my part.obj", 3.0),
        ("file://$(find hand)/meshes/my part.obj", 2.0),
        (&absolute, 2.0),
        ("..\\meshes\\my part.obj", 1.0),
    ]
    .into_iter()
    .unzip();
    let robot = load(&file, "collision", &addresses, &options).unwrap();
    assert_eq!(Vec::from_iter(robot.links[0].collisions.iter().map(|part| mesh(part).vertices[0].x)), marks);
    assert!(robot.warnings.is_empty() && robot.files.len() == 3, "{:?} {:?}", robot.warnings, robot.files);
}

#[test]
fn a_guess_at_where_a_file_is_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let file = write(folder.path(), "download/urdf/r.urdf", "");
    write(folder.path(), "download/meshes/part.obj", triangle(1));
    let load = |address| load(&file, "collision", &[address], &Default::default()).unwrap();
    assert_warns_once(&load("package://arm/meshes/part.obj"), &["part.obj", "not where the address says"]);
    assert_warns_once(&load("meshes/part.obj"), &["part.obj", "not where the address says"]);
    if !folder.path().join("DOWNLOAD").exists() {
        assert_warns_once(&load("../Meshes/Part.OBJ"), &["Part.OBJ", "capitals"]);
    }
}

#[test]
fn missing_visuals_take_one_line() {
    let addresses = ["package://arm/meshes/upper/a.dae", "package://arm/meshes/lower/b.dae"];
    let robot = load("r.urdf".as_ref(), "visual", &addresses, &Default::default()).unwrap();
    assert_warns_once(&robot, &["upper/a.dae, lower/b.dae", "\"package://arm/meshes/\""]);
}

#[test]
fn a_path_from_another_machine_or_an_asset_root_is_found_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let file = write(folder.path(), "assets/fruit/pear-main/urdf/r.urdf", "");
    write(root, "assets/fruit/pear-main/package.xml", "<package><name>pear</name></package>");
    write(root, "assets/fruit/pear-main/meshes/my part.obj", triangle(1));
    write(root, "assets/fruit/pear-main/urdf/beside.obj", triangle(2));
    write(root, "far/tools/meshes/my part.obj", triangle(3));
    let mut options = ReadOptions::default();
    options.package_paths.push(root.join("far"));
    for (address, mark) in [
        ("file:///absent/install/pear/share/pear/meshes/my%20part.obj", 1.0),
        ("/absent/install/tools/share/tools/meshes/my part.obj", 3.0),
        ("/absent/src/tools/meshes/my part.obj", 3.0),
        ("C:\\Absent\\export\\meshes\\my part.obj", 1.0),
        ("file:///C:/Absent/beside.obj", 2.0),
        ("fruit/pear-main/meshes/my part.obj", 1.0),
        ("./assets/fruit/pear-main/urdf/beside.obj", 2.0),
        ("pear/meshes/my part.obj", 1.0),
        ("tools/meshes/my part.obj", 3.0),
    ] {
        let robot = load(&file, "collision", &[address], &options).unwrap();
        assert_eq!(mesh(&robot.links[0].collisions[0]).vertices[0].x, mark, "{address}");
        assert_warns_once(&robot, &["not where the address says"]);
    }
    // These name another package's file, or another folder's.
    for address in ["/absent/share/plum/meshes/my part.obj", "plum/beside.obj", "package://plum/meshes/my part.obj"] {
        assert_mentions(&load(&file, "collision", &[address], &options).unwrap_err().to_string(), &["cannot find"]);
    }
}

#[test]
fn a_missing_collision_mesh_can_be_left_out_and_a_damaged_one_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = ReadOptions::default();
    let file = write(folder.path(), "r.urdf", "");
    write(folder.path(), "part.obj", triangle(1));
    write(folder.path(), "cut.obj", "f 1 2");
    let refusal = load(&file, "collision", &["gone.obj", "part.obj"], &options).unwrap_err();
    assert_mentions(&refusal.to_string(), &["gone.obj", "`skip_missing_meshes = true`"]);
    options.skip_missing_meshes = true;
    let robot = load(&file, "collision", &["gone.obj", "part.obj"], &options).unwrap();
    assert_eq!(robot.links[0].collisions.len(), 1);
    assert_warns_once(&robot, &["r.urdf:1", "link \"a\"", "gone.obj", "left out"]);
    assert!(load(&file, "collision", &["cut.obj"], &options).is_err());
}
