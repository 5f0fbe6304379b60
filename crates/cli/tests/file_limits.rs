//! A file past a limit is refused by name. The command runs under caps, so that a limit that is lost cannot take the
//! machine with it.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

/// 2 GB of address space, and a minute of processor time.
const CAPS: &str = "ulimit -v 2000000; ulimit -t 60; exec \"$0\" \"$@\"";

#[track_caller]
fn assert_refused(folder: &Path, arguments: &[&str], words: &[&str]) {
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", CAPS, env!("CARGO_BIN_EXE_stiction")]).args(arguments);
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{words:?}: {message:.2000}");
    assert!(message.len() < 4000 && words.iter().all(|word| message.contains(word)), "{words:?}: {message:.2000}");
}

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// Zeros that take no room on the disk.
fn lengthen(path: &Path, bytes: u64) {
    std::fs::File::options().append(true).create(true).open(path).unwrap().set_len(bytes).unwrap();
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn robot(inside: &str) -> String {
    format!("<robot name='r'><link name='l0'/>{inside}</robot>")
}

#[track_caller]
fn assert_robot_refused(text: &str, words: &str) {
    assert_refused(folder(&[("r.urdf", text.as_bytes())]).path(), &["inspect", "r.urdf"], &["r.urdf", words]);
}

/// Link `index + 1` and its joint.
fn limb(index: usize, parent: usize, inside: &str) -> String {
    let ends = format!("<parent link='l{parent}'/><child link='l{}'/>", index + 1);
    format!("<link name='l{}'/><joint name='j{index}' type='continuous'>{ends}{inside}</joint>", index + 1)
}

fn holding(part: &str, mesh: &str, scale: usize) -> String {
    format!("<{part}><geometry><mesh filename='{mesh}' scale='{scale}'/></geometry></{part}>")
}

fn with_mesh(name: &str, bytes: &[u8]) -> tempfile::TempDir {
    let text = format!("<robot><link name='a'>{}</link></robot>", holding("collision", name, 1));
    folder(&[("r.urdf", text.as_bytes()), (name, bytes)])
}

#[track_caller]
fn assert_mesh_refused(name: &str, text: &str, words: &str) {
    assert_refused(with_mesh(name, text.as_bytes()).path(), &["inspect", "r.urdf"], &[name, words]);
}

#[test]
fn a_huge_file_a_device_and_a_named_pipe_are_not_read() {
    let folder = folder(&[]);
    let path = |name: &str| folder.path().join(name);
    for (command, extension) in [("inspect", "urdf"), ("solve", "hdf5")] {
        let [huge, device, pipe] = ["huge", "device", "pipe"].map(|name| format!("{name}.{extension}"));
        lengthen(&path(&huge), 1 << 33);
        std::os::unix::fs::symlink("/dev/zero", path(&device)).unwrap();
        assert!(Command::new("mkfifo").arg(path(&pipe)).status().unwrap().success());
        assert_refused(folder.path(), &[command, &huge], &[&huge, "8589934592 bytes, but the limit is 1073741824"]);
        assert_refused(folder.path(), &[command, &device], &[&device, "not a file"]);
        assert_refused(folder.path(), &[command, &pipe], &[&pipe, "not a file"]);
    }
}

#[test]
fn a_pipe_from_the_shell_is_read() {
    let script = "echo \"<robot name='piped'><link name='a'/></robot>\" | \"$0\" inspect /dev/stdin";
    let output = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_stiction")]).output().unwrap();
    assert!(output.stdout.starts_with(b"piped: 1 links"), "{output:?}");
}

#[test]
fn xml_past_a_limit_is_refused() {
    let deep = "<a>".repeat(100_000);
    let doubling = each(60, |level| format!("<!ENTITY e{level} '&e{0};&e{0};'>", level + 1)) + "<!ENTITY e60 'x'>";
    let declaring = |entities: &str, inside: &str| format!("<!DOCTYPE robot [{entities}]>{}", robot(inside));
    for (text, words) in [
        (robot(&" ".repeat(1 << 25)), "bytes of robot text, but the limit is 33554432"),
        (robot(&deep), "201 levels of nesting, but the limit is 200"),
        (declaring(&format!("<!ENTITY e '{deep}'>"), "&e;"), "201 levels of nesting"),
        (format!("<!DOCTYPE robot SYSTEM '['><robot>{deep}]>"), "201 levels of nesting"),
        (declaring("<!ENTITY e '&e;'>", "&e;"), "&e; reaches 201 levels of nesting"),
        (declaring(&doubling, "&e0;"), "bytes of expanded entities, but the limit is 16777216"),
        (declaring(&format!("<!ENTITY e '{}'>", "x".repeat(100_000)), &"&e;".repeat(100_000)), "expanded entities"),
        (robot(&"<a/>".repeat(2_000_000)), "2000001 elements, but the limit is 2000000"),
        (robot(&format!("<a {}/>", each(60_000, |index| format!("a{index}='' ")))), "1001 attributes"),
        (robot(&each(60_000, |index| format!("<p{index}:a/>"))), "101 namespace prefixes, but the limit is 100"),
        (robot(&format!("<a b='{}'/>", "x".repeat(100_000))), "100000 bytes in one name or value"),
    ] {
        assert_robot_refused(&text, words);
    }
}

#[test]
fn a_robot_past_a_limit_is_refused() {
    let following =
        |gear: f64| move |index| limb(index, 0, &format!("<mimic joint='j{}' multiplier='{gear}'/>", index + 1));
    for (inside, words) in [
        (each(10_000, |index| limb(index, 0, "")), "10001 links, but the limit is 10000"),
        ("<joint/>".repeat(10_001), "10001 joints, but the limit is 10000"),
        (each(1001, |index| limb(index, index, "")), "1001 joints in one chain, but the limit is 1000"),
        (each(100, following(1.0)) + &limb(100, 0, ""), "101 joints that mimic each other"),
        (each(20, following(1e20)) + &limb(20, 0, ""), "grows past 1e30"),
        (format!("<link name='{}'/>", "x".repeat(5000)), "5000 bytes in one name, but the limit is 4096"),
        (limb(0, 0, "<origin xyz='1e308 0 0'/>"), "no larger than 1e30"),
    ] {
        assert_robot_refused(&robot(&inside), words);
    }
}

#[test]
fn a_robot_cannot_multiply_a_mesh_without_end() {
    let paints = each(2000, |index| format!("newmtl m{index}\nKd {} 0 0\n", index as f64 / 2000.0));
    let faces = each(2000, |index| format!("usemtl m{index}\n{}", "f 1 2 3\n".repeat(100)));
    let mesh = format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}");
    for (visuals, words) in [
        (holding("visual", "a.obj", 1).repeat(501), "1002000 shapes, but the limit is 1000000"),
        (each(101, |index| holding("visual", "a.obj", index + 1)), "20200000 triangles in all its meshes"),
    ] {
        let text = format!("<robot><link name='a'>{visuals}</link></robot>");
        let folder = folder(&[("r.urdf", text.as_bytes()), ("a.obj", mesh.as_bytes()), ("a.mtl", paints.as_bytes())]);
        assert_refused(folder.path(), &["inspect", "r.urdf"], &["r.urdf:1", words]);
    }
}

