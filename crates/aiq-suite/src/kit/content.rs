//! What a file can be made from.

use std::fmt::Display;

use super::text_template::Settings;
use super::{Template, Value};
use crate::File;

/// Text and bytes are written as they are, JSON is indented, and a template is filled.
#[derive(Clone, Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    Template(Template),
}

impl Content {
    pub(super) fn file(self, mode: u32, settings: &mut Settings) -> File {
        match self {
            Self::Bytes(bytes) => File { bytes, mode },
            Self::Template(template) => File { bytes: settings.render(&template).into(), mode },
        }
    }
}

macro_rules! from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<$source> for Content {
            fn from(source: $source) -> Self {
                let convert: fn($source) -> Self = $convert;
                convert(source)
            }
        }
    )*};
}

from! {
    Vec<u8> => Self::Bytes,
    &[u8] => |bytes| bytes.to_vec().into(),
    String => |text| text.into_bytes().into(),
    &String => |text| text.as_bytes().into(),
    &str => |text| text.as_bytes().into(),
    Template => Self::Template,
    &Template => |template| template.clone().into(),
    Value => |value| (&value).into(),
    &Value => |value| format!("{value:#}\n").into(),
}

/// Each item on a line of its own.
pub fn lines(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string() + "\n").collect()
}

/// A JSON list with one compact item a line.
pub fn json_list(items: &[Value]) -> String {
    format!("[\n{}\n]\n", items.iter().map(Value::to_string).collect::<Vec<_>>().join(",\n"))
}

/// A table under a header such as `"id,total"`, quoted where it must be.
pub fn csv(header: &str, rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Display>>) -> String {
    let cell = |text: String| match text.contains([',', '"', '\n', '\r']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text,
    };
    let rows = rows.into_iter().map(|row| row.into_iter().map(|it| cell(it.to_string())).collect::<Vec<_>>());
    format!("{header}\n{}", lines(rows.map(|cells| cells.join(","))))
}
