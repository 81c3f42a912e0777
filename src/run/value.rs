//! An option's value as a host gives it, and the types that it is parsed into.

use std::any::Any;
use std::sync::Arc;

/// An option's value as a host language hands it over.
#[derive(Clone, Debug)]
pub enum Value {
    /// A number, a count, or a switch as 0 or 1.
    Number(f64),
    /// The name of a choice.
    Text(String),
    /// A list of numbers or of zero-based indices.
    Numbers(Vec<f64>),
    /// A matrix, row after row.
    Rows {
        /// Its entries.
        values: Vec<f64>,
        /// The length of a row.
        cols: usize,
    },
    /// An object of a later module, such as a graph.
    Shared(Arc<dyn Any + Send + Sync>),
}

/// A type that an option can have.
pub trait OptionValue: Sized {
    /// Whether a list of these names samples.
    const IS_INDEX: bool = false;
    /// Whether its numbers name samples, and so count from the host's own base.
    const HOLDS_INDICES: bool = false;
    /// The accepted values in words that follow "must be".
    fn expected() -> String;
    /// `None` if the value is of another type.
    fn parse(value: &Value) -> Option<Self>;
    /// The value as the manual shows a default.
    fn show(&self) -> String;
    /// The numbers that [`Bounds`](super::Bounds) apply to.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl OptionValue for f64 {
    fn expected() -> String {
        "a number".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Some(*number),
            // R and MATLAB cannot tell a scalar from a list of one.
            Value::Numbers(list) if list.len() == 1 => Some(list[0]),
            _ => None,
        }
    }
    fn show(&self) -> String {
        self.to_string()
    }
    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl OptionValue for usize {
    const IS_INDEX: bool = true;

    fn expected() -> String {
        "a whole number".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        f64::parse(value).filter(|x| *x >= 0.0 && x.fract() == 0.0).map(|x| x as usize)
    }
    fn show(&self) -> String {
        self.to_string()
    }
    fn numbers(&self) -> Vec<f64> {
        vec![*self as f64]
    }
}

impl OptionValue for bool {
    fn expected() -> String {
        "true or false".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        usize::parse(value).filter(|switch| *switch <= 1).map(|switch| switch == 1)
    }
    fn show(&self) -> String {
        self.to_string()
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    const HOLDS_INDICES: bool = T::HOLDS_INDICES;

    fn expected() -> String {
        T::expected()
    }
    fn parse(value: &Value) -> Option<Self> {
        T::parse(value).map(Some)
    }
    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(T::numbers).collect()
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    const HOLDS_INDICES: bool = T::IS_INDEX;

    fn expected() -> String {
        format!("a list, each entry {}", T::expected())
    }
    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Numbers(list) => list.iter().map(|&x| T::parse(&Value::Number(x))).collect(),
            single => T::parse(single).map(|entry| vec![entry]),
        }
    }
    fn show(&self) -> String {
        self.iter().map(T::show).collect::<Vec<_>>().join(", ")
    }
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(T::numbers).collect()
    }
}

/// Declares an enum whose variants are chosen by name, each as `Variant = "name"`.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::run::OptionValue for $name {
            fn expected() -> String {
                format!("one of {}", [$($text),+].join(", "))
            }

            fn parse(value: &$crate::run::Value) -> Option<Self> {
                match value {
                    $($crate::run::Value::Text(text) if text == $text => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn show(&self) -> String {
                match self {
                    $(Self::$variant => $text.into(),)+
                }
            }
        }
    };
}

pub(crate) use choice;
