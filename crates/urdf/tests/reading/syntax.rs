//! Lenient in syntax, and never silent about what was not understood.

use super::*;
use nalgebra::{Rotation3, UnitQuaternion, Vector3};

const ARM: &str = r#"<robot name="r">
<link name="base"/>
<link name="arm">
  <visual><geometry><sphere radius="1"/></geometry><material name="red"><color rgba="1 0 0 1"/></material></visual>
  <inertial><origin xyz="0.1 0.2 0.3"/><mass value="2"/><inertia ixx="1" ixy="0" ixz="0" iyy="2" iyz="0" izz="2.5"/></inertial>
  <visual><geometry><box size="1 2 3"/></geometry></visual>
</link>
<joint name="hinge" type="revolute">
  <parent link="base"/><child link="arm"/><axis xyz="1 0 0"/><limit lower="-1" upper="1" effort="5"/>
</joint>
</robot>"#;

fn edited(from: &str, to: &str) -> Result<Description, Error> {
    assert!(ARM.contains(from), "{from}");
    Description::from_text(&ARM.replacen(from, to, 1), "r.urdf", &Default::default())
}

fn content(robot: &Description) -> String {
    format!("{:?} {:?}", robot.links, robot.joints)
}

#[test]
fn other_spellings_give_the_same_robot_and_no_warning() {
    let tidy = edited("<robot", "<robot").unwrap();
    for (from, to) in [
        ("<robot", "Exported & saved\n<!-- a -- b --->\n<?xml version='0.0'?><robot"),
        ("<robot", "<!DOCTYPE robot [<!ENTITY two '2'>]><robot xmlns='http://www.ros.org' version=1.0"),
        ("</robot>", "</robot>\nend < of & file\0"),
        ("name=\"r\"", "name=\"R&D <1>\""),
        ("\"0.1 0.2 0.3\"", "\"0.1, 0.2,0.3\""),
        ("\"-1\" upper", "\" \u{2212}1 \"upper"),
        ("<child link=\"arm\"/>", "<child link = ' arm '></child>"),
        ("\"revolute\"", "\"Revolute \""),
        ("1 0 0 1", "1 0 0"),
        ("1 0 0 1", "255 0 0 255"),
        ("<material name=\"red\">", "<material><texture/>"),
        (" ixy=\"0\" ixz=\"0\"", ""),
    ] {
        let robot = edited(from, to).unwrap();
        assert!(content(&robot) == content(&tidy) && robot.warnings.is_empty(), "{to}: {:?}", robot.warnings);
    }
}

