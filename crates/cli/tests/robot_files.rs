//! Robot files through the command: odd ones give the right physics, and broken ones a clear refusal.

use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

const HINGE: &str = "<axis xyz='1 0 0'/><limit lower='-1' upper='1' effort='10'/>";
const INERTIAL: &str = "<inertial><mass value='1'/><inertia ixx='1' iyy='2' izz='2.5'/></inertial>";
/// A box's corner `i` lies at the upper end of the axes whose bits are set.
const BOX_FACES: [[usize; 4]; 6] = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
        command
            .args(arguments.split(' '))
            .current_dir(self.path())
            .env_remove("ROS_PACKAGE_PATH")
            .env_remove("AMENT_PREFIX_PATH");
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    fn inspect(&self, robot: &str) -> Value {
        json(&self.write("r.urdf", robot).run("inspect r.urdf --json"))
    }

    #[track_caller]
    fn assert_refuses(&self, robot: &str, words: &[&str]) {
        for arguments in ["inspect r.urdf", "run r.urdf --no-record"] {
            self.write("r.urdf", robot);
            let start = Instant::now();
            let output = self.run(arguments);
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && start.elapsed() < Duration::from_secs(1), "{output:?}");
            assert!(message.starts_with("error: ") && message.lines().count() == 1, "{message}");
            assert!(words.iter().all(|word| message.contains(word)), "\"{message}\" lacks one of {words:?}");
        }
    }
}

#[track_caller]
fn json(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-12, "{value} is not {expected}");
}

/// The link's content is on line 3, and the joint's on line 6.
fn arm(link: &str, joint: &str) -> String {
    format!(
        "<robot name='r'><link name='base'/>\n<link name='arm'>\n{link}</link>\n<joint name='hinge' type='revolute'>\n\
         <parent link='base'/><child link='arm'/>\n{joint}</joint>\n</robot>"
    )
}

fn collision(address: &str) -> String {
    format!("<collision><geometry><mesh filename='{address}'/></geometry></collision>")
}

/// The corners of a box of 0.1 × 0.2 × 0.3 about the origin, times `scale`.
fn box_corners(scale: f32) -> [[f32; 3]; 8] {
    std::array::from_fn(|corner| {
        [0, 1, 2].map(|axis| ((corner >> axis & 1) as f32 - 0.5) * 0.1 * (axis + 1) as f32 * scale)
    })
}

fn box_stl(scale: f32) -> Vec<u8> {
    let mut bytes = [&[0; 80][..], &12_u32.to_le_bytes()].concat();
    for triangle in BOX_FACES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]) {
        bytes.extend([0; 12]);
        bytes.extend(triangle.iter().flat_map(|&corner| box_corners(scale)[corner]).flat_map(f32::to_le_bytes));
        bytes.extend([0; 2]);
    }
    bytes
}

fn box_collada(up: &str, unit: f32) -> String {
    let points: String = box_corners(1.0 / unit).as_flattened().iter().map(|x| format!("{x} ")).collect();
    let faces: String = BOX_FACES.as_flattened().iter().map(|corner| format!("{corner} ")).collect();
    format!(
        "<COLLADA><asset><unit meter='{unit}'/><up_axis>{up}</up_axis></asset><library_geometries><geometry id='g'><mesh>\
         <source id='s'><float_array count='24'>{points}</float_array></source>\
         <vertices id='v'><input semantic='POSITION' source='#s'/></vertices><polylist count='6'>\
         <input semantic='VERTEX' source='#v' offset='0'/><vcount>4 4 4 4 4 4</vcount><p>{faces}</p></polylist></mesh></geometry>\
         </library_geometries><visual_scene><node><instance_geometry url='#g'/></node></visual_scene></COLLADA>"
    )
}

