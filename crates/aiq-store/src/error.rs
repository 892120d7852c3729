use aiq_evidence::official::Refusal;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// The request's own fault.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The store's or its settings'. Only the operator sees the message.
    #[error("{0}")]
    Failed(String),
}

macro_rules! failures {
    ($($source:ty: $format:literal),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Failed(format!($format, error))
            }
        }
    )*};
}

failures!(
    sqlx::Error: "database: {}",
    object_store::Error: "storage: {}",
    serde_json::Error: "a stored row is damaged: {}",
    std::io::Error: "{}",
    tokio::task::JoinError: "{}",
    miette::Report: "{:#}"
);

macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::Error::Failed(format!($($message)+)))
    };
}

pub(crate) use fail;
