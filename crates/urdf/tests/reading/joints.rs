//! Limits as their author meant them, and joints of several axes.

use super::*;
use nalgebra::Vector3;
use stiction_urdf::JointKind::{Prismatic, Revolute, Spherical};

type Pose = nalgebra::IsometryMatrix3<f64>;

const BASE: &str = "<link name='base'/>";

#[test]
fn limits_that_mean_none_get_one_warning_for_each_cause() {
    let robot = robot(
        &[
            BASE.into(),
            limb("a", "revolute", "base", ""),
            limb("b", "prismatic", "a", "<limit lower='0' upper='0' effort='0'/>"),
            limb("c", "revolute", "b", "<limit lower='1' upper='-1' effort='3'/>"),
            limb("d", "revolute", "c", "<limit lower='-inf' upper='inf' effort='inf'/>"),
        ]
        .concat(),
    );
    assert!(robot.joints.iter().all(|joint| joint.range.is_none()));
    assert_eq!(Vec::from_iter(robot.joints.iter().map(|joint| joint.effort_limit)), [None, None, Some(3.0), None]);
    assert_eq!(robot.warnings.len(), 3, "{:?}", robot.warnings);
    assert_mentions(&robot.warnings[0], &["joints \"a\", \"b\":", "range"]);
    assert_mentions(&robot.warnings[1], &["joints \"a\", \"b\":", "effort"]);
    assert_mentions(&robot.warnings[2], &["joint \"c\":", "`lower` above `upper`"]);
}

#[test]
fn leftovers_in_fixed_and_continuous_joints_need_no_warning() {
    let weld =
        limb("a", "fixed", "base", "<axis xyz='0 0 0'/><limit velocity='1'/><mimic joint='gone'/><calibration/>");
    let robot = robot(&(weld + BASE + &limb("b", "continuous", "a", "<limit lower='1' effort='1'/>")));
    assert!(robot.warnings.is_empty() && robot.joints[1].range.is_none(), "{:?}", robot.warnings);
}

#[test]
fn a_joint_of_several_axes_is_a_chain_through_massless_links() {
    let (x, y, z) = (Vector3::x(), Vector3::y(), Vector3::z());
    let slides = [("x", Prismatic, x), ("y", Prismatic, y), ("z", Prismatic, z)];
    let ball = [("rx", Spherical, x), ("ry", Spherical, y), ("rz", Spherical, z)];
    let inside = "<origin xyz='1 2 3'/><axis xyz='0 0 2'/><limit effort='7'/><dynamics damping='0.5' friction='0.25'/>";
    for (kind, axes) in [
        ("planar", vec![slides[0], slides[1], ("rz", Revolute, z)]),
        ("spherical", ball.into()),
        ("floating", [slides, ball].concat()),
    ] {
        let robot = robot(&format!("{BASE}{}", limb("j", kind, "base", inside)));
        assert_eq!((robot.joints.len(), robot.links.len()), (axes.len(), axes.len() + 1));
        for (index, (joint, &(suffix, motion, axis))) in robot.joints.iter().zip(&axes).enumerate() {
            assert_eq!(
                (&joint.name, joint.kind, *joint.axis, joint.parent),
                (&format!("j.{suffix}"), motion, axis, index)
            );
            assert_eq!(joint.origin, if index == 0 { Pose::translation(1.0, 2.0, 3.0) } else { Pose::identity() });
            assert_eq!((joint.range, joint.damping, joint.friction), (None, 0.5, 0.25));
            assert_eq!(
                (joint.floating, joint.effort_limit),
                if kind == "floating" { (true, None) } else { (false, Some(7.0)) }
            );
            assert_eq!(robot.links[index + 1].implied, index + 1 < axes.len());
        }
        assert!(robot.links[axes.len()].name == "j" && robot.mass() == 0.0 && robot.warnings.is_empty());
    }
}

#[test]
fn an_oblique_plane_has_a_right_handed_frame() {
    let robot = robot(&format!("{BASE}{}", limb("j", "planar", "base", "<axis xyz='1 -2 2'/>")));
    let [first, second, normal] = [0, 1, 2].map(|index| *robot.joints[index].axis);
    assert!(
        (first.cross(&second) - normal).norm() < 1e-15 && (3.0 * normal - Vector3::new(1.0, -2.0, 2.0)).norm() < 1e-15
    );
}