/// The far corner of each collision mesh, then of each visual one.
fn far_corners(file: &Path) -> Vec<[f64; 3]> {
    use stiction::urdf::{Description, Geometry};
    let link = Description::from_file(file, &Default::default()).unwrap().links.remove(1);
    let corner = |part: &stiction::urdf::Part| match &part.geometry {
        Geometry::Mesh(mesh) => mesh.vertices.iter().fold(mesh.vertices[0], |far, vertex| far.sup(vertex)),
        other => panic!("{other:?}"),
    };
    link.collisions
        .iter()
        .chain(&link.visuals)
        .map(|part| corner(part).map(|x| (x * 1e6).round() / 1e6).into())
        .collect()
}

#[test]
fn an_inertia_turns_with_its_frame() {
    // About x, a body yawed by ψ has Ixx cos²ψ + Iyy sin²ψ.
    for (degrees, expected) in [(90.0_f64, 2.0), (30.0, 1.25)] {
        let turned = INERTIAL.replace("<mass", &format!("<origin rpy='0 0 {}'/><mass", degrees.to_radians()));
        let facts = Folder::new().inspect(&arm(&turned, HINGE));
        assert_near(&facts["mass_matrix"][0][0], expected);
        assert_near(&facts["links"][1]["inertia"][0][0], expected);
    }
}

#[test]
fn an_inertia_is_used_as_written_whatever_the_collision_shape() {
    let link = "<inertial><mass value='1'/><inertia ixx='0.5' iyy='0.6' izz='0.7'/></inertial>\
        <collision><geometry><box size='0.001 0.001 0.001'/></geometry></collision>";
    let folder = Folder::new();
    let facts = folder.inspect(&arm(link, &HINGE.replace("1 0 0", "0 0 1")));
    assert_near(&facts["mass_matrix"][0][0], 0.7);
    let inertia = [[0.5, 0.0, 0.0], [0.0, 0.6, 0.0], [0.0, 0.0, 0.7]];
    assert_eq!(facts["links"][1], json!({ "name": "arm", "mass": 1.0, "center": [0.0, 0.0, 0.0], "inertia": inertia }));
    assert!(
        String::from_utf8_lossy(&folder.run("inspect r.urdf").stdout)
            .contains("arm  centre 0 0 0  inertia 0.5 0.6 0.7 0 0 0")
    );
}

#[test]
fn moments_that_no_body_has_are_kept_with_a_warning() {
    let inspect = |izz: &str| Folder::new().inspect(&arm(&INERTIAL.replace("'2'", "'1'").replace("2.5", izz), HINGE));
    let facts = inspect("2.05");
    let warning = facts["warnings"][0].as_str().unwrap();
    assert!(warning.contains("r.urdf:3: link \"arm\"") && warning.contains("triangle inequality"), "{warning}");
    assert_near(&facts["links"][1]["inertia"][2][2], 2.05);
    assert_eq!(inspect("2")["warnings"], json!([]));
}

#[test]
fn meshes_of_one_name_are_told_apart_from_any_folder() {
    let folder = Folder::new();
    folder.write("src/arm/meshes/part.stl", box_stl(1.0)).write("src/hand/meshes/part.stl", box_stl(2.0));
    let absolute = format!("file://{}/src/hand/meshes/part.stl", folder.path().display());
    let addresses =
        ["package://arm/meshes/part.stl", "package://hand/meshes/part.stl", "../meshes/part.stl", &absolute];
    folder.write("src/arm/urdf/r.urdf", arm(&(addresses.map(collision).concat() + INERTIAL), HINGE));
    assert_eq!(json(&folder.run("inspect src/arm/urdf/r.urdf --json"))["collision_shapes"], 4);
    let small = [0.05, 0.1, 0.15];
    let large = [0.1, 0.2, 0.3];
    assert_eq!(far_corners(&folder.path().join("src/arm/urdf/r.urdf")), [small, large, small, large]);
}

#[test]
fn a_package_elsewhere_is_found_by_the_flag_or_the_variables_of_ros() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    elsewhere.write("share/far_away/part.stl", box_stl(1.0));
    let tried = folder.path().canonicalize().unwrap().join("far_away").join("part.stl");
    let robot = arm(&(collision("package://far_away/part.stl") + INERTIAL), HINGE);
    folder.assert_refuses(&robot, &["r.urdf:3", "tried", tried.to_str().unwrap(), "--package-path"]);

    let inspect = || folder.command("inspect r.urdf --json");
    let share = elsewhere.path().join("share");
    json(&inspect().arg("--package-path").arg(&share).output().unwrap());
    json(&inspect().env("ROS_PACKAGE_PATH", &share).output().unwrap());
    json(&inspect().env("AMENT_PREFIX_PATH", elsewhere.path()).output().unwrap());
}

