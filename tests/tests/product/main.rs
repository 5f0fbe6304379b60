//! Tests of the whole library. Expected values come from physics or from an independent engine.

mod bad_input;
mod batches;
mod cartesian;
mod concave;
mod contact;
mod flexible;
mod formats;
mod friction;
mod heaps;
mod joints;
mod laboratory;
mod link_meshes;
mod mechanisms;
mod modes;
mod mounting;
mod pairs;
mod reference;
mod repeatability;
mod resting;
mod robots;
mod scale;
mod scenarios;
mod sensors;
mod snapshots;
mod vendors;
