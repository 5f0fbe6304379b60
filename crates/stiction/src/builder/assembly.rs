//! A robot and those mounted on it, as one mechanism.

use super::limits::{MAX_TREE_DOFS, Tally};
use super::material::Surfaces;
use super::robot::density::{self, make_definite};
use super::robot::link_shapes::ShapeCache;
use super::robot::{Member, waypoints};
use super::site::Sites;
use super::{Robot, inertia};
use crate::{BodyId, Error, ErrorKind, Model, Pose, RobotTree};
use std::collections::HashMap;
use std::sync::Arc;
use stiction_urdf::Description;

/// The description less the links named, and all below them.
fn pruned(description: &Arc<Description>, without: &[String]) -> Result<Arc<Description>, Error> {
    if without.is_empty() {
        return Ok(description.clone());
    }
    let names = || description.links.iter().map(|link| link.name.as_str());
    if let Some(name) = without.iter().find(|name| !names().any(|known| known == *name)) {
        return Err(Error::unknown("link", name, names()));
    } else if without.contains(&description.links[0].name) {
        return Err(Error::new(format!(
            "\"{}\" is the root link, so nothing would be left",
            description.links[0].name
        )));
    }
    let mut rest = Description::clone(description);
    rest.links.truncate(1);
    rest.joints.clear();
    // The new index of each link that stays.
    let mut places = vec![Some(0)];
    for (joint, link) in description.joints.iter().zip(&description.links[1..]) {
        let parent = places[joint.parent].filter(|_| !without.contains(&link.name));
        places.push(parent.map(|_| rest.links.len()));
        if let Some(parent) = parent {
            let mut joint = joint.clone();
            joint.parent = parent;
            rest.joints.push(joint);
            rest.links.push(link.clone());
        }
    }
    for joint in &mut rest.joints {
        if let Some(mimic) = &mut joint.mimic {
            let leader = &description.joints[mimic.leader].name;
            let lost = || Error::new(format!("joint \"{}\" mimics \"{leader}\", which is dropped", joint.name));
            mimic.leader = places[mimic.leader + 1].ok_or_else(lost)? - 1;
        }
    }
    Ok(Arc::new(rest))
}

/// Each robot's assembly, and its place among the members, by its name.
type Places<'a> = HashMap<&'a str, (usize, usize)>;

/// The assembly, the member and the link that `ROBOT.LINK` names. `ROBOT` alone is its root link.
fn find_mount(
    assemblies: &[Vec<Member<'_>>],
    places: &Places<'_>,
    name: &str,
) -> Result<(usize, (usize, usize)), Error> {
    // Either name may hold dots.
    let splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], Some(&name[dot + 1..])));
    let found = splits.chain([(name, None)]).find_map(|(robot, link)| {
        let &(assembly, member) = places.get(robot)?;
        let mut links = assemblies[assembly][member].description.links.iter();
        Some((assembly, (member, links.position(|known| link.is_none_or(|link| link == known.name))?)))
    });
    found.ok_or_else(|| {
        let names = assemblies.iter().flatten().flat_map(|member| {
            member.description.links.iter().map(|link| format!("{}.{}", member.robot.name, link.name))
        });
        Error::unknown("link of an earlier robot", name, names.collect::<Vec<_>>().iter().map(String::as_str))
    })
}

