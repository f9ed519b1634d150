//! The one error type: where, why, and what to do about it.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that is worded for the person who has to mend it.
#[derive(Clone, PartialEq)]
pub struct Error {
    pub cause: String,
    pub remedy: Option<String>,
    /// The keys that lead to the setting at fault, so that a pipeline file can point at its line.
    pub setting: Vec<String>,
}

impl Error {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), remedy: None, setting: Vec::new() }
    }

    /// An error in the value of one setting.
    pub fn setting(key: &str, cause: impl fmt::Display) -> Self {
        Self::new(cause).under(key)
    }

    /// `Ok` if `holds`; else an error saying that the setting `key` must be `wanted`.
    pub fn require(holds: bool, key: &str, wanted: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Self::setting(key, format!("`{key}` must be {wanted}"))) }
    }

    #[must_use]
    pub fn remedy(mut self, remedy: impl fmt::Display) -> Self {
        self.remedy = Some(remedy.to_string());
        self
    }

    /// Names the file, line or stage where the error arose.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.cause = format!("{place}: {}", self.cause);
        self
    }

    /// Records that the setting at fault lies inside the table `key`.
    #[must_use]
    pub fn under(mut self, key: impl fmt::Display) -> Self {
        self.setting.insert(0, key.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\nhelp: {remedy}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Turns any failure into an [`Error`] that names its place.
pub trait At<T> {
    fn at(self, place: impl fmt::Display) -> Result<T>;
}

impl<T, E: std::error::Error + 'static> At<T> for Result<T, E> {
    fn at(self, place: impl fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let error: &dyn std::error::Error = &error;
            error.downcast_ref::<Error>().cloned().unwrap_or_else(|| Error::new(error)).at(place)
        })
    }
}
