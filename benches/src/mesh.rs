//! What it costs to get a mesh ready for collision.

use crate::{Outcome, export};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;
use stiction::{Body, Builder, Mass, Shape, Thread, TriangleMesh};

/// Gives the bolt about 20,000 triangles.
const FACETS: usize = 72;
const ROUNDS: usize = 5;

/// A size from the process's status, in MB. Only Linux has it.
pub fn megabytes(key: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024e-6)
}

pub fn run() -> Outcome {
    let bolt = Shape::Thread(Arc::new(Thread::bolt(0.048, 0.005, 0.17)?));
    // As in an STL file, no two triangles share a vertex.
    let vertices = export::triangles(&bolt, FACETS).into_flattened();
    let triangles: Vec<[u32; 3]> = (0..vertices.len() as u32).step_by(3).map(|a| [a, a + 1, a + 2]).collect();
    let milliseconds = || {
        let start = Instant::now();
        // A mesh gets its trees only in a model in which something can meet it.
        let shape = Shape::Mesh(Arc::new(TriangleMesh::new(&vertices, &triangles)?));
        let other = Body::new("other", shape.clone(), Mass::Total(1.0)).at([1.0, 0.0, 0.0]);
        let builder = Builder::default().with_body(Body::new("bolt", shape, Mass::Fixed)).with_body(other);
        black_box(builder.build()).map(|_| start.elapsed().as_secs_f64() * 1e3)
    };

    let before = megabytes("VmRSS:");
    let first = milliseconds()?;
    let growth = megabytes("VmHWM:").zip(before).map_or("unknown".into(), |(peak, rest)| format!("{:.1}", peak - rest));
    let best = (1..ROUNDS).try_fold(first, |best, _| milliseconds().map(|time| time.min(best)))?;
    println!("| mesh | triangles | ms, first | ms, best of {ROUNDS} | peak resident growth, MB |");
    println!("|{}", " --- |".repeat(5));
    println!("| M48 bolt, unwelded | {} | {first:.1} | {best:.1} | {growth} |", triangles.len());
    Ok(())
}
