//! Robots whose links are hulls and meshes, thrown about by random targets. What spares the search of a pair must never
//! spare one that touches, and must leave no trace in a run.

use stiction::{JointId, Simulation, State};
use stiction_scenario::{LoadOptions, Scenario};

/// Two chains of eight links each, which fall onto each other and curl up. Each link is the peg's mesh or the socket's.
fn chains(folder: &std::path::Path, convex: bool) -> Simulation {
    let mut urdf = String::from("<robot name='chain'>");
    for link in 0..8 {
        let (mesh, scale) = [("peg", "2 2 1.2"), ("socket", "1 1 1.6")][link % 2];
        urdf += &format!(
            "<link name='link{link}'><inertial><origin xyz='0 0 0.04'/><mass value='0.3'/>\
             <inertia ixx='3e-4' iyy='3e-4' izz='1e-4' ixy='0' ixz='0' iyz='0'/></inertial><collision><geometry>\
             <mesh filename='{}/../scenarios/meshes/{mesh}.obj' scale='{scale}'/></geometry></collision></link>",
            env!("CARGO_MANIFEST_DIR")
        );
        if link > 0 {
            urdf += &format!(
                "<joint name='joint{link}' type='revolute'><parent link='link{}'/><child link='link{link}'/><origin xyz='0 0 0.08'/>\
                 <axis xyz='1 {} 0'/><limit lower='-2.4' upper='2.4' effort='1' velocity='10'/></joint>",
                link - 1,
                0.2 * (link % 3) as f64 - 0.2
            );
        }
    }
    std::fs::write(folder.join("chain.urdf"), urdf + "</robot>").unwrap();
    let text = format!(
        "duration = 1\n[ground]\n[[robot]]\nname = 'chain'\ncount = 2\nurdf = '{}'\nbase = 'floating'\nself_collision = true\n\
         convex = {convex}\nposition = ['0.3 * i', '0.2 - 0.3 * i', '0.1 + 0.15 * i']\nrpy = [1.57, 0, '-1.5 * i']\n\
         controller = {{ stiffness = 3, damping = 0.2 }}",
        folder.join("chain.urdf").display()
    );
    Simulation::new(Scenario::from_text(&text, "chains.toml", &LoadOptions::default()).unwrap().model)
}

fn command(simulation: &mut Simulation) {
    let mut dice = fastrand::Rng::with_seed(simulation.state().steps() / 60);
    let joints: Vec<JointId> = simulation.model().joints().collect();
    joints.into_iter().for_each(|joint| simulation.set_target(joint, 0.6 + 1.6 * dice.f64()).unwrap());
}

#[test]
fn links_stop_on_each_other_and_what_is_kept_of_them_changes_no_bit() {
    let folder = tempfile::tempdir().unwrap();
    for convex in [true, false] {
        let mut simulation = chains(folder.path(), convex);
        let mut own_contacts = 0;
        for step in 0..360 {
            command(&mut simulation);
            // It has seen no earlier step.
            let mut fresh = Simulation::new(simulation.model().clone());
            fresh.restore(&State::from_bytes(&simulation.state().to_bytes()).unwrap()).unwrap();
            let report = simulation.step().unwrap();
            assert_eq!(fresh.step().unwrap().penetration, report.penetration, "step {step}");
            assert!(fresh.state() == simulation.state(), "step {step}");
            assert!(report.penetration < 5e-4, "step {step}: {report:?}");
            let owners = |bodies: [_; 2]| bodies.map(|body| simulation.model().body_owner_name(body));
            own_contacts +=
                simulation.contacts().filter(|contact| owners(contact.bodies)[0] == owners(contact.bodies)[1]).count();
        }
        assert!(own_contacts > 50, "{own_contacts}");
    }
}
