//! Options by name. One declaration gives an option its field, default, range and manual entry.

use super::{Error, OptionValue, Result, Value};

/// The options of one verb.
pub trait Options: Default {
    /// Sets an option. An unknown name is an error that suggests a near one.
    fn set(&mut self, name: &str, value: &Value) -> Result<()>;
    /// Fails if any option is out of its range.
    fn validate(&self) -> Result<()>;
    /// Every option, for the manual.
    fn describe() -> Vec<OptionInfo>;
    /// Whether an option names samples, which a host may count from 1.
    fn holds_indices(_name: &str) -> bool {
        false
    }
}

/// One row of the manual's table of options.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    /// The name in every language.
    pub name: &'static str,
    /// The values it takes.
    pub accepts: String,
    /// The default; empty if it is unset or comes from the data.
    pub default: String,
    /// What it does.
    pub help: &'static str,
}

/// The range of a numeric option.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The range in words that follow "must be".
    pub text: &'static str,
    /// Whether a finite number is in range.
    pub contains: fn(f64) -> bool,
}

impl Bounds {
    /// Above zero.
    pub const POSITIVE: Self = Self { text: "above 0", contains: |x| x > 0.0 };
    /// Zero or more.
    pub const NON_NEGATIVE: Self = Self { text: "0 or more", contains: |x| x >= 0.0 };
    /// From zero to one.
    pub const UNIT: Self = Self { text: "from 0 to 1", contains: |x| (0.0..=1.0).contains(&x) };
}

pub(crate) fn parse_option<T: OptionValue>(name: &str, value: &Value) -> Result<T> {
    T::parse(value).ok_or_else(|| {
        let given = match value {
            Value::Number(number) => number.to_string(),
            Value::Text(text) => format!("'{text}'"),
            Value::Numbers(_) => "the list given".into(),
            Value::Rows { .. } => "a matrix".into(),
            Value::Shared(_) => "a graph".into(),
        };
        Error::option(format!("option '{name}' must be {}, not {given}", T::expected()))
    })
}

pub(crate) fn check_option(name: &str, value: &impl OptionValue, bounds: Bounds) -> Result<()> {
    match value.numbers().into_iter().find(|&x| !(x.is_finite() && (bounds.contains)(x))) {
        None => Ok(()),
        Some(bad) => {
            let range = if bad.is_finite() { bounds.text } else { "finite" };
            Err(Error::option(format!("option '{name}' must be {range}, not {bad}")))
        }
    }
}

pub(crate) fn unknown_option(name: &str, known: &[&str]) -> Error {
    let lowered = name.to_lowercase();
    let distance = |other: &&str| strsim::osa_distance(&lowered, other);
    // Every verb takes `threads`, through its `Run`.
    let nearest = known.iter().copied().chain(["threads"]).min_by_key(distance).unwrap_or_default();
    let is_near = 2 * distance(&nearest) <= nearest.len() || nearest.contains(name);
    Error::option(match is_near {
        true => format!("unknown option '{name}'; did you mean '{nearest}'?"),
        false => format!("unknown option '{name}'; docs/options.md lists each verb's options"),
    })
}

/// Declares a verb's options, each as `name: Type = default` with an optional `=> Bounds`.
macro_rules! options {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr $(=> $bounds:expr)?,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::run::Options for $name {
            fn set(&mut self, name: &str, value: &$crate::run::Value) -> $crate::run::Result<()> {
                match name {
                    $(stringify!($field) => self.$field = $crate::run::parse_option(name, value)?,)+
                    _ => return Err($crate::run::unknown_option(name, &[$(stringify!($field)),+])),
                }
                Ok(())
            }

            fn validate(&self) -> $crate::run::Result<()> {
                $($($crate::run::check_option(stringify!($field), &self.$field, $bounds)?;)?)+
                Ok(())
            }

            fn holds_indices(name: &str) -> bool {
                $((name == stringify!($field) && <$type as $crate::run::OptionValue>::HOLDS_INDICES))||+
            }

            fn describe() -> Vec<$crate::run::OptionInfo> {
                use $crate::run::OptionValue;
                let defaults = Self::default();
                vec![$($crate::run::OptionInfo {
                    name: stringify!($field),
                    accepts: <$type>::expected() $(+ ", " + $bounds.text)?,
                    default: defaults.$field.show(),
                    help: concat!($($help),+).trim(),
                }),+]
            }
        }
    };
}

pub(crate) use options;
