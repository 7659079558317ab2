//! Links a kernel with what it imports, and learns which buffers and overrides it uses.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use include_dir::{Dir, include_dir};
use wesl::syntax::{ModulePath, PathOrigin, TranslationUnit};
use wesl::{CompileOptions, NoMangler, ResolveError, Resolver, SyntaxUtil};
use wgpu::naga;
use xxhash_rust::xxh3::xxh3_128;

use super::host_modules;
use super::kernel::Kernel;
use super::paging::Paging;
use super::variant::Variant;
use crate::Error;

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// Clones of a syntax tree share their identifiers, so only one thread may link at a time.
static LINKER: LazyLock<Mutex<Result<Linker, String>>> =
    LazyLock::new(|| Mutex::new(Linker::new()));

/// A linked kernel: one entry point, and only what it uses.
pub struct Linked {
    pub module: naga::Module,
    /// The hash of the linked text. A kernel that is the same for spheres and shapes has one
    /// digest.
    pub digest: u128,
    text: String,
}

/// Links a kernel. The result is cached for the life of the process.
pub fn link(kernel: Kernel, has_shapes: bool) -> crate::Result<Arc<Linked>> {
    let mut linker = LINKER.lock().unwrap_or_else(PoisonError::into_inner);
    let linked =
        linker.as_mut().map_err(|report| report.clone()).and_then(|it| it.link(kernel, has_shapes));
    linked.map_err(|report| invalid(kernel, &report))
}

/// Links a kernel whose largest arrays may lie in several bindings.
pub fn link_paged(kernel: Kernel, has_shapes: bool, paging: &Paging) -> crate::Result<Arc<Linked>> {
    let linked = link(kernel, has_shapes)?;
    if paging.arrays.is_empty() {
        return Ok(linked);
    }
    let paged = paging.rewrite(&linked.text, &linked.module).and_then(Linked::parse);
    paged.map(Arc::new).map_err(|report| invalid(kernel, &report))
}

fn invalid(kernel: Kernel, report: &str) -> Error {
    Error::device(format!("the shader {} is invalid; report this:\n{report}", kernel.name()))
}

struct Linker {
    modules: HashMap<ModulePath, TranslationUnit>,
    linked: HashMap<(Kernel, bool), Arc<Linked>>,
}

/// The path of each file under `shaders/`, less its extension, and its text.
pub fn sources() -> Vec<(Vec<String>, &'static str)> {
    let mut folders = vec![&SHADERS];
    let mut sources = Vec::new();
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files().filter(|file| file.path().extension() == Some("wesl".as_ref())) {
            let path = file.path().with_extension("");
            let path = path.iter().map(|part| part.to_string_lossy().into_owned()).collect();
            sources.push((path, file.contents_utf8().unwrap_or_default()));
        }
    }
    sources
}

impl Linker {
    fn new() -> Result<Self, String> {
        let files = sources().into_iter().map(|(path, text)| (path, Cow::from(text)));
        let generated =
            host_modules::all().map(|(name, text)| (vec!["host".into(), name.into()], text.into()));
        let parse = |(path, text): (Vec<String>, Cow<str>)| {
            let path = ModulePath::new(PathOrigin::Absolute, path);
            let module = text.parse().map_err(|error| format!("{path}: {error}"))?;
            Ok((path, module))
        };
        let modules = files.chain(generated).map(parse).collect::<Result<_, String>>()?;
        Ok(Self { modules, linked: HashMap::new() })
    }

    fn link(&mut self, kernel: Kernel, has_shapes: bool) -> Result<Arc<Linked>, String> {
        if let Some(linked) = self.linked.get(&(kernel, has_shapes)) {
            return Ok(Arc::clone(linked));
        }
        let has_entry =
            |module: &TranslationUnit| module.entry_points().any(|it| *it.name() == kernel.name());
        let (root, _) =
            self.modules.iter().find(|it| has_entry(it.1)).ok_or("no file has its entry point")?;
        let mut options =
            CompileOptions { keep: Some(vec![kernel.name().into()]), ..Default::default() };
        options.features.flags.insert("shapes".into(), has_shapes.into());
        options.features.flags.insert("manifold".into(), (kernel == Kernel::MakeShapeRows).into());
        let text = wesl::compile(root, self, &NoMangler, &options)
            .map_err(|error| error.to_string())?
            .to_string();
        let linked = Arc::new(Linked::parse(text)?);
        self.linked.insert((kernel, has_shapes), Arc::clone(&linked));
        Ok(linked)
    }
}

