//! No output takes the place of an input, of another output, or, in a run that is refused, of an earlier result.

use crate::{BALL, Folder, expect};
use std::os::unix::fs::symlink;

const TAKEN: &str = "this run already reads or writes that file";
const FILES: [(&str, &str); 6] = [
    (
        "scene.toml",
        "duration = 0.01\nrobot = [{ name = 'arm', urdf = 'arm.xacro' }]
        body = [{ name = 'rock', shape = { type = 'mesh', file = 'rock.obj' }, mass = 1 }]
        flexible = [{ name = 'jelly', file = 'jelly.msh', density = 1000, modulus = 1e5, poisson = 0.3, position = [5, 0, 0] }]",
    ),
    ("arm.xacro", "<robot name='arm' xmlns:xacro='http://www.ros.org/wiki/xacro'><xacro:include filename='base.xacro'/></robot>"),
    ("base.xacro", "<robot><link name='base'/></robot>"),
    ("rock.obj", "mtllib rock.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"),
    ("rock.mtl", "newmtl red\nKd 1 0 0\n"),
    (
        "jelly.msh",
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n\
        $Elements\n1\n1 4 2 0 0 1 2 3 4\n$EndElements\n",
    ),
];

#[test]
fn no_file_that_a_run_reads_is_overwritten_by_any_name() {
    let folder = Folder::new();
    FILES.iter().for_each(|(name, text)| folder.write(name, text));
    std::fs::create_dir(folder.path("below")).unwrap();
    for (name, text) in FILES {
        let (soft, hard) = (format!("soft-{name}"), format!("hard-{name}"));
        symlink(name, folder.path(&soft)).and(std::fs::hard_link(folder.path(name), folder.path(&hard))).unwrap();
        for spelling in [name, &soft, &hard, &format!("below/../{name}"), &format!("\"$PWD\"/./{name}")] {
            for flag in ["--csv", "--rrd"] {
                expect(&folder.run(&format!("run scene.toml {flag} {spelling}")), 2, TAKEN);
            }
        }
        assert_eq!(folder.read(name), text);
    }
    symlink("rock.mtl", folder.path("scene.rrd")).unwrap();
    expect(&folder.run("run scene.toml"), 2, &format!("scene.rrd: {TAKEN}, as rock.mtl"));
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = Folder::new();
    symlink(".", folder.path("here")).and(symlink("new", folder.path("dangling"))).unwrap();
    for flags in [
        "--csv ball.rrd",
        "--rrd new --csv here/new",
        "--rrd new --csv dangling",
        "--checkpoint new --csv here/new.partial",
        "--save-step 5 --csv ball-step-5.hdf5",
    ] {
        expect(&folder.run(&format!("run ball.toml {flags}")), 2, TAKEN);
        assert_eq!(folder.names("."), ["ball.toml", "dangling", "here"]);
    }
    expect(&folder.run("run ball.toml --csv both >both"), 2, "both: this run already prints to that file");
    // Which step is the hardest is known only at the end.
    expect(&folder.run("run ball.toml --duration 0.004 --save-hardest 1 --csv ball-step-1.hdf5"), 2, TAKEN);
    assert_eq!(folder.rows("ball-step-1.hdf5"), 2);
}

#[test]
fn a_comparison_overwrites_no_source() {
    let folder = Folder::new();
    expect(&folder.run("run ball.toml --no-record --save-step 1 --save-to steps"), 0, "");
    for command in ["compare steps", "experiment acary-profiles steps"] {
        expect(&folder.run(&format!("{command} --rrd steps/ball-step-1.hdf5")), 2, TAKEN);
    }
    expect(&folder.run("solve steps/ball-step-1.hdf5"), 0, "");
    folder.write("profile.svg", BALL);
    expect(&folder.run("compare profile.svg --states 1 --wrenches 1 --solver canal --no-record --svg ."), 2, TAKEN);
    assert_eq!(folder.read("profile.svg"), BALL);
}

#[test]
fn a_refused_run_leaves_earlier_results_and_no_new_file() {
    let folder = Folder::new();
    ["ball.rrd", "out.csv"].iter().for_each(|name| folder.write(name, "earlier"));
    for (flags, words) in [
        ("--csv out.csv --frame-rate 0", "frame rate"),
        ("--csv out.csv --set body.ball.mass=-1", "-1"),
        ("--csv out.csv --rrd absent/out.rrd", "absent/out.rrd"),
        ("--csv out.csv --checkpoint absent/saved", "absent/saved"),
        ("--csv out.csv --connect nowhere", "nowhere"),
        ("--csv absent/out.csv --checkpoint saved", "absent/out.csv"),
        ("--csv .", "directory"),
    ] {
        expect(&folder.run(&format!("run ball.toml {flags}")), 2, words);
        assert_eq!([folder.read("ball.rrd"), folder.read("out.csv")], ["earlier"; 2]);
        assert_eq!(folder.names("."), ["ball.rrd", "ball.toml", "out.csv"]);
    }
}