#[test]
fn what_is_ignored_or_guessed_is_reported_with_its_line() {
    let tidy = edited("<robot", "<robot").unwrap();
    for (from, to, words) in [
        ("<axis xyz=\"1 0 0\"/>", "<axis/>", &["r.urdf:9", "\"hinge\"", "xyz=\"1 0 0\""][..]),
        ("<axis", "<dynamcs damping='1'/><axis", &["r.urdf:9", "<dynamcs>", "did you mean \"dynamics\""]),
        ("<origin", "<origin ryp='0 0 1'", &["r.urdf:5", "\"arm\"", "`ryp`", "did you mean \"rpy\""]),
        ("0.3\"/>", "0.3\">0 0 1</origin>", &["r.urdf:5", "\"0 0 1\""]),
        ("<mass", "<origin xyz='.1 .2 .3'/><mass", &["r.urdf:5", "<origin>", "the same"]),
        ("<mass", "<origin xyz='1 2 3'/><mass", &["r.urdf:5", "<origin>", "different"]),
        ("<inertial>", "<origin xyz='1 2 3'/><inertial>", &["r.urdf:5", "does not belong in <link>"]),
        ("<inertial>", "<collision><geometry><plane/></geometry></collision><inertial>", &["r.urdf:5", "<plane>"]),
        ("0.1 0.2 0.3", "0.1 0.2 0.3 1", &["r.urdf:5", "\"0.1 0.2 0.3 1\" is read as \"0.1 0.2 0.3\""]),
        ("<origin", "<origin rpy='0 0 0 1'", &["r.urdf:5", "rpy=\"0 0 0 1\""]),
        ("\"1 2 3\"", "\"1 2 3 4 5\"", &["r.urdf:6", "<box>"]),
        ("xyz=\"1 0 0\"", "xyz=\"1 0 0 0\"", &["r.urdf:9", "<axis>"]),
        ("0.1 0.2 0.3", "0.1 0.2. 0.3", &["r.urdf:5", "0.2."]),
        ("\"-1\"", "\"-1.0.\"", &["r.urdf:9", "lower=\"-1.0.\" is read as \"-1.0\""]),
        ("value=\"2\"", "value=\"2e0.\"", &["r.urdf:5", "<mass>"]),
        ("<mass", "<density value='x'/><mass", &["r.urdf:5", "<density>"]),
        ("</robot>", "<drake:joint name='ball'/><transmission/></robot>", &["<drake:joint>, <transmission>: ignored"]),
        ("</robot>", "</robot>\n<link name='late'/>", &["r.urdf:12", "<link>", "after"]),
    ] {
        let robot = edited(from, to).unwrap();
        assert_eq!(content(&robot), content(&tidy), "{to}");
        assert_warns_once(&robot, words);
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    for (from, to, words) in [
        ("0.1 0.2 0.3", "0,1 0,2 0,3", &["r.urdf:5", "0,1 0,2 0,3", "point"][..]),
        ("0.1 0.2 0.3", "0,1,2,3", &["r.urdf:5", "point"]),
        ("0.1 0.2 0.3", "0.1 0.2 0.3 m", &["r.urdf:5", "3 finite numbers"]),
        ("0.1 0.2 0.3", "0.1 0.2.3 0", &["r.urdf:5", "3 finite numbers"]),
        ("0.1 0.2 0.3", "0.1 . 0.3", &["r.urdf:5", "3 finite numbers"]),
        ("value=\"2\"", "value=\"2 000\"", &["r.urdf:5", "<mass>"]),
        ("<mass value=\"2\"/>", "<density value='-1'/>", &["r.urdf:5", "<density>", "zero or more"]),
        ("0.1 0.2 0.3", "0,1 2", &["r.urdf:5", "<origin>"]),
        ("value=\"2\"", "value=\"2,5\"", &["r.urdf:5", "<mass>", "2,5"]),
        ("value=\"2\"", "valeu=\"2\"", &["r.urdf:5", "`value`", "valeu"]),
        ("value=\"2\"", "value=\"2", &["r.urdf:5", "XML"]),
        ("<child", "<chlid", &["r.urdf:8", "<child>", "chlid"]),
        ("</robot>", "", &["r.urdf:10", "XML"]),
        ("</link>", "</link><!-- ", &["r.urdf:7", "comment"]),
        ("</link>", &"<a>".repeat(100_000), &["r.urdf:7", "levels of nesting"]),
        (ARM, "<mujoco><worldbody/></mujoco>", &["r.urdf:1", "MJCF"]),
        (ARM, "\n<sdf version='1.6'><model/></sdf>", &["r.urdf:2", "SDF"]),
        (ARM, "", &["r.urdf", "XML"]),
    ] {
        assert_mentions(&edited(from, to).unwrap_err().to_string(), words);
    }
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let text = format!("<!DOCTYPE robot [<!ENTITY é 'é'>]><!-- é -->{ARM}");
    for (end, _) in text.char_indices() {
        assert!(Description::from_text(&text[..end], "r.urdf", &Default::default()).is_err(), "{end}");
    }
}

#[test]
fn a_missing_moment_is_zero_with_a_warning() {
    let robot = edited("ixx=\"1\" ixy=\"0\" ixz=\"0\" iyy=\"2\"", "iyy='2.5'").unwrap();
    assert_eq!(robot.links[1].inertial.inertia.diagonal(), Vector3::new(0.0, 2.5, 2.5));
    assert_warns_once(&robot, &["\"arm\"", "ixx=\"0\""]);
}

#[test]
fn a_quaternion_is_exact_even_at_a_pitch_of_a_right_angle() {
    for pitch in [0.4, std::f64::consts::FRAC_PI_2, 1e-9 - std::f64::consts::FRAC_PI_2] {
        let rotation = Rotation3::from_euler_angles(0.3, pitch, -1.1);
        let [x, y, z, w] = UnitQuaternion::from_rotation_matrix(&rotation).coords.into();
        let robot = edited("<axis", &format!("<origin quat_xyzw='{x} {y} {z} {w}'/><axis")).unwrap();
        assert!((robot.joints[0].origin.rotation.matrix() - rotation.matrix()).amax() < 1e-14);
    }
}

#[test]
fn a_material_is_shared_by_its_name_and_an_unnamed_one_is_not() {
    let visual = |material: &str| format!("<visual><geometry><sphere radius='1'/></geometry>{material}</visual>");
    let visuals =
        ["<material name='blue'/>", "<material><color rgba='1 0 0 1'/></material>", "<material/>"].map(visual);
    let robot = robot(&format!(
        "<link name='a'>{}</link><material name='blue'><color rgba='0 0 1 1'/></material>",
        visuals.concat()
    ));
    let colors: Vec<_> = robot.links[0].visuals.iter().map(|part| part.color).collect();
    assert_eq!(colors, [Some([0.0, 0.0, 1.0, 1.0]), Some([1.0, 0.0, 0.0, 1.0]), None]);
}

#[test]
fn a_density_stands_in_for_a_mass() {
    let link = |inside: &str| robot(&format!("<link name='a'>{inside}</link>"));
    let facts = |robot: &Description| (robot.links[0].has_inertial, robot.links[0].density, robot.mass());
    let dense = link("<inertial><density value='500'/></inertial>");
    assert_eq!((facts(&dense), dense.warnings.len()), ((false, Some(500.0), 0.0), 0));
    let placed = link("<inertial><density value='500'/><origin xyz='1 0 0'/></inertial>");
    assert_eq!(placed.links[0].inertial, dense.links[0].inertial);
    assert_warns_once(&placed, &["<origin>", "<density>"]);
    assert_eq!(facts(&link("<inertial><density value='500'/><mass value='2'/></inertial>")), (true, None, 2.0));
    assert_eq!(facts(&link("<inertial><mass value='0'/></inertial>")), (true, None, 0.0));
    assert_eq!(facts(&link("")), (false, None, 0.0));
}

#[test]
fn each_encoding_gives_the_same_name() {
    let folder = tempfile::tempdir().unwrap();
    let text = "<robot>\r\n<link name='µm Maße'/>\r</robot>";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    let mut files = vec![Vec::from_iter(text.chars().map(|letter| letter as u8))];
    for text in [text.to_owned(), format!("\u{feff}{text}")] {
        files.extend([utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()]);
    }
    for bytes in files {
        let robot = Description::from_file(write(folder.path(), "r.urdf", &bytes), &Default::default()).unwrap();
        assert_eq!(robot.links[0].name, "µm Maße", "{bytes:?}");
    }
}