const WORK: &str = "units of work, but the limit is 50000000";
const ITEMS: &str = "items in one value, but the limit is 1048576";

#[test]
fn macros_past_a_limit_are_refused() {
    let doubling = |body: &str| {
        let macros = each(60, |level| {
            format!("<xacro:macro name='m{level}'><xacro:m{0}/><xacro:m{0}/></xacro:macro>", level + 1)
        });
        format!("{macros}<xacro:macro name='m60'>{body}</xacro:macro><xacro:m0/>")
    };
    let nesting = "<xacro:macro name='m' params='n'><a><xacro:if value='${n}'><xacro:m n='${n - 1}'/></xacro:if></a></xacro:macro>";
    for (inside, words) in [
        ("<xacro:macro name='m'><xacro:m/></xacro:macro><xacro:m/>".into(), "3001 nested calls, but the limit is 3000"),
        (format!("{nesting}<xacro:m n='900'/>"), "201 levels of nesting"),
        (doubling(""), WORK),
        (doubling("<xacro:include filename='absent' optional='true'/>"), WORK),
        (doubling(&"<a/>".repeat(100)), "bytes of robot text, but the limit is 33554432"),
        (doubling(&"x".repeat(100_000)), "bytes of robot text"),
        ("<xacro:include filename='r.urdf'/>".into(), "9 copies of one file inside each other, but the limit is 8"),
        ("<xacro:include filename='a*/../a*/../a*/../a*'/>".into(), "4 levels of wildcards, but the limit is 3"),
    ] {
        assert_robot_refused(&robot(&inside), words);
    }
}

