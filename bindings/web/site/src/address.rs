//! What follows the `#` of a link. Its keys are the program's flags.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::*;
use everground::glam::DVec2;
use everground::rally::StageKey;
use everground::viewer::{Mode, Mount, ViewOptions, Viewer};
use everground::{Quality, Recipe};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::UrlSearchParams;

use crate::document::Document;
use crate::{json, thrown};

const KEYS: &str = "world seed saved shared plain recipe cell-size heights refine \
    at mode heading pitch altitude stage checkpoints hour quality";
/// The most bytes that a recipe in a link may unpack to.
const MAX_RECIPE: usize = 1 << 20;
/// As in the program.
const FIRST_STAGE: StageKey = StageKey { seed: 1, checkpoints: 8, near: None };

/// Which world it is.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WorldName {
    /// A preset, or a file that format version 2 stored. With `shared` it is only a title.
    name: String,
    seed: Option<String>,
    /// The id of a world in this browser.
    saved: Option<String>,
    /// A whole world.
    shared: Option<Document>,
    /// It is the preset without what this browser has made of it.
    is_plain: bool,
    /// For a height map: lines of its table.
    keys: String,
    /// Settings that win over the named world's.
    #[serde(skip)]
    recipe: Option<Recipe>,
    #[serde(skip)]
    cell_size: Option<f64>,
}

pub struct Address {
    pub world: WorldName,
    pub at: Option<DVec2>,
    pub mode: Mode,
    pub is_racing: bool,
    /// The place in the address changes all the time, so it has no say in this.
    pub stage: StageKey,
    pub view: ViewOptions,
    /// `None` follows the frame time.
    pub quality: Option<Quality>,
}

struct Pairs(UrlSearchParams);

impl Pairs {
    fn get<T>(&self, key: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parsed = |text: String| {
            parse(text.trim()).with_context(|| format!("`{key}` is `{text:.40}`, but must be {expected}"))
        };
        self.0.get(key).map(parsed).transpose()
    }

    fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        self.get(key, &expected, |text| text.parse().ok().filter(|number| range.contains(number)))
    }

    fn seed(&self, key: &str) -> Result<Option<u64>> {
        self.get(key, "a whole number from 0 to 2^64 - 1", |text| text.parse().ok())
    }

    fn recipe(&self, key: &str) -> Result<Option<Recipe>> {
        let text = self.get(key, "whole, as the site wrote it", unpack)?;
        text.map(|text| text.parse()).transpose().context("its recipe")
    }

    fn point(&self, key: &str) -> Result<Option<DVec2>> {
        self.get(key, "two numbers with a comma between them", |text| {
            let (x, z) = text.split_once(',')?;
            Some(DVec2::new(x.trim().parse().ok()?, z.trim().parse().ok()?)).filter(|point| point.is_finite())
        })
    }
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let pairs =
            Pairs(UrlSearchParams::new_with_str(text).map_err(|_| anyhow!("it is no list of keys and values"))?);
        let mut keys = pairs.0.keys().into_iter().filter_map(|key| key.ok()?.as_string());
        if let Some(key) = keys.find(|key| !KEYS.split(' ').any(|known| known == key)) {
            bail!("there is no key `{key:.40}`, only {}", KEYS.replace(' ', ", "));
        }
        let cell_size = pairs.number("cell-size", 1e-6..=1e6)?;
        let keys = [
            cell_size.map(|metres| format!("cell_size = {metres:?}\n")),
            pairs.point("heights")?.map(|heights| format!("heights = {:?}\n", heights.to_array())),
            pairs.number("refine", 1e-6..=1e6)?.map(|metres| format!("refine = {metres:?}\n")),
        ];
        let checkpoints = pairs.number("checkpoints", 1.0..=StageKey::MAX_CHECKPOINTS.into())?;
        let mode = pairs.get("mode", "drive, fly or rally", |text| {
            ["drive", "fly", "rally"].into_iter().find(|&own| own == text)
        })?;
        Ok(Self {
            world: WorldName {
                name: pairs.0.get("world").unwrap_or(Recipe::PRESETS[0].into()),
                seed: pairs.seed("seed")?.map(|seed| seed.to_string()),
                saved: pairs.0.get("saved"),
                shared: pairs.recipe("shared")?.as_ref().map(Document::of),
                is_plain: pairs.0.has("plain"),
                keys: keys.into_iter().flatten().collect(),
                recipe: pairs.recipe("recipe")?,
                cell_size,
            },
            at: pairs.point("at")?,
            mode: if mode == Some("fly") { Mode::Flying } else { Mode::Driving },
            is_racing: mode == Some("rally"),
            stage: StageKey {
                seed: pairs.seed("stage")?.unwrap_or(FIRST_STAGE.seed),
                checkpoints: checkpoints.map_or(FIRST_STAGE.checkpoints, |count| count as u32),
                near: None,
            },
            view: ViewOptions {
                heading: pairs.number("heading", -360.0..=360.0)?,
                pitch: pairs.number("pitch", -90.0..=90.0)?,
                altitude: pairs.number("altitude", 0.0..=1e6)?,
                hour: pairs.number("hour", 0.0..=24.0)?.unwrap_or(15.5),
                wireframe: false,
                level_colours: false,
                queries: false,
                fleet: 0,
                traffic: ViewOptions::LIGHT_TRAFFIC,
                camera: Mount::Chase,
            },
            quality: pairs.get("quality", "low, medium or high", |text| {
                Quality::ALL.iter().copied().find(|own| own.name() == text)
            })?,
        })
    }
}

