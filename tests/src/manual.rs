//! The manual's Rust blocks, as doc tests. They run in `tests/`, where `my_robot.urdf` links to the tutorial's robot.

#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[doc = include_str!("../../docs/shapes.md")]
struct Shapes;
