//! Macros expand as ROS's xacro expands them, and errors point at the source.

use super::*;
use stiction_urdf::ReadOptions;

const MAIN: &str = r#"<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
<xacro:arg name="count" default="1"/>
<xacro:include filename="$(find arm)/parts/rod.xacro"/>
<link name="rod0"/>
<xacro:rod index="1"/>
<gazebo><plugin file="$(find absent_driver)/plugin.yaml"/></gazebo>
</robot>"#;
const ROD: &str = r#"<robot><!-- Maße -- in mm -->
<xacro:property name="figures" value="${xacro.load_yaml('../config/rod.yaml')}"/>
<xacro:macro name="rod" params="index">
  <link name="rod${index}"><inertial><mass value="${figures.mass * index}"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
  <joint name="hinge${index}" type="revolute"><parent link="rod${index - 1}"/><child link="rod${index}"/>
    <limit lower="0" upper="${figures['reach']}" effort="1"/></joint>
  <xacro:if value="${index &lt; $(arg count)}"><xacro:rod index="${index + 1}"/></xacro:if>
</xacro:macro>
</robot>"#;

/// The file's name does not say xacro, its folder is not named as its package, and its part is UTF-16.
fn arm(rod: &str, arguments: &[(&str, &str)]) -> Result<Description, Error> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "package.xml", "<package><name>arm</name></package>");
    write(folder.path(), "config/rod.yaml", "mass: 0.5\nreach: !degrees 90\n");
    write(folder.path(), "parts/rod.xacro", Vec::from_iter(rod.encode_utf16().flat_map(u16::to_le_bytes)));
    let mut options = ReadOptions::default();
    options.arguments = arguments.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Description::from_file(write(folder.path(), "urdf/arm.urdf", MAIN), &options)
}

fn try_expand(elements: &str) -> Result<Description, Error> {
    try_robot(&format!("<xacro:property name='a' value='2'/><xacro:property name='side' value='left'/>\n{elements}"))
}

#[test]
fn arguments_includes_and_yaml_make_the_robot() {
    assert_eq!(arm(ROD, &[]).unwrap().mass(), 0.5);
    let robot = arm(ROD, &[("count", "100")]).unwrap();
    assert_eq!((robot.mass(), robot.joints[99].name.as_str()), (0.5 * 5050.0, "hinge100"));
    assert!((robot.joints[0].range.unwrap()[1] - std::f64::consts::FRAC_PI_2).abs() < 1e-15);
    assert_eq!(
        Vec::from_iter(robot.files.iter().map(|file| file.file_name().unwrap())),
        ["arm.urdf", "rod.xacro", "rod.yaml"]
    );
    assert_warns_once(&robot, &["arm.urdf:6", "<gazebo>"]);
}

#[test]
fn an_argument_that_the_file_lacks_is_an_error() {
    assert_mentions(
        &arm(ROD, &[("cuont", "2")]).unwrap_err().to_string(),
        &["arm.urdf", "\"cuont\"", "mean \"count\""],
    );
    let mut options = ReadOptions::default();
    options.arguments.push(("count".into(), "2".into()));
    let plain = Description::from_text("<robot><link name='a'/></robot>", "r.urdf", &options);
    assert_mentions(&plain.unwrap_err().to_string(), &["r.urdf", "not a xacro file", "\"count\""]);
}

#[test]
fn an_error_names_the_line_of_the_file_that_holds_it() {
    for (from, to, words) in [
        ("figures.mass", "-figures.mass", &["rod.xacro:4", "link \"rod1\"", "<mass>", "-0.5"][..]),
        ("figures['reach']", "figuers + 1", &["rod.xacro:6", "figuers + 1"]),
        ("rod.yaml", "gone.yaml", &["rod.xacro:2", "gone.yaml"]),
        ("</joint>", "</jiont>", &["rod.xacro:6", "XML"]),
        ("$(arg count)", "$(arg other)", &["rod.xacro:7", "\"other\" has no default"]),
        ("</robot>", "<xacro:rdo/></robot>", &["rod.xacro:9", "<xacro:rdo>", "mean \"rod\""]),
        ("</robot>", "<xacro:rod/></robot>", &["rod.xacro:9", "`index` is missing"]),
        (
            "</robot>",
            "<xacro:include filename='$(find gone)/a.xacro'/></robot>",
            &["rod.xacro:9", "gone/a.xacro", "tried"],
        ),
    ] {
        assert_mentions(&arm(&ROD.replace(from, to), &[]).unwrap_err().to_string(), words);
    }
}

