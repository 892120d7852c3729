//! What anyone can read. Each function takes a route's parameters and gives its answer.

pub mod analysis;
pub mod files;
pub mod instance;
pub mod rankings;
pub mod runs;
pub mod trends;

use std::borrow::Cow;
use std::marker::PhantomData;

use aiq_evidence::insist;
use aiq_store::Result;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::runs::{AttestationView, SpeedView};

const USUAL_PAGE: u32 = 100;
const LONGEST_PAGE: u32 = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    /// The `next` of the page before.
    cursor: Option<String>,
    /// From 1 to 2000; 100 if left out.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    items: Vec<T>,
    /// The cursor of the next page; null on the last.
    next: Option<String>,
}

impl<T> Page<T> {
    /// Takes items with their cursors, fetched with one more than the page holds.
    fn of(rows: impl IntoIterator<Item = (String, T)>, size: u32) -> Self {
        let (mut cursors, mut items): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let next = (items.len() > size as usize).then(|| cursors.swap_remove(size as usize - 1));
        items.truncate(size as usize);
        Self { items, next }
    }

    /// Takes all items with their cursors, the greatest first, and reads no further than it must.
    pub fn newest_first(rows: impl Iterator<Item = (String, T)>, paging: Paging) -> Result<Self> {
        let size = page_size(paging.limit)?;
        let rows = rows.filter(|(cursor, _)| paging.cursor.as_ref().is_none_or(|before| cursor < before));
        Ok(Self::of(rows.take(size as usize + 1), size))
    }
}

pub fn page_size(limit: Option<u32>) -> Result<u32> {
    let size = limit.unwrap_or(USUAL_PAGE);
    insist!((1..=LONGEST_PAGE).contains(&size), Malformed, "`limit` must be from 1 to {LONGEST_PAGE}");
    Ok(size)
}

/// The JSON of a `T`, passed on as the index stored it.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Stored<T>(Box<RawValue>, #[serde(skip)] PhantomData<fn() -> T>);

impl<T: JsonSchema> JsonSchema for Stored<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("Stored<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
