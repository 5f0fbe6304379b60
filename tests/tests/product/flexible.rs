//! Flexible bodies against elasticity theory, and in contact.

use stiction::nalgebra::Vector3;
use stiction::{Builder, Flexible, Load, Method, Region, Simulation, StepReport, Tetrahedra};
use stiction_scenario::{LoadOptions, Scenario};
use stiction_tests::*;

const WEIGHTLESS: &str = "gravity = [0, 0, 0]\n";
const CUBE: &str =
    "[[flexible]]\nname = 'cube'\nsize = [0.1, 0.1, 0.1]\ncells = [3, 3, 3]\ndensity = 1000\nmodulus = 1e6\n";

/// The mean displacement of the nodes that lie at `x` at rest.
fn displacement(run: &Run, x: f64) -> Vector3<f64> {
    let bar = run.simulation.model().body("bar").unwrap();
    let nodes = run.simulation.nodes(bar).zip(run.simulation.model().tetrahedra(bar).unwrap().nodes());
    let moved: Vec<_> = nodes.filter(|(_, rest)| (rest.x - x).abs() < 1e-9).map(|(now, rest)| now - rest).collect();
    moved.iter().sum::<Vector3<f64>>() / moved.len() as f64
}

/// A bar of 1 m by 0.1 m by 0.1 m along x, pinned at one end and loaded at the other, once it has settled.
fn loaded_bar(cells: [usize; 3], modulus: f64, poisson: f64, force: [f64; 3]) -> Run {
    let mut run = Run::scene(&format!(
        "{WEIGHTLESS}step = 0.1\n[[flexible]]\nname = 'bar'\nsize = [1, 0.1, 0.1]\ncells = {cells:?}\ndensity = 1000\nmodulus = {modulus:?}
        poisson = {poisson:?}\npin = [{{ x = [-0.5, -0.5] }}]\nload = [{{ x = [0.5, 0.5], force = {force:?} }}]"
    ));
    run.advance(1.5);
    run
}

#[test]
fn a_bar_stretches_as_hooke_says() {
    for (modulus, force) in [(1e7, 1e3), (2e11, 1e6)] {
        let run = loaded_bar([20, 2, 2], modulus, 0.3, [force, 0.0, 0.0]);
        let stretch = force / (modulus * 0.01);
        assert_near!(displacement(&run, 0.5).x / stretch, 1.0, 0.01);
        assert_near!(run.simulation.potential_energy() / (0.5 * force * stretch), 1.0, 0.01);
        assert_eq!(displacement(&run, -0.5), Vector3::zeros());
    }
}

/// Of that bar under 10 N: F L³/3EI, and Timoshenko's F L/(5/6 G A) for shear.
const DEFLECTION: f64 = 10.0 / (3.0 * 1e9 * 1e-4 / 12.0) + 10.0 / (5.0 / 6.0 * 5e8 * 0.01);

#[test]
fn a_box_bends_as_a_beam_with_one_cell_across() {
    let run = loaded_bar([10, 1, 1], 1e9, 0.0, [0.0, 0.0, 10.0]);
    assert_near!(displacement(&run, 0.5).z / DEFLECTION, 1.0, 0.005);
    // M c/EI, at the middle of the first cell.
    let strain = run.simulation.strain(run.simulation.model().body("bar").unwrap());
    assert_near!(strain / (10.0 * 0.95 * 0.05 / (1e9 * 1e-4 / 12.0)), 1.0, 0.01);
    assert_eq!(run.simulation.model().warnings(), [""; 0]);
    let rubber = loaded_bar([20, 2, 2], 1e9, 0.495, [0.0, 0.0, 10.0]);
    assert_near!(displacement(&rubber, 0.5).z / DEFLECTION, 1.0, 0.1);
}

