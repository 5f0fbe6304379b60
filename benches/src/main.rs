//! Benchmarks of Stiction alone. `benches/versus.py` sets them beside other engines.
//!
//! ```text
//! cargo run --release -p stiction-benches -- kernels [--json] [ROBOT...]
//! cargo run --release -p stiction-benches -- scenarios [SCENARIO...] [SOLVER...] [PATH=VALUE...]
//! cargo run --release -p stiction-benches -- window SCENARIO [--lead-in STEPS] [--threads N] [PATH=VALUE...]
//! cargo run --release -p stiction-benches -- episodes SCENARIO COUNT SWING [--rounds N] [PATH=VALUE...]
//! cargo run --release -p stiction-benches -- mesh
//! cargo run --release -p stiction-benches -- export DIR
//! ```

mod episodes;
mod export;
mod kernels;
mod mesh;
mod scenarios;
mod window;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        None => kernels::run(&[]).and_then(|()| scenarios::run(&[])),
        Some(("kernels", robots)) => kernels::run(robots),
        Some(("scenarios", choices)) => scenarios::run(choices),
        Some(("window", arguments)) => window::run(arguments),
        Some(("episodes", arguments)) => episodes::run(arguments),
        Some(("mesh", [])) => mesh::run(),
        Some(("mesh", _)) => Err("`mesh` takes no arguments".into()),
        Some(("export", [folder])) => export::run(folder.as_ref()),
        Some(("export", _)) => Err("`export` takes one folder".into()),
        Some((other, _)) => {
            Err(format!("expected `kernels`, `scenarios`, `window`, `episodes`, `mesh` or `export`, not \"{other}\"")
                .into())
        }
    };
    outcome.map_err(|cause| eprintln!("error: {cause}")).map_or(2, |()| 0).into()
}
