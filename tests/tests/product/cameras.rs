//! Cameras' pictures, against closed forms and the collision shapes' own rays.

use stiction::nalgebra::Vector3;
use stiction::*;
use stiction_tests::*;

type Vector = Vector3<f64>;

/// A camera at the origin that looks up, with an odd size that fills no packet.
const EYE: &str = "[[body]]\nname = 'stand'\nshape = { type = 'sphere', radius = 0.01 }\nfixed = true
    [[sensor]]\nname = 'eye'\ntype = 'camera'\nbody = 'stand'\nresolution = [83, 61]\nfov = 0.7\n";

fn facing(shape: &str) -> Simulation {
    let body = format!(
        "[[body]]\nname = 'thing'\nshape = {{ {shape} }}\nfixed = true\nposition = [0.03, -0.02, 0.6]\nrpy = [2.2, 0.4, 0.3]"
    );
    Run::scene(&format!("{EYE}{body}")).simulation
}

fn picture(simulation: &Simulation) -> Image {
    simulation.render(simulation.model().camera("eye").unwrap()).unwrap()
}

/// Each pixel's direction, at a depth of 1.
fn directions() -> impl Iterator<Item = Vector> {
    let pitch = 0.35_f64.tan() / 30.5;
    (0..83 * 61)
        .map(move |index| Vector::new(f64::from(index % 83 - 41) * pitch, f64::from(index / 83 - 30) * pitch, 1.0))
}

/// All but `strays` pixels, on the silhouette, have the depth that is `expected` of their direction.
#[track_caller]
fn assert_sees(simulation: &Simulation, tolerance: f64, strays: usize, expected: impl Fn(&Vector) -> f64) {
    let image = picture(simulation);
    let thing = simulation.model().body("thing").unwrap().index() as i32;
    let is_wrong = |&((ref direction, &depth), &body): &((Vector, &f32), &i32)| match expected(direction) {
        f64::INFINITY => depth != f32::INFINITY || body != -1,
        wanted => (f64::from(depth) - wanted).abs() > tolerance * wanted || body != thing,
    };
    let wrong = Vec::from_iter(directions().zip(&image.depth).zip(&image.segmentation).filter(is_wrong));
    assert!(wrong.len() <= strays, "{} pixels, such as {:?}", wrong.len(), wrong[0]);
    assert!(image.segmentation.iter().filter(|&&body| body == thing).count() > 300);
}

#[test]
fn each_primitive_has_the_depth_of_its_equation() {
    // Each is convex, and negative within.
    type Equation = fn(Vector) -> f64;
    let shapes: [(&str, Equation); 6] = [
        ("type = 'sphere', radius = 0.15", |point| point.norm() - 0.15),
        ("type = 'box', size = [0.3, 0.2, 0.1]", |point| (point.abs() - Vector::new(0.15, 0.1, 0.05)).max()),
        ("type = 'ellipsoid', size = [0.4, 0.2, 0.1]", |point| {
            point.component_div(&Vector::new(0.2, 0.1, 0.05)).norm() - 1.0
        }),
        ("type = 'cylinder', radius = 0.1, length = 0.3", |point| (point.xy().norm() - 0.1).max(point.z.abs() - 0.15)),
        ("type = 'capsule', radius = 0.08, length = 0.2", |point| {
            point.xy().norm().hypot((point.z.abs() - 0.1).max(0.0)) - 0.08
        }),
        ("type = 'plane'", |point| point.z),
    ];
    for (shape, equation) in shapes {
        let simulation = facing(shape);
        let pose = simulation.pose(simulation.model().body("thing").unwrap());
        assert_sees(&simulation, 1e-5, 0, |direction| {
            let at = |depth: f64| equation(pose.inverse_transform_point(&(direction * depth).into()).coords);
            let narrowed = |[near, far]: [f64; 2], is_beyond: &dyn Fn(f64) -> bool| {
                let halve = |[near, far]: [f64; 2], _| {
                    if is_beyond(0.5 * (near + far)) { [near, 0.5 * (near + far)] } else { [0.5 * (near + far), far] }
                };
                (0..50).fold([near, far], halve)[1]
            };
            let deepest = narrowed([0.0, 100.0], &|depth| at(depth + 1e-7) > at(depth));
            if at(deepest) > 0.0 { f64::INFINITY } else { narrowed([0.0, deepest], &|depth| at(depth) <= 0.0) }
        });
    }
}

#[test]
fn other_shapes_have_the_depth_of_a_ray_cast() {
    let wedge = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2/wedge.obj");
    let cast = |simulation: &Simulation, direction: &Vector| {
        let hit = simulation
            .raycast(&[Vector::zeros()], &[*direction], &[simulation.model().body("stand").unwrap()])
            .unwrap()[0];
        hit.map_or(f64::INFINITY, |hit| hit.distance / direction.norm())
    };
    // Curved ones are drawn with 72 facets to a turn.
    for (shape, tolerance, strays) in [
        (&*format!("type = 'mesh', file = '{wedge}', scale = 2"), 1e-5, 0),
        ("type = 'hull', points = [[0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2], [-0.1, -0.1, -0.1]]", 1e-5, 0),
        ("type = 'dish', a = [0.08, 0], b = [0.16, 0.09], padding = 0.01", 3e-3, 15),
        ("type = 'bolt', diameter = 0.1, pitch = 0.02, length = 0.15", 3e-3, 25),
    ] {
        let simulation = facing(shape);
        assert_sees(&simulation, tolerance, strays, |direction| cast(&simulation, direction));
    }
}