/// Adds each robot that stands by itself, together with those mounted on it.
pub(super) fn add_robots(
    robots: &[Robot],
    model: &mut Model,
    shapes: &mut ShapeCache,
    surfaces: &mut Surfaces,
    sites: &mut Sites<'_>,
) -> Result<(), Error> {
    let mut assemblies: Vec<Vec<Member<'_>>> = Vec::new();
    let mut places = Places::new();
    for robot in robots {
        let blame = |error: Error| error.within_named("robot", &robot.name);
        robot.validate().map_err(blame)?;
        let mut description =
            pruned(&robot.description, &robot.without).map_err(|error| blame(error.within("without")))?;
        shapes.prepare(robot, &description);
        density::weigh(robot, &mut description, shapes, &mut model.warnings);
        make_definite(&mut description, robot, &mut model.warnings);
        let site = robot.mount.as_ref().and_then(|name| sites.all.iter().find(|site| site.name == *name));
        let seat = site.map_or(robot.pose, |site| site.pose * robot.pose);
        let mount = site.map(|site| &site.body).or(robot.mount.as_ref());
        let mount = mount.map(|name| find_mount(&assemblies, &places, name)).transpose();
        let mount = mount.map_err(|error| blame(error.within("mount")))?;
        let member =
            Member { robot, description, carrier: mount.map(|mount| mount.1), seat, bodies: 0..0, joints: 0..0 };
        let assembly = mount.map_or(assemblies.len(), |mount| mount.0);
        assemblies.resize_with(assemblies.len().max(assembly + 1), Vec::new);
        places.insert(&robot.name, (assembly, assemblies[assembly].len()));
        assemblies[assembly].push(member);
    }
    for members in &assemblies {
        let mut dofs = Tally::new(MAX_TREE_DOFS, "degrees of freedom in one tree");
        for member in members {
            let own = member.description.moving_joints().count() + 6 * usize::from(member.robot.floating);
            dofs.add(own).map_err(|error| member.blame(error))?;
        }
    }
    for members in &mut assemblies {
        add_mechanism(members, model, shapes, surfaces)?;
        sites.add(model)?;
        add_control(members, model)?;
    }
    // Either half of `ROBOT.JOINT` may hold dots.
    let mut owners = HashMap::new();
    for joint in &model.joints {
        if let Some(other) = owners.insert(&joint.name, &joint.owner) {
            let cause = format!("the joint name \"{}\" is used twice, by robot \"{other}\" too", joint.name);
            return Err(Error::new(cause).of(ErrorKind::Duplicate).within_named("robot", &joint.owner));
        }
    }
    Ok(())
}

fn add_mechanism(
    members: &mut [Member<'_>],
    model: &mut Model,
    shapes: &mut ShapeCache,
    surfaces: &mut Surfaces,
) -> Result<(), Error> {
    let first = members[0].robot;
    let description = &members[0].description;
    let RobotTree { mut tree, links } =
        if first.floating { RobotTree::floating(description) } else { RobotTree::fixed(description, first.pose) };
    let mut links = vec![links];
    for member in members.iter() {
        if let Some((carrier, link)) = member.carrier {
            let (link, offset) = links[carrier][link];
            links.push(RobotTree::weld(&mut tree, &member.description, link, offset * member.seat));
        }
    }
    let mut root = Pose::identity();
    if first.floating && tree.topology().links() == 1 {
        (tree, root) = crate::robot_tree::centred_tree(&tree.inertia(0));
    }

    let mechanism = model.push_mechanism(&first.name, tree);
    if first.floating {
        model.initial.place(&model.mechanisms[mechanism], &root, &first.pose, &first.velocity);
    }

    let (mut parts, mut roots, mut shares) = (Vec::new(), Vec::new(), Vec::new());
    for (member, links) in members.iter().zip(links) {
        let (bodies, joints) = (model.bodies.len(), model.joints.len());
        let links =
            links.into_iter().map(|(link, offset)| crate::model::Mount { mechanism, link, offset: root * offset });
        roots.push(bodies);
        let carrier = member.carrier.map(|(carrier, link)| BodyId(roots[carrier] + link));
        parts.extend(member.add_links(model, links, carrier, shapes).map_err(|error| member.blame(error))?);
        member.add_joints(model, mechanism).map_err(|error| member.blame(error))?;
        shares.push((bodies..model.bodies.len(), joints..model.joints.len()));
    }
    model.push_colliders(parts, &mut shapes.centred, surfaces);
    members.iter_mut().zip(shares).for_each(|(member, share)| (member.bodies, member.joints) = share);
    Ok(())
}

/// Each stage needs the one before it done for the whole tree: a link's pose depends on the joints of
/// every robot between it and the root.
fn add_control(members: &[Member<'_>], model: &mut Model) -> Result<(), Error> {
    let has_floating_joint = |member: &Member<'_>| member.description.joints.iter().any(|joint| joint.floating);
    let fixed = !members[0].robot.floating && !members.iter().any(has_floating_joint);
    let mechanism = model.bodies[members[0].bodies.start].mount.mechanism;
    members[0].stand(model);
    let stage = |model: &mut Model, work: &dyn Fn(&Member<'_>, &mut Model) -> Result<(), Error>| {
        members.iter().try_for_each(|member| work(member, model).map_err(|error| member.blame(error)))
    };
    stage(model, &|member, model| member.move_to_start(model).map_err(|error| error.within("start")))?;
    inertia::add_missing_armatures(model, mechanism).map_err(|error| members[0].blame(error))?;
    stage(model, &|member, model| match &member.robot.controller {
        Some(controller) => controller.apply(member, model, fixed).map_err(|error| error.within("controller")),
        None => Ok(()),
    })?;
    stage(model, &waypoints::add_joint_paths)?;
    stage(model, &waypoints::add_link_paths)
}