#[test]
fn a_steel_ruler_with_the_default_cells_sags_between_a_plate_and_a_beam() {
    let mut run = Run::scene(
        "step = 0.1\n[[flexible]]\nname = 'bar'\nsize = [0.3, 0.025, 0.001]\ndensity = 7800\nmodulus = 2e11\npin = [{ x = [-0.15, -0.15] }]",
    );
    // q L⁴/8EI. A plate that cannot curl across its width is stiffer by 1/(1 − ν²).
    let beam = 1.5 * 7800.0 * GRAVITY * 0.3_f64.powi(4) / (2e11 * 1e-6);
    let sag = -displacement(run.advance(0.5), 0.15).z;
    assert!(0.97 * beam < sag && sag < beam && sag < 1.1 * 0.91 * beam, "{sag} for {beam}");
}

#[test]
fn a_box_with_too_few_cells_to_bend_is_warned_of() {
    let run = loaded_bar([2, 1, 1], 1e9, 0.0, [0.0, 0.0, 10.0]);
    assert!(run.simulation.model().warnings()[0].contains("\"bar\" is too coarse"));
}

#[test]
fn a_cantilever_of_tetrahedra_converges_to_beam_theory_and_is_warned_of_until_it_is_near() {
    let deflection = |across: usize| {
        let cells = Tetrahedra::cuboid([1.0, 0.1, 0.1], [10 * across, across, across]).unwrap();
        let mut bar = Flexible::new("bar", Tetrahedra::new(cells.nodes(), cells.elements()).unwrap(), 1000.0, 1e9);
        let end = |x: f64| Region::new([x, -1.0, -1.0], [x, 1.0, 1.0]);
        (bar.poisson, bar.pins, bar.loads) = (0.0, vec![end(-0.5)], vec![Load::new(end(0.5), [0.0, 0.0, 10.0])]);
        let mut builder = Builder::default().with_flexible(bar);
        (builder.step, builder.gravity) = (0.1, Vector3::zeros());
        let mut run = Run::new(&builder, Method::Auto);
        assert_eq!(run.simulation.model().warnings().iter().any(|own| own.contains("too coarse")), across < 6);
        displacement(run.advance(1.5), 0.5).z
    };
    let excess = [2, 4, 6].map(|across| DEFLECTION / deflection(across) - 1.0);
    // Linear elements are too stiff by the square of their size, so two meshes give the limit.
    assert!(excess.is_sorted_by(|coarse, fine| coarse > fine) && excess[2] > 0.0, "{excess:?}");
    assert_near!(excess[0] / excess[1], 4.0, 0.2);
    assert_near!((36.0 * excess[2] - 16.0 * excess[1]) / 20.0, 0.0, 0.005);
}

#[test]
fn a_spinning_bar_neither_swells_nor_slows() {
    for modulus in [1e8, 2e11] {
        let mut run = Run::scene(&format!(
            "{WEIGHTLESS}[[flexible]]\nname = 'bar'\nsize = [0.5, 0.05, 0.05]\ncells = [10, 1, 1]\ndensity = 1000\nmodulus = {modulus:?}\nangular_velocity = [0, 0, 20]"
        ));
        let bar = run.simulation.model().body("bar").unwrap();
        for _ in 0..480 {
            run.step();
            // The true stretch at its middle is ρ ω² L²/8E, at most 1.3e-4. A straight step alone would add 3.5e-3.
            assert!(
                (run.simulation.volume_ratio(bar) - 1.0).abs() < 2e-4 && run.simulation.strain(bar) < 3e-4,
                "{}",
                run.simulation.strain(bar)
            );
        }
        assert_near!(run.velocity("bar").angular.z, 20.0, 0.2);
    }
}

