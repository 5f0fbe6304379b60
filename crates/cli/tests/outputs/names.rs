//! Whatever a name holds, it stays a name.

use crate::{BALL, Folder, expect, summary};
use serde_json::json;
use std::collections::BTreeSet;

/// Each with the CSV heading of its x.
const NAMES: [(&str, &str); 17] = [
    ("a,b", "\"a,b.x\""),
    ("say \"hi\"", "\"say \"\"hi\"\".x\""),
    ("two\nlines", "\"two\nlines.x\""),
    ("=1+1", "'=1+1.x"),
    ("'=1+1", "''=1+1.x"),
    ("+1", "'+1.x"),
    ("-1", "'-1.x"),
    ("@SUM(A1)", "'@SUM(A1).x"),
    ("\t=1", "\"'\t=1.x\""),
    ("Moré <&>\u{1b}[2J", "Moré <&>\u{1b}[2J.x"),
    ("..", "...x"),
    ("a/shape0", "a/shape0.x"),
    ("a", "a.x"),
    ("a\\", "a\\.x"),
    ("a%5C", "a%5C.x"),
    ("😀", "😀.x"),
    ("\\u{1F600}", "\\u{1F600}.x"),
];

#[test]
fn odd_names_stay_plain_text_and_apart() {
    let folder = Folder::new();
    let mut scene = "duration = 0.1\n".to_string();
    for (index, (name, _)) in NAMES.iter().enumerate() {
        let name = json!(name);
        let ball = "shape = { type = 'sphere', radius = 0.1 }\nmass = 1";
        scene += &format!("[[body]]\nname = {name}\n{ball}\nposition = [{index}, 0, 0]\n");
        scene += &format!("[[check]]\nname = {name}\nvalue = 'a.z'\nmax = 1\n");
    }
    folder.write("odd.toml", &scene);
    let run = summary(&folder.run("run odd.toml --json --csv out.csv"), 0, "");
    let table = folder.read("out.csv");
    for (index, (name, heading)) in NAMES.into_iter().enumerate() {
        assert!(run["checks"][index]["name"] == name && table.contains(&format!(",{heading},")), "{name}");
    }
    assert!(!folder.run("run odd.toml --no-record").stdout.contains(&0x1b));

    // Each body has a path of its own, and its shape lies just below that.
    let paths: BTreeSet<_> = folder.chunks("odd.rrd").iter().map(|chunk| chunk.entity_path().clone()).collect();
    let below: Vec<_> = paths.iter().filter(|path| path.is_descendant_of(&"world/bodies".into())).collect();
    let bodies = below.iter().filter(|path| path.len() == 3 && paths.contains(&path.join(&"shape0".into())));
    assert_eq!((bodies.count(), below.len()), (NAMES.len(), 2 * NAMES.len()));
}

#[test]
fn files_that_are_named_after_a_scenario_stay_in_their_folder() {
    for (name, hint) in [("..", "`rerun ...rrd`"), ("-a \"b\",é\\", "`rerun './-a \"b\",é\\.rrd'`")] {
        let folder = Folder::new();
        ["scenes", "work"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
        folder.write(&format!("scenes/{name}.toml"), BALL);
        expect(&folder.start_after("cd work", &format!("run '../scenes/{name}.toml' --save-step 1")).finish(), 0, hint);
        assert_eq!(folder.names("work"), [format!("{name}-step-1.hdf5"), format!("{name}.rrd")]);
    }
}