#[test]
fn endless_recursion_is_an_error() {
    let include = ROD.replace("</robot>", "<xacro:include filename='../parts/rod.xacro'/></robot>");
    assert_mentions(&arm(&include, &[]).unwrap_err().to_string(), &["includes itself", "rod.xacro:9"]);
    let twice = "<xacro:macro name='m' params=''><xacro:m/><xacro:m/></xacro:macro><xacro:m/>";
    assert_mentions(&try_expand(twice).unwrap_err().to_string(), &["r.urdf:2", "<xacro:m>", "without end"]);
    let each_other =
        "<xacro:property name='p' value='${q}'/><xacro:property name='q' value='${p}'/><link name='${p}'/>";
    assert_mentions(&try_expand(each_other).unwrap_err().to_string(), &["r.urdf", "p -> q -> p"]);
}

#[test]
fn expressions_mean_what_they_do_in_python() {
    let name =
        |expression: &str| try_expand(&format!("<link name=\"${{{expression}}}\"/>")).unwrap().links.remove(0).name;
    for (expression, value) in [
        ("-a**2", -4.0),
        ("3 * -a**-1", -1.5),
        ("a**3**2", 512.0),
        ("-7 // a", -4.0),
        ("-7 % 3", 2.0),
        ("1e-3 - a + a", 1e-3),
        ("1 if 3 < a < 5 else 0", 0.0),
        ("a + a", 4.0),
        ("log(exp(a)) * math.sin(radians(30))", 1.0),
    ] {
        assert!((name(expression).parse::<f64>().unwrap() - value).abs() < 1e-12, "{expression}");
    }
    assert_eq!(name("side + side + '_RL' + str(a)"), "leftleft_RL2");
}

#[test]
fn a_macro_parameter_does_not_change_a_property_defined_outside() {
    let elements = "<xacro:property name='twice' value='${2 * a}'/>\
        <xacro:macro name='m' params='a'><link name='l${twice}_${a}'/></xacro:macro><xacro:m a='10'/>";
    assert_eq!(try_expand(elements).unwrap().links[0].name, "l4_10");
}

#[test]
fn the_root_takes_the_default_of_an_argument_declared_inside_it() {
    let text = "<robot name='$(arg name)'><xacro:arg name='name' default='arm'/><link name='l'/></robot>";
    assert_eq!(Description::from_text(text, "r.xacro", &Default::default()).unwrap().name, "arm");
}

#[test]
fn text_is_expanded_as_attributes_are() {
    let elements = "<link name='l'/>${xacro.warning('old')}<gazebo><topic>${side + '/scan'}</topic></gazebo>";
    let warnings = try_expand(elements).unwrap().warnings;
    assert!(matches!(&warnings[..], [said, ignored] if said.ends_with("says: old") && ignored.contains("<gazebo>")));
}

#[test]
fn a_misspelt_macro_parameter_gets_a_warning() {
    let elements = "<xacro:macro name='m' params='mass:=1'><link name='l'/></xacro:macro><xacro:m mas='2'/>";
    assert_warns_once(&try_expand(elements).unwrap(), &["r.urdf:2", "`mas`", "mean \"mass\""]);
}

