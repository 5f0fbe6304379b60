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
    let corners = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
    let up = Vector3::z() * 0.01;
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

/// A ball of radius 0.05 m, without the triangles whose middles are `missing`.
fn holed_ball(missing: impl Fn(Vector3<f64>) -> bool) -> (Vec<Vector3<f64>>, Vec<[u32; 3]>) {
    let surface = Shape::Sphere { radius: 0.05 }.surface(200).unwrap();
    let middle = |triangle: &[u32; 3]| {
        triangle.iter().map(|&index| surface.vertices[index as usize]).sum::<Vector3<f64>>() / 3.0
    };
    let triangles = surface.triangles.iter().filter(|triangle| !missing(middle(triangle))).copied().collect();
    (surface.vertices, triangles)
}

#[test]
fn a_scans_narrow_holes_are_filled_and_a_neck_is_not() {
    let pinholes = |at: Vector3<f64>| (at.x * 400.0).sin() > 0.95 && (at.y * 400.0).sin() > 0.95 && at.z.abs() > 0.03;
    let slit = |at: Vector3<f64>| at.z.abs() < 0.0007 && at.x > 0.04;
    for (vertices, triangles) in [holed_ball(pinholes), holed_ball(slit)] {
        let mesh = TriangleMesh::new(&vertices, &triangles).unwrap();
        assert!(!mesh.repairs().is_sheet() && mesh.repairs().describe().any(|words| words.contains("`sheet = true`")));
        assert_near!(
            Shape::Mesh(Arc::new(mesh)).mass_properties().unwrap().volume / (TAU * 2.0 / 3.0 * 0.05_f64.powi(3)),
            1.0,
            2e-3
        );
        assert!(TriangleMesh::sheet(&vertices, &triangles).unwrap().repairs().is_sheet());
        // Facing inwards, it is a container.
        let inwards: Vec<_> = triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
        assert!(TriangleMesh::new(&vertices, &inwards).unwrap().repairs().is_sheet());
    }
    let (vertices, triangles) = holed_ball(|at| at.z > 0.0 && at.xy().norm() < 0.005);
    let flask = Shape::Mesh(Arc::new(TriangleMesh::new(&vertices, &triangles).unwrap()));
    let bead = Body::new("bead", Shape::Sphere { radius: 0.003 }, Mass::Total(0.01)).at([0.0, 0.0, 0.06]);
    let mut run =
        Run::new(&Builder::default().with_body(Body::new("flask", flask, Mass::Fixed)).with_body(bead), Method::Auto);
    assert_near!(run.advance(1.0).position("bead").z, -0.05 + 1e-4 + 0.003, 2e-5);
}

#[test]
fn a_closed_shell_stays_solid_beside_an_open_one() {
    let surface = Shape::Box { size: [0.1; 3].into() }.surface(3).unwrap();
    let count = surface.vertices.len() as u32;
    let vertices =
        [&surface.vertices[..], &[[0.1, 0.0, 0.0], [0.11, 0.0, 0.0], [0.1, 0.01, 0.0]].map(Vector3::from)].concat();
    let mesh =
        TriangleMesh::new(&vertices, &[&surface.triangles[..], &[[count, count + 1, count + 2]]].concat()).unwrap();
    assert_eq!(mesh.repairs().open_edges, 3);
    assert_near!(Shape::Mesh(Arc::new(mesh)).mass_properties().unwrap().volume, 1e-3 + 0.5e-4 * 1e-4, 1e-12);
}

