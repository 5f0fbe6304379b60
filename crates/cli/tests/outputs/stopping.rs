//! Runs that end early, and runs that go on and on.

use crate::{BALL, Folder, expect, summary};
use serde_json::json;
use std::io::{BufRead, BufReader, Read};

#[test]
fn a_signal_leaves_every_output_whole_and_passes_no_unfinished_check() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        folder.write(
            "ball.toml",
            &BALL.replace("check = [", "check = [{ name = 'high', value = 'ball.z', from = 0, min = 1 },"),
        );
        let flags = "--json --csv out.csv --checkpoint saved --save-step 10 --save-hardest 1";
        let mut running = folder.start(&format!("run ball.toml --duration 1e6 {flags}"));
        running.await_message("ball-step-10.hdf5");
        running.signal(signal);
        let stopped = summary(&running.finish(), status, "interrupted: after step");

        let steps = stopped["steps"].as_u64().unwrap();
        assert!(stopped["interrupted"] == true && steps >= 10);
        assert_eq!((folder.rows("out.csv"), folder.recorded_steps("ball.rrd")), (steps + 1, steps));
        let verdicts: Vec<_> = stopped["checks"].as_array().unwrap().iter().map(|check| &check["passed"]).collect();
        assert!(verdicts == [false, true] && stopped["unreached_checks"] == json!(["throughout", "at last"]));
        assert_eq!(stopped["saved_steps"].as_array().unwrap().len(), 2);

        let longer = format!("run ball.toml --json --no-record --resume saved --duration {}", steps / 240 + 1);
        let resumed = summary(&folder.run(&longer), 1, &format!("resumed: after step {steps} of"));
        assert!(resumed["interrupted"] == false && resumed["checks"].as_array().unwrap().len() == 4);
    }
}

#[test]
fn the_printed_summary_says_that_the_run_was_interrupted() {
    let folder = Folder::new();
    let mut running = folder.start("run ball.toml --duration 1e6 --no-record --save-step 1");
    running.await_message("saved");
    running.signal("INT");
    let text = String::from_utf8(running.finish().stdout).unwrap();
    assert!(text.contains("INTERRUPTED") && text.contains("not reached  throughout"), "{text}");
}

#[test]
fn a_second_signal_ends_a_run_that_is_stuck() {
    let folder = Folder::new();
    // The header alone is more than a pipe holds, and nobody reads it.
    let body = format!("name = '{}', shape = {{ type = 'sphere', radius = 1 }}, mass = 1", "n".repeat(100_000));
    folder.write("wide.toml", &format!("duration = 1\nbody = [{{ {body} }}]"));
    let mut running = folder.start("run wide.toml --no-record --csv /dev/stdout");
    running.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    running.signal("INT");
    running.await_message("Ctrl-C again");
    running.signal("INT");
    assert_eq!(running.child().wait().unwrap().code(), Some(130));
}

#[test]
fn a_signal_lets_a_comparison_finish_its_files() {
    let folder = Folder::new();
    // Its result is more than a pipe holds, so it cannot get to its files before the signal.
    let mut running = folder.start("compare ball.toml --states 1 --wrenches 1000 --solver canal --json --svg figures");
    running.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    running.signal("INT");
    expect(&running.finish(), 130, "profile.svg");
    assert!(folder.read("figures/profile.svg").ends_with("</svg>\n") && !folder.chunks("compare.rrd").is_empty());
}

#[test]
fn a_divergence_leaves_every_output_and_names_the_body() {
    let folder = Folder::new();
    let run = "run ball.toml --set body.ball.force=[0,0,1.9e7]";
    let output = folder.run(&format!("{run} --json --csv out.csv --checkpoint saved"));
    let diverged = summary(&output, 1, "the speed of ball");
    let steps = diverged["steps"].as_u64().unwrap();
    assert_eq!(diverged["diverged"], json!({ "step": steps + 1, "bodies": ["ball"] }));
    assert!(diverged["interrupted"] == false && diverged["unreached_checks"] == json!(["throughout", "at last"]));
    assert_eq!((folder.rows("out.csv"), folder.recorded_steps("ball.rrd")), (steps + 1, steps));

    let again = folder.run(&format!("{run} --no-record --resume saved"));
    expect(&again, 1, &format!("resumed: after step {steps} of"));
    assert!(String::from_utf8_lossy(&again.stdout).contains(&format!("DIVERGED     at step {}: ball", steps + 1)));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_steps() {
    let folder = Folder::new();
    let mut running = folder.start("run ball.toml --duration 1e6 --threads 1 --no-record --csv /dev/stdout");
    let status = format!("/proc/{}/status", running.child().id());
    let mut rows = BufReader::new(running.child().stdout.take().unwrap()).lines();
    let [early, late] = [10_000, 250_000].map(|count| {
        rows.nth(count).unwrap().unwrap();
        let status = std::fs::read_to_string(&status).unwrap();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
        kilobytes.unwrap().trim().parse::<u64>().unwrap()
    });
    // Four bytes a step would be twice this.
    assert!(late < early + 500, "{early} kB, then {late} kB");
}

#[test]
fn only_a_recording_of_few_chunks_keeps_an_index_in_memory() {
    // Each body takes two chunks.
    for (bodies, is_indexed) in [(10, true), (2600, false)] {
        let folder = Folder::new();
        let shape = "{ type = 'capsule', radius = 1, length = 1 }";
        let body = |index| format!("[[body]]\nname = 'post{index}'\nshape = {shape}\nfixed = true\n");
        folder.write("posts.toml", &format!("duration = 0.05\n{}", (0..bodies).map(body).collect::<String>()));
        expect(&folder.run("run posts.toml"), 0, "");
        let bytes = std::fs::read(folder.path("posts.rrd")).unwrap();
        assert_eq!(bytes[bytes.len() - 16..].windows(4).any(|mark| mark == b"FOOT"), is_indexed);
        assert_eq!(folder.recorded_steps("posts.rrd"), 12);
    }
}
