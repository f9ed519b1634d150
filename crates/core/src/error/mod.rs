//! Errors: an enum for each kind, with the figures and the wording of every case, and the one type that carries them.

mod data;
mod file;
mod learning;
mod network;
mod picture;
mod setting;
mod wording;

use std::{fmt, io};

pub use self::data::DataError;
pub use self::file::FileError;
pub use self::learning::LearningError;
pub use self::network::NetworkError;
pub use self::picture::PictureError;
pub use self::setting::SettingError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: what it is, for a program, and its wording, for the person who has to mend it.
#[derive(Clone, PartialEq)]
pub struct Error {
    pub kind: Box<ErrorKind>,
    /// The file, line or stage, and what went wrong there.
    pub cause: String,
    pub remedy: Option<String>,
    /// The keys that lead to the setting at fault, so that a pipeline file can point at its line.
    pub setting: Vec<String>,
}

macro_rules! kinds {
    ($($kind:ident($cases:ident)),*) => {
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($kind($cases),)*
            Io(io::ErrorKind),
            /// From a library, or from a family or extractor of your own.
            Other,
        }

        $(impl From<$cases> for Error {
            fn from(case: $cases) -> Self {
                let (cause, remedy) = case.wording();
                Self { kind: ErrorKind::$kind(case).into(), cause, remedy, setting: Vec::new() }
            }
        }

        impl $cases {
            /// See [`Error::at`].
            pub fn at(self, place: impl fmt::Display) -> Error {
                Error::from(self).at(place)
            }

            /// See [`Error::under`].
            pub fn under(self, key: impl fmt::Display) -> Error {
                Error::from(self).under(key)
            }
        })*
    };
}

kinds! { Setting(SettingError), Data(DataError), Picture(PictureError), File(FileError), Learning(LearningError), Network(NetworkError) }

impl Error {
    /// An error of the kind [`ErrorKind::Other`].
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Other.into(), cause: cause.to_string(), remedy: None, setting: Vec::new() }
    }

    /// An error in the value of one setting.
    pub fn setting(key: &str, cause: impl fmt::Display) -> Self {
        Self::new(cause).under(key)
    }

    /// `Ok` if `holds`; else an error saying that the setting `key` must be `wanted`.
    pub fn require(holds: bool, key: &str, wanted: &str) -> Result<()> {
        holds.ok_or_else(|| SettingError::Invalid { key: key.into(), wanted: wanted.into() }.under(key))
    }

    /// `Ok` if `name` is among the `known` names of a `what`, such as a model or a stage.
    pub fn require_known(
        what: &'static str,
        name: &str,
        known: impl IntoIterator<Item: ToString>,
    ) -> Result<()> {
        let known: Vec<_> = known.into_iter().map(|known| known.to_string()).collect();
        known
            .iter()
            .any(|known| known == name)
            .ok_or_else(|| SettingError::NoSuch { what, name: name.into(), known }.into())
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
            let kind =
                error.downcast_ref().map_or(ErrorKind::Other, |it: &io::Error| ErrorKind::Io(it.kind()));
            error
                .downcast_ref()
                .cloned()
                .unwrap_or_else(|| Error { kind: kind.into(), ..Error::new(error) })
                .at(place)
        })
    }
}
