//! Benchmarks, on one thread.
//!
//! ```text
//! cargo run --release -p stiction-benches -- kernels [ROBOT...]
//! cargo run --release -p stiction-benches -- scenarios [SCENARIO...] [SOLVER...] [PATH=VALUE...]
//! ```

mod kernels;
mod scenarios;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        None => kernels::run(&[]).and_then(|()| scenarios::run(&[])),
        Some(("kernels", robots)) => kernels::run(robots),
        Some(("scenarios", choices)) => scenarios::run(choices),
        Some((other, _)) => Err(format!("expected `kernels` or `scenarios`, not \"{other}\"").into()),
    };
    outcome.map_err(|cause| eprintln!("error: {cause}")).map_or(2, |()| 0).into()
}
