//! Which links of one tree collide with each other.

use super::limits::{MAX_SELF_COLLIDING_SHAPES, Tally};
use crate::model::{Collider, Mechanism};
use crate::{Error, MjcfTraits, Model, Robot, Shape};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::PI;
use stiction_collision::NarrowPhase;
use stiction_dynamics::Kinematics;

/// Two shapes touch if their gap is below this (m).
const TOUCH: f64 = 1e-5;
/// Two links always touch if they do at the start, and in all but a few of so many random poses.
const POSES: usize = 40;
const POSES_APART: usize = 4;

/// For each link of a tree, the one above it with which it does not collide: the nearest that has shapes. In MuJoCo it is the
/// nearest that the file has, if that can move.
fn exempt_parents(model: &Model, mechanism: usize, mjcf: Option<&MjcfTraits>) -> Vec<Option<usize>> {
    let (topology, colliders) =
        (model.mechanisms[mechanism].tree.topology(), model.mechanisms[mechanism].colliders.clone());
    let bodies =
        model.bodies[model.mechanisms[mechanism].body.0..].iter().take_while(|body| body.mount.mechanism == mechanism);
    let solid: HashSet<usize> = match mjcf {
        None => model.colliders[colliders].iter().map(|collider| collider.mount.link).collect(),
        Some(traits) if traits.parents_collide => HashSet::new(),
        Some(_) => (bodies.filter(|body| !body.is_implied).map(|body| body.mount.link))
            .filter(|&link| !topology.chain(link).is_empty())
            .collect(),
    };
    let mut parents = vec![None];
    for parent in (1..topology.links()).map(|link| topology.parent(link)) {
        parents.push(if solid.contains(&parent) { Some(parent) } else { parents[parent] });
    }
    parents
}

/// Poses all over the joints' ranges, the same at every build.
fn random_poses(model: &Model, mechanism: usize, positions: &mut [f64]) -> Vec<Kinematics> {
    let mut random = fastrand::Rng::with_seed(0);
    let joints = &model.joints[model.mechanisms[mechanism].joints.clone()];
    let starts: Vec<f64> = joints.iter().map(|joint| positions[joint.position]).collect();
    let pose = |_| {
        for (joint, start) in joints.iter().zip(&starts) {
            let reach = if joint.slides { 1.0 } else { PI };
            let lower = joint.range[0].max(start - reach);
            let upper = joint.range[1].min(start + reach);
            positions[joint.position] = lower + random.f64() * (upper - lower);
        }
        model.place_followers(mechanism, positions);
        model.kinematics_at(mechanism, positions)
    };
    (0..POSES).map(pose).collect()
}

/// The least gap between any of these pairs of colliders, if it is below `TOUCH`.
fn touch(model: &Model, kinematics: &Kinematics, pairs: &[[usize; 2]]) -> Option<f64> {
    let (mut narrow, mut points) = (NarrowPhase::default(), Vec::new());
    for pair in pairs {
        let shapes = pair.map(|collider| &model.scene.shapes()[collider]);
        let mounts = pair.map(|collider| &model.colliders[collider].mount);
        let [first, second] = mounts.map(|mount| kinematics.poses()[mount.link] * mount.offset);
        let ([low, high], [lower, upper]) = (shapes[0].corners(&first), shapes[1].corners(&second));
        if (low - upper).max() >= TOUCH || (lower - high).max() >= TOUCH {
            continue;
        }
        let known = points.len();
        let covers = shapes.map(|shape| shape.convex_cover().unwrap_or(shape));
        narrow.collide(covers, [&first, &second], TOUCH, &mut points);
        // A sheet has no inside, so its hull has to tell what is in it.
        let solids = [0, 1].map(|side| match shapes[side] {
            Shape::Mesh(mesh) if mesh.repairs().is_sheet() => covers[side],
            shape => shape,
        });
        if points.len() > known && solids.iter().any(|shape| matches!(shape, Shape::Mesh(_))) {
            points.truncate(known);
            narrow.collide(solids, [&first, &second], TOUCH, &mut points);
        }
    }
    points.iter().map(|point| point.gap).reduce(f64::min).filter(|&gap| gap < TOUCH)
}

