//! Refusing a model that is within every limit, but could not take a step in this machine's memory.

use super::Builder;
use crate::memory::has_memory_for;
use crate::{Error, ErrorKind, Model};

/// What a body or a link takes with its state and a step's working memory, with few contacts.
const BYTES_PER_BODY: usize = 8000;
/// A flexible body's matrix and factor are made while the last step's are still held.
const FACTORS: usize = 2;
/// A smaller need is not worth asking the system about.
const NEGLIGIBLE: usize = 64 << 20;

fn check(bytes: usize, what: impl FnOnce() -> String) -> Result<(), Error> {
    if bytes < NEGLIGIBLE || has_memory_for(bytes / size_of::<f64>()) {
        return Ok(());
    }
    let message = format!(
        "{} would need about {:.1} GB of memory, and the system does not grant that",
        what(),
        bytes as f64 * 1e-9
    );
    Err(Error::new(message).of(ErrorKind::Limit))
}

/// Before any is made.
pub(super) fn check_bodies(builder: &Builder) -> Result<(), Error> {
    let count = builder.bodies.len() + builder.robots.iter().map(|own| own.description.links.len()).sum::<usize>();
    check(count * BYTES_PER_BODY, || format!("{count} bodies and links"))
}

/// Once their patterns are known, and before any factor is made.
pub(super) fn check_factors(builder: &Builder, model: &Model) -> Result<(), Error> {
    let sizes = model.flexibles.iter().map(|own| FACTORS * own.solid.pattern.bytes());
    let Some((_, largest)) = sizes.clone().zip(&builder.flexibles).max_by_key(|(bytes, _)| *bytes) else {
        return Ok(());
    };
    let nodes: usize = builder.flexibles.iter().map(|own| own.mesh.nodes.len()).sum();
    check(sizes.sum(), || format!("flexible bodies of {nodes} nodes"))
        .map_err(|error| error.within_named("flexible", &largest.name))
}
