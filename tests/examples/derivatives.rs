//! Compares the Jacobians of random scenes' steps with central differences, and prints the table of docs/derivatives.md.
//!
//! `derivatives [SEEDS]` surveys every kind. `derivatives KIND SEED` lists one scene's steps, and `derivatives KIND SEED STEP`
//! prints one step's matrices. The variable `TOLERANCE` replaces the solver's default.

use stiction_tests::random::slopes::{KINDS, REFERENCES, TOLERANCE, Tally, compare, error, scene, survey};

fn table(seeds: u64, tolerance: f64) {
    println!(
        "| kind | steps | divided | agree | flagged by default | flagged if literal | unconverged | mode change | not unique | not covered |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    for kind in KINDS {
        let mut tally = Tally::default();
        for seed in 0..seeds {
            let before = tally;
            survey(kind, (seed, tolerance), 8, &mut tally, |_, _, _| ());
            if tally.wrong > before.wrong || tally.flagged > before.flagged + 3 {
                eprintln!(
                    "{kind} {seed}: {} wrong, {} flagged",
                    tally.wrong - before.wrong,
                    tally.flagged - before.flagged
                );
            }
        }
        let share = |count: usize, of: usize| format!("{:.1}%", 100.0 * count as f64 / of as f64);
        let Tally { steps, divided, flagged, flagged_by_default, flags, wrong } = tally;
        let agree = share(steps - flagged - wrong, steps - flagged);
        let each = flags.map(|count| share(count, steps)).join(" | ");
        println!(
            "| {kind} | {steps} | {} | {agree} | {} | {} | {each} |",
            share(divided, steps),
            share(flagged_by_default, steps),
            share(flagged, steps)
        );
    }
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let tolerance = std::env::var("TOLERANCE").map_or(TOLERANCE, |text| text.parse().expect("a number"));
    let number = |place: usize| arguments[place].parse::<u64>().expect("a whole number");
    match arguments.len() {
        0 => table(30, tolerance),
        1 => table(number(0), tolerance),
        2 => survey(
            &arguments[0],
            (number(1), tolerance),
            1,
            &mut Tally::default(),
            |step, flags, [first, second, third]| {
                println!(
                    "{step}: {first:.1e} {second:.1e} {third:.1e} {}",
                    if flags.is_trusted() { String::new() } else { format!("{flags:?}") }
                );
            },
        ),
        _ => {
            let mut simulation = scene(&arguments[0], number(1), tolerance);
            let mut references = REFERENCES.map(|own| scene(&arguments[0], number(1), own));
            (0..number(2)).for_each(|_| _ = simulation.step());
            let (flags, blocks) = compare(&simulation, &mut references);
            let worst = blocks.iter().max_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
            println!("{flags:?}\n{:.4}{:.1e}{:?}", worst[1], &worst[0] - &worst[1], simulation.step());
            simulation.contacts().for_each(|contact| println!("{contact:?}"));
        }
    }
}
