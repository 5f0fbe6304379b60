//! MJCF files, where physics gives the answer. `python/tests/test_mjcf.py` compares them with MuJoCo.

use stiction::*;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

/// A folder with `scene.xml`, a scenario beside it, and a mesh of a block with a notch 0.1 m deep.
fn load(model: &str, scenario: Option<&str>, overrides: &[&str]) -> Result<Run, String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("scene.xml", &format!("<mujoco>\n{model}</mujoco>"));
    write("task.toml", scenario.unwrap_or_default());
    write("part.xml", "<mujocoinclude>\n\n<geom size='oops'/></mujocoinclude>");
    write(
        "notch.obj",
        "v -.2 -.2 0\nv .2 -.2 0\nv .2 -.2 .2\nv 0 -.2 .1\nv -.2 -.2 .2\nv -.2 .2 0\nv .2 .2 0\nv .2 .2 .2\nv 0 .2 .1\nv -.2 .2 .2\n\
         f 1 2 4\nf 2 3 4\nf 1 4 5\nf 6 9 7\nf 7 9 8\nf 6 10 9\nf 1 6 7 2\nf 2 7 8 3\nf 3 8 9 4\nf 4 9 10 5\nf 5 10 6 1\n",
    );
    let options: LoadOptions = with_overrides(overrides);
    let path = folder.path().join(if scenario.is_some() { "task.toml" } else { "scene.xml" });
    let model = Scenario::load(path, &options).map_err(|error| error.to_string())?.model;
    Ok(Run { simulation: Simulation::new(model), unconverged: 0, penetration: 0.0 })
}