#[wasm_bindgen(js_name = worldOf)]
pub fn world_of(address: &str) -> Result<String, JsError> {
    Ok(json(&Address::parse(address).map_err(thrown)?.world))
}

/// The settings that an address makes of its world's own, unless it leaves them as they are.
#[wasm_bindgen(js_name = settingsFor)]
pub fn settings_for(address: &str, own: &str) -> Result<Option<String>, JsError> {
    let WorldName { name, seed, recipe, cell_size, .. } = Address::parse(address).map_err(thrown)?.world;
    let own: Recipe = own.parse().map_err(thrown)?;
    // A preset's seed is a part of its name.
    let seed =
        seed.filter(|_| recipe.is_some() || Recipe::preset(&name, 0).is_err()).and_then(|seed| seed.parse().ok());
    let mut recipe = recipe.unwrap_or_else(|| own.clone());
    recipe.height_map = own.height_map.clone();
    recipe.seed = seed.unwrap_or(recipe.seed);
    recipe.cell_size = cell_size.filter(|_| own.height_map.is_none()).unwrap_or(recipe.cell_size);
    Ok((!recipe.has_settings_of(&own)).then(|| recipe.without_edits().to_string()))
}

/// The keys that lead back to what a viewer shows of its world.
pub fn view_of(viewer: &Viewer, quality: Option<Quality>) -> String {
    let play = &viewer.play;
    let view = play.viewpoint();
    let heading = view.heading.to_degrees().rem_euclid(360.0);
    let mode = match play.mode() {
        Mode::Flying => {
            let altitude = view.altitude(&viewer.world.terrain).clamp(0.0, 1e6);
            format!("fly&pitch={:.1}&altitude={altitude:.1}", view.pitch.to_degrees())
        }
        Mode::Driving if play.rally.next_checkpoint().is_some() => "rally".into(),
        Mode::Driving => "drive".into(),
    };
    let StageKey { seed, checkpoints, .. } = play.rally.key;
    let keys = [
        Some(format!("at={:.1},{:.1}&heading={heading:.1}", view.position.x, view.position.z)),
        Some(format!("mode={mode}&hour={:.2}", viewer.scene.hour)),
        (seed != FIRST_STAGE.seed).then(|| format!("stage={seed}")),
        (checkpoints != FIRST_STAGE.checkpoints).then(|| format!("checkpoints={checkpoints}")),
        quality.map(|quality| format!("quality={quality}")),
    ];
    keys.into_iter().flatten().collect::<Vec<_>>().join("&")
}

/// The keys that lead to a world with no edits and no map. It has a `world` only if it is a preset.
pub fn link_to(settings: &Recipe) -> Option<String> {
    let seed = settings.seed;
    let is_it = |name: &&&str| Recipe::preset(name, seed).is_ok_and(|preset| preset.has_settings_of(settings));
    Some(match Recipe::PRESETS.iter().find(is_it) {
        Some(name) => format!("world={name}&seed={seed}"),
        None => format!("shared={}&seed={seed}", packed(settings)?),
    })
}

/// The value of `shared` for a document that has no maps, unless it is too long to be unpacked.
#[wasm_bindgen]
pub fn pack(document: &str) -> Result<Option<String>, JsError> {
    Ok(packed(&Document::parse(document).map_err(thrown)?.0))
}

fn packed(recipe: &Recipe) -> Option<String> {
    // A recipe's names have no `#`, and a colour has no space after it, so this finds only comments.
    let text = recipe.to_string();
    let lines: Vec<_> = text.lines().filter_map(|line| line.split("# ").next()).map(str::trim_end).collect();
    let text = Some(lines.join("\n")).filter(|text| text.len() < MAX_RECIPE);
    text.map(|text| BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 9)))
}

fn unpack(text: &str) -> Option<String> {
    let packed = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
    String::from_utf8(miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&packed, MAX_RECIPE).ok()?).ok()
}