#[test]
fn a_steel_bar_that_tumbles_onto_the_ground_gains_no_energy() {
    let mut run = Run::scene("[ground]\n[[flexible]]\nname = 'bar'\nsize = [0.5, 0.05, 0.05]\ncells = [6, 1, 1]\ndensity = 7800\nmodulus = 2e11
        position = [0, 0, 0.5]\nrpy = [0.3, 0.5, 0]\nangular_velocity = [3, 8, 5]");
    let energy = |run: &Run| run.simulation.kinetic_energy() + run.simulation.potential_energy();
    let start = energy(&run);
    for _ in 0..480 {
        run.step();
        assert!(energy(&run) < 1.005 * start && run.penetration < 1e-5, "{} J from {start}", energy(&run));
    }
    assert_near!(run.position("bar").z, 0.025, 1e-5);
}

#[test]
fn a_soft_cube_sticks_or_slides_as_coulomb_says_under_canal_subadmm_and_admm() {
    for solver in ["canal", "subadmm", "admm"] {
        for (push, acceleration) in [(2.0, 0.0), (4.0, 4.0 - 0.3 * GRAVITY)] {
            let mut run = Run::scene(&format!(
                "gravity = [{push:?}, 0, -9.81]\n[solver]\nname = '{solver}'\n[ground]\nfriction = 0.3\n{CUBE}friction = 0.3\nposition = [0, 0, 0.05]"
            ));
            let before = run.advance(0.25).velocity("cube").linear;
            let change = (run.advance(0.25).velocity("cube").linear - before) / 0.25;
            // Under the convex relaxation a sliding cube rises, and the force that lifts it adds friction.
            assert_near!(change.x + 0.3 * change.z, acceleration, 0.02);
            if solver != "admm" || acceleration == 0.0 {
                assert_near!(run.force("cube").z, GRAVITY, 0.1);
            }
            assert!(run.penetration < if solver == "admm" { 5e-5 } else { 1e-5 }, "{solver}: {}", run.penetration);
        }
    }
}

#[test]
fn a_skin_carries_every_kind_of_rigid_shape_and_another_skin() {
    for (top, height) in [
        ("[[body]]\nmass = 1\nshape = { type = 'sphere', radius = 0.03 }", 0.03),
        (
            "[[body]]\nmass = 1\nshape = { type = 'capsule', radius = 0.02, length = 0.2 }\nrpy = [1.5707963267948966, 0, 0.3]",
            0.02,
        ),
        ("[[body]]\nmass = 1\nshape = { type = 'box', size = [0.1, 0.1, 0.04] }", 0.02),
        ("[[body]]\nmass = 1\nshape = { type = 'box', size = [0.01, 0.01, 0.004] }", 0.002),
        ("[[body]]\nmass = 1\nshape = { type = 'box', size = [0.3, 0.01, 0.004] }\nrpy = [0, 0, 0.1]", 0.002),
        ("[[body]]\nmass = 1\nshape = { type = 'cylinder', radius = 0.03, length = 0.02 }", 0.01),
        (
            "[[flexible]]\nsize = [0.1, 0.1, 0.04]\ncells = [2, 2, 1]\ndensity = 2500\nmodulus = 1e7\nrpy = [0, 0, 0.4]",
            0.02,
        ),
    ] {
        // It falls 5 cm, and so comes 4 mm a step.
        let mut run = Run::scene(&format!(
            "[ground]\n{CUBE}position = [0, 0, 0.05]\n{top}\nname = 'top'\nposition = [0, 0, {:?}]",
            0.15 + height
        ));
        run.advance(0.75);
        println!("{top}: {} {}", run.penetration, run.unconverged);
        assert_near!(run.position("top").z, 0.0995 + height, 1e-3);
        assert_near!(run.force("top").z, GRAVITY, 0.1);
        assert_near!(run.force("ground").z, -2.0 * GRAVITY, 0.1);
        assert!(run.penetration < 1e-4, "{top}: {}", run.penetration);
    }
}

#[test]
fn a_collision_of_skins_keeps_momentum_and_nothing_passes_through() {
    let mut run = Run::scene(&format!(
        "{WEIGHTLESS}{CUBE}velocity = [8, 0, 0]\n[[flexible]]\nname = 'plate'\nsize = [0.02, 0.25, 0.2]\ncells = [1, 5, 4]\ndensity = 1000\nmodulus = 1e8\nposition = [0.11, 0.01, 0]"
    ));
    let energy = run.simulation.kinetic_energy();
    run.advance(0.1);
    assert_near!(run.velocity("cube").linear.x + run.velocity("plate").linear.x, 8.0, 1e-6);
    assert!(
        run.position("plate").x - run.position("cube").x > 0.058
            && run.simulation.kinetic_energy() < energy
            && run.penetration < 5e-4
    );
}

#[test]
fn a_pair_rule_lets_a_skin_pass_and_a_moving_floor_carries_it_along() {
    let mut run = Run::scene(&format!(
        "[ground]\n{CUBE}position = [0, 0, 0.05]\n[[pair]]\nbetween = ['cube', 'ground']\ncollide = false"
    ));
    assert_near!(run.advance(0.25).velocity("cube").linear.z, -0.25 * GRAVITY, 1e-6);
    let belt = "[[body]]\nname = 'belt'\nshape = { type = 'box', size = [2, 1, 0.1] }\nposition = [0, 0, -0.05]\nmotion = { velocity = [0.2, 0, 0] }";
    assert_near!(
        Run::scene(&format!("{CUBE}position = [0, 0, 0.05]\n{belt}")).advance(0.5).velocity("cube").linear.x,
        0.2,
        1e-4
    );
}

#[test]
fn stiff_and_soft_bars_need_about_as_many_iterations() {
    let [soft, stiff] = ["modulus=1e6", "modulus=2e11"].map(|modulus| {
        let scenario =
            Scenario::load("flexible-bars", &with_overrides(small_version("flexible-bars")).set(modulus)).unwrap();
        let mut simulation = Simulation::new(scenario.model);
        let reports: Vec<StepReport> = (0..12).map(|_| simulation.step().unwrap()).collect();
        reports.iter().map(|report| report.iterations).sum::<usize>()
    });
    assert!(soft > 0 && soft <= 3 * stiff && stiff <= 3 * soft, "{soft} and {stiff}");
}

#[test]
fn a_cube_that_is_solved_on_its_foot_alone_shortens_and_slides_as_it_should() {
    let cube = CUBE.replace("3, 3, 3", "8, 8, 8").replace("'cube'", "'bar'");
    for solver in ["auto", "subadmm"] {
        let mut run = Run::scene(&format!(
            "[solver]\nname = '{solver}'\n[ground]\nfriction = 0.3\n{cube}poisson = 0\nfriction = 0.3\nposition = [0, 0, 0.05]\nvelocity = [0.3, 0, 0]"
        ));
        assert_near!(run.advance(0.05).velocity("bar").linear.x, 0.3 - 0.3 * GRAVITY * 0.05, 2e-3);
        let bar = run.advance(0.25).simulation.model().body("bar").unwrap();
        let top = Vec::from_iter(run.simulation.nodes(bar).skip(8 * 81).map(|node| node.z));
        // ρ g L²/2E, which the friction that it has kept changes a little.
        assert_near!((0.1 - top.iter().sum::<f64>() / 81.0) / (1000.0 * GRAVITY * 0.01 / 2e6), 1.0, 0.02);
        assert_near!(run.force("ground").z, -GRAVITY, 1e-2);
    }
}

#[test]
fn threads_change_no_bit_of_a_large_flexible_body() {
    let states = [1, 2, 3].map(|threads| {
        let cube = CUBE.replace("3, 3, 3", "9, 9, 9");
        let mut run = Run::scene(&format!("[ground]\n{cube}position = [0, 0, 0.05]\nvelocity = [1, 0, 0]"));
        run.simulation.set_threads(threads).unwrap();
        run.advance(0.05).simulation.state().clone()
    });
    assert!(states[0] == states[1] && states[0] == states[2]);
}

#[test]
fn nodes_that_are_pinned_to_a_link_go_with_it_and_load_it() {
    let arm = "[[robot]]\nname = 'arm'\nurdf = 'panda'\njoints = { panda_joint4 = -1.5, panda_joint6 = 1.5 }\ncontroller = { bandwidth = 60 }
        [[sensor]]\nname = 'wrist'\ntype = 'wrench'\nbody = 'arm.panda_hand'\n";
    let hand = Run::scene(arm).position("arm.panda_hand");
    let pinned = format!(
        "{arm}{CUBE}position = [{}, {}, {}]\npin = [{{ z = [0.05, 0.05], to = 'arm.panda_hand' }}]",
        hand.x,
        hand.y,
        hand.z - 0.2
    );
    let [bare, laden] = [arm, &pinned].map(|text| {
        let mut run = Run::scene(text);
        let joint = run.simulation.model().joint("arm.panda_joint1").unwrap();
        run.simulation.set_target(joint, 1.0).unwrap();
        run.advance(2.0);
        run
    });
    let load = |run: &Run| {
        let reading = run.simulation.reading(run.simulation.model().sensor("wrist").unwrap());
        Vector3::from_column_slice(&reading[..3]).norm()
    };
    assert_near!(load(&laden) - load(&bare), GRAVITY, 0.01);
    assert_near!((laden.position("cube") - laden.position("arm.panda_hand")).norm(), 0.2, 1e-4);
    assert_near!(laden.position("cube").y.atan2(laden.position("cube").x), 1.0, 1e-2);
    assert_eq!((laden.simulation.model().connections().len(), laden.unconverged), (0, 0));
}

#[test]
fn a_pin_shares_momentum_with_a_free_body_and_follows_a_prescribed_one() {
    let plate =
        "[[body]]\nname = 'plate'\nshape = { type = 'box', size = [0.1, 0.1, 0.02] }\nposition = [0, 0, 0.06]\n";
    let cube = format!("{CUBE}pin = [{{ z = [0.05, 0.05], to = 'plate' }}]\n");
    for (motion, speed) in [("mass = 3\nvelocity = [0, 0, 0.4]", 0.3), ("motion = { velocity = [0, 0, 0.4] }", 0.4)] {
        for solver in ["auto", "subadmm"] {
            let mut run = Run::scene(&format!("{WEIGHTLESS}[solver]\nname = '{solver}'\n{plate}{motion}\n{cube}"));
            assert_near!(run.advance(0.5).velocity("cube").linear.z, speed, 1e-4);
            assert_near!(run.position("plate").z - run.position("cube").z, 0.06, 1e-6);
        }
    }
}

#[test]
fn a_ray_and_a_range_sensor_meet_a_skin_where_it_now_is() {
    let mut run = Run::scene(&format!(
        "{WEIGHTLESS}{CUBE}position = [0.5, 0.01, 0]\nvelocity = [-1, 0, 0]\n[[body]]\nname = 'post'\nfixed = true
        shape = {{ type = 'sphere', radius = 0.01 }}\n[[sensor]]\nname = 'range'\ntype = 'ray'\nbody = 'post'\ndirection = [1, 0, 0]\nrange = 2"
    ));
    let model = run.advance(0.25).simulation.model().clone();
    assert_near!(run.simulation.reading(model.sensor("range").unwrap())[0], 0.2, 1e-9);
    let hit = run.simulation.raycast(&[Vector3::new(0.25, 0.0, 1.0)], &[-Vector3::z()], &[]).unwrap()[0].unwrap();
    assert!(hit.body == model.body("cube").unwrap() && (hit.distance - 0.95).abs() < 1e-9, "{hit:?}");
}

const OLD_GMSH: &str =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 100 0 0\n3 0 100 0\n7 0 0 100\n9 5 5 5\n$EndNodes
$Elements\n2\n1 2 2 0 1 1 2 3\n2 4 2 0 1 1 3 2 7\n$EndElements\n";
const NEW_GMSH: &str = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n3 1 \"solid\"\n$EndPhysicalNames\n$Nodes\n1 4 1 7\n3 1 0 4\n1\n2\n3\n7
0 0 0\n100 0 0\n0 100 0\n0 0 100\n$EndNodes\n$Elements\n2 2 1 2\n2 1 2 1\n1 1 2 3\n3 1 4 1\n2 1 2 3 7\n$EndElements\n";

fn from_gmsh(contents: &[u8]) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("corner.msh"), contents).unwrap();
    let text = "duration = 1\n[[flexible]]\nname = 'corner'\nfile = 'corner.msh'\nscale = 0.001\ndensity = 6000\nmodulus = 1e6";
    Scenario::from_text(text, folder.path().join("test.toml"), &LoadOptions::default())
        .map_err(|error| error.to_string())
}

