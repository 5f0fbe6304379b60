//! The friction that other simulators' elements give to collision shapes.

use super::*;

/// A link with a visual and two collision shapes, of which the first has `in_shape`.
fn link(in_shape: &str, in_link: &str, in_gazebo: &str) -> Description {
    let ball = "<geometry><sphere radius='1'/></geometry>";
    let gazebo =
        if in_gazebo.is_empty() { String::new() } else { format!("<gazebo reference='a'>{in_gazebo}</gazebo>") };
    robot(&format!(
        "{gazebo}\n<link name='a'>{in_link}<visual>{ball}</visual>\
         <collision>{ball}{in_shape}</collision><collision>{ball}</collision></link>"
    ))
}

fn frictions(robot: &Description) -> Vec<Option<f64>> {
    robot.links.iter().flat_map(|link| &link.collisions).map(|part| part.surface.friction).collect()
}

fn drake(inside: &str) -> String {
    format!("<drake:proximity_properties>{inside}</drake:proximity_properties>")
}

const SDF: &str = "<surface><friction><ode><mu>0.3</mu><mu2>0.3</mu2></ode></friction></surface>";

#[test]
fn a_links_friction_is_that_of_all_its_shapes() {
    for robot in [
        link("", "", "<mu1>0.3</mu1><mu2> 0.3 </mu2>"),
        link("", "", "<mu1 value='0.3'/>"),
        link("", "", &format!("<collision>{SDF}</collision>")),
        link("", "<contact><lateral_friction value='.3'/></contact>", ""),
        link("", "<contact><lateral_friction value='0.3'/></contact>", "<mu1>0.3</mu1>"),
    ] {
        assert_eq!((frictions(&robot), &robot.warnings), (vec![Some(0.3); 2], &vec![]));
        assert_eq!(robot.links[0].visuals[0].surface, Default::default());
    }
    assert_eq!(frictions(&link("", "", "<mu1>0</mu1><mu2>0</mu2>")), [Some(0.0); 2]);
    assert_eq!(frictions(&link("", "", "")), [None; 2]);
}

#[test]
fn a_shapes_own_friction_goes_before_its_links() {
    for own in [
        drake("<drake:mu_dynamic value='0.3'/><drake:mu_static value='0.3'/>"),
        drake("<drake:mu_static value='0.3'/>"),
        "<drake_compliance><static_friction>0.3</static_friction><dynamic_friction>0.3</dynamic_friction></drake_compliance>".into(),
        SDF.into(),
    ] {
        let robot = link(&own, "", "<mu1>2</mu1>");
        assert_eq!((frictions(&robot), robot.warnings), (vec![Some(0.3), Some(2.0)], vec![]), "{own}");
    }
}

/// On ground of friction 1, a ball in PyBullet 3.2.7 slows as under a torque of these values times its weight.
#[test]
fn bullets_rolling_and_spinning_friction_are_lengths() {
    let contact = "<contact><lateral_friction value='0.7'/><rolling_friction value='0.001'/>\
        <spinning_friction value='0.002'/><restitution value='0.5'/></contact>";
    let surface = link("", contact, "").links[0].collisions[1].surface;
    assert_eq!(
        [surface.friction, surface.rolling_friction, surface.torsional_friction, surface.restitution],
        [0.7, 0.001, 0.002, 0.5].map(Some)
    );
}

#[test]
fn what_cannot_be_honoured_gets_a_warning() {
    let unequal = drake("<drake:mu_static value='0.9'/><drake:mu_dynamic value='0.3'/>");
    for (robot, friction, words) in [
        (link("", "", "<mu2>0.9</mu2><mu1>0.3</mu1>"), Some(0.3), &["r.urdf:1", "link \"a\"", "<mu2>", "<mu1>"][..]),
        (link("", "", "<mu2>0.9</mu2>"), Some(0.9), &["no <mu1>"]),
        (link("", "", "<mu1>0.9</mu1></gazebo><gazebo reference='a'><mu1>0.3</mu1>"), Some(0.3), &["last"]),
        (link(&unequal, "", ""), Some(0.3), &["r.urdf:2", "<drake:mu_static>", "<drake:mu_dynamic>"]),
        (link("", "<contact><lateral_friction value='1'/></contact>", "<mu1>2</mu1>"), Some(1.0), &["yields"]),
        (link("", "", "<mu1>100000</mu1>"), Some(10.0), &["<mu1>", "taken as 10"]),
        (link("", "", "<mu1>inf</mu1>"), Some(10.0), &["taken as 10"]),
        (link("", "<contact><restitution value='2'/></contact>", ""), None, &["<restitution>", "taken as 1"]),
        (link("", "", "<mu1>-1</mu1>"), None, &["ignored", "\"-1\""]),
        (link("", "", "<mu1>nan</mu1>"), None, &["ignored"]),
        (link("", "", "<mu1>0,5</mu1>"), None, &["ignored"]),
        (link("", "", "<mu1/>"), None, &["ignored"]),
        (
            link("", "", "<mu1>1</mu1><kp>1e6</kp><kd>1</kd>"),
            Some(1.0),
            &["<kp> of <gazebo>, <kd> of <gazebo>: ignored"],
        ),
        (link("", "", "<kp>1e6</kp>"), None, &["<gazebo>: ignored"]),
        (link("", "", "<mu1>2</mu1></gazebo><gazebo reference='b'><mu1>1</mu1>"), Some(2.0), &["\"b\"", "friction"]),
        (link("<contact_coefficients mu='1'/>", "", ""), None, &["so is the friction"]),
    ] {
        assert_eq!(frictions(&robot)[0], friction, "{words:?}");
        assert_warns_once(&robot, words);
    }
}

#[test]
fn friction_may_come_from_a_macro() {
    let robot = link("", "", "<xacro:property name='grip' value='0.25'/><mu1>${2 * grip}</mu1>");
    assert_eq!((frictions(&robot), robot.warnings), (vec![Some(0.5); 2], vec![]));
}
