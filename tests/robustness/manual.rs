//! The committed manual of options is the one that the source gives.

use std::fs;

use repsel::bags::{BagOptions, Nesting, Search, Steps};
use repsel::graph::GraphOptions;
use repsel::run::{OptionInfo, Options};
use repsel::select::{
    AssignOptions, DeduplicateOptions, SelectOptions, prototypes::PrototypeOptions,
};
use repsel::video::KeyframeOptions;

const PAGE: &str = "docs/options.md";
const OPENING: &str = "# Options

<!-- Generated from the source: REPSEL_UPDATE=1 cargo test --release --test robustness manual -->

Options have the same names and defaults in every language. Where the default is blank, the option
is unset or its value comes from the data, as its row says. Indices count as the language does.

Every verb also takes `threads`: the most threads to use, or 0 (the default) for one a core, or
`OMP_NUM_THREADS` if that is fewer.
";

fn section(title: &str, note: &str, options: Vec<OptionInfo>) -> String {
    let row = |OptionInfo { name, accepts, default, help }| {
        format!("| `{name}` | {accepts} | {default} | {} |\n", help.replace('|', "\\|"))
    };
    let rows: String = options.into_iter().map(row).collect();
    format!(
        "\n## {title}\n\n{note}\n\n| option | takes | default | meaning |\n|---|---|---|---|\n{rows}"
    )
}

#[test]
fn the_manual_matches_the_source() {
    let generated = [
        OPENING.into(),
        section("Representatives", "For selection and outlier scores.", SelectOptions::describe()),
        section("Prototypes", "For the typical samples.", PrototypeOptions::describe()),
        section("Deduplication", "For finding copies.", DeduplicateOptions::describe()),
        section("Assignment", "For the nearest of some given rows.", AssignOptions::describe()),
        section("Keyframes", "For a whole video or a summariser.", KeyframeOptions::describe()),
        section("Graphs", "For the similarity and dissimilarity graphs.", GraphOptions::describe()),
        section("Bag classifier", "For one fit.", BagOptions::describe()),
        section("Tuning", "These add to or replace the classifier's.", Search::describe()),
        section("Cross-validation", "This adds to those of tuning.", Nesting::describe()),
        section("Path", "These add to or replace the classifier's.", Steps::describe()),
    ]
    .concat();
    if std::env::var_os("REPSEL_UPDATE").is_some() {
        fs::write(PAGE, &generated).unwrap();
    }
    let is_current = fs::read_to_string(PAGE).unwrap() == generated;
    assert!(is_current, "{PAGE} is stale; run this test with REPSEL_UPDATE=1");
}
