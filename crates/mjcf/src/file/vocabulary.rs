//! The words of MuJoCo 4.2, for the elements that bear on the physics. A slip in one of them is an error, as it is there.

use super::Element;
use crate::Error;
use crate::report::Report;
use stiction_urdf::shared::suggestion;

pub(crate) const ACTUATORS: [&str; 13] = [
    "general",
    "motor",
    "position",
    "velocity",
    "intvelocity",
    "damper",
    "cylinder",
    "muscle",
    "adhesion",
    "orientation",
    "pid",
    "dcmotor",
    "plugin",
];

const POSE: &str = "pos quat axisangle euler xyaxes zaxis";
const IN_BODY: &str =
    "body frame replicate attach inertial joint freejoint geom site camera light plugin composite flexcomp";
const SOFTNESS: &str = "margin solreflimit solimplimit solreffriction solimpfriction";
const PASSIVE: &str =
    "limited range stiffness damping armature frictionloss springyield actuatorfrclimited actuatorfrcrange";
const EQUALITY: &str = "active solref solimp";
const ACTUATOR: &str = "ctrllimited forcelimited actlimited ctrlrange forcerange actrange lengthrange gear cranklength joint \
    jointinparent tendon site refsite body cranksite slidersite armature damping delay nsample interp input";
const GENERAL: &str = "actdim actearly dyntype gaintype biastype dynprm gainprm biasprm inheritrange velrange ffrange";

/// An element's attributes beyond those that any may have, and its children. `None` is for one that is not looked into.
fn words(parent: &str, tag: &str) -> Option<(&'static [&'static str], &'static str)> {
    Some(match (parent, tag) {
        (_, "mujoco") => (
            &["model"],
            "compiler option size statistic visual default extension custom asset worldbody deformable contact tendon equality \
             actuator sensor keyframe",
        ),
        (_, "default") => (
            &[],
            "default mesh texture material joint geom site camera light flex pair equality tendon general motor position velocity \
             intvelocity orientation pid damper cylinder muscle adhesion dcmotor",
        ),
        ("mujoco", "asset") => (&[], "mesh hfield skin texture material model"),
        ("mujoco", "contact") => (&[], "pair exclude"),
        ("mujoco", "tendon") => (&[], "fixed spatial"),
        ("mujoco", "equality") => (&[], "connect weld joint tendon flex flexvert flexstrain distance"),
        ("mujoco", "actuator") => (
            &[],
            "general motor position velocity intvelocity orientation pid damper cylinder muscle adhesion dcmotor plugin",
        ),
        ("mujoco", "keyframe") => (&[], "key"),
        (_, "worldbody") => (&["childclass"], IN_BODY),
        (_, "body") => (&[POSE, "childclass mocap gravcomp fuse simple sleep"], IN_BODY),
        (_, "frame") => (&[POSE, "childclass"], IN_BODY),
        (_, "replicate") => (&["count sep offset euler childclass"], IN_BODY),
        (_, "attach") => (&["model body frame prefix"], ""),
        (_, "inertial") => (&[POSE, "mass diaginertia fullinertia"], ""),
        (_, "freejoint") => (&["align"], ""),
        ("fixed", "joint") => (&["joint coef"], ""),
        ("equality", "joint") => (&[EQUALITY, "joint1 joint2 polycoef"], ""),
        ("equality", "tendon") => (&[EQUALITY, "tendon1 tendon2 polycoef"], ""),
        (_, "joint") => (&[SOFTNESS, PASSIVE, "type pos axis ref springref springdamper actuatorgravcomp"], ""),
        (_, "geom") => (
            &[
                POSE,
                "type size fromto mesh hfield fitscale material rgba castshadow contype conaffinity condim priority friction mass \
                 density shellinertia solmix solref solimp margin gap fluidshape fluidcoef adhesion surfacevel",
            ],
            "plugin",
        ),
        (_, "site") => (&[POSE, "type size fromto mesh material rgba"], ""),
        (_, "mesh") => (
            &[
                "file content_type scale refpos refquat vertex normal texcoord face facetexcoord inertia maxhullvert smoothnormal \
               builtin params material",
            ],
            "plugin",
        ),
        (_, "hfield") => (&["file content_type nrow ncol size elevation"], ""),
        (_, "pair") => (&["geom1 geom2 condim friction solref solreffriction solimp margin gap adhesion"], ""),
        (_, "exclude") => (&["body1 body2"], ""),
        (_, "fixed") => (&[SOFTNESS, PASSIVE, "springlength"], "joint"),
        (_, "connect") => (&[EQUALITY, "body1 body2 site1 site2 anchor"], ""),
        (_, "weld") => (&[EQUALITY, "body1 body2 site1 site2 anchor relpose torquescale"], ""),
        (_, "general") => (&[ACTUATOR, GENERAL], ""),
        (_, "motor") => (&[ACTUATOR], ""),
        (_, "position" | "intvelocity") => (&[ACTUATOR, "kp kv dampratio timeconst inheritrange"], ""),
        (_, "velocity" | "damper") => (&[ACTUATOR, "kv"], ""),
        (_, "cylinder") => (&[ACTUATOR, "timeconst area diameter bias"], ""),
        (_, "key") => (&["time qpos qvel act ctrl mpos mquat"], ""),
        _ => return None,
    })
}

fn check_within(parent: &str, element: &Element, report: &mut Report) -> Result<(), Error> {
    let Some((attributes, children)) = words(parent, element.tag()) else { return Ok(()) };
    let known = || attributes.iter().chain(&["name class group user"]).flat_map(|words| words.split_whitespace());
    if let Some((key, _)) = element.attributes.iter().find(|(key, _)| !known().any(|word| word == key)) {
        return Err(element.place.error(format!("it has no attribute `{key}`{}", suggestion(key, known()))));
    }
    for child in &element.children {
        if !children.split_whitespace().any(|word| word == child.tag()) {
            let hint = suggestion(child.tag(), children.split_whitespace());
            return Err(child.place.error(format!("it does not belong in <{}>{hint}", element.tag())));
        }
        match (element.tag(), child.tag()) {
            ("mujoco", "deformable") => child.all("flex").try_for_each(|flex| {
                report.is_incomplete = true;
                report.refuse(&flex.place, "a <flex>")
            })?,
            _ => check_within(element.tag(), child, report)?,
        }
    }
    Ok(())
}

pub(super) fn check(root: &Element, report: &mut Report) -> Result<(), Error> {
    check_within("", root, report)
}
