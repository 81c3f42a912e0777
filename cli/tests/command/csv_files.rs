//! A table as people save it reads as the clean one does, or the message names the line and cause.

use crate::{Scratch, clean_csv};

/// The features of every row, as the command reads them.
#[track_caller]
fn features(content: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    let printed =
        Scratch::new().with("x.csv", content).stdout(&format!("deduplicate x.csv{flags}"));
    let numbers = |line: &str| {
        line.split(',').filter(|cell| !cell.contains('"')).collect::<Vec<_>>().join(",")
    };
    printed.lines().skip(1).map(numbers).collect()
}

#[test]
fn saved_forms_read_alike() {
    let clean = clean_csv();
    let (header, body) = clean.split_once('\n').unwrap();
    let european = |text: &str| text.replace(',', ";").replace('.', ",");
    let numbered: String = body.lines().map(|line| format!("{}\n", &line[1..])).collect();
    let bare: String =
        body.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("semicolons", clean.replace(',', ";").into()),
        ("pipes", clean.replace(',', "|").into()),
        ("spaces", clean.replace(',', "   ").into()),
        ("padded", clean.replace(',', " , ").into()),
        ("decimal commas", european(&clean).into()),
        ("decimal commas, no header", european(body).into()),
        ("decimal commas, numbers alone", european(&bare).into()),
        ("byte-order mark", format!("\u{feff}{bare}").into()),
        ("UTF-16", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        (
            "Windows-1252",
            clean.bytes().map(|byte| if byte == b'n' { 0xf1 } else { byte }).collect(),
        ),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("CR", clean.replace('\n', "\r").into()),
        ("empty rows", clean.replace("\nn1", "\n\n,,,\nn1").into()),
        ("trailing separators", clean.replace('\n', ",\n").into()),
        ("title", format!("Survey, spring\n\n{clean}").into()),
        ("padded title", format!("Survey,,,\nYear:,2024,,\n,,,\n{clean}").into()),
        ("two headers", format!("Details,Values,,\n{clean}").into()),
        ("comment", format!("# made by a script\n{bare}").into()),
        ("no header", body.into()),
        ("numbered ids", format!("photo_id,a,b,c\n{numbered}").into()),
        ("pandas", format!(",0,1,2\n{numbered}").into()),
        ("pandas, no index", format!("0,1,2\n{bare}").into()),
        ("years", format!("country,2019,2020,2021\n{body}").replace("country", "id").into()),
        ("R", format!("{}\n{numbered}", header.trim_start_matches("name,")).into()),
        ("minus sign", clean.replace('-', "−").into()),
    ];
    let expected = features(&clean, "");
    assert_eq!(expected.len(), crate::ROWS);
    for (name, content) in forms {
        println!("{name}");
        assert_eq!(features(content, ""), expected, "{name}");
    }
}

#[test]
fn a_header_may_be_a_comment() {
    let text = "# a b\n1.5 2\n3.5 7\n4.5 1\n5 2\n6 1\n7 2\n8 1\n";
    for text in [text.to_owned(), text.replace(' ', ",").replace("#,", "# ")] {
        assert_eq!(features(text, " --ignore a")[..2], ["0,2", "1,7"]);
    }
}

#[test]
fn digits_may_be_grouped() {
    assert_eq!(features("a,b\n\"1,234.5\",2\n\"2,000\",3\n", ""), ["0,1234.5,2", "1,2000,3"]);
    assert_eq!(features("a;b\n1.234,5;2\n2.000;3\n", ""), ["0,1234.5,2", "1,2000,3"]);
}

#[test]
fn decimal_commas_may_outnumber_the_delimiters() {
    let text = "-1,3204;-0,6615;0,935\n2,0024;0,1885;-0,6332\n-1,0911;-1,2777;0,6304\n";
    assert_eq!(features(text, "")[1], "1,2.0024,0.1885,-0.6332");
}

#[test]
fn ids_labels_and_dates_are_features_only_if_named() {
    let text = "userId,x,Label,date,zip\n7,0.5,1,45352,01234\n8,1.5,0,45353,98765\n";
    assert_eq!(features(text, ""), ["0,0.5", "1,1.5"]);
    assert_eq!(features(text, " --features x,date"), ["0,0.5,45352", "1,1.5,45353"]);
}

#[test]
fn flags_settle_what_is_ambiguous() {
    let (commas, years) = ("a;b\n1,234;2\n2,500;3\n", "land,2019,2020,2021\nA,5,3,8\nB,1,9,4\n");
    Scratch::new().with("x.csv", commas).fails("select x.csv", 1, "line 2: column 'a': the mark");
    Scratch::new().with("x.csv", "a;b\n7;2\n1.234;3\n").fails("select x.csv", 1, "give --decimal");
    Scratch::new().with("x.csv", "a\n1,5\n2,5\n3,5\n").fails("select x.csv", 1, "2 cells, not 1");
    assert_eq!(features(commas, " --decimal comma"), ["0,1.234,2", "1,2.5,3"]);
    assert_eq!(features(commas, " --decimal point"), ["0,1234,2", "1,2500,3"]);
    Scratch::new().with("x.csv", years).fails("select x.csv", 1, "line 1 may be a sample");
    assert_eq!(features(years, " --header").len(), 2);
    assert_eq!(features(years, " --no-header").len(), 3);
}

#[test]
fn faults_name_their_line() {
    let cases = [
        ("x,1,,3", "line 33: column 'b': the value is missing"),
        ("x,1,NA,3", "line 33: column 'b': the value is missing"),
        ("x,1,2", "line 33: it has only 3 of 4 cells"),
        ("x,1,2.o,3", "line 33: column 'b': '2.o' is not"),
        ("x,1,inf,3", "line 33: column 'b': 'inf' is not"),
        ("x,y,1,2,3", "line 33: it has 5 cells, not 4"),
        ("\"x,1,2,3\ny,4,5,6", "line 33: a quote is never closed"),
        ("Total,1,2,3", "line 33: this is a total"),
    ];
    for (last, message) in cases {
        let text = format!("{}\n{last}\n", clean_csv()).replace('\n', "\r\n");
        Scratch::new().with("x.csv", text).fails("select x.csv", 1, message);
    }
}

#[test]
fn numbers_in_another_form_are_not_dropped_as_text() {
    let scratch = Scratch::new().with("x.csv", "a,share\n1,12%\n2,15%\n");
    scratch.fails("select x.csv", 1, "line 2: column 'share': '12%' is not");
    assert_eq!(
        scratch.stdout("deduplicate x.csv --ignore share").lines().nth(1),
        Some("0,1,\"12%\"")
    );
}

#[test]
fn files_without_samples_say_so() {
    for (content, message) in [
        ("", "it is empty"),
        ("a,b\nx,y\n", "no column holds features"),
        ("PK\x03\x04", "zip archive"),
        ("\0\x01", "not text"),
    ] {
        Scratch::new().with("x.csv", content).fails("select x.csv", 1, message);
    }
}