fn run(model: &str) -> Run {
    load(model, None, &[]).unwrap()
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_its_element() {
    let in_body = |inner: &str| format!("<worldbody><body name='b'>\n{inner}</body></worldbody>");
    let actuated =
        |actuator: &str| in_body("<joint name='j'/><geom size='1'/>") + &format!("<actuator>\n{actuator}</actuator>");
    for (model, words) in [
        (in_body("<geom name='g' size='x'/>"), &["scene.xml:3", "geom", "size"][..]),
        (in_body("<geom size='nan'/>"), &["scene.xml:3", "geom", "size"]),
        (in_body("<geom size='-1'/>"), &["scene.xml:3", "geom", "size"]),
        (in_body("<geom size='1' sise='2'/>"), &["scene.xml:3", "geom", "sise"]),
        (in_body("<goem size='1'/>"), &["scene.xml:3", "goem"]),
        (in_body("<geom size='1' type='blob'/>"), &["scene.xml:3", "geom", "blob"]),
        (in_body("<geom size='1' class='none'/>"), &["scene.xml:3", "geom", "none"]),
        (in_body("<geom size='1' quat='0 0 0 0'/>"), &["scene.xml:3", "geom", "quat"]),
        (in_body("<geom type='mesh' mesh='absent'/>"), &["scene.xml:3", "geom", "absent"]),
        (in_body("<joint axis='0 0 0'/><geom size='1'/>"), &["scene.xml:3", "joint", "axis"]),
        (in_body("<joint range='2 1' limited='true'/><geom size='1'/>"), &["scene.xml:3", "joint", "range"]),
        (in_body("<body name='far' pos='1e29 0 0'/>"), &["scene.xml:3", "body", "pos"]),
        (in_body("<body name='b'/>"), &["scene.xml:3", "body", "\"b\""]),
        (in_body("<include file='absent.xml'/>"), &["scene.xml:3", "absent.xml"]),
        (in_body("<include file='part.xml'/>"), &["part.xml:3", "geom", "oops"]),
        (in_body("<include file='scene.xml'/>"), &["scene.xml:3", "include"]),
        (in_body("<geom size='1'>"), &["scene.xml:3"]),
        (in_body("<replicate count='2000000000'><site/></replicate>"), &["scene.xml:3", "limit"]),
        (
            in_body(&("<replicate count='99'>".repeat(9) + "<site/>" + &"</replicate>".repeat(9))),
            &["scene.xml:3", "limit"],
        ),
        (actuated("<motor joint='k'/>"), &["scene.xml:4", "motor", "\"k\""]),
        (actuated("<motor/>"), &["scene.xml:4", "motor", "joint"]),
        (actuated("<position joint='j' kp='-1'/>"), &["scene.xml:4", "position", "kp"]),
        ("\n<option timestep='0'/>".into(), &["scene.xml:3", "option", "timestep"]),
    ] {
        let message = load(&model, None, &[]).err().unwrap_or_else(|| panic!("{model} loads"));
        assert!(words.iter().all(|word| message.contains(word)), "{model}: {message}");
    }
}

#[test]
fn what_cannot_be_simulated_is_refused_by_name_or_dropped_with_a_warning() {
    let arm = "<worldbody><site name='a'/><body name='b'><joint name='j' range='-9 9'/><geom size='1'/><site name='s' pos='1 0 0'/></body></worldbody>";
    for (more, name) in [
        (
            "<tendon><spatial><site site='a'/><site site='s'/></spatial></tendon><actuator><motor joint='j' gear='0'/>",
            "spatial tendon",
        ),
        ("<actuator><muscle joint='j'/>", "muscle"),
        ("<actuator><adhesion body='b' ctrlrange='0 1'/>", "adhesion"),
    ] {
        let model = format!("{arm}{more}<motor name='kept' joint='j' gear='3'/></actuator>");
        let message = load(&model, None, &[]).err().unwrap();
        assert!(message.contains(name) && message.contains("drop_unsupported"), "{message}");
        let mut run = load(&model, None, &["robot.scene.drop_unsupported=true"]).unwrap();
        // The control keeps its length and its order.
        run.simulation.set_control(&[1.0, 2.0]).unwrap();
        assert_near!(run.advance(0.01).effort("j"), 6.0, 1e-9);
    }
}

#[test]
fn sensors_read_a_weight_with_mujocos_signs() {
    let mut run = run("<worldbody><geom type='plane' size='1 1 1'/>
        <body pos='0 0 .1'><freejoint/><geom type='box' size='.1 .1 .1' mass='2'/><site name='sole' type='box' size='.2 .2 .01' pos='0 0 -.1'/>
          <body pos='0 0 .5'><geom size='.05' mass='3' pos='.05 0 0'/><site name='neck'/><site name='down' pos='1 0 0' euler='180 0 0'/></body>
        </body></worldbody>
        <sensor><touch name='touch' site='sole'/><force name='force' site='neck'/><torque name='torque' site='neck'/>
        <accelerometer name='up' site='neck'/><rangefinder name='floor' site='down'/><rangefinder name='sky' site='neck'/></sensor>");
    run.advance(0.1);
    assert_near!(run.reading("touch")[0], 5.0 * GRAVITY, 1e-3);
    assert_near!(run.reading("force")[2], 3.0 * GRAVITY, 1e-3);
    assert_near!(run.reading("torque")[1], -0.05 * 3.0 * GRAVITY, 1e-3);
    assert_near!(run.reading("up")[2], GRAVITY, 1e-3);
    assert_near!(run.reading("floor")[0], 0.6, 1e-6);
    assert_eq!(run.reading("sky")[0], -1.0);
}

#[test]
fn a_mesh_is_its_hull_unless_it_is_taken_as_drawn() {
    let model = "<asset><mesh file='notch.obj'/></asset><worldbody><geom type='mesh' mesh='notch'/>
        <body name='ball' pos='0 0 .26'><freejoint/><geom size='.05'/></body></worldbody>";
    assert_near!(run(model).advance(0.5).position("ball").z, 0.25, 1e-5);
    let mut drawn = load(model, None, &["robot.scene.convex=false"]).unwrap();
    assert_near!(drawn.advance(0.5).position("ball").z, 0.1 + 0.05 * 0.5_f64.hypot(1.0), 1e-5);
}

#[test]
fn a_ball_joint_rests_on_its_cone() {
    let mut run = run("<worldbody><body name='rod'><joint type='ball' range='0 30' damping='.5'/>
        <geom size='.05' pos='.3 .4 0' mass='1'/><site name='end' pos='.3 .4 0'/></body></worldbody>");
    assert_near!(run.advance(3.0).position("end").z, -0.25, 1e-4);
}

#[test]
fn a_loop_that_a_keyframe_leaves_open_is_closed_before_the_first_step() {
    let model = "<option gravity='0 0 0'/><worldbody>
        <body><joint name='crank' axis='0 1 0'/><geom size='.01' pos='0 0 .1'/>
          <body name='rod' pos='0 0 .2'><joint axis='0 1 0'/><geom size='.01' pos='.2 0 0'/><site name='end' pos='.4 0 0'/></body></body>
        <body name='rocker' pos='.4 0 0'><joint axis='0 1 0'/><geom size='.01' pos='0 0 .1'/><site name='top' pos='0 0 .2'/></body></worldbody>
        <equality><connect body1='rod' body2='rocker' anchor='.4 0 0'/></equality><keyframe><key name='open' qpos='.3 0 0'/></keyframe>";
    let mut run = load(model, None, &["robot.scene.keyframe=open"]).unwrap();
    assert_near!((run.position("end") - run.position("top")).norm(), 0.0, 1e-6);
    assert_near!(run.advance(0.1).joint("crank").1, 0.0, 1e-4);
}

#[test]
fn a_scenario_places_a_files_robot_and_gives_it_a_controller_and_a_tool() {
    let model =
        "<option timestep='.004'/><worldbody><body name='base'><body name='link'><joint name='hinge' axis='0 1 0'/>
        <geom size='.05' pos='.5 0 0' mass='1'/><site name='flange' pos='1 0 0'/></body></body></worldbody>
        <actuator><motor joint='hinge' gear='10' ctrlrange='-1 1'/></actuator>";
    let scenario = "duration = 1\n[[robot]]\nname = 'arm'\nmjcf = 'scene.xml'\nposition = [0, 0, 2]
        controller = { type = 'joint_impedance', stiffness = 500, damping = 30, target = { hinge = -0.5 } }";
    let mut run = load(model, Some(scenario), &[]).unwrap();
    assert_eq!(run.simulation.model().step(), 0.004);
    // The motor's range has become the joint's limit.
    assert_near!(run.advance(0.004).effort("arm.hinge"), -10.0, 1e-4);
    assert_near!(run.advance(3.0).position("arm.flange").z, 2.0 + 0.5_f64.sin(), 1e-4);
    let scenario = format!("{scenario}\n[[robot]]\nname = 'tool'\nurdf = 'x5-gripper'\nmount = 'arm.flange'");
    let run = load(model, Some(&scenario), &[]).unwrap();
    assert_near!((run.position("tool") - run.position("arm.flange")).norm(), 0.0, 1e-12);
}

#[test]
fn an_ellipsoid_rocks_at_the_period_of_its_curvature() {
    let [long, short] = [0.2_f64, 0.1];
    let mut run = run("<option timestep='.001'/><worldbody><geom type='plane' size='1 1 1'/>
        <body name='egg' pos='0 0 .10006' euler='0 1.146 0'><freejoint/><geom type='ellipsoid' size='.2 .15 .1'/></body></worldbody>");
    // Rolling about the contact: (I/m + c²) θ̈ = −g (a²/c − c) θ.
    let rate = (GRAVITY * (long * long / short - short) / (0.2 * (long * long + short * short) + short * short)).sqrt();
    assert_near!(run.period(3.0, |run| run.pose("egg").rotation.scaled_axis().y), std::f64::consts::TAU / rate, 2e-3);
}
