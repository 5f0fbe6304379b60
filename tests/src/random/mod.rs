//! Seeded random scenes, and the laws that they must all obey.

mod audit;
mod dice;
mod families;
mod laws;
mod scene;
mod shapes;
pub mod slopes;
mod survey;
mod trees;

pub use audit::{Audit, Fault, audit};
pub use scene::{Kind, Scene};
pub use survey::Survey;
