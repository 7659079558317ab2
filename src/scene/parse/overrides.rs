//! Writes `--set KEY=VALUE` into a parsed scene.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::spelling::suggestion;
use crate::scene::source::Scene;

/// Each part of a key costs a level of recursion. The deepest valid key has eight parts.
const MOST_PARTS: usize = 32;

/// The span that marks what an override wrote.
pub fn span(scene: &Scene, index: usize) -> Range<usize> {
    let start = scene.text.len() + 1 + index;
    start..start + 1
}

/// The override that `span` marks, if it marks one.
pub fn at<'a>(scene: &'a Scene, span: &Range<usize>) -> Option<&'a (String, String)> {
    scene.overrides.get(span.start.checked_sub(scene.text.len() + 1)?)
}

pub fn apply<'a>(scene: &'a Scene, index: usize, root: &mut DeTable<'a>) -> Result<(), String> {
    let (key, text) = &scene.overrides[index];
    let span = span(scene, index);
    let value = match DeValue::parse(text) {
        Ok(value) => value.into_inner(),
        Err(error) if text.starts_with(['[', '{', '"']) => {
            return Err(format!("the value is not valid TOML: {}", error.message()));
        }
        // A shell strips the quotes from a word, so a bare word is a string.
        Err(_) => DeValue::String(text.as_str().into()),
    };
    let path: Vec<&str> = key.split(['.', '[', ']']).filter(|part| !part.is_empty()).collect();
    let mut tree = Spanned::new(0..0, DeValue::Table(std::mem::take(root)));
    if path.is_empty() {
        return Err("the key is empty; write one such as solver.overlap".into());
    }
    if path.len() > MOST_PARTS {
        return Err(format!("the key has {} parts, and no key of a scene has so many", path.len()));
    }
    write(&mut tree, &path, &marked(value, &span))?;
    if let DeValue::Table(table) = tree.into_inner() {
        *root = table;
    }
    Ok(())
}

fn write<'a>(
    target: &mut Spanned<DeValue<'a>>,
    path: &[&'a str],
    value: &Spanned<DeValue<'a>>,
) -> Result<(), String> {
    let Some((&part, rest)) = path.split_first() else {
        *target = value.clone();
        return Ok(());
    };
    match target.get_mut() {
        DeValue::Table(table) => {
            let empty = || Spanned::new(value.span(), DeValue::Table(DeTable::new()));
            write(
                table.entry(Spanned::new(value.span(), part.into())).or_insert_with(empty),
                rest,
                value,
            )
        }
        DeValue::Array(list) => {
            let name = |item: &Spanned<DeValue>| {
                item.get_ref().get("name")?.get_ref().as_str().map(String::from)
            };
            let labels = |(number, item): (usize, _)| [Some(number.to_string()), name(item)];
            let labels: Vec<_> = list.iter().enumerate().map(labels).collect();
            let chosen =
                |labels: &[Option<String>; 2]| labels.iter().flatten().any(|label| label == part);
            if !labels.iter().any(chosen) {
                let known: Vec<&str> =
                    labels.iter().flatten().flatten().map(String::as_str).collect();
                return Err(format!(
                    "the list has no entry `{part}`; {}",
                    suggestion(part, &known)
                ));
            }
            let mut items = list.iter_mut().zip(&labels).filter(|(_, labels)| chosen(labels));
            items.try_for_each(|(item, _)| write(item, rest, value))
        }
        _ => Err(format!("`{part}` is inside a value that is not a table; shorten the key")),
    }
}

fn marked<'a>(value: DeValue<'a>, span: &Range<usize>) -> Spanned<DeValue<'a>> {
    let value = match value {
        DeValue::Array(list) => {
            DeValue::Array(list.into_iter().map(|item| marked(item.into_inner(), span)).collect())
        }
        DeValue::Table(table) => {
            let entry = |(key, item): (Spanned<_>, Spanned<_>)| {
                (Spanned::new(span.clone(), key.into_inner()), marked(item.into_inner(), span))
            };
            DeValue::Table(table.into_iter().map(entry).collect())
        }
        other => other,
    };
    Spanned::new(span.clone(), value)
}