#[test]
fn a_point_cloud_lies_on_terrain_and_on_a_skin_as_it_is_now() {
    let mut run = Run::scene(
        "[[body]]\nname = 'slope'\nshape = { type = 'heightfield', size = [4, 4], heights = [[0, 0.4], [0, 0.4]] }\nfixed = true
        [[flexible]]\nname = 'pad'\nsize = [0.3, 0.3, 0.1]\ncells = [2, 2, 1]\ndensity = 100\nmodulus = 1e5\nposition = [0, 0, 1]",
    );
    run.advance(0.2);
    let model = run.simulation.model();
    let pose = Camera::new([0.0, 0.0, 2.0], [0.0; 3]).pose();
    let image = run.simulation.render_from(&pose, &Lens::new([40, 30], 0.8)).unwrap();
    let pad = model.body("pad").unwrap().index() as i32;
    let mut on_pad = 0;
    for (point, &body) in image.points().zip(&image.segmentation) {
        let point = pose * nalgebra::Point3::from(point.unwrap());
        on_pad += usize::from(body == pad);
        assert_near!(point.z, if body == pad { run.position("pad").z + 0.05 } else { 0.2 + 0.1 * point.x }, 1e-5);
    }
    assert!(on_pad > 50);
}

#[test]
fn a_balls_shadow_lies_where_the_lamp_puts_it() {
    let mut simulation =
        Run::scene("ground = {}\n[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.2 }\nfixed = true\nposition = [0, 0, 0.5]").simulation;
    let mut light = Light::default();
    let pose = Camera::new([0.5, 0.0, 3.0], [0.5, 0.0, 0.0]).pose();
    (light.direction, light.ambient) = ([1.0, 0.0, -1.0], [0.0; 3]);
    simulation.set_light(light).unwrap();
    let image = simulation.render_from(&pose, &Lens::new([90, 90], 0.4)).unwrap();
    let on_ground =
        image.points().zip(&image.rgb).map(|(point, color)| (pose * nalgebra::Point3::from(point.unwrap()), color));
    let mut shaded = 0;
    for (point, color) in on_ground.filter(|(point, _)| point.z < 1e-3) {
        let from_axis = ((point.x - 0.5) / 2_f64.sqrt()).hypot(point.y);
        assert!((*color == [0; 3]) == (from_axis < 0.2) || (from_axis - 0.2).abs() < 1e-3, "{point}");
        shaded += usize::from(from_axis < 0.2);
    }
    assert!(shaded > 500);
}

#[test]
fn threads_change_no_pixel_and_a_camera_changes_no_step() {
    let model = stiction_scenario::Scenario::load("dish-piling", &Default::default()).unwrap().model;
    let mut simulation = Simulation::new(model);
    let pose = Camera::new([1.2, -0.7, 0.7], [0.3, 0.0, 0.2]).pose();
    let alone = simulation.render_from(&pose, &Camera::lens([101, 77])).unwrap();
    simulation.set_threads(3).unwrap();
    assert!(alone == simulation.render_from(&pose, &Camera::lens([101, 77])).unwrap());

    let scene = "ground = {}\n[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.1 }\nmass = 1\nposition = [0, 0, 0.2]\n";
    let [mut bare, mut watched] = ["", "[[sensor]]\nname = 'eye'\ntype = 'camera'\nbody = 'ball'"]
        .map(|more| Run::scene(&format!("{scene}{more}")));
    picture(&watched.advance(0.3).simulation);
    assert!(bare.advance(0.6).simulation.state() == watched.advance(0.3).simulation.state());
}

#[test]
fn colours_the_light_and_a_mount_are_part_of_the_state() {
    let mut simulation = facing("type = 'sphere', radius = 0.15");
    let plain = picture(&simulation);
    let model = simulation.model().clone();
    let mut light = Light::default();
    (light.background, light.shadows) = ([0.0, 1.0, 0.0], false);
    simulation.set_light(light).unwrap();
    simulation.set_color(model.body("thing").unwrap(), [0.0, 0.0, 0.0, 0.25]).unwrap();
    simulation.set_camera_mount(model.camera("eye").unwrap(), Pose::translation(0.03, -0.02, 0.1)).unwrap();
    let changed = picture(&simulation);
    let stored = simulation.state().to_bytes();
    assert_near!(f64::from(changed.depth[83 * 30 + 41]), 0.35, 1e-6);
    assert_eq!([changed.rgb[0], changed.rgb[83 * 30 + 41]], [[0, 255, 0], [0, 191, 0]]);
    simulation.reset_keeping_parameters();
    assert!(picture(&simulation) == changed);
    simulation.reset();
    assert!(picture(&simulation) == plain);
    simulation.restore(&State::from_bytes(&stored).unwrap()).unwrap();
    assert!(picture(&simulation) == changed);
}