#[test]
fn a_box_has_the_same_extents_in_any_unit_and_with_any_up_axis() {
    for (name, bytes) in [
        ("box.stl", box_stl(1.0)),
        ("box.dae", box_collada("Y_UP", 1.0).into()),
        ("box.dae", box_collada("Z_UP", 1.0).into()),
        ("box.dae", box_collada("Z_UP", 0.001).into()),
    ] {
        let folder = Folder::new();
        let parts = collision(name) + &collision(name).replace("collision", "visual");
        assert_eq!(folder.write(name, bytes).inspect(&arm(&(parts + INERTIAL), HINGE))["collision_shapes"], 1);
        assert_eq!(far_corners(&folder.path().join("r.urdf")), [[0.05, 0.1, 0.15]; 2]);
    }
}

#[test]
fn an_untidy_file_moves_as_the_tidy_one_does_and_a_missing_effort_is_unlimited() {
    let link = INERTIAL.replace("<mass", "<origin xyz='0 0.5 0' rpy='0 0 0'/><mass");
    let look = "<visual><geometry><sphere radius='0.1'/></geometry><material><texture/></material></visual>";
    let untidy = arm(&(link.replace("rpy='0 0 0'", "rpy='0 0 0  '") + look), "<limit lower='-1' upper='1'/>");
    let scene = "duration = 0.5\n[[robot]]\nname = 'r'\nurdf = 'r.urdf'\ncontroller = { stiffness = 10, damping = 1 }";
    let [tidy, untidy] = [arm(&link, HINGE), untidy].map(|robot| {
        let folder = Folder::new();
        assert_near(&folder.inspect(&robot)["gravity_torques"][0], 0.5 * 9.81);
        json(&folder.write("scene.toml", scene).run("run scene.toml --json --no-record --csv out.csv"));
        let rows = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
        rows.lines().last().unwrap().split(',').nth(1).unwrap().parse::<f64>().unwrap()
    });
    assert!(tidy.abs() < 1e-6 && untidy.abs() < 1e-6, "{tidy} {untidy}");
}

#[test]
fn a_xacro_file_takes_its_arguments_from_the_command_line() {
    let folder = Folder::new();
    let link = "<xacro:arg name='mass' default='1'/>".to_string()
        + &INERTIAL.replace("value='1'", "value='${2 * $(arg mass)}'");
    folder.write("r.xacro", arm(&link, HINGE));
    assert_eq!(json(&folder.run("inspect r.xacro --json"))["total_mass"], 2.0);
    assert_eq!(json(&folder.run("inspect r.xacro --json --arg mass:=1.5"))["total_mass"], 3.0);
    assert_eq!(json(&folder.run("run r.xacro --json --no-record --duration 0.1 --arg mass=3"))["dof"], 1);
}

#[test]
fn a_planar_joint_is_shown_as_one_and_counted_as_three() {
    let folder = Folder::new();
    let facts = folder.inspect(&arm(INERTIAL, "<axis xyz='0 0 1'/>").replace("revolute", "planar"));
    assert_eq!(facts["joints"], json!(["hinge.x", "hinge.y", "hinge.rz"]));
    assert_eq!(facts["mass_matrix"], json!([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 2.5]]));
    assert_eq!(facts["links"].as_array().unwrap().len(), 2);
    let text = String::from_utf8(folder.run("inspect r.urdf").stdout).unwrap();
    assert!(text.contains("2 links") && text.contains("\n arm, 1 kg, on hinge (planar, axes .x .y .rz)"), "{text}");
}

