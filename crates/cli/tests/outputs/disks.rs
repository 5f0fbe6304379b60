//! Outputs that cannot take all that they are given.

use crate::{Folder, expect, summary};
use std::io::Read;

#[cfg(target_os = "linux")]
#[test]
fn one_full_output_is_named_and_costs_no_other() {
    let folder = Folder::new();
    let words = "/dev/full: cannot write the recording: Failed to write: No space left";
    let run = summary(&folder.run("run ball.toml --json --rrd /dev/full --csv out.csv"), 2, words);
    assert!(run["steps"] == 240 && folder.rows("out.csv") == 241);
    assert!(run["output_errors"][0].as_str().unwrap().starts_with(words));

    let run = summary(&folder.run("run ball.toml --json --csv /dev/full"), 2, "/dev/full: cannot write the CSV file");
    assert!(run["steps"] == 240 && folder.recorded_steps("ball.rrd") == 240);

    expect(&folder.run("run ball.toml --rrd kept.rrd --csv kept.csv >/dev/full"), 2, "standard output");
    assert!(folder.rows("kept.csv") == 241 && folder.recorded_steps("kept.rrd") == 240);
    expect(&folder.run("list >/dev/full"), 2, "standard output");
    assert_eq!(summary(&folder.run("run ball.toml --json 2>/dev/full"), 0, "")["steps"], 240);

    let race = "compare ball.toml --states 1 --wrenches 1 --solver canal --json --svg figures --rrd /dev/full";
    assert!(summary(&folder.run(race), 2, words)["tables"].is_array());
    assert!(folder.read("figures/profile.svg").ends_with("</svg>\n"));
}

#[test]
fn files_that_fill_up_in_mid_run_stay_readable() {
    let folder = Folder::new();
    let output = folder.start_after("ulimit -f 400", "run ball.toml --json --duration 100 --csv out.csv").finish();
    expect(&output, 2, "out.csv: cannot write");
    assert_eq!(summary(&output, 2, "ball.rrd: cannot write")["steps"], 24_000);
    assert!((100..24_000).contains(&folder.rows("out.csv")));
    assert!(folder.chunks("ball.rrd").iter().any(|chunk| chunk.entity_path() == &"world/ground".into()));
}

#[test]
fn checkpoints_steps_and_charts_that_do_not_fit_leave_the_earlier_ones() {
    let folder = Folder::new();
    let run = "run ball.toml --json --no-record --checkpoint saved";
    let race = "compare ball.toml --states 1 --wrenches 1 --solver canal --no-record --svg .";
    [run, race].iter().for_each(|arguments| expect(&folder.run(arguments), 0, ""));
    let contents = || folder.names(".").into_iter().map(|name| (std::fs::read(folder.path(&name)).unwrap(), name));
    let before: Vec<_> = contents().collect();

    let longer = format!("{run} --resume saved --duration 2 --checkpoint-every 0 --save-step 300 --save-hardest 1");
    let output = folder.start_after("ulimit -f 1", &longer).finish();
    expect(&output, 2, "ball-step-300.hdf5: cannot write");
    let run = summary(&output, 2, "saved: cannot write the checkpoint");
    assert!(run["steps"] == 480 && run["output_errors"].as_array().unwrap().len() <= 3);
    expect(&folder.start_after("ulimit -f 1", race).finish(), 2, ".svg: cannot write the chart");
    assert!(contents().eq(before));
}

#[test]
fn a_closed_pipe_is_named_and_costs_no_file() {
    let folder = Folder::new();
    let mut running = folder.start("run ball.toml --duration 100 --csv /dev/stdout");
    running.child().stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = running.finish();
    expect(&output, 2, "/dev/stdout: cannot write the CSV file: Broken pipe");
    expect(&output, 2, "standard output: cannot write the result: Broken pipe");
    assert_eq!(folder.recorded_steps("ball.rrd"), 24_000);
}
