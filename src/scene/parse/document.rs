//! A parsed scene that remembers where each value was written, so that errors can point at it.

use crate::model::NewGrain;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use super::overrides;
use super::spelling::suggestion;
use crate::scene::description::{Description, FORMAT, Grains};
use crate::scene::source::Scene;
use crate::{Error, Result};

pub struct Document<'a> {
    pub scene: &'a Scene,
    /// A value from an override has a span past the end of the text: see [`overrides::span`].
    root: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(scene: &'a Scene) -> Result<Self> {
        let mut root = DeTable::parse(&scene.text).map_err(|error| {
            let problem = format!("this is not valid TOML: {}", error.message());
            error_at(scene, error.span(), problem)
        })?;
        for index in 0..scene.overrides.len() {
            overrides::apply(scene, index, root.get_mut())
                .map_err(|problem| error_at(scene, Some(overrides::span(scene, index)), problem))?;
        }
        Ok(Self { scene, root })
    }

    pub fn keys(&self) -> Result<Description> {
        if let Some(description) = &self.scene.description {
            return Ok(Description::clone(description));
        }
        // The format is checked first, because a newer one has keys that this release would reject.
        let format =
            self.root.get_ref().get("format").and_then(|value| value.get_ref().as_integer());
        if format
            .is_some_and(|format| format.as_str().parse().is_ok_and(|n: u64| n > FORMAT.into()))
        {
            let problem =
                format!("is newer than format {FORMAT}, which this release reads; upgrade coulee");
            return Err(self.error("format", problem));
        }
        Description::deserialize(Deserializer::from(self.root.clone())).map_err(|error| {
            let (message, span) = (error.message(), error.span());
            // Inside a shape, serde knows only the span of the whole table.
            let key =
                message.strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
            let exact = key
                .zip(span.as_ref())
                .and_then(|(key, span)| key_within(self.root.get_ref(), key, span));
            error_at(self.scene, exact.or(span), in_plain_words(message))
        })
    }

    /// Every value by its dotted path, with numbers in a canonical spelling.
    pub fn values(&self) -> BTreeMap<String, String> {
        let mut pending: Vec<_> = self
            .root
            .get_ref()
            .iter()
            .map(|(key, value)| (key.get_ref().to_string(), value))
            .collect();
        let mut values = BTreeMap::new();
        while let Some((path, value)) = pending.pop() {
            match value.get_ref() {
                DeValue::Table(table) => pending.extend(
                    table.iter().map(|(key, it)| (format!("{path}.{}", key.get_ref()), it)),
                ),
                DeValue::Array(list) => pending
                    .extend(list.iter().enumerate().map(|(at, it)| (format!("{path}.{at}"), it))),
                other => {
                    let number = f64::deserialize(ValueDeserializer::from(value.clone()))
                        .ok()
                        .map(|it| it.to_string());
                    let word = other
                        .as_str()
                        .map(String::from)
                        .or(other.as_bool().map(|it| it.to_string()));
                    values.insert(path, number.or(word).unwrap_or_default());
                }
            }
        }
        values
    }

    /// Turns a failure to read `file` into an error about the value at `path`, which names that
    /// file.
    pub fn readable<T>(&self, path: &str, file: &Path, read: std::io::Result<T>) -> Result<T> {
        read.map_err(|cause| {
            let cure = if cause.kind() == ErrorKind::FileTooLarge {
                ""
            } else {
                "; paths start from the scene's folder"
            };
            self.error(path, format!("cannot be read at {}: {cause}{cure}", file.display()))
        })
    }

    /// The grains in memory that stand in for the `file` of a `[[grains]]` table.
    pub fn listed(&self, grains: &Grains) -> Option<&'a [NewGrain]> {
        Some(self.scene.attachments.grains.get(grains.file.as_ref()?)?)
    }

    pub fn comes_from_override(&self, table: &str, key: &str) -> bool {
        let value = self.root.get_ref().get(table).and_then(|table| table.get_ref().get(key));
        value.is_some_and(|value| overrides::at(self.scene, &value.span()).is_some())
    }

    /// An error about the value at a dotted path, or about its table if it is absent.
    pub fn error(&self, path: &str, problem: impl Display) -> Error {
        let mut parts = path.split('.');
        let mut found = parts.next().and_then(|key| self.root.get_ref().get(key));
        // A material's name may itself contain dots.
        let mut pending = String::new();
        for part in parts {
            pending = if pending.is_empty() { part.into() } else { format!("{pending}.{part}") };
            let inner = found.and_then(|value| match value.get_ref() {
                DeValue::Array(list) => list.get(pending.parse::<usize>().ok()?),
                other => other.get(pending.as_str()),
            });
            if inner.is_some() {
                found = inner;
                pending = String::new();
            }
        }
        error_at(self.scene, found.map(Spanned::span), format!("`{path}` {problem}"))
    }
}