#[test]
fn a_broken_robot_is_refused_at_once_with_its_line_and_element() {
    let back = "<joint name='back' type='fixed'><parent link='arm'/><child link='base'/></joint></robot>";
    for (robot, words) in [
        (arm(INERTIAL, HINGE).replace("</robot>", back), &["r.urdf:4", "cycle", "\"hinge\"", "\"back\""][..]),
        (arm(INERTIAL, HINGE).replace("link='arm'", "link='amr'"), &["r.urdf:5", "\"hinge\"", "<child>", "\"amr\""]),
        (arm(INERTIAL, "<mimic joint='nobody'/>"), &["r.urdf:6", "\"hinge\"", "<mimic>", "\"nobody\""]),
        (arm(INERTIAL, "<origin xyz='0 NaN 0'/>"), &["r.urdf:6", "\"hinge\"", "<origin>", "0 NaN 0"]),
        (arm(&INERTIAL.replace("value='1'", "value='-1'"), HINGE), &["r.urdf:3", "\"arm\"", "<mass>", "-1"]),
        (arm(INERTIAL, "<axis xyz='0 0 0'/>"), &["r.urdf:6", "\"hinge\"", "<axis>", "0 0 0"]),
        (arm(&collision("gone.stl"), HINGE), &["r.urdf:3", "\"arm\"", "<collision>", "gone.stl"]),
        (arm("<xacro:macro name='m' params=''><xacro:m/></xacro:macro><xacro:m/>", HINGE), &["r.urdf:3", "<xacro:m>"]),
    ] {
        Folder::new().assert_refuses(&robot, words);
    }
}

#[test]
fn a_damaged_mesh_is_refused_for_collision_and_only_left_out_of_the_picture() {
    let mut overcounted = box_stl(1.0);
    overcounted[80..84].copy_from_slice(&u32::MAX.to_le_bytes());
    for (name, bytes, cause) in [
        ("cut.stl", box_stl(1.0)[..400].into(), "12 triangles"),
        ("overcounted.stl", overcounted, "4294967295 triangles"),
        ("text.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\n".into(), "cut short"),
        ("cut.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2".into(), "cut short"),
        ("cut.dae", box_collada("Z_UP", 1.0)[..300].into(), "XML"),
        ("index.dae", box_collada("Z_UP", 1.0).replace("<p>0", "<p>99").into(), "vertex 99"),
        ("cut.glb", b"glTF\x02\0\0\0\xff\0\0\0\x40\0\0\0JSON{".into(), "cut short"),
        ("cut.gltf", "{\"asset\": {".into(), "glTF"),
        ("empty.obj", Vec::new(), "no triangles"),
    ] {
        let folder = Folder::new();
        let robot = arm(&(collision(name) + INERTIAL), HINGE);
        folder.write(name, bytes).assert_refuses(&robot, &["r.urdf:3", "\"arm\"", "<collision>", name, cause]);
        assert!(folder.inspect(&robot.replace("collision", "visual"))["warnings"][0].as_str().unwrap().contains(cause));
    }
}

#[test]
fn an_mjcf_file_runs_from_a_keyframe_and_a_broken_one_is_refused() {
    let folder = Folder::new();
    let model = "<mujoco><worldbody><body name='ball'><freejoint/>\n<geom size='0.1' mass='2'/></body></worldbody>
        <keyframe><key name='high' qpos='0 0 7 1 0 0 0'/></keyframe></mujoco>";
    assert_eq!(json(&folder.write("scene.xml", model).run("inspect scene.xml --json"))["total_mass"], 2.0);
    assert!(folder.run("run scene.xml --keyframe high --duration 0 --no-record --csv start.csv").status.success());
    let table = std::fs::read_to_string(folder.path().join("start.csv")).unwrap();
    let mut columns = table.lines().next().unwrap().split(',').zip(table.lines().nth(1).unwrap().split(','));
    assert_eq!(columns.find(|column| column.0 == "ball.z").map(|column| column.1.parse()), Some(Ok(7.0)), "{table}");
    for arguments in ["inspect scene.xml", "run scene.xml --no-record"] {
        let output = folder.write("scene.xml", model.replace("0.1", "big")).run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains("scene.xml:2: ") && message.contains("geom"),
            "{message}"
        );
    }
}
