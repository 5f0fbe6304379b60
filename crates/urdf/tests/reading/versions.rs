//! URDF 1.0, 1.1 and 1.2, as urdfdom's manual defines them.

use super::*;

fn try_joint(version: &str, kind: &str, inside: &str) -> Result<Description, Error> {
    let text = format!("<robot {version}><link name='a'/>{}</robot>", limb("j", kind, "a", inside));
    Description::from_text(&text, "r.urdf", &Default::default())
}

fn joint(version: &str, kind: &str, inside: &str) -> Description {
    try_joint(&format!("version='{version}'"), kind, inside).unwrap()
}

#[test]
fn a_quaternion_belongs_to_version_1_1() {
    let yaw = |robot: &Description| (robot.joints[0].origin.rotation.scaled_axis().z.to_degrees() * 1e6).round() / 1e6;
    let alone = "<origin quat_xyzw='0 0 0.7071 0.7071'/>";
    let both = "<origin quat_xyzw='0 0 1 1' rpy='0 0 0'/>";
    for version in ["1.1", "1.2"] {
        let robot = joint(version, "fixed", alone);
        assert_eq!((yaw(&robot), robot.warnings.len()), (90.0, 0));
    }
    for version in ["", "version='1.0'"] {
        for (inside, angle) in [(alone, 90.0), (both, 0.0)] {
            let robot = try_joint(version, "fixed", inside).unwrap();
            assert_eq!(yaw(&robot), angle);
            assert_warns_once(&robot, &["quat_xyzw", "version=\"1.1\""]);
        }
    }
    assert_mentions(&try_joint("version='1.1'", "fixed", both).unwrap_err().to_string(), &["agree with `rpy`"]);
}

#[test]
fn a_limit_that_is_left_out_is_none_from_version_1_2() {
    let limit = "<limit lower='-1' upper='1'/>";
    let robot = joint("1.2", "revolute", limit);
    assert_eq!((robot.joints[0].effort_limit, robot.joints[0].velocity_limit, robot.warnings), (None, None, vec![]));
    assert_warns_once(&joint("1.1", "revolute", limit), &["effort"]);
    assert_eq!(joint("1.2", "continuous", "<limit velocity='1'/>").warnings, [""; 0]);
    for (version, upper, guess) in [("1.1", 0.0, "upper=\"0\""), ("1.2", f64::INFINITY, "upper=\"inf\"")] {
        let robot = joint(version, "prismatic", "<limit lower='-1' effort='1'/>");
        assert_eq!(robot.joints[0].range, Some([-1.0, upper]));
        assert_warns_once(&robot, &[guess]);
    }
    let endless = joint("1.2", "revolute", "<limit/>");
    assert_eq!(endless.joints[0].range, None);
    assert_warns_once(&endless, &["lower=\"-inf\" upper=\"inf\""]);
}

#[test]
fn limits_on_acceleration_are_known_and_not_enforced() {
    let limit = "<limit effort='1' acceleration='5' deceleration='5' jerk='9'/>";
    assert_warns_once(&joint("1.2", "continuous", limit), &["joint \"j\"", "jerk", "not enforced"]);
    assert_warns_once(&joint("1.0", "continuous", limit), &["`jerk` of <limit>", "ignored"]);
}

#[test]
fn an_unknown_version_is_read_as_the_nearest() {
    for (version, nearest) in [("1.10", "as 1.2"), ("2.0", "as 1.2"), ("0.9", "as 1.0"), ("new", "as 1.0")] {
        assert_warns_once(&joint(version, "fixed", ""), &["<robot>", version, nearest]);
    }
}
