//! Scores and amounts, as people and spreadsheets write them. An error completes "the value …".

use aiq_evidence::{Digest, Method};

const NOTHING: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"];
const FULL: [&str; 4] = ["true", "pass", "passed", "yes"];
const ZERO: [&str; 4] = ["false", "fail", "failed", "no"];

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// A number whose only mark, point or comma, is the decimal one.
fn decimal(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok().filter(|number: &f64| number.is_finite())
}

pub fn score(text: &str) -> Result<Option<f64>, &'static str> {
    let ratio = || text.split_once('/').and_then(|(part, whole)| Some(decimal(part)? / decimal(whole)?));
    let score = match text {
        "0" => 0.0,
        "1" => 1.0,
        _ if is_among(text, &NOTHING) => return Ok(None),
        _ if is_among(text, &FULL) => 1.0,
        _ if is_among(text, &ZERO) => 0.0,
        _ => decimal(text)
            .or_else(|| decimal(&format!("{}e-2", text.strip_suffix('%')?.trim_end())))
            .or_else(ratio)
            .ok_or("is not a number, true/false or pass/fail")?,
    };
    if !(0.0..=1.0).contains(&score) {
        return Err("is outside 0–1; write a percentage as 75% or 0.75");
    }
    Ok(Some(score.abs()))
}

/// Any label names a repeat. Numbers name the same one however they are spelled.
pub fn repeat(text: &str) -> u32 {
    if text.is_empty() {
        return 1;
    }
    let whole = decimal(text).filter(|number| f64::from(*number as u32) == *number);
    whole.map_or_else(
        || Digest::of(text).as_bytes()[..4].iter().fold(0, |n, &byte| n << 8 | u32::from(byte)),
        |n| n as u32,
    )
}

/// What a lone point before three digits means in a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Decimal,
    /// Spreadsheets that separate columns with semicolons group thousands with points.
    Thousands,
}

/// Tokens or milliseconds.
pub fn count(text: &str, point: Point) -> Result<Option<u64>, &'static str> {
    if is_among(text, &NOTHING) {
        return Ok(None);
    }
    let ungrouped = |mark: char| {
        let decimal_mark = if mark == ',' { '.' } else { ',' };
        let (first, rest) = text.split(decimal_mark).next()?.split_once(mark)?;
        let lone_point = mark == '.' && point == Point::Decimal && rest.len() + first.len() + 1 == text.len();
        let grouped =
            first.len() <= 3 && !first.starts_with('0') && rest.split(mark).all(|group| group.len() == 3);
        decimal(&text.replace(mark, "")).filter(|_| grouped && !(lone_point && rest.len() == 3))
    };
    let number = [',', '.'].into_iter().find_map(ungrouped);
    let number = number.or_else(|| decimal(&text.replace([' ', '\'', '\u{a0}', '\u{202f}'], "")));
    number.filter(|number| *number >= 0.0).map(|number| Some(number.round() as u64)).ok_or("is not a count")
}

/// US dollars, in billionths.
pub fn dollars(text: &str) -> Result<Option<u64>, &'static str> {
    if is_among(text, &NOTHING) {
        return Ok(None);
    }
    let dollars = decimal(text.trim_matches('$')).filter(|dollars| *dollars >= 0.0);
    dollars.map(|dollars| Some((dollars * 1e9).round() as u64)).ok_or("is not an amount in dollars")
}

pub fn spell_method(method: Method) -> String {
    let Method { corpus, task_scorer, aggregate_scorer, measurement } = method;
    format!("{corpus}/{task_scorer}/{aggregate_scorer}/{measurement}")
}

pub fn method(text: &str) -> Option<Method> {
    let [corpus, task, aggregate, measurement] = text.split('/').collect::<Vec<_>>()[..] else { return None };
    Some(Method {
        corpus: corpus.parse().ok()?,
        task_scorer: task.parse().ok()?,
        aggregate_scorer: aggregate.parse().ok()?,
        measurement: measurement.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_with_any_grouping() {
        let read = |text, point| count(text, point).unwrap().unwrap();
        for text in
            ["1234567", "1,234,567", "1.234.567", "1 234 567", "1,234,567.2", "1.234.567,2", "1.234567e6"]
        {
            assert_eq!(
                (read(text, Point::Decimal), read(text, Point::Thousands)),
                (1_234_567, 1_234_567),
                "{text}"
            );
        }
        assert_eq!((read("61.000", Point::Decimal), read("61.000", Point::Thousands)), (61, 61_000));
        assert_eq!((read("61,000", Point::Decimal), read("61,5", Point::Thousands)), (61_000, 62));
        assert!(count("-3", Point::Decimal).is_err() && count("3 s", Point::Decimal).is_err());
    }
}