#[test]
fn parents_and_leaders_count_the_implied_links() {
    let robot = robot(
        &[
            BASE.into(),
            limb("ball", "spherical", "base", ""),
            limb("follower", "continuous", "ball", "<mimic joint='leader' multiplier='-2'/>"),
            limb("leader", "continuous", "ball", ""),
            "<link name='ball.rx'/><joint name='weld' type='fixed'><parent link='leader'/><child link='ball.rx'/></joint>".into(),
        ]
        .concat(),
    );
    let names: Vec<_> = robot.links.iter().map(|link| link.name.as_str()).collect();
    assert_eq!(names, ["base", "ball.rx_", "ball.ry", "ball", "follower", "leader", "ball.rx"]);
    assert_eq!(Vec::from_iter(robot.joints.iter().map(|joint| joint.parent)), [0, 1, 2, 3, 3, 5]);
    assert_eq!(robot.joints[robot.joints[3].mimic.unwrap().leader].name, "leader");
}

#[test]
fn a_joint_of_several_axes_neither_leads_nor_follows() {
    for (leader, follower) in [("spherical", "continuous"), ("continuous", "planar")] {
        let elements = limb("a", leader, "base", "") + &limb("b", follower, "base", "<mimic joint='a'/>") + BASE;
        assert_mentions(&try_robot(&elements).unwrap_err().to_string(), &["joint \"b\"", "<mimic>", "not a revolute"]);
    }
}

#[test]
fn only_a_positive_velocity_is_a_limit() {
    for (attribute, limit) in [
        ("velocity='2'", Some(2.0)),
        ("velocity='0'", None),
        ("velocity='-1'", None),
        ("velocity='inf'", None),
        ("", None),
    ] {
        let robot = robot(&(limb("a", "continuous", "base", &format!("<limit effort='1' {attribute}/>")) + BASE));
        assert_eq!((robot.joints[0].velocity_limit, robot.warnings.len()), (limit, 0), "{attribute}");
    }
}

#[test]
fn an_undeclared_world_is_the_root() {
    let robot = robot(&(limb("a", "fixed", "world", "") + &limb("b", "fixed", "world", "")));
    assert_eq!(Vec::from_iter(robot.links.iter().map(|link| link.name.as_str())), ["world", "a", "b"]);
    assert_warns_once(&robot, &["r.urdf:1", "\"world\"", "not declared"]);
    assert_mentions(&try_robot(&limb("a", "fixed", "earth", "")).unwrap_err().to_string(), &["no link \"earth\""]);
}

#[test]
fn a_follower_keeps_its_own_range() {
    let leader = limb("a", "revolute", "base", "<limit lower='-1' upper='1' effort='9'/>");
    let follower = limb("b", "revolute", "base", "<limit lower='-0.2' upper='0.3'/><mimic joint='a' multiplier='2'/>");
    assert_eq!(robot(&(leader + &follower + BASE)).joints[1].range, Some([-0.2, 0.3]));
}

#[test]
fn the_followers_of_a_fixed_joint_are_fixed_at_their_offsets() {
    let inside = "<origin xyz='1 0 0' rpy='0 0 1'/><axis xyz='0 1 0'/><limit lower='-2' upper='2'/>";
    let robot = robot(
        &[
            BASE.into(),
            limb("weld", "fixed", "base", ""),
            limb("turn", "revolute", "base", &format!("{inside}<mimic joint='weld' multiplier='7' offset='0.5'/>")),
            limb("slide", "prismatic", "base", &format!("{inside}<mimic joint='turn' multiplier='2' offset='0.25'/>")),
        ]
        .concat(),
    );
    assert!(robot.moving_joints().count() == 0 && robot.joints.iter().all(|joint| joint.mimic.is_none()));
    let (turned, slid) = (robot.joints[1].origin, robot.joints[2].origin);
    assert!((turned.rotation.matrix() - nalgebra::Rotation3::from_euler_angles(0.0, 0.5, 1.0).matrix()).amax() < 1e-15);
    assert!((slid.translation.vector - Vector3::new(1.0 - 1.25 * 1_f64.sin(), 1.25 * 1_f64.cos(), 0.0)).amax() < 1e-15);
    assert_warns_once(&robot, &["\"turn\", \"slide\"", "fixed joint"]);
}
