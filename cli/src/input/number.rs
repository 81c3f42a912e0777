//! Numbers as they are written in the cells of a table.

use std::sync::LazyLock;

use regex::Regex;

/// The character before a number's fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is meant as a number, even in a form that [`parse`] refuses, such as `12%`.
pub fn is_numeric(cell: &str) -> bool {
    static DECORATED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^'?[-+−–(\p{Sc}\s]*(.*?)[-)%\p{Sc}\s]*$"));
    let is_number =
        |text| [Decimal::Point, Decimal::Comma].iter().any(|&d| parse(text, d).is_some());
    is_number(cell)
        || DECORATED
            .captures(cell)
            .and_then(|parts| parts.get(1))
            .is_some_and(|digits| is_number(digits.as_str()))
}

/// Reads a number whose digits may be in groups of three.
pub fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[-+]?[1-9][0-9]{0,2}([,'’\s][0-9]{3})+(\.[0-9]*)?$"));
    if decimal == Decimal::Point
        && let Ok(number) = cell.parse()
    {
        return Some(number);
    }
    let standard = |c| match (c, decimal) {
        (',', Decimal::Comma) => '.',
        ('.', Decimal::Comma) => ',',
        ('−', _) => '-',
        _ => c,
    };
    let mut text: String = cell.chars().map(standard).collect();
    if text.parse::<f64>().is_err() && GROUPED.is_match(&text) {
        text.retain(|c| c.is_ascii_digit() || "+-.".contains(c));
    }
    text.parse().ok()
}

/// The mark that most of these cells need. `None` if each reads both ways, as `12` and `1,234` do.
pub fn infer_decimal<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let (mut points, mut commas) = (0, 0);
    for cell in cells {
        match (parse(cell, Decimal::Point), parse(cell, Decimal::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) => commas += 1,
            _ => {}
        }
    }
    (points + commas > 0).then_some(if commas > points { Decimal::Comma } else { Decimal::Point })
}

/// Reads a feature, or says what is wrong with it.
pub fn feature(cell: &str, decimal: Option<Decimal>) -> Result<f64, String> {
    let is_ambiguous = |number| {
        cell.contains([',', '.'])
            && parse(cell, Decimal::Comma).is_some_and(|other| other != number)
    };
    match parse(cell, decimal.unwrap_or(Decimal::Point)) {
        Some(number) if decimal.is_none() && is_ambiguous(number) => {
            Err(format!("the mark in '{cell}' may be for decimals or thousands; give --decimal"))
        }
        Some(number) if number.is_finite() => Ok(number),
        _ if is_missing(cell) => {
            Err("the value is missing; fill it in, or --ignore the column".into())
        }
        _ => {
            let mark = if decimal == Some(Decimal::Comma) { "comma" } else { "point" };
            Err(format!(
                "'{cell}' is not a plain, finite number with a decimal {mark}; correct it, or \
                 --ignore the column"
            ))
        }
    }
}
