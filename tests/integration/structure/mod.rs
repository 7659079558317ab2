//! The shape of the sources themselves: what imports what, and which functions are twins.

mod imports;
mod twins;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The names on the way to a module, such as `["physics", "contact", "cone"]`.
type ModulePath = Vec<String>;

/// The text of each module under a folder of the package.
fn modules(folder: &str, extension: &str) -> BTreeMap<ModulePath, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |file: std::path::PathBuf| {
        let stem = file.strip_prefix(&root).unwrap().with_extension("");
        let names = stem.iter().map(|name| name.to_str().unwrap().to_owned());
        let path = names.filter(|name| name != "mod" && name != "lib").collect();
        (path, fs::read_to_string(file).unwrap())
    };
    files.filter(|file| file.extension().is_some_and(|it| it == extension)).map(module).collect()
}
