//! Rewrites a linked kernel so that some of its arrays lie in several bindings.
//!
//! No shader knows of this. An array becomes a binding array of pages, and each index into it
//! becomes a page and an index within that. The arithmetic stays as it is, and so do the results.

use wgpu::naga::{Module, TypeInner};

/// Every page but an array's last is a multiple of this, which every item's size divides.
pub const PAGE_UNIT: u64 = 64 * 9 * 5 * 7 * 13;

/// The binding number and the number of pages of each array that has several, and a page's bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Paging {
    pub arrays: Vec<(u32, u32)>,
    pub page_bytes: u64,
}

/// An index may have side effects, so it is evaluated once, and its remainder is left in a variable.
const PAGE_OF: &str = "
var<private> index_in_page: u32;
fn page_of(index: u32, items: u32) -> u32 {
    index_in_page = index % items;
    return index / items;
}
";

impl Paging {
    pub fn pages_of(&self, binding: u32) -> Option<u32> {
        self.arrays.iter().find(|array| array.0 == binding).map(|array| array.1)
    }

    /// `text` is the WGSL of `module`.
    pub fn rewrite(&self, text: &str, module: &Module) -> Result<String, String> {
        // A group with a binding array may not have a uniform buffer.
        let mut text = text.replace("var<uniform>", "var<storage, read>");
        for (_, variable) in module.global_variables.iter() {
            let pages = variable.binding.and_then(|it| self.pages_of(it.binding));
            let (Some(name), Some(pages)) = (&variable.name, pages) else { continue };
            let items = match module.types[variable.ty].inner {
                TypeInner::Array { stride, .. }
                    if self.page_bytes.is_multiple_of(stride.into()) =>
                {
                    self.page_bytes / u64::from(stride)
                }
                _ => return Err(format!("`{name}` cannot be cut into pages")),
            };
            let declared = format!("> {name}: ");
            let (before, rest) = text.split_once(&declared).ok_or("a declaration is missing")?;
            let (array, after) = rest.split_once(';').ok_or("a declaration has no end")?;
            let whole = format!(
                "{before}{declared}binding_array<{name}_page, {pages}>;\n\
                 struct {name}_page {{ items: {array} }}{after}"
            );
            text = with_paged_indices(&whole, name, items);
        }
        Ok(format!("enable wgpu_binding_array;\n{text}{PAGE_OF}"))
    }
}

/// Turns each `name[index]` into a look-up of the page and then of the item.
fn with_paged_indices(text: &str, name: &str, items: u64) -> String {
    let mut paged = String::new();
    // For each bracket that is open, whether it indexes the array.
    let mut open = Vec::new();
    for letter in text.chars() {
        let indexes = letter == '['
            && paged.strip_suffix(name).is_some_and(|before| {
                !before.ends_with(|it: char| it.is_alphanumeric() || it == '_' || it == '.')
            });
        if letter == '[' {
            open.push(indexes);
        }
        if indexes {
            paged += "[page_of(u32(";
        } else if letter == ']' && open.pop() == Some(true) {
            paged += &format!("), {items}u)].items[index_in_page]");
        } else {
            paged.push(letter);
        }
    }
    paged
}
