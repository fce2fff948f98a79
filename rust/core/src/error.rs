//! What can go wrong through no fault of the program.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input; the message says everything.
    #[error("{0}")]
    Input(String),
    /// Bad input in one of several records. The caller knows its file and name.
    #[error("record {}: {message}", index + 1)]
    Record { index: usize, message: String },
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Replaces a record's index by the caller's description of it.
    pub fn located(self, describe: impl FnOnce(usize) -> String) -> Self {
        match self {
            Self::Record { index, message } => {
                Self::Input(format!("{}: {message}", describe(index)))
            }
            other => other,
        }
    }
}