#[test]
fn a_gmsh_file_loads_in_both_formats_and_a_bad_one_is_named() {
    let longs = |values: &[u64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let shorts = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let places = [0.0, 0.0, 0.0, 100.0, 0.0, 0.0, 0.0, 100.0, 0.0, 0.0, 0.0, 100.0].map(f64::to_bits);
    let binary: [&[u8]; 11] = [
        b"$MeshFormat\n4.1 1 8\n\x01\0\0\0\n$EndMeshFormat\n$Nodes\n",
        &longs(&[1, 4, 1, 7]),
        &shorts(&[3, 1, 0]),
        &longs(&[4, 1, 2, 3, 7]),
        &longs(&places),
        b"\n$EndNodes\n$Elements\n",
        &longs(&[1, 1, 1, 1]),
        &shorts(&[3, 1, 4]),
        &longs(&[1]),
        &longs(&[1, 1, 2, 3, 7]),
        b"\n$EndElements\n",
    ];
    let windows = format!("\u{feff}{}", NEW_GMSH.replace('\n', "\r\n"));
    for contents in [OLD_GMSH.as_bytes(), NEW_GMSH.as_bytes(), windows.as_bytes(), &binary.concat()] {
        let simulation = Simulation::new(from_gmsh(contents).unwrap().model);
        assert_near!(simulation.mass(simulation.model().body("corner").unwrap()), 1.0, 1e-12);
        assert_eq!(simulation.model().dofs(), 12);
        (0..contents.len() - 3)
            .for_each(|length| assert!(from_gmsh(&contents[..length]).unwrap_err().contains("corner.msh")));
    }
    for (from, to, words) in [
        ("3 2 7", "3 2 8", "there is no node 8"),
        ("7 0 0 100", "7 50 50 0", "is flat"),
        ("100 0 0", "1,5 0 0", "corner.msh:7"),
        ("2 4 2", "2 5 2", "tetrahedra alone"),
        ("2.2", "4", "format 4.1 or 2.2"),
    ] {
        let message = from_gmsh(OLD_GMSH.replace(from, to).as_bytes()).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn bad_flexible_bodies_are_refused_by_name() {
    for (text, words) in [
        (format!("{CUBE}poisson = 0.5"), "`poisson` must be"),
        (format!("{CUBE}pin = [{{ z = [1, 2] }}]"), "pin 0: its region holds no node"),
        (format!("{CUBE}pin = [{{ to = 'cube' }}]"), "is flexible"),
        (format!("{CUBE}pin = [{{ to = 'hook' }}]"), "hook"),
        (format!("[ground]\n{CUBE}pin = [{{ z = [0, 1] }}, {{ to = 'ground' }}]"), "which another pin does"),
        (format!("{CUBE}file = 'a.msh'"), "either a box's `size`"),
        (CUBE.replace("3, 3, 3", "3, 0, 3"), "`cells` must"),
        (format!("[solver]\nname = 'pgs'\n{}", CUBE.replace("3, 3, 3", "15, 15, 15")), "pgs cannot solve"),
        (format!("{CUBE}[[spring]]\nname = 'hanger'\nbody = 'cube'\nstiffness = 1"), "is flexible"),
    ] {
        let message = Scenario::from_text(&format!("duration = 1\n{text}"), "test.toml", &LoadOptions::default())
            .unwrap_err()
            .to_string();
        assert!(message.contains(words) && message.contains("cube"), "{message}");
    }
}
