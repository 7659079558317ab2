//! `coulee init` lists the built-in scenes, or writes one into the current folder.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::terminal::{Exit, print};
use crate::scene::suggestion;
use crate::{Error, Result};

/// Lists the name, the description and the TOML text of each built-in scene.
macro_rules! scenes {
    ($($folder:literal $name:literal: $about:literal,)*) => {
        &[$(($name, $about, include_str!(concat!("../../examples/", $folder, $name, ".toml")))),*]
    };
}

const SCENES: &[(&str, &str, &str)] = scenes![
    "" "hopper": "6,000 glass beads fill a hopper and drain from it",
    "" "ellipsoid-hopper": "3,000 ellipsoids do the same",
    "" "pebble-bed": "36,000 fuel pebbles drain from a silo 3.5 m wide",
    "" "reactor": "440,000 of them fill that silo to 9 m",
    "" "ten-million": "ten million pellets drain from a flat floor",
    "plant/" "transfer": "a sieve curve is fed through a hopper from CAD onto a belt",
    "plant/" "drum": "a slice of a turning drum",
    "plant/" "heap": "a heap is poured until it spills",
    "plant/" "flat-silo": "a flat silo is filled, to be drained from its checkpoint",
    "plant/" "slot-hopper": "a bin drains through a slot, as in an experiment",
    "plant/" "side-opening": "50,000 spheres leave a box by its side",
    "plant/" "dosta-silo": "the 100,000 spheres of a published comparison of codes",
    "plant/" "dosta-impact": "100,000 spheres settle, for a ball to be shot into them",
    "plant/" "silo-at-rest": "a poured silo rests, partly on its wall",
    "plant/" "screw": "a screw feeder draws pellets from a hopper",
    "plant/" "janssen": "a column whose wall bears its weight",
    "plant/" "poured-bed": "a periodic bed settles to a random packing",
    "process/" "wear-chute": "ore wears the liner of a transfer chute",
    "process/" "screen": "a screen with a circular throw splits a feed by size",
    "process/" "mixer": "a blade mixes two groups",
    "process/" "heated-bed": "pebbles make heat for an hour, and lose it to a cooled wall",
    "process/" "shear-cell": "a direct shear test under a pressed lid",
    "process/" "repose": "the angle of repose, on a ledge",
    "process/" "bulk-density": "the density of a poured bed",
    "mechanisms/" "four-bar": "a motor turns a linkage",
    "mechanisms/" "arch": "nine stones stand on friction alone",
    "mechanisms/" "shaker": "three large balls rise through 1,500 small ones in a shaken box",
    "mechanisms/" "robot": "a robot of 37 parts walks on six legs",
    "mechanisms/" "robot-on-gravel": "it walks across a bed of gravel",
    "papers/" "algorithm-1": "Anitescu and Tasora's solver, on 300 spheres",
    "papers/" "ball": "a ball slides until it rolls",
    "papers/" "filling": "1,000 spheres fall into a container",
    "papers/" "compaction": "a slab of 4,000 kg compacts them",
    "papers/" "glancing": "two ellipsoids glance off each other in a fluid",
    "papers/" "suspension": "a field draws 10,000 ellipsoids into a ball",
    "papers/" "colony": "one cell divides into 131,072",
    "papers/" "chainmail": "a sheet of 96 rings is pulled taut",
];

/// The files that built-in scenes read: the scene's name, the file's name and the file's text.
const COMPANIONS: [(&str, &str, &str); 6] = [
    ("wear-chute", "liner.obj", include_str!("../../examples/process/liner.obj")),
    ("screen", "deck.obj", include_str!("../../examples/process/deck.obj")),
    ("transfer", "chute.obj", include_str!("../../examples/plant/chute.obj")),
    ("screw", "screw.obj", include_str!("../../examples/plant/screw.obj")),
    ("screw", "trough.obj", include_str!("../../examples/plant/trough.obj")),
    ("chainmail", "chainmail.csv", include_str!("../../examples/papers/chainmail.csv")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The scene to write here, as NAME.toml; without it, list them
    name: Option<String>,
}

pub fn names() -> Vec<&'static str> {
    SCENES.iter().map(|scene| scene.0).collect()
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Some(name) = &arguments.name else {
        for (name, about, _) in SCENES {
            print(&format!("{name:18}{about}\n"))?;
        }
        return Ok(Exit::Done);
    };
    let name = name.trim_end_matches(".toml");
    let Some(&(.., text)) = SCENES.iter().find(|scene| scene.0 == name) else {
        let cure = suggestion(name, &names());
        return Err(Error::input(format!("there is no built-in scene `{name}`; {cure}")));
    };
    let scene = format!("{name}.toml");
    let companions = COMPANIONS.iter().filter(|it| it.0 == name).map(|it| (it.1, it.2));
    let files: Vec<_> = [(scene.as_str(), text)].into_iter().chain(companions).collect();
    if let Some((file, _)) = files.iter().find(|file| Path::new(file.0).exists()) {
        return Err(Error::input(format!(
            "{file} is here already; move it, or work in another folder"
        )));
    }
    for (file, text) in &files {
        File::create_new(file)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|cause| Error::output(Path::new(file), cause))?;
    }
    let written: Vec<_> = files.iter().map(|file| file.0).collect();
    print(&format!("wrote {}; run it with `coulee run {scene}`\n", written.join(" and ")))?;
    Ok(Exit::Done)
}
