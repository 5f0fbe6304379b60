//! Files just inside the limits load. The command's tests try those past them.

use super::*;

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_nesting_and_the_longest_chain_fit_a_small_stack() {
    on_a_small_stack(|| {
        let nested = format!("<link name='l0'/>{}{}", "<a>".repeat(199), "</a>".repeat(199));
        assert_warns_once(&robot(&nested), &["<a>", "ignored"]);
        let chain = each(1000, |index| limb(&format!("l{}", index + 1), "fixed", &format!("l{index}"), ""));
        assert_eq!(robot(&format!("<link name='l0'/>{chain}")).joints[999].parent, 999);

        let mesh = "<geometry id='g'><mesh><source id='s'><float_array>0 0 0 1 0 0 0 1 0</float_array></source>\
            <vertices id='v'><input semantic='POSITION' source='#s'/></vertices>\
            <triangles><input semantic='VERTEX' source='#v'/><p>0 1 2</p></triangles></mesh></geometry>";
        let nodes =
            "<node><translate>1 0 0</translate>".repeat(197) + "<instance_geometry url='#g'/>" + &"</node>".repeat(197);
        let scene = format!("<COLLADA>{mesh}<visual_scene>{nodes}</visual_scene></COLLADA>");
        assert_eq!(Mesh::from_bytes(scene.into(), "a.dae".as_ref(), &[1.0; 3].into()).unwrap().vertices[0].x, 197.0);
    });
}

#[test]
fn a_recursive_macro_builds_the_longest_chain_from_a_large_table() {
    let link =
        limb("l${n}", "fixed", "l${n - 1}", "<origin xyz='${sizes[n] + sizes.get(n) if n in sizes else 0} 0 0'/>");
    let robot = robot(&format!(
        "<xacro:property name='sizes' value='${{dict(enumerate(range(100000)))}}'/><link name='l0'/>\
         <xacro:macro name='m' params='n'>{link}<xacro:if value='${{n != 1000}}'><xacro:m n='${{n + 1}}'/></xacro:if>\
         </xacro:macro><xacro:m n='1'/>"
    ));
    assert_eq!(robot.joints[999].origin.translation.x, 2000.0);
}

#[test]
fn entities_stand_for_values_and_elements_and_keep_the_lines() {
    let text = "<!DOCTYPE robot [\n<!-- it's > ] -->\n<!ENTITY name 'a\"&side;'><!ENTITY side '_left'>\n\
        <!ENTITY link \"<link\nname='&name;'/>\"><!ENTITY far SYSTEM 'far.xml'>]>\n<robot name=\"&name;\">&link;\n<odd/></robot>";
    let robot = Description::from_text(text, "r.urdf", &Default::default()).unwrap();
    assert_eq!([&robot.name, &robot.links[0].name], ["a\"_left"; 2]);
    assert_warns_once(&robot, &["r.urdf:7", "<odd>"]);
    let external = Description::from_text(&text.replace("<odd/>", "&far;"), "r.urdf", &Default::default());
    assert_mentions(&external.unwrap_err().to_string(), &["r.urdf:7", "&far;", "another file"]);
}

#[test]
fn endless_warnings_end_with_one_that_says_so() {
    let tags = each(5000, |index| format!("<a{index:01000}/>"));
    let warnings = robot(&format!("<link name='l'/>{tags}")).warnings;
    assert_mentions(&warnings[1], &["r.urdf:1", "the rest are left out"]);
}

#[test]
fn a_quaternion_of_any_length_gives_its_rotation() {
    for size in ["1e-200", "1e200"] {
        let joint = limb("b", "fixed", "a", &format!("<origin quat_xyzw='0 0 {size} {size}'/>"));
        let turn = robot(&format!("<link name='a'/>{joint}")).joints[0].origin.rotation.scaled_axis();
        assert!((turn.z - std::f64::consts::FRAC_PI_2).abs() < 1e-12, "{size}");
    }
}

#[test]
fn a_recording_repeats_a_material_file_found_with_other_capitals() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "PAINT.MTL", "newmtl red\nKd 1 0 0\n");
    write(folder.path(), "a.obj", "mtllib paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let text = "<robot><link name='a'><visual><geometry><mesh filename='a.obj'/></geometry></visual></link></robot>";
    let path = write(folder.path(), "r.urdf", text);
    let mut options = stiction_urdf::ReadOptions::default();
    options.disk = stiction_urdf::Disk::recording(Default::default());
    Description::from_file(&path, &options).unwrap();
    drop(folder);
    options.disk = stiction_urdf::Disk::replaying(options.disk.record().into());
    assert_eq!(Description::from_file(&path, &options).unwrap().links[0].visuals[0].color, Some([1.0, 0.0, 0.0, 1.0]));
}
