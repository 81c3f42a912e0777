//! What must hold of any options given by name. The seeded test and `tests/fuzz` both ask it.

use std::fmt::Debug;

use repsel::bags::{PathOptions, ValidationOptions};
use repsel::graph::GraphOptions;
use repsel::run::{ErrorKind, OptionInfo, Options, Value};
use repsel::select::{SelectOptions, prototypes::PrototypeOptions};
use repsel::video::KeyframeOptions;

/// A verb's list of options, and whether it accepts some settings.
type Verb = (fn() -> Vec<OptionInfo>, fn(&[(&str, Value)]) -> bool);

pub const VERBS: [Verb; 6] = [
    verb::<SelectOptions>(),
    verb::<PrototypeOptions>(),
    verb::<KeyframeOptions>(),
    verb::<GraphOptions>(),
    verb::<PathOptions>(),
    verb::<ValidationOptions>(),
];

const fn verb<O: Options + Debug>() -> Verb {
    (O::describe, accepts::<O>)
}

/// Each setting in turn is accepted and finite, or is refused by its name.
fn accepts<O: Options + Debug>(settings: &[(&str, Value)]) -> bool {
    let mut options = O::default();
    for (name, value) in settings {
        if let Err(error) = options.set(name, value).and_then(|()| options.validate()) {
            assert_eq!(error.kind(), ErrorKind::InvalidOption, "{settings:?}");
            assert!(error.message(1).contains(&format!("'{name}'")), "{settings:?}: {error}");
            return false;
        }
    }
    let shown = format!("{options:?}");
    assert!(!shown.contains("NaN") && !shown.contains("inf"), "{settings:?}: {shown}");
    true
}
