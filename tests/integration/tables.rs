//! Grain files as spreadsheets, people, LAMMPS and LIGGGHTS save them.

use coulee::{BackendKind, Grain};

use crate::support::{assert_near, assert_refused, on, with_table};

const CLEAN: &str = "x,y,z,radius\n1,2,3,0.5\n-1,0,0.25,0.125\n";
const MOVING: &str = "x,y,z,radius,vx,wz\n1,2,3,0.5,4,8\n-1,0,0.25,0.125,0,0\n";

const DATA: &str = "LAMMPS data file via write_data, timestep = 9, units = si\n\n\
                    2 atoms\n2 atom types\n0 bonds\n\n-2 2 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\n\
                    Atoms # sphere\n\n7 2 0.25 2500 -1 0 0.25 0 0 0\n3 1 1 2500 1 2 3 0 1 0 # big\n\n\
                    Velocities\n\n3 4 0 0 0 0 8\n7 0 0 0 0 0 0\n";

fn snapshot(columns: &str, atoms: &str) -> String {
    format!(
        "ITEM: TIMESTEP\n100\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp ff\n-2 2\n0 4\n0 4\n\
         ITEM: ATOMS {columns} \n{atoms}\n",
        atoms.lines().count()
    )
}

/// Reads a table, and returns its grains and the warnings.
fn read_with(rest: &str, table: &str) -> (Vec<Grain>, String) {
    let (_folder, scene) = with_table(1.0, 0.3, rest, table);
    let mut simulation = on(BackendKind::Reference, &scene);
    (simulation.grains().unwrap(), simulation.take_warnings().join("\n"))
}

fn read(table: &str) -> (Vec<Grain>, String) {
    read_with("", table)
}

#[track_caller]
fn refused(table: &str, words: &[&str]) {
    assert_refused(&with_table(1.0, 0.3, "", table).1, words);
}

#[test]
fn a_table_gives_the_same_grains_and_no_warning_however_it_is_written() {
    let want = (read(CLEAN).0, String::new());
    for table in [
        "sep=;\r\nBett 7;;;\r\n;;;\r\nX;Y;Z;Diameter\r\n1;2;3;1\r\n\u{2212}1;0;0,25;2,5E-01\r\n",
        "x\ty\tz\tR\n1\t2\t3\t0,5\n-1\t0\t0,25\t0,125",
        "x,y,z,d\n1,2,3,\"1,0\"\n-1,0,\"0,25\",\"0,25\"",
        "  1   2\t3     0.5\n -1   0\t0.25  1.25D-1\n",
        "1, 2, 3, 0.5,\n-1, 0, 0.25, 0.125,\n",
        "1,0 2,0 3,0 0,5\n-1 0 0,25 0,125",
        "The x y z of a bed, run 3 of 12\n# x y z d\n1 2 3 1\n#end of layer 1\n-1 0 0.25 0.25",
        ",x,y,z,r\n0,1,2,3,0.5\n1,-1,0,0.25,0.125",
        "Position.X,pos_y,Position Z,Radius\n1,2,3,0.5\n-1,0,0.25,0.125",
        "x [mm] y [cm] z (m) d [\u{b5}m]\n1000 200 3 1e6\n-1000 0 0.25 250000",
        "x_mm,Y in mm,z/mm,radius mm\n1000,2000,3000,500\n-1000,0,250,125",
    ] {
        assert_eq!(read(table), want, "{table}");
    }
    let sized = "shape = { type = 'sphere', radius = 0.5 }";
    assert_eq!(read_with(sized, "1 2 3").0, read("1 2 3 0.5").0);
}

#[test]
fn rates_are_converted() {
    let grain = read("x [m],y [m],z [m],r [m],v_x [mm/s],omega_z [rpm]\n0,0,0,1,500,60").0[0];
    assert_near(grain.velocity[0], 0.5, 1e-12);
    assert_near(grain.angular_velocity[2], std::f64::consts::TAU, 1e-12);
}

#[test]
fn what_is_passed_over_draws_a_warning() {
    for (table, words) in [
        ("Sizes in mm\n1 2 3 0.5\n-1 0 0.25 0.125", "\"Sizes in mm\" is taken for a title"),
        ("x,y,z,r,radius\n1,2,3,9,0.5\n-1,0,0.25,9,0.125", "not used: r"),
        ("x,y,z,r,note\n1,2,3,0.5,\"a,\n\n1,2,3,4\"\n-1,0,0.25,0.125,", "not used: note"),
    ] {
        let (grains, warnings) = read(table);
        assert!(grains == read(CLEAN).0 && warnings.contains(words), "{table}\n{warnings}");
    }
}

#[test]
fn a_number_that_may_be_in_thousands_needs_the_file_to_settle_it() {
    for table in ["x;y;z;r\n1,250;0;0;1", "x y z r\n1,250 0 0 0,5", "x;y;z;r\n1.250;0;0;1"] {
        assert_near(read(table).0[0].position[0], 1.25, 1e-6);
    }
    for table in ["x\ty\tz\tr\n1,250\t0\t0\t1", "x;y;z;r\n1,250;0;0;0.5", "x;y;z;r\n1.250;0;0;0,5"]
    {
        refused(table, &["grains.csv:2", "1.250 or 1250"]);
    }
    refused("x;y;z;r\n1.250,5;0;0;1", &["grains.csv:2", "thousands"]);
}