impl Resolver for Linker {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        self.resolve_module(path).map(|module| module.to_string().into())
    }

    fn resolve_module(&self, path: &ModulePath) -> Result<TranslationUnit, ResolveError> {
        let missing =
            || ResolveError::ModuleNotFound(path.clone(), "it is not under shaders/".into());
        self.modules.get(path).cloned().ok_or_else(missing)
    }
}

pub fn validate(
    module: &naga::Module,
) -> Result<naga::valid::ModuleInfo, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let capabilities = Capabilities::IMMEDIATES
        | Capabilities::MEMORY_DECORATION_COHERENT
        | Capabilities::STORAGE_BUFFER_BINDING_ARRAY
        | Capabilities::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING;
    Validator::new(ValidationFlags::all(), capabilities).validate(module)
}

/// Each buffer is declared once, as writable. A kernel that only reads it gets it read-only, which
/// lets a driver cache it and saves barriers.
fn restrict_access(module: &mut naga::Module, uses: &naga::valid::FunctionInfo) {
    for (handle, variable) in module.global_variables.iter_mut() {
        if let naga::AddressSpace::Storage { access } = &mut variable.space
            && !uses[handle].contains(naga::valid::GlobalUse::WRITE)
            && !has_atomics(&module.types, variable.ty)
        {
            *access = naga::StorageAccess::LOAD;
            variable.memory_decorations = naga::MemoryDecorations::empty();
        }
    }
}

/// Whether a type contains atomics, which WGSL allows only in writable memory.
fn has_atomics(types: &naga::UniqueArena<naga::Type>, kind: naga::Handle<naga::Type>) -> bool {
    match &types[kind].inner {
        naga::TypeInner::Atomic(_) => true,
        naga::TypeInner::Array { base, .. } | naga::TypeInner::BindingArray { base, .. } => {
            has_atomics(types, *base)
        }
        naga::TypeInner::Struct { members, .. } => {
            members.iter().any(|it| has_atomics(types, it.ty))
        }
        _ => false,
    }
}

impl Linked {
    fn parse(text: String) -> Result<Self, String> {
        let mut module =
            naga::front::wgsl::parse_str(&text).map_err(|error| error.emit_to_string(&text))?;
        let info = validate(&module).map_err(|error| error.emit_to_string(&text))?;
        restrict_access(&mut module, info.get_entry_point(0));
        Ok(Self { module, digest: xxh3_128(text.as_bytes()), text })
    }

    /// The binding number of each buffer that the kernel uses, and whether it may write there.
    pub fn buffers(&self) -> impl Iterator<Item = (u32, wgpu::BufferBindingType)> {
        self.module.global_variables.iter().filter_map(|(_, variable)| {
            let kind = match variable.space {
                naga::AddressSpace::Storage { access } => wgpu::BufferBindingType::Storage {
                    read_only: !access.contains(naga::StorageAccess::STORE),
                },
                _ => wgpu::BufferBindingType::Uniform,
            };
            Some((variable.binding.as_ref()?.binding, kind))
        })
    }

    /// The values that `variant` gives to those overrides that the kernel reads.
    pub fn overrides(&self, variant: Variant) -> Vec<(String, u32)> {
        let is_read =
            |name: &String| self.module.overrides.iter().any(|it| it.1.name.as_ref() == Some(name));
        let all = variant.overrides().into_iter().map(|(name, _, value)| (name, value));
        all.filter(|(name, _)| is_read(name)).collect()
    }
}