/// The expected texts here and below are what ROS's xacro 2.1.1 gives.
#[test]
fn values_print_as_they_do_in_python() {
    for (expression, text) in [
        ("side[0] + side[:0:-1].upper()", "lTFE"),
        ("'%s_%02d_%.2f' % (side, a, pi)", "left_02_3.14"),
        ("'_'.join([side, 'a'])", "left_a"),
        ("float('1 2 3'.split(' ')[1]) * a", "4.0"),
        ("side in ['left', 'right'], 'ef' not in side", "(True, False)"),
        ("[a / 2, a // 2, 1e-5, round(2.5), round(pi, 2)]", "[1.0, 1, 1e-05, 2, 3.14]"),
        ("[x * y for x, y in python.zip([1, 2, 3], [4, 5, 6]) if x != a]", "[4, 18]"),
        ("list(map(lambda x: x + a, python.range(3, 0, -2)))", "[5, 3]"),
        ("sorted([3, 1.0, 2, 1, -5]), sorted([(1, 'b'), (1, 'a')])", "([-5, 1.0, 1, 2, 3], [(1, 'a'), (1, 'b')])"),
        ("dict([(1, 'a'), ((2, 3), 'b'), (1.0, 'c')])", "{1: 'c', (2, 3): 'b'}"),
        ("dict(x=1, y=[2]) == dict(y=[2.0], x=True), [1] == (1,), 'ab' * 2", "(True, False, 'abab')"),
        ("dict(k=min([4, a])).get('k') or side", "2"),
    ] {
        let robot = try_expand(&format!("<link name=\"${{{expression}}}\"/>")).unwrap();
        assert_eq!(robot.links[0].name, text, "{expression}");
    }
}

#[test]
fn names_have_the_scopes_that_they_have_in_ros() {
    for (elements, name) in [
        ("<xacro:macro name='m' params='a b:=${2 * a}'><link name='l${b}'/></xacro:macro><xacro:m a='3'/>", "l4"),
        (
            "<xacro:macro name='m' params=\"a:=^ b:=^|5 c:='x y'\"><link name='${a}${b}${c}'/></xacro:macro><xacro:m/>",
            "25x y",
        ),
        (
            "<xacro:macro name='inner' params='a'><link name='l${p}'/></xacro:macro><xacro:macro name='outer' params='a'>\
             <xacro:property name='p' value='${a * 2}'/><xacro:inner a='100'/></xacro:macro><xacro:outer a='3'/>",
            "l6",
        ),
        (
            "<xacro:macro name='m' params='items'><xacro:if value='${items}'><xacro:if value='${items.pop(0) == 2}'>\
             <link name='l${len(items)}'/></xacro:if><xacro:m items='${items}'/></xacro:if></xacro:macro>\
             <xacro:m items='${[1, 2, 3]}'/>",
            "l1",
        ),
        (
            "<xacro:macro name='left_m' params='a *block'><xacro:insert_block name='block'/></xacro:macro>\
             <xacro:call macro='${side}_m' a='7'><xacro:element xacro:name='link'>\
             <xacro:attribute name='name' value='l${a}'/></xacro:element></xacro:call>",
            "l2",
        ),
    ] {
        assert_eq!(try_expand(elements).unwrap().links[0].name, name, "{elements}");
    }
}

#[test]
fn a_namespace_holds_the_names_of_its_file_and_yaml_merges_tables() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "part.yaml", "usual: &usual {size: 0.50, solid: yes}\nown:\n  <<: *usual\n  size: 3\n");
    let part = "<robot><xacro:property name='k' value=\"${xacro.load_yaml('part.yaml').own}\"/>\
        <xacro:macro name='m' params='n'><link name='l${n}${k.solid}'/></xacro:macro></robot>";
    write(folder.path(), "part.xacro", part);
    let main =
        "<robot name='r'><xacro:include filename='p*.xacro' ns='part'/><xacro:part.m n='${part.k.size}'/></robot>";
    let robot = Description::from_file(write(folder.path(), "main.xacro", main), &Default::default()).unwrap();
    assert_eq!(robot.links[0].name, "l3True");
}

#[test]
fn an_old_file_may_leave_out_the_prefix_except_in_gazebo() {
    let elements = "<property name='b' value='3'/><gazebo><property name='b' value='4'/></gazebo><link name='l${b}'/>";
    assert_eq!(try_expand(elements).unwrap().links[0].name, "l3");
}