#[test]
fn an_ambiguous_table_is_refused_with_its_cause() {
    let tables: &[(&str, &[&str])] = &[
        ("x,y,z,r\n0,5,0,0,1", &["grains.csv:2", "5 cells", "decimal commas"]),
        ("1 0 0 0 1", &["grains.csv:1", "no header", "5 cells"]),
        ("0 0 0 1\n5 0 0", &["grains.csv:2", "3 cells"]),
        ("0,oops,0,1\n5,0,0,1", &["grains.csv:1", "\"oops\""]),
        ("px py pz dia\n0 0 0 1", &["grains.csv:1", "`x` is missing"]),
        ("bed\nx;y;radius\n0;0;1", &["grains.csv:2", "`z` is missing"]),
        ("x,y,z,r\n0 0 0 1", &["grains.csv:2", "the same way"]),
        ("x,y,z,r\nmm,mm,mm,mm\n0,0,0,1", &["grains.csv:2", "\"mm\""]),
        ("x,y,z,d [mm]\n0,0,0,1", &["grains.csv:1", "`d [mm]`", "`x` names no unit"]),
        ("x [ft],y [ft],z [ft],r [ft]\n0,0,0,1", &["grains.csv:1", "\"ft\"", "m, cm, mm"]),
        ("id,x,y,z,r\n1,0,0,0,1\nSumme,9,0,0,1", &["grains.csv:3", "\"Summe\" may be no grain"]),
        ("name,x,y,z,r\na,0,0,0,1\nTotal,9,0,0,1", &["grains.csv:3", "may be no grain"]),
        ("xs,ys,zs,r\n0,0,0,1", &["grains.csv:1", "box"]),
        ("x;y;z;r\n0;0;0;1\n#WERT!;0;0;1", &["grains.csv:3", "#WERT!"]),
        ("x,y,z,r\n0,0,0,1\n#####,0,0,1", &["grains.csv:3", "#####"]),
        ("x,y,z,r,note\n0,0,0,1,\"a\n5,0,0,1,b", &["grains.csv:2", "never closed"]),
        ("PK\u{3}\u{4}\0\0", &["grains.csv:1", "not text"]),
    ];
    for (table, words) in tables {
        refused(table, words);
    }
}

#[test]
fn a_dump_gives_its_last_snapshot_in_the_order_of_ids() {
    let earlier = snapshot("id x y z radius", "1 0 0 0 1\n2 5 0 0 1\n3 9 0 0 1");
    let scaled =
        snapshot("xs ys zs radius vx omegaz", "0.75 0.5 0.75 0.5 4 8\n0.25 0 0.0625 0.125 0 0");
    let tilted =
        snapshot("xs ys zs radius vx omegaz", "0.5 0.5 0.75 0.5 4 8\n0.25 0 0.0625 0.125 0 0")
            .replace("pp pp ff\n-2 2\n0 4\n0 4", "xy xz yz pp pp ff\n-2 4 2\n0 4 0\n0 4 0");
    for dump in [
        earlier
            + &snapshot(
                "id type x y z diameter vx omegaz",
                "9 1 -1 0 0.25 0.25 0 0\n4 1 1 2 3 1 4 8",
            ),
        scaled.replace('\n', "\r\n"),
        tilted,
        "ITEM: UNITS\ncgs\n".to_owned()
            + &snapshot("xu yu zu radius vx omegaz", "100 200 300 50 400 8\n-100 0 25 12.5 0 0"),
    ] {
        let units = if dump.contains("UNITS") { "" } else { "units = 'si'" };
        assert_eq!(read_with(units, &dump), (read(MOVING).0, String::new()), "{dump}");
    }
    let warnings = read(&snapshot("type x y z radius mass", "1 0 0 0 1 9\n2 5 0 0 1 9")).1;
    assert!(warnings.contains("types 1, 2 are all made of") && warnings.contains("not used: mass"));
}

#[test]
fn a_data_file_gives_spheres_and_their_velocities() {
    for data in [DATA, &DATA.replace(" # sphere", "").replace('\n', "\r\n"), &DATA.to_uppercase()] {
        let (grains, warnings) = read(data);
        assert_eq!(grains, read(MOVING).0);
        assert!(warnings.contains("density of 2500") && warnings.contains("types 1, 2 are all"));
    }
    let grain = read(&DATA.replace("= si", "= cgs")).0[0];
    assert_eq!(grain.radius, 0.005);
    assert_near(grain.velocity[0], 0.04, 1e-15);
    assert_near(grain.angular_velocity[2], 8.0, 1e-12);
}

