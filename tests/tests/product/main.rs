//! Tests of the whole library. Expected values come from physics or from an independent engine.

mod bad_input;
mod cartesian;
mod concave;
mod contact;
mod friction;
mod joints;
mod link_meshes;
mod mounting;
mod reference;
mod repeatability;
mod scenarios;