/// Lets links collide where a robot or a pair rule asks for it, unless a joint joins them or they always touch.
/// A hull fills the hollows in which other links sit, so an overlap with one at the start is not taken for real.
pub(super) fn add_pairs(robots: &[Robot], model: &mut Model) -> Result<(), Error> {
    let asking: HashSet<&str> =
        robots.iter().filter(|robot| robot.self_collision).map(|robot| robot.name.as_str()).collect();
    let traits: HashMap<_, _> =
        robots.iter().filter_map(|robot| Some((robot.name.as_str(), robot.mjcf.as_ref()?))).collect();
    let rules = model.pair_laws.iter().filter(|(_, law)| law.collide == Some(true));
    let ruled: HashSet<u32> = rules.flat_map(|(classes, _)| *classes).collect();
    for mechanism in 0..model.mechanisms.len() {
        let Mechanism { name, colliders, joints, .. } = &model.mechanisms[mechanism];
        let asks = |collider: &Collider| {
            ruled.contains(&collider.class) || asking.contains(model.body_owner_name(collider.body))
        };
        if joints.is_empty() || !model.colliders[colliders.clone()].iter().any(asks) {
            continue;
        }
        Tally::new(MAX_SELF_COLLIDING_SHAPES, "shapes in a robot with `self_collision`")
            .add(colliders.len())
            .map_err(|error| error.about("self_collision").within_named("robot", name))?;
        model.scene.prepare_meshes(colliders.clone());
        let colliders = colliders.clone();
        let parents = exempt_parents(model, mechanism, traits.get(name.as_str()).copied());
        let meet = |first: &Collider, second: &Collider| {
            let (own, other) = (first.mount.link, second.mount.link);
            let asked = || [first, second].iter().any(|collider| asking.contains(model.body_owner_name(collider.body)));
            let usual = || asked() && parents[own] != Some(other) && parents[other] != Some(own);
            own != other && model.pair_law([first, second]).and_then(|law| law.collide).unwrap_or_else(usual)
        };
        let mut by_bodies = BTreeMap::<_, Vec<[usize; 2]>>::new();
        for pair in colliders.clone().flat_map(|first| (first + 1..colliders.end).map(move |second| [first, second])) {
            let [first, second] = pair.map(|collider| &model.colliders[collider]);
            if meet(first, second) {
                by_bodies.entry([first.body, second.body]).or_default().push(pair);
            }
        }

        let start = model.kinematics_at(mechanism, &model.initial.positions);
        let mut poses = None;
        let (mut always, mut overlapping) = (Vec::new(), Vec::new());
        for (bodies, pairs) in by_bodies {
            if let Some(gap) = touch(model, &start, &pairs) {
                let names = format!("\"{}\" and \"{}\"", model.body_name(bodies[0]), model.body_name(bodies[1]));
                let poses = poses.get_or_insert_with(|| {
                    model.with_spare_positions(mechanism, |model, positions| random_poses(model, mechanism, positions))
                });
                if poses.iter().filter(|pose| touch(model, pose, &pairs).is_none()).nth(POSES_APART).is_none() {
                    always.push(names);
                    continue;
                }
                let law = model.pair_law(pairs[0].map(|collider| &model.colliders[collider]));
                if gap < -TOUCH && law.is_none_or(|law| law.collide.is_none()) {
                    overlapping.push(names);
                    continue;
                }
            }
            pairs.into_iter().for_each(|pair| model.scene.add_inner_pair(pair));
        }
        for (names, fate) in [
            (always, "always touch, so they do not collide"),
            (
                overlapping,
                "start in each other, so they do not collide; start them apart, or give a pair `collide = true`",
            ),
        ] {
            model.warnings.extend((!names.is_empty()).then(|| format!("these links {fate}: {}", names.join("; "))));
        }
    }
    Ok(())
}
