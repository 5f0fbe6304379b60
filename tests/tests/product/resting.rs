//! Pairs at rest are not measured at every step. That must not show.

use stiction::*;
use stiction_tests::*;

#[test]
fn a_resting_body_that_is_lifted_falls_at_once() {
    let mut run = Run::new(
        &Builder::default().with_ground(Ground::default()).with_body(block("cube", [0.1; 3], 1.0).at([0.0, 0.0, 0.05])),
        Method::Auto,
    );
    let cube = run.advance(0.5).simulation.model().body("cube").unwrap();
    run.simulation.place(cube, &Pose::translation(0.0, 0.0, 0.0502), &Motion::ZERO).unwrap();
    assert_near!(run.advance(STEP).velocity("cube").linear.z, -GRAVITY * STEP, 1e-9);
}

#[test]
fn a_ball_rolls_off_a_creeping_support_when_its_edge_passes() {
    // The slab moves 0.4 µm a step. Without friction the ball stays put until the edge is under its centre.
    let mut run = Run::scene(
        "[[body]]\nname = 'slab'\nshape = { type = 'box', size = [0.2, 0.2, 0.1] }\nposition = [-0.0999, 0, -0.05]\nmotion = { velocity = [-1e-4, 0, 0] }\n\
         [[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 0.01 }\nmass = 1\nfriction = 0\nposition = [0, 0, 0.01]",
    );
    assert_near!((run.advance(0.99).position("ball") - nalgebra::Vector3::z() * 0.01).norm(), 0.0, 1e-9);
    assert!(run.advance(0.5).position("ball").z < 0.0);
}

#[test]
fn a_slowly_loaded_pad_is_as_deep_as_is_reported() {
    let mut run = Run::scene(
        "[ground]\n[[body]]\nname = 'cube'\nshape = { type = 'box', size = [0.1, 0.1, 0.1] }\nmass = 1\nposition = [0, 0, 0.05]\n\
         [[pair]]\nbetween = ['cube', 'ground']\nstiffness = 1e5\ndamping = 2e5",
    );
    for _ in 0..480 {
        assert_near!(run.step().penetration, 0.05 - run.position("cube").z, 1e-12);
    }
    // A first-order lag of c/k = 2 s, after the 0.1 µm that count as no overlap.
    assert_near!(0.05 - run.position("cube").z, GRAVITY / 1e5 * (1.0 - (-1.0_f64).exp()), 5e-7);
}