#[test]
fn expressions_past_a_limit_are_refused() {
    let repeated = |step: &str, times: usize| {
        format!("(lambda f: {}[1]{})(lambda x: {step})", "f(".repeat(times), ")".repeat(times))
    };
    // Each list gets the next one as its item, so no single step sees the depth.
    let burrowing = "(lambda top: [(lambda ends: [ends.append(ends[-1].append([[[]]]) or ends[-1][-1][0][0]) \
        for i in range(1000000)])([top])])([])";
    for (expression, words) in [
        ("9**9**9", "the power has no finite real value"),
        ("'a' * 10**12", "1000000000000 items in one value"),
        ("[0] * 10**12", "1000000000000 items in one value"),
        ("range(10**12)", "1000000000000 items in one value"),
        ("('a' * 10**6).replace('a', 'b' * 10**6)", ITEMS),
        ("('a' * 10**6).join('b' * 10**6)", ITEMS),
        (&repeated("[x, x]", 100), ITEMS),
        (&repeated("x.extend(x.copy()) or x", 100), ITEMS),
        (&repeated("[x]", 300), "201 levels of nesting"),
        ("(lambda x: (lambda y: '%s' % (x.extend(range(500000)) or y))([x] * 100000))([])", ITEMS),
        ("(lambda f: f(f))(lambda f: f(f))", "3001 nested calls"),
        ("[len(range(500000)) for i in range(500000)]", WORK),
        ("[len(sorted(range(500000, 0, -1))) for i in range(500000)]", WORK),
        ("[len(dict(enumerate(range(100000)))) for i in range(500000)]", WORK),
        ("[len(list('a' * 1000000)) for i in range(500000)]", WORK),
        ("[[j for j in range(1000) if 0] for i in range(500000)]", WORK),
        (burrowing, WORK),
        (&"(".repeat(30_000), "2001 tokens in one expression, but the limit is 2000"),
    ] {
        assert_robot_refused(&robot(&format!("<link name=\"${{{expression}}}\"/>")), words);
    }
}

#[test]
fn yaml_past_a_limit_is_refused() {
    let text = robot("<link name=\"${xacro.load_yaml('a.yaml')}\"/>");
    let doubling =
        "a0: &a0 [1]\n".to_string() + &each(60, |level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1));
    for (yaml, words) in [(doubling, ITEMS), ("- ".repeat(100_000), "201 levels of nesting, but the limit is 200")] {
        let folder = folder(&[("r.urdf", text.as_bytes()), ("a.yaml", yaml.as_bytes())]);
        assert_refused(folder.path(), &["inspect", "r.urdf"], &["a.yaml:", words]);
    }
}

const TRIANGLES: &str = "triangles, but the limit is 5000000";
const MESH_WORK: &str = "units of work, but the limit is 500000000";

#[test]
fn an_stl_or_obj_file_past_a_limit_is_refused() {
    let header = |count: u32| [&[0; 80][..], &count.to_le_bytes()].concat();
    let lying = with_mesh("a.stl", &header(u32::MAX));
    assert_refused(lying.path(), &["inspect", "r.urdf"], &["a.stl", "4294967295 triangles need"]);
    let huge = with_mesh("a.stl", &header(5_000_001));
    lengthen(&huge.path().join("a.stl"), 84 + 50 * 5_000_001);
    assert_refused(huge.path(), &["inspect", "r.urdf"], &["a.stl", "5000001", TRIANGLES]);

    assert_mesh_refused("a.obj", &format!("v 0 0 0\nf{}\n", " 1".repeat(6_000_000)), TRIANGLES);
    assert_mesh_refused("a.obj", &"v 0 0 0\n".repeat(15_000_001), "15000001 vertices, but the limit is 15000000");
    assert_mesh_refused("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1e308 0\nf 1 2 3\n", "beyond 1e30");
    let teeth = each(200_000, |index| format!("v {index} {} 0\n", 1 + index % 2));
    let saw = format!("{teeth}v 200000 0 0\nv 0 0 0\nf{}\n", each(200_002, |index| format!(" {}", index + 1)));
    assert_mesh_refused("a.obj", &saw, MESH_WORK);
}

