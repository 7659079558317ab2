//! No circle of imports, and no import from a higher layer.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};

use super::{ModulePath, modules};

/// From the bottom up. A module imports only from its own layer and from those below it.
const LAYERS: [&[&str]; 9] = [
    &["error", "model", "spool"],
    &["physics"],
    &["backend"],
    &["scene", "insertion", "io/import", "io/checkpoint", "io/files"],
    &["simulation"],
    &["io/results", "verify"],
    &["bench"],
    &["report"],
    &["cli", "study"],
];

/// The modules that each module imports from.
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

/// The paths that one file of Rust names, outside its tests.
#[derive(Default)]
struct Mentions {
    used: Vec<ModulePath>,
    reexported: Vec<ModulePath>,
}

fn leaves(tree: &syn::UseTree, before: &[String]) -> Vec<ModulePath> {
    let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        syn::UseTree::Group(group) => {
            group.items.iter().flat_map(|tree| leaves(tree, before)).collect()
        }
        syn::UseTree::Name(name) => vec![with(&name.ident)],
        syn::UseTree::Rename(rename) => vec![with(&rename.ident)],
        syn::UseTree::Glob(_) => vec![before.to_vec()],
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_private = matches!(item.vis, syn::Visibility::Inherited);
        let list = if is_private { &mut self.used } else { &mut self.reexported };
        list.extend(leaves(&item.tree, &[]));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

/// The module that defines what `path` names in the module `from`, through any re-exports.
fn home(
    files: &BTreeMap<ModulePath, Mentions>,
    from: &ModulePath,
    path: &[String],
) -> Option<ModulePath> {
    let mut module = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let passed_on = files[&module].reexported.iter().find(|it| it.last() == Some(name));
                return passed_on.map_or(Some(module.clone()), |path| home(files, &module, path));
            }
        }
    }
    Some(module)
}

fn rust_imports() -> Graph {
    let mentions = |(module, text): (ModulePath, String)| {
        let mut mentions = Mentions::default();
        mentions.visit_file(&syn::parse_file(&text).unwrap());
        (module, mentions)
    };
    let files: BTreeMap<_, _> = modules("src", "rs").into_iter().map(mentions).collect();
    let imports = |(module, mentions): (&ModulePath, &Mentions)| {
        let homes = mentions.used.iter().filter_map(|path| home(&files, module, path));
        (module.clone(), homes.filter(|home| home != module).collect())
    };
    files.iter().filter(|it| !it.0.contains(&"tests".into())).map(imports).collect()
}

fn shader_imports() -> Graph {
    let imported = |rest: &str| {
        let mut names: ModulePath =
            rest.split([';', '{']).next().unwrap().split("::").map(String::from).collect();
        names.pop();
        names
    };
    let imports = |(module, text): (ModulePath, String)| {
        (module, text.split("import package::").skip(1).map(imported).collect())
    };
    modules("shaders", "wesl").into_iter().map(imports).collect()
}

/// The modules that lie on a circle, or between two.
fn on_circles(mut graph: Graph) -> Vec<String> {
    loop {
        let before = graph.clone();
        graph.retain(|module, imports| {
            imports.iter().any(|import| before.contains_key(import))
                && before.values().any(|imports| imports.contains(module))
        });
        if graph.len() == before.len() {
            return graph.keys().map(|module| module.join("::")).collect();
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for mut graph in [rust_imports(), shader_imports()] {
        assert_eq!(on_circles(graph.clone()), [""; 0]);
        // One import turned back must be noticed.
        let cone: ModulePath = ["physics", "contact", "cone"].map(String::from).into();
        let user = graph.iter().find(|it| it.1.contains(&cone)).unwrap().0.clone();
        graph.get_mut(&cone).unwrap().insert(user);
        assert!(on_circles(graph).contains(&cone.join("::")));
    }
}

#[test]
fn no_folder_imports_from_a_higher_layer() {
    let layer = |module: &ModulePath| {
        let path = module.join("/");
        LAYERS.iter().position(|folders| folders.iter().any(|it| path.starts_with(it))).unwrap()
    };
    let mut upward = Vec::new();
    for (module, imports) in rust_imports() {
        if module.is_empty() || module == ["main"] || module == ["io"] {
            continue;
        }
        let higher = imports.iter().filter(|import| layer(import) > layer(&module));
        upward.extend(higher.map(|it| format!("{} -> {}", module.join("::"), it.join("::"))));
    }
    assert_eq!(upward, [""; 0]);
}
