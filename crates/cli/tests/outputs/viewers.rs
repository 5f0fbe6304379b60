//! Viewers that let a run down, played by listeners on the loopback interface.

use crate::{Folder, Running, expect, summary};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

/// HTTP/2 frames that let a client send without limit: SETTINGS with the largest window, and a WINDOW_UPDATE.
const WELCOME: &[u8] = b"\0\0\x06\x04\0\0\0\0\0\0\x04\x7f\xff\xff\xff\0\0\x04\x08\0\0\0\0\0\x7f\0\0\0";

fn address(listener: &TcpListener) -> String {
    format!("rerun+http://{}/proxy", listener.local_addr().unwrap())
}

/// An endless run, and a viewer that has taken far more than its introduction.
fn under_way(folder: &Folder) -> (Running, TcpStream, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = address(&listener);
    let running = folder.start(&format!("run ball.toml --json --duration 1e6 --checkpoint saved --connect {address}"));
    let (mut viewer, _) = listener.accept().unwrap();
    viewer.write_all(WELCOME).unwrap();
    viewer.read_exact(&mut vec![0; 1 << 20]).unwrap();
    (running, viewer, address)
}

fn goes_on_without_it(mut running: Running, address: &str, words: &str) {
    assert!(running.await_message(address).contains(words));
    running.signal("INT");
    let run = summary(&running.finish(), 2, "interrupted");
    assert!(run["steps"].as_u64().unwrap() > 0 && run["output_errors"].as_array().unwrap().len() == 1);
}

#[test]
fn a_viewer_that_closes_is_named_and_the_run_goes_on() {
    let folder = Folder::new();
    let (running, viewer, address) = under_way(&folder);
    drop(viewer);
    goes_on_without_it(running, &address, "has closed");
}

#[test]
fn a_viewer_that_stops_reading_is_given_up() {
    let folder = Folder::new();
    let (running, _viewer, address) = under_way(&folder);
    goes_on_without_it(running, &address, "has taken nothing");
}

#[test]
fn an_absent_viewer_is_named_before_any_file_is_replaced() {
    let folder = Folder::new();
    folder.write("out.csv", "earlier");
    // A client's own end of a connection: a port that stays ours, and on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = format!("rerun+http://{}/proxy", client.local_addr().unwrap());
    let output = folder.run(&format!("run ball.toml --csv out.csv --checkpoint saved --connect {address}"));
    expect(&output, 2, &format!("{address}: cannot write the recording: the viewer is absent"));
    assert!(folder.read("out.csv") == "earlier" && folder.names(".") == ["ball.toml", "out.csv"]);
}

#[test]
fn the_address_that_newer_viewers_print_is_taken() {
    let folder = Folder::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("rerun+http://{}/relay", listener.local_addr().unwrap());
    let _running = folder.start(&format!("run ball.toml --connect {address}"));
    let mut preface = [0; 14];
    listener.accept().unwrap().0.read_exact(&mut preface).unwrap();
    assert_eq!(&preface, b"PRI * HTTP/2.0");
}
