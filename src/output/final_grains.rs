//! `final.csv`, the grains at the end, which a scene can read back.

use std::io::Write;
use std::path::Path;

use super::write_whole;
use crate::{Grain, Result};

pub const FILE: &str = "final.csv";

pub fn write_final(folder: &Path, grains: &[Grain]) -> Result<()> {
    write_whole(&folder.join(FILE), |file| {
        writeln!(file, "id,x,y,z,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,radius")?;
        for grain in grains {
            write!(file, "{}", grain.id)?;
            let motion = [grain.position, grain.velocity, grain.angular_velocity];
            for value in
                motion.as_flattened().iter().chain(&grain.orientation).chain([&grain.radius])
            {
                write!(file, ",{value:?}")?;
            }
            writeln!(file)?;
        }
        Ok(())
    })
}
