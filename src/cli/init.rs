//! `coulee init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{Exit, print};
use crate::scene::suggestion;
use crate::{Error, Result};

/// The name, the description and the text of each built-in scene.
const SCENES: [(&str, &str, &str); 8] = [
    (
        "hopper",
        "6,000 glass beads fill a hopper and drain from it",
        include_str!("../../examples/hopper.toml"),
    ),
    (
        "ellipsoid-hopper",
        "3,000 ellipsoids do the same",
        include_str!("../../examples/ellipsoid-hopper.toml"),
    ),
    (
        "pebble-bed",
        "36,000 fuel pebbles drain from a silo 3.5 m wide",
        include_str!("../../examples/pebble-bed.toml"),
    ),
    (
        "reactor",
        "440,000 of them fill that silo to 10 m",
        include_str!("../../examples/reactor.toml"),
    ),
    (
        "ten-million",
        "ten million pellets drain from a flat floor",
        include_str!("../../examples/ten-million.toml"),
    ),
    (
        "four-bar",
        "a motor turns a linkage",
        include_str!("../../examples/mechanisms/four-bar.toml"),
    ),
    (
        "shaker",
        "three large balls rise through 1,500 small ones in a shaken box",
        include_str!("../../examples/mechanisms/shaker.toml"),
    ),
    (
        "robot",
        "a robot of 37 parts walks on six legs",
        include_str!("../../examples/mechanisms/robot.toml"),
    ),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The scene to write here, as NAME.toml; without it, list them
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Some(name) = &arguments.name else {
        for (name, about, _) in SCENES {
            print(&format!("{name:18}{about}\n"));
        }
        return Ok(Exit::Done);
    };
    let name = name.trim_end_matches(".toml");
    let Some((.., text)) = SCENES.iter().find(|scene| scene.0 == name) else {
        let cure = suggestion(name, &SCENES.map(|scene| scene.0));
        return Err(Error::input(format!("there is no built-in scene `{name}`; {cure}")));
    };
    let file = format!("{name}.toml");
    File::create_new(&file).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
        |cause| match cause.kind() {
            ErrorKind::AlreadyExists => {
                Error::input(format!("{file} is here already; move it, or work in another folder"))
            }
            _ => Error::output(Path::new(&file), cause),
        },
    )?;
    print(&format!("wrote {file}; run it with `coulee run {file}`\n"));
    Ok(Exit::Done)
}