#[test]
fn an_open_floor_is_solid_below_unless_something_is_under_it() {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]].map(Vector3::from);
    let ball = |name: &str, z: f64| Body::new(name, Shape::Sphere { radius: 0.02 }, Mass::Total(1.0)).at([0.1, 0.3, z]);
    type Make = fn(&[Vector3<f64>], &[[u32; 3]]) -> Result<TriangleMesh, ShapeError>;
    let low_ball = |make: Make, builder: Builder| {
        let floor =
            Body::new("floor", Shape::Mesh(Arc::new(make(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap())), Mass::Fixed);
        let mut run = Run::new(&builder.with_body(floor).with_body(ball("ball", -0.06)), Method::Auto);
        (run.advance(2.0).position("ball").z, run.warns(&["terrain", "`sheet = true`"]))
    };
    let (height, is_told) = low_ball(TriangleMesh::new, Builder::default());
    assert!((height - 0.02).abs() < 1e-6 && is_told, "{height}");
    for (height, is_told) in [
        low_ball(TriangleMesh::sheet, Builder::default()),
        low_ball(TriangleMesh::new, Builder::default().with_body(ball("other", -0.5))),
    ] {
        assert!(height < -10.0 && !is_told, "{height}");
    }
}

/// A body's table, for a file of the data's `parts`.
fn part(name: &str, file: &str, scale: f64, keys: &str) -> String {
    let file = data_folder().join("parts").join(file);
    format!(
        "[[body]]\nname = '{name}'\nshape = {{ type = 'mesh', file = '{}', scale = {scale} }}\n{keys}\n",
        file.display()
    )
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn a_scanned_mug_has_a_volume_and_comes_to_rest() {
    let mut run = Run::scene(&format!(
        "ground = {{}}\n{}",
        part("mug", "ycb-mug/textured.obj", 0.01, "density = 1000\nposition = [0, 0, 0.1]")
    ));
    // The real one weighs 0.118 kg.
    assert_near!(run.simulation.mass(run.simulation.model().body("mug").unwrap()), 0.118, 0.05);
    assert!(run.advance(8.0).velocity("mug").linear.norm() < 0.02 && run.penetration < 1e-4);
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn a_vendors_peg_seats_in_its_hole() {
    for scale in [0.5, 1.0, 2.0] {
        let start = format!("density = 7850\nposition = [{}, 0, {}]", 2e-5 * scale, 0.01 * scale);
        let mut run = Run::scene(&format!(
            "ground = {{}}\n{}{}",
            part("hole", "factory/factory_round_hole_8mm_subdiv_3x.obj", scale, "fixed = true"),
            part("peg", "factory/factory_round_peg_8mm_tight.obj", scale, &start)
        ));
        assert_near!(run.advance(0.5).position("peg").z, 0.0, 1e-6);
        assert!(run.penetration < 2e-5 && run.unconverged == 0);
    }
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn a_vendors_nut_runs_down_its_bolt_by_a_pitch_a_turn() {
    // The M16, and as if it were an M4, an M8 and an M20.
    for scale in [1.0, 0.25, 0.5, 1.25] {
        let start = format!("density = 7850\nfriction = 0.1\nposition = [0, 0, {}]", 0.008 * scale);
        let mut run = Run::scene(
            &(part("bolt", "factory/factory_bolt_m16_tight.obj", scale, "fixed = true\nfriction = 0.1")
                + &part("nut", "factory/factory_nut_m16_tight_subdiv_3x.obj", scale, &start)),
        );
        assert!(run.simulation.model().warnings().is_empty(), "{:?}", run.simulation.model().warnings());
        let nut = run.simulation.model().body("nut").unwrap();
        let start = run.advance(0.1).position("nut").z;
        let mut angle = 0.0;
        let mut unloaded = 0;
        for _ in 0..240 {
            let torque = -4e-4 * scale.powi(5) * (TAU + run.velocity("nut").angular.z) - 2e-4 * scale.powi(4);
            run.simulation.set_load(nut, Force::new(Vector3::zeros(), Vector3::z() * torque)).unwrap();
            angle += run.advance(STEP).velocity("nut").angular.z * STEP;
            unloaded += usize::from(run.force("nut") == Vector3::zeros());
        }
        assert!(
            angle < -0.5 * TAU && unloaded == 0 && run.penetration < 2e-5,
            "{scale}: {angle} rad, {unloaded} steps, {} m",
            run.penetration
        );
        assert_near!(run.position("nut").z - start, 0.002 * scale * angle / TAU, 5e-5 * scale.min(1.0));
    }
}
