//! Meshes whose faces were cut into triangles one by one, as CAD tools do.

use std::f64::consts::TAU;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_tests::*;

/// A block of 24 × 24 × 10 mm with a hole of 10 × 10 mm. Each wall of the hole is `strips` wide, and stands `crack`
/// off the end faces. Without `ends`, those are missing.
fn holed_block(strips: u32, crack: f64, ends: bool) -> TriangleMesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut quad = |corners: [Vector3<f64>; 4]| {
        let first = vertices.len() as u32;
        vertices.extend(corners);
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    };
    let (corners, up) = ([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]], Vector3::z() * 0.01);
    for side in 0..4 {
        let [from, to] = [side, (side + 1) % 4].map(|corner| Vector3::new(corners[corner][0], corners[corner][1], 0.0));
        let ([a, b], [c, d]) = ([from * 0.012, to * 0.012], [from * 0.005, to * 0.005]);
        quad([a, b, b + up, a + up]);
        if ends {
            quad([a + up, b + up, d + up, c + up]);
            quad([b, a, c, d]);
        }
        for strip in 0..strips {
            let [p, q] =
                [strip, strip + 1].map(|end| c.lerp(&d, f64::from(end) / f64::from(strips)) * (1.0 + crack / 0.005));
            quad([q, p, p + up, q + up]);
        }
    }
    TriangleMesh::new(&vertices, &triangles).unwrap()
}

#[test]
fn junctions_and_cracks_are_closed_and_the_hole_keeps_its_size() {
    for (strips, crack) in [(2, 0.0), (7, 0.0), (1, 1e-6), (5, 1e-6), (16, -1e-6)] {
        let mesh = holed_block(strips, crack, true);
        assert_eq!(mesh.repairs(), Default::default(), "{strips} strips, {crack} m");
        let shape = Shape::Mesh(Arc::new(mesh));
        assert_near!(shape.mass_properties().unwrap().volume / (0.01 * (0.024_f64.powi(2) - 1e-4)), 1.0, 1e-4);
        let peg = block("peg", [0.0099, 0.0099, 0.02], 0.02).at([0.0, 0.0, 0.021]);
        let mut run = Run::new(
            &Builder::default().with_body(Body::new("block", shape, Mass::Fixed)).with_body(peg),
            Method::Auto,
        );
        assert_near!(run.advance(0.25).velocity("peg").linear.z, -0.25 * GRAVITY, 1e-9);
    }
}

#[test]
fn a_wide_gap_stays_open_and_an_open_mesh_keeps_its_winding() {
    for mesh in [holed_block(2, 1e-4, true), holed_block(2, 0.0, false)] {
        assert!(mesh.repairs().open_edges > 0 && mesh.repairs().turned_triangles == 0, "{:?}", mesh.repairs());
        assert!(mesh.repairs().describe().any(|words| words.contains("close its holes")));
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn a_vendors_nut_runs_down_its_bolt_by_a_pitch_a_turn() {
    let part = |name: &str| data_folder().join(format!("parts/factory/factory_{name}.obj")).display().to_string();
    let mut run = Run::scene(&format!(
        "[[body]]\nname = 'bolt'\nshape = {{ type = 'mesh', file = '{}' }}\nfixed = true\nfriction = 0.1\n\
         [[body]]\nname = 'nut'\nshape = {{ type = 'mesh', file = '{}' }}\ndensity = 7850\nfriction = 0.1\nposition = [0, 0, 0.008]",
        part("bolt_m16_tight"),
        part("nut_m16_tight_subdiv_3x")
    ));
    assert!(run.simulation.model().warnings().is_empty(), "{:?}", run.simulation.model().warnings());
    let nut = run.simulation.model().body("nut").unwrap();
    let (start, mut angle, mut unloaded) = (run.advance(0.1).position("nut").z, 0.0, 0);
    for _ in 0..240 {
        let torque = Vector3::z() * (-4e-4 * (TAU + run.velocity("nut").angular.z) - 2e-4);
        run.simulation.set_load(nut, Force::new(Vector3::zeros(), torque)).unwrap();
        angle += run.advance(STEP).velocity("nut").angular.z * STEP;
        unloaded += usize::from(run.force("nut") == Vector3::zeros());
    }
    assert!(
        angle < -0.5 * TAU && unloaded == 0 && run.penetration < 2e-5,
        "{angle} rad, {unloaded} steps, {} m",
        run.penetration
    );
    assert_near!(run.position("nut").z - start, 0.002 * angle / TAU, 5e-5);
}