/// The span of `key` in the table that has the span `around`.
fn key_within(table: &DeTable, key: &str, around: &Range<usize>) -> Option<Range<usize>> {
    fn search(value: &Spanned<DeValue>, key: &str, around: &Range<usize>) -> Option<Range<usize>> {
        match value.get_ref() {
            DeValue::Table(table) if value.span() == *around => {
                table.keys().find(|name| name.get_ref() == key).map(Spanned::span)
            }
            DeValue::Table(table) => key_within(table, key, around),
            DeValue::Array(list) => list.iter().find_map(|item| search(item, key, around)),
            _ => None,
        }
    }
    table.values().find_map(|value| search(value, key, around))
}

fn in_plain_words(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((key, known)) if message.starts_with("unknown field") => {
            format!("unknown key `{key}`; {}", suggestion(key, known))
        }
        Some((word, known)) if message.starts_with("unknown variant") => {
            format!("unknown value `{word}`; {}", suggestion(word, known))
        }
        Some((key, _)) if message.starts_with("missing field") => {
            format!("the key `{key}` is missing; add it")
        }
        _ if message.starts_with("wanted string") => "this key takes a word in quotes; a coefficient of friction belongs under [materials.NAME]".into(),
        _ => {
            let (found, expected) = message.split_once(", expected ").unwrap_or((message, ""));
            let expected = match expected {
                "" => return message.to_owned(),
                "f64" => "a number, without quotes or a unit",
                "u32" | "u64" => "a whole number, 0 or more",
                "a sequence" => "a list: [1, 2, 3] for a value, or [[name]] for a heading",
                "path string" => "a file name in quotes",
                other if other.contains("enum") => "a table such as { type = \"...\", ... }",
                other if other.starts_with("struct") || other == "a map" => "a table of keys",
                other => other,
            };
            let found = found.split_once(": ").map_or(found, |(_, found)| found);
            let found = found.replace("floating point", "the number").replace("sequence", "a list");
            format!("found {}; write {expected}", if found == "map" { "a table" } else { &found })
        }
    }
}

fn error_at(scene: &Scene, span: Option<Range<usize>>, problem: impl Display) -> Error {
    let name = &scene.name;
    let text = &scene.text;
    let Some(span) = span.filter(|span| *span != (0..0) && scene.description.is_none()) else {
        return Error::input(format!("{name}: {problem}"));
    };
    if let Some((key, value)) = overrides::at(scene, &span) {
        let set = format!("{key}={value}");
        let more = if set.chars().count() > 200 { "..." } else { "" };
        return Error::input(format!("{name}, with --set {set:.200}{more}: {problem}"));
    }
    let start = text.floor_char_boundary(span.start);
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or("").replace('\t', " ");
    let number = text[..start].matches('\n').count() + 1;
    let column = text[line_start..start].chars().count();
    let marked =
        text[start..text.floor_char_boundary(span.end).max(start)].lines().next().unwrap_or("");
    let marker = " ".repeat(column) + &"^".repeat(marked.chars().count().max(1));
    Error::input(format!(
        "{name}:{number}:{}: {problem}\n{number:>5} | {line}\n      | {marker}",
        column + 1
    ))
}