#[test]
fn the_scene_states_the_units_of_a_file_that_names_none() {
    let want = read(MOVING).0;
    for (units, atoms) in [
        ("cgs", "100 200 300 50 400 8\n-100 0 25 12.5 0 0"),
        ("micro", "1e6 2e6 3e6 5e5 4 8e-6\n-1e6 0 2.5e5 1.25e5 0 0"),
        ("nano", "1e9 2e9 3e9 5e8 4 8e-9\n-1e9 0 2.5e8 1.25e8 0 0"),
    ] {
        for file in [snapshot("x y z radius vx omegaz", atoms), format!("x y z r vx wz\n{atoms}")] {
            let (grains, warnings) = read_with(&format!("units = '{units}'"), &file);
            assert_eq!(
                (grains[1], grains[0].position, &*warnings),
                (want[1], want[0].position, "")
            );
            assert_near(grains[0].velocity[0], 4.0, 1e-12);
            assert_near(grains[0].angular_velocity[2], 8.0, 1e-12);
        }
    }
    assert_refused(
        &with_table(1.0, 0.3, "units = 'cgs'", DATA).1,
        &["grains.csv:1", "`si`", "`cgs`"],
    );
}

#[test]
fn a_superquadric_has_semi_axes_where_an_ellipsoid_of_lammps_has_widths() {
    let want = read("x,y,z,rx,ry,rz,qw,qx,qy,qz\n0,0,0,0.002,0.003,0.004,0.8,0.6,0,0").0;
    let columns =
        "x y z radius shapex shapey shapez quat1 quat2 quat3 quat4 blockiness1 blockiness2";
    let dump = snapshot(columns, "0 0 0 0.004 0.002 0.003 0.004 0.8 0.6 0 0 2 2");
    let of_lammps = snapshot(
        "x y z shapex shapey shapez quatw quati quatj quatk",
        "0 0 0 0.004 0.006 0.008 0.8 0.6 0 0",
    );
    for file in [&dump, &dump.replace("blockiness", "roundness"), &of_lammps] {
        assert_eq!(read(file), (want.clone(), String::new()), "{file}");
    }
    refused(&dump.replace("2 2\n", "2 8\n"), &["grains.csv:10", "`blockiness2` is 8"]);
    assert!(read(&dump.replace("blockiness", "c_")).1.contains("taken for ellipsoids"));
    assert!(
        read(&snapshot("x y z shapex shapey shapez", "0 0 0 0.002 0.003 0.004"))
            .1
            .contains("taken for widths")
    );
}

#[test]
fn mistakes_in_lammps_files_get_their_line() {
    let dump = snapshot("id x y z radius", "1 0 0 0 1\n2 5 0 0 1");
    let changes: &[(&str, &str, &str, &[&str])] = &[
        (&dump, "2 5 0 0 1\n", "", &["grains.csv:9", "should have 2", "cut short"]),
        (&dump, "5 0 0 1\n", "5", &["grains.csv:11", "2 values for 5 columns"]),
        (&dump, "5 0 0 1\n", "5 0 0 1\nITEM: TIMESTEP\n2", &["grains.csv:13", "cut short"]),
        (&dump, "5 0 0", "5 -nan 0", &["grains.csv:11", "`y`"]),
        (&dump, "5 0 0", "0.5 0 0", &["grains.csv:11", "inside the grain", "grains.csv:10"]),
        (&dump, "radius", "mass", &["grains.csv:9", "`radius` is missing"]),
        (&dump, " x ", " xs ", &["grains.csv:9", "all of `xs ys zs`"]),
        (DATA, "# sphere", "# full", &["grains.csv:11", "\"full\"", "atom_style sphere"]),
        (DATA, "0 bonds", "1 bonds", &["grains.csv:5", "bonds"]),
        (DATA, "= si", "= metal", &["grains.csv:1", "\"metal\""]),
        (DATA, "2 atoms", "3 atoms", &["3 atoms", "`Atoms` has 2"]),
        (DATA, "0.25 2500 ", "", &["grains.csv:13", "8 values"]),
        (DATA, "7 2 ", "3 2 ", &["grains.csv:14", "also on line 13"]),
        (DATA, "7 0 0", "8 0 0", &["grains.csv:19", "id 8"]),
        (DATA, "7 0 0 0 0 0 0\n", "", &["`Velocities` has 1"]),
    ];
    for (file, right, wrong, words) in changes {
        refused(&file.replacen(right, wrong, 1), words);
    }
}

#[test]
fn limits_are_stated() {
    refused(&DATA.replace("2 atoms", "100000001 atoms"), &["100000000 grains"]);
    let dump = snapshot("x y z radius", "0 0 0 1").replace("ATOMS\n1", "ATOMS\n100000001");
    refused(&dump, &["grains.csv:4", "100000000 grains"]);
    refused(&"1,".repeat(1 << 20), &["grains.csv:1", "1 MiB"]);
    // Outside Unix, the file would not be sparse, and would take 16 GiB of the disk.
    if cfg!(unix) {
        let (folder, scene) = with_table(1.0, 0.3, "", CLEAN);
        let file = std::fs::File::options().write(true).open(folder.path().join("grains.csv"));
        file.unwrap().set_len((16 << 30) + 1).unwrap();
        assert_refused(&scene, &["grains.csv", "16 GiB"]);
    }
}
