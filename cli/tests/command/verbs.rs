//! The verbs on tables give the library's answers, under its options.

use std::process::Stdio;

use repsel::run::{OptionInfo, Options};
use repsel::{
    DeduplicateOptions, Matrix, PrototypeOptions, Run, SelectOptions, prototypes, select,
};
use serde_json::json;

use crate::{COLS, ROWS, Scratch, clean_csv, list, values};

fn table() -> Scratch {
    Scratch::new().with("x.csv", clean_csv())
}

/// The clean table with one more column.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> Scratch {
    let cells = [name.to_owned()].into_iter().chain((0..ROWS).map(cell));
    let text = clean_csv();
    let lines = text.lines().zip(cells).map(|(line, cell)| format!("{line},{cell}\n"));
    Scratch::new().with("x.csv", lines.collect::<String>())
}

#[test]
fn select_is_the_librarys() {
    let values = values();
    let x = Matrix::from_rows(&values, ROWS, COLS).unwrap();
    let options = SelectOptions {
        standardize: true,
        center: false,
        n_similar: Some(4),
        include: vec![7, 2],
        ..Default::default()
    };
    let expected = select(x, Some(4), &options, &Run::new()).unwrap();
    let line = "select --standardize x.csv -k 4 --center false --n-similar 4 --include 7,2";
    let found = table().json(line);
    assert_eq!(found["indices"], json!(expected.indices));
    assert_eq!(found["assignments"], json!(expected.assignments));
    assert_eq!(found["converged"], true);
    assert!((found["explained"][0].as_f64().unwrap() - expected.explained[0]).abs() < 1e-12);
}

#[test]
fn prototypes_print_their_rows() {
    let values = values();
    let x = Matrix::from_rows(&values, ROWS, COLS).unwrap();
    let picks = prototypes(x, 3, None, &Default::default(), &Run::new()).unwrap().indices;
    let line = |&row: &usize| {
        let x = &values[row * COLS..];
        format!("{row},10,\"n{row}\",{},{},{}\n", x[0], x[1], x[2])
    };
    let expected =
        "index,weight,name,a,b,c\n".to_owned() + &picks.iter().map(line).collect::<String>();
    assert_eq!(table().stdout("prototypes x.csv -k 3"), expected);
}

#[test]
fn labels_come_from_a_column_or_a_file_and_sort_by_value() {
    let label = |row: usize| if row < 3 { "" } else { ["10", "9", "-1"][row % 3] }.to_owned();
    let lines: String = (0..ROWS).map(|row| label(row) + "\n").collect();
    let scratch = with_column("kind", label).with("kinds.txt", lines);
    let found = scratch.json("prototypes x.csv --labels kind --per-class 3,2,1");
    let picks: Vec<usize> = list(&found["indices"]);
    let per_cluster =
        [0, 1, 2].map(|cluster| picks.iter().filter(|&row| row % 3 == cluster).count());
    assert_eq!(per_cluster, [1, 2, 3]);
    assert_eq!(
        scratch.json("prototypes x.csv --ignore kind --labels kinds.txt --per-class 3,2,1"),
        found
    );
}

#[test]
fn weights_are_not_a_feature() {
    let scratch = with_column("weight", |_| "2".into());
    let (weighted, plain) = ("prototypes x.csv -k 3 --weights weight", "prototypes x.csv -k 3");
    assert_eq!(scratch.json(weighted)["weights"], json!([20.0, 20.0, 20.0]));
    assert_eq!(scratch.json(weighted)["indices"], table().json(plain)["indices"]);
    assert!(scratch.stdout(weighted).starts_with("index,repsel_weight,name,a,b,c,weight\n"));
}

#[test]
fn examples_may_be_a_file_with_its_columns_in_another_order() {
    let scratch = table().with("like.csv", "c,a,b\n0.5,13.5,0.5\n");
    let picks: Vec<usize> = list(&scratch.json("prototypes x.csv -k 3 --like like.csv")["indices"]);
    assert!(picks.len() == 3 && picks.iter().all(|row| row % 3 == 0), "{picks:?}");
}

#[test]
fn one_result_feeds_the_next_call() {
    let scratch = table();
    let (first, kept) =
        (scratch.stdout("prototypes x.csv -k 2"), scratch.stdout("deduplicate x.csv"));
    let scratch = scratch.with("first.csv", first).with("kept.csv", kept);
    let more: Vec<usize> =
        list(&scratch.json("prototypes x.csv -k 4 --include first.csv")["indices"]);
    assert_eq!(more[..2], list::<usize>(&scratch.json("prototypes x.csv -k 2")["indices"]));
    assert_eq!(
        scratch.json("select kept.csv -k 3")["objective"],
        scratch.json("select x.csv -k 3")["objective"]
    );
}

#[test]
fn deduplicate_names_keepers_and_matches() {
    let scratch = Scratch::new()
        .with("x.csv", "id,x\n1,0\n2,0.6\n3,1.2\n4,9\n")
        .with("old.csv", "x\n5\n9.5\n");
    assert_eq!(
        scratch.stdout("deduplicate x.csv --radius 1"),
        "index,id,x\n0,\"1\",0\n2,\"3\",1.2\n3,\"4\",9\n"
    );
    let found = scratch.json("deduplicate x.csv --radius 1 --reference old.csv");
    assert_eq!(found["assignments"], json!([0, 0, 1, null]));
    assert_eq!(found["matches"], json!([null, null, null, 1]));
}

#[test]
fn text_stays_text() {
    let text = "=note,code,x\n=1+2,007,1\n\"a \"\"b\"\", c\",-1,2\n@x,010,3\n";
    let expected = "index,\"'=note\",code,x\n0,\"'=1+2\",\"007\",1\n1,\"a \"\"b\"\", c\",\"-1\",2\n\
        2,\"'@x\",\"010\",3\n";
    assert_eq!(Scratch::new().with("x.csv", text).stdout("deduplicate x.csv"), expected);
}

#[test]
fn help_has_every_option_that_text_can_give() {
    let verbs: [(&str, Vec<OptionInfo>); 3] = [
        ("select", SelectOptions::describe()),
        ("prototypes", PrototypeOptions::describe()),
        ("deduplicate", DeduplicateOptions::describe()),
    ];
    for (verb, options) in verbs {
        let help = Scratch::new().stdout(&format!("{verb} --help"));
        for OptionInfo { name, .. } in options {
            let is_offered = help.contains(&format!("--{}", name.replace('_', "-")));
            assert_eq!(is_offered, !name.ends_with("similarity"), "{verb} --{name}");
        }
    }
}

#[test]
fn failures_set_the_status() {
    let scratch = table();
    scratch.fails("select absent.csv", 1, "absent.csv");
    scratch.fails("select x.csv -k 31", 1, "k is 31");
    scratch.fails("select x.csv --alpah 3", 2, "--alpha");
    scratch.fails("select x.csv --alpha -3", 2, "option 'alpha' must be above 0");
    scratch.fails("select x.csv --metric cos", 2, "one of euclidean, cosine");
    scratch.fails(
        "select x.csv --weights w",
        1,
        "'w' is not a list of numbers, a column or a file",
    );
    scratch.fails("select x.csv --ignore d", 1, "no column 'd'");
    scratch.fails("prototypes x.csv", 2, "-k");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = table();
    let mut command = scratch.command(&["deduplicate", "x.csv", "--quiet"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
