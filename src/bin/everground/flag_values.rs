//! Parsers for the values of flags.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use everground::glam::{DVec2, UVec2};
use everground::{MapUnit, NoData};

pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&choice| name(choice))).map(move |text| {
        *all.iter().find(|&&choice| name(choice).eq_ignore_ascii_case(&text)).expect("clap has checked it")
    })
}

pub fn number(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

pub fn seed(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("expected a whole number from 0 to {}", u64::MAX))
}

pub fn point(text: &str) -> Result<DVec2, String> {
    let parse = |(x, z): (&str, &str)| Some(DVec2::new(x.trim().parse().ok()?, z.trim().parse().ok()?));
    let point = text.split_once(',').and_then(parse).filter(|point| point.is_finite());
    point.ok_or_else(|| "expected two numbers with a comma between, such as 1500,-2e6".into())
}

pub fn one_or_two(text: &str) -> Result<DVec2, String> {
    text.trim().parse().map(DVec2::splat).or_else(|_| point(text))
}

pub fn size(longest: u32) -> impl Fn(&str) -> Result<UVec2, String> + Clone {
    move |text| {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=longest).contains(side));
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let size = side(width).zip(side(height)).map(UVec2::from);
        size.ok_or_else(|| format!("expected a size such as 1280x720, each side from 1 to {longest}"))
    }
}

pub fn unit(text: &str) -> Result<MapUnit, String> {
    let names = || MapUnit::ALL.iter().map(|unit| unit.name()).collect::<Vec<_>>().join(", ");
    MapUnit::named(text).ok_or_else(|| format!("expected one of {}", names()))
}

pub fn no_data(text: &str) -> Result<NoData, String> {
    match text.trim().to_lowercase().as_str() {
        "none" | "off" => Ok(NoData::Off),
        text => text.parse().map(NoData::Value).map_err(|_| "expected a number, or none".into()),
    }
}
