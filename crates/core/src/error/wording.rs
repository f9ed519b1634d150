//! How a case of an error gets its sentences.

/// Declares an enum whose cases each have a cause and perhaps a remedy: a format string over the case's fields, or a block.
macro_rules! cases {
    ($(#[$attribute:meta])* $name:ident; $($case:ident $({ $($field:ident: $type:ty),* })? => $cause:tt $(, $remedy:tt)?;)*) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($case $({ $($field: $type),* })?,)*
        }

        impl $name {
            /// The cause, and the remedy if there is one.
            pub fn wording(&self) -> (String, Option<String>) {
                match self {
                    $(Self::$case $({ $($field),* })? => (cases!(@text $cause), None $(.or(cases!(@text $remedy).into()))?),)*
                }
            }
        }
    };
    (@text $format:literal) => { format!($format) };
    (@text $block:block) => { $block };
}

pub(super) use cases;

/// "did you mean …?", if one of the `known` names is close to `unknown`.
pub fn nearest(unknown: &str, known: &[String]) -> Option<String> {
    let similarity = |name: &String| strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase());
    let best = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    best.filter(|name| similarity(name) > 0.7).map(|name| format!("did you mean `{name}`?"))
}