#[test]
fn a_collada_scene_past_a_limit_is_refused() {
    let scene = |numbers: usize, triangles: usize, nodes: &str| {
        format!(
            "<COLLADA><geometry id='g'><mesh><source id='s'><float_array>{}</float_array></source>\
             <vertices id='v'><input semantic='POSITION' source='#s'/></vertices>\
             <triangles><input semantic='VERTEX' source='#v'/><p>{}</p></triangles></mesh></geometry>\
             <visual_scene>{nodes}</visual_scene></COLLADA>",
            "0.12345678901234 ".repeat(numbers),
            "0 1 2 ".repeat(triangles)
        )
    };
    let instances = "<instance_geometry url='#g'/>".repeat(100_000);
    let doubling = each(60, |level| {
        format!("<node id='n{level}'>{}</node>", format!("<instance_node url='#n{}'/>", level + 1).repeat(2))
    });
    assert_mesh_refused("a.dae", &scene(9, 100_000, &instances), TRIANGLES);
    assert_mesh_refused("a.dae", &scene(300_000, 1, &instances), MESH_WORK);
    assert_mesh_refused("a.dae", &scene(9, 1, &(doubling + "<node id='n60'/>")), "100001 nodes in its scene");
    assert_mesh_refused("a.dae", &scene(9, 1, &"<node>".repeat(100_000)), "201 levels of nesting");
}

#[test]
fn a_gltf_scene_past_a_limit_is_refused() {
    let scene = |count: u32, primitives: usize, nodes: &str| {
        format!(
            r#"{{"scenes": [{{"nodes": [0]}}], "nodes": [{nodes} {{}}], "meshes": [{{"primitives": [{}{{"mode": 0}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5121, "count": {count}, "type": "VEC3"}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 90000}}], "buffers": [{{"uri": "data:,{}"}}]}}"#,
            r#"{"attributes": {"POSITION": 0}},"#.repeat(primitives),
            "A".repeat(120_000)
        )
    };
    let doubling = each(60, |level| format!(r#"{{"mesh": 0, "children": [{0}, {0}]}},"#, level + 1));
    let chain = each(300, |level| format!(r#"{{"children": [{}]}},"#, level + 1));
    for (text, words) in [
        (scene(u32::MAX, 1, &doubling), "4294967295 elements, which its buffer does not hold"),
        (scene(30_000, 100_000, &doubling), TRIANGLES),
        (scene(0, 100_000, &doubling), MESH_WORK),
        (scene(3, 1, &doubling), "100001 nodes in its scene, but the limit is 100000"),
        (scene(3, 1, &chain), "201 levels of nesting"),
        ("[".repeat(100_000), "128 levels of nesting, but the limit is 127"),
        (format!("[{}0]", "0,".repeat(5_000_000)), "5000001 values, but the limit is 5000000"),
    ] {
        assert_mesh_refused("a.gltf", &text, words);
    }
}

#[test]
fn a_gmsh_file_past_a_limit_is_refused() {
    let scenario = "duration = 1\n[[flexible]]\nname = 'a'\nfile = 'a.msh'\ndensity = 1000\nmodulus = 1e6";
    let repeated =
        format!("$Nodes\n1\n1 0 0 0\n$EndNodes\n$Elements\n5000001\n{}", "1 4 0 1 1 1 1\n".repeat(5_000_001));
    for (version, sections, words) in [
        ("2.2", "$Nodes\n99999999999\n", "99999999999 nodes, but the limit is 5000000"),
        ("4.1", "$Nodes\n1 1 1 1\n3 1 0 99999999999\n", "99999999999 nodes"),
        ("4.1", "$Elements\n1 1 1 1\n3 1 4 99999999999\n", "99999999999 tetrahedra, but the limit is 5000000"),
        ("2.2", &repeated, "5000001 tetrahedra"),
    ] {
        let mesh = format!("$MeshFormat\n{version} 0 8\n$EndMeshFormat\n{sections}");
        let folder = folder(&[("s.toml", scenario.as_bytes()), ("a.msh", mesh.as_bytes())]);
        assert_refused(folder.path(), &["run", "s.toml"], &["a.msh:", words]);
    }
}
