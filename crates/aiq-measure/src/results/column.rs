use std::ops::Index;
use std::str::FromStr;

macro_rules! columns {
    ($($variant:ident $name:literal,)*) => {
        /// The columns that are read. Any other is passed over.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Column {
            $($variant,)*
        }

        const COLUMNS: [(Column, &str); [$($name),*].len()] = [$((Column::$variant, $name),)*];
    };
}

columns! {
    Config "config",
    Task "task",
    Score "score",
    Domain "domain",
    Repeat "repeat",
    Slot "slot",
    Status "status",
    WallMs "wall_ms",
    InputTokens "input_tokens",
    CachedInputTokens "cached_input_tokens",
    CacheWriteInputTokens "cache_write_input_tokens",
    OutputTokens "output_tokens",
    ReasoningTokens "reasoning_tokens",
    Cost "cost_usd",
    CostLow "cost_low_usd",
    CostHigh "cost_high_usd",
    Executable "executable",
    Model "model",
    ServedModel "served_model",
    Class "aiq_class",
    Adaptive "aiq_adaptive",
    Method "aiq_method",
    TaskDigest "aiq_task",
}

impl Column {
    pub const REQUIRED: [Self; 3] = [Self::Config, Self::Task, Self::Score];

    /// Letter case, spaces and punctuation do not matter.
    pub fn named(heading: &str) -> Option<Self> {
        COLUMNS.iter().find(|(_, name)| is_same(name, heading)).map(|&(column, _)| column)
    }

    pub fn name(self) -> &'static str {
        COLUMNS[self as usize].1
    }
}

/// A file's own heading for one of the columns, typed as `score=resolved`.
#[derive(Clone, Debug)]
pub struct Renaming {
    column: Column,
    heading: String,
}

impl FromStr for Renaming {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, heading) = text.split_once('=').ok_or("write COLUMN=HEADING, such as score=resolved")?;
        let column = Column::named(name)
            .ok_or(format!("{name:?} is not one of AIQ's columns, such as config, task and score"))?;
        Ok(Self { column, heading: heading.trim().into() })
    }
}

/// A column that has been given another heading no longer goes by its own.
pub fn column_of(heading: &str, renamings: &[Renaming]) -> Option<Column> {
    let renamed = renamings.iter().find(|it| is_same(&it.heading, heading)).map(|it| it.column);
    renamed.or(Column::named(heading).filter(|column| renamings.iter().all(|it| it.column != *column)))
}

/// Refuses a heading that is given twice, or that the file lacks.
pub fn check_renamings(renamings: &[Renaming], headings: &[String]) -> Result<(), String> {
    for (at, Renaming { column, heading }) in renamings.iter().enumerate() {
        if let Some(other) =
            renamings[..at].iter().find(|it| is_same(&it.heading, heading) && it.column != *column)
        {
            return Err(format!(
                "--column takes {heading:?} for both {} and {}",
                other.column.name(),
                column.name()
            ));
        }
        if !headings.iter().any(|own| is_same(own, heading)) {
            return Err(format!("there is no column {heading:?}; the headings are {}", headings.join(", ")));
        }
    }
    Ok(())
}

pub fn lacking(found: impl Iterator<Item = Column> + Clone) -> Vec<&'static str> {
    Column::REQUIRED
        .into_iter()
        .filter(|column| found.clone().all(|own| own != *column))
        .map(Column::name)
        .collect()
}

/// How to name the columns that a file calls otherwise.
pub fn advice(lacking: &[&str]) -> String {
    format!(
        "name your own with{}",
        String::from_iter(lacking.iter().map(|name| format!(" --column {name}=HEADING")))
    )
}

fn is_same(first: &str, second: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let composed = icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize_iter(text.chars());
        composed.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(first).eq(letters(second))
}

/// One row's text by column. A column that the row lacks is empty.
#[derive(Default)]
pub struct Fields<'a>([&'a str; COLUMNS.len()]);

impl<'a> Fields<'a> {
    pub fn set(&mut self, column: Column, text: &'a str) {
        self.0[column as usize] = text.trim();
    }
}

impl Index<Column> for Fields<'_> {
    type Output = str;

    fn index(&self, column: Column) -> &str {
        self.0[column as usize]
    }
}

/// Refuses headings that name a column twice.
pub fn check_distinct(columns: impl Iterator<Item = Column>) -> Result<(), String> {
    let mut seen = [false; COLUMNS.len()];
    for column in columns {
        if std::mem::replace(&mut seen[column as usize], true) {
            return Err(format!("there are two `{}` columns; rename or remove one", column.name()));
        }
    }
    Ok(())
}
