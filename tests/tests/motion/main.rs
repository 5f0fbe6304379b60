//! What rolls, spins, swings or strikes, over ranges of speeds, sizes and steps, since faults of this kind are cliffs.
//! Expected values come from physics or from an independent integrator.

mod accuracy;
mod division;
mod impacts;
mod means;
mod reference;
mod rolling;
mod scenes;
mod spinning;
mod springs;
mod swinging;
mod trees;
mod trial;
