use fearless_simd::{Level, Simd};
use glam::{DVec2, I64Vec2};

use super::noise::{MAX_CURVATURE, MAX_SLOPE, MAX_VALUE, SCALE, gradient_noise};
use super::scalar::Scalar;
use super::vertex::{Vertex, plain_height};
use super::*;
use crate::grid::{CORNERS, Cells, ENDLESS_CELLS, Grid, Spot};
use crate::random::Random;
use crate::recipe::{Layer, Rivers, Roads};
use crate::settings::{Settings, Value};
use crate::source::{ChordErrors, GridSlice, Layered, Source};

/// Every SIMD level that this CPU has.
pub fn simd_levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [best.as_avx2().map(Simd::level), best.as_sse4_2().map(Simd::level)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [None];
    lower.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

/// Up to six layers of any kind, each setting within a factor of four of its default. Some have biomes, and some rivers too.
fn random_recipe(seed: u64) -> Recipe {
    let random = &mut Random::new(seed);
    let mut recipe = Recipe { seed, cell_size: [0.25, 1.0, 7.0][seed as usize % 3], ..Recipe::default() };
    if seed % 5 < 2 {
        let continent = Recipe::preset("continent", seed).unwrap();
        recipe.climates = continent.climates;
        recipe.biomes = continent.biomes;
        recipe.biomes.retain(|biome| biome.elevation.is_none());
        recipe.climates.iter_mut().for_each(|climate| climate.wavelength = 300.0);
    }
    if seed.is_multiple_of(5) {
        recipe.rivers = Some(Rivers { spacing: 7000.0, ..Rivers::default() });
        recipe.roads = Some(Roads::default());
        recipe.surface.sea_level = Some(random.between(-99.0, 99.0));
    }
    for _ in 0..1 + seed % 6 {
        let mut layer = Layer::of_kind(Layer::KINDS[random.bits() as usize % Layer::KINDS.len()]).unwrap();
        for field in layer.fields() {
            let range = field.about.range.unwrap_or(0.0..=0.0);
            let size = range.end().min(300.0) / 10.0;
            match field.value {
                Value::Number(number) => {
                    *number =
                        ((*number).max(0.2) * random.between(-2.0, 2.0).exp2()).clamp(*range.start(), *range.end());
                }
                Value::Count(count) => *count = 1 + random.bits() as u32 % 7,
                Value::Flag(flag) => *flag = random.bits().is_multiple_of(2),
                Value::Ramp(ends) if field.about.name == "valley" => {
                    *ends = (seed.is_multiple_of(5) && random.bits().is_multiple_of(2))
                        .then(|| [random.between(0.0, 900.0), 500.0]);
                }
                Value::Ramp(ends) if random.bits().is_multiple_of(3) => {
                    let start = random.between(-size, size);
                    *ends = Some([start, start - random.between(0.02, 2.0 * size).copysign(start)]);
                }
                Value::Points(points) => {
                    *points = (-2..3).map(|k| [k as f64 * 60.0, random.between(-90.0, 90.0)]).collect()
                }
                Value::Choice(choice) => choice.choose(choice.names()[random.bits() as usize % choice.names().len()]),
                Value::Names(biomes) if seed % 5 < 2 && random.bits().is_multiple_of(2) => {
                    biomes.push(["woods", "alps", "dunes"][random.bits() as usize % 3].into());
                }
                _ => {}
            }
        }
        if let Layer::Course(course) = &mut layer {
            course.tile_size = 4.0 * (course.platform + course.border);
            course.obstacles = Vec::new();
        }
        recipe.layers.push(layer);
    }
    if recipe.layers.iter().filter_map(Layer::gate).any(|gate| gate.mask.is_some()) {
        recipe.layers.insert(0, Layer::Mask(Default::default()));
    }
    recipe.check().unwrap();
    recipe
}

pub fn recipes() -> impl Iterator<Item = Recipe> {
    let rotated = "version = 1\n[[layer]]\nkind = 'noise'\noctaves = 9".parse().unwrap();
    Recipe::PRESETS
        .iter()
        .map(|name| Recipe::preset(name, 5).unwrap())
        .chain([rotated])
        .chain((0..150).map(random_recipe))
}

fn scalar_height(kernel: &Kernel, vertex: I64Vec2) -> f32 {
    match &kernel.plain {
        Some(octaves) => plain_height(&octaves.list, vertex),
        None => kernel.program.heights(&Vertex(vertex), None, None)[0].0,
    }
}

#[test]
fn every_path_on_every_simd_level_agrees_with_the_scalar_version() {
    let places = [I64Vec2::new(-9, -30), I64Vec2::new(70_001, -5), I64Vec2::new(-ENDLESS_CELLS, ENDLESS_CELLS - 9999)];
    for (recipe, first) in recipes().flat_map(|recipe| places.map(|first| (recipe.clone(), first))) {
        let mut kernel = Kernel::new(&recipe);
        let (columns, rows) = (19, if kernel.plain.is_some() { 70 } else { 9 });
        let step = 1 + first.x.rem_euclid(3) * 11;
        let vertices: Vec<_> =
            (0..columns * rows).map(|k| first + I64Vec2::new(k % columns, k / columns) * step).collect();
        let bits = |heights: &[f32]| heights.iter().map(|height| height.to_bits()).collect::<Vec<_>>();
        let expected: Vec<_> = vertices.iter().map(|&vertex| scalar_height(&kernel, vertex)).collect();
        for level in simd_levels() {
            kernel.level = level;
            let mut out = vec![f32::NAN; vertices.len()];
            kernel.vertices(&vertices, &mut out);
            assert_eq!(bits(&out), bits(&expected), "batch on {level:?}:\n{recipe}");
            out.fill(f32::NAN);
            kernel.fill(GridSlice::new(first, step, columns as usize, &mut out));
            assert_eq!(bits(&out), bits(&expected), "grid on {level:?}:\n{recipe}");
            for &cell in &vertices[..8] {
                let expected = CORNERS.map(|corner| scalar_height(&kernel, cell + corner));
                assert_eq!(bits(&kernel.corners(cell, None)), bits(&expected), "cell on {level:?}:\n{recipe}");
            }
        }
    }
}

#[test]
fn every_path_agrees_where_rivers_and_roads_meet() {
    let recipe = Recipe::preset("continent", 5).unwrap();
    let mut kernel = Kernel::new(&recipe);
    let geography = kernel.program.geography.clone().unwrap();
    let random = &mut Random::new(16);
    let vertices: Vec<_> =
        (0..200_000).map(|_| I64Vec2::new(random.bits() as i64 >> 46, random.bits() as i64 >> 46)).collect();
    let is_near = |survey: &Survey| survey.shore < Survey::NOWHERE.shore || survey.road < Survey::NOWHERE.road;
    let near = vertices.iter().zip(geography.survey_vertices(&vertices)).filter(|(_, survey)| is_near(survey));
    let vertices: Vec<_> = near.flat_map(|(&vertex, _)| [vertex, vertex + 40]).collect();
    let expected: Vec<_> = vertices.iter().map(|&vertex| scalar_height(&kernel, vertex)).collect();
    assert!(vertices.len() > 5000);
    for level in simd_levels() {
        let mut honeycomb = geography.honeycomb().unwrap().clone();
        honeycomb.set_level(level);
        kernel.level = level;
        kernel.program.geography =
            Geography::around(Some(crate::source::Network::Honeycomb(honeycomb.into())), &recipe).map(Into::into);
        let mut out = vec![f32::NAN; vertices.len()];
        kernel.vertices(&vertices, &mut out);
        assert!(
            out == expected && vertices.iter().zip(out).all(|(&cell, height)| kernel.corners(cell, None)[0] == height)
        );
    }
}

#[test]
fn points_on_every_simd_level_agree_with_the_scalar_version() {
    let random = &mut Random::new(13);
    for (recipe, reach) in
        recipes().flat_map(|recipe| [1.0, 5.0, 30.0, 1e11 * recipe.cell_size].map(|reach| (recipe.clone(), reach)))
    {
        let mut kernel = Kernel::new(&recipe);
        let grid = Grid::endless(recipe.cell_size);
        let points: Vec<_> =
            (0..85).map(|_| DVec2::new(random.between(-reach, reach), random.between(-reach, reach))).collect();
        let scalar = |&point| {
            let Spot { id, fraction } = grid.locate(point).unwrap();
            id.half.interpolate(id.vertices().map(|vertex| scalar_height(&kernel, vertex)), fraction)
        };
        let expected: Vec<_> = points.iter().map(scalar).collect();
        for level in simd_levels() {
            kernel.level = level;
            let mut out: Vec<_> = points.iter().map(|point| kernel.height(&grid, point.x, point.y)).collect();
            assert_eq!(out, expected, "singly on {level:?}:\n{recipe}");
            out.fill(f64::NAN);
            if kernel.try_heights(&grid, &points, &mut out) {
                assert_eq!(out, expected, "in a batch on {level:?}:\n{recipe}");
            }
        }
    }
}

#[test]
fn a_line_through_vertices_has_their_heights() {
    let base = I64Vec2::new(-(1 << 39), 77);
    let start = I64Vec2::new(-5, 9);
    let step = I64Vec2::new(3, -41);
    for recipe in recipes() {
        let mut kernel = Kernel::new(&recipe);
        let expected = std::array::from_fn(|k| scalar_height(&kernel, base + start + step * k as i64));
        for level in simd_levels() {
            kernel.level = level;
            assert_eq!(kernel.along_line(base, start.as_dvec2(), step.as_dvec2()), expected, "{level:?}:\n{recipe}");
        }
    }
}

/// A ray would pass through the ground if this failed.
#[test]
fn the_ground_stays_within_the_chord_errors_of_its_envelopes() {
    let random = &mut Random::new(14);
    for (recipe, stride) in recipes().flat_map(|recipe| [0, 1, 4, 9, 14, 23].map(|stride| (recipe.clone(), stride))) {
        let source = Layered::new(&recipe);
        let start = DVec2::new(random.between(-1e5, 1e5), random.between(-1e5, 1e5));
        let step = DVec2::from_angle(random.between(0.0, 7.0)) * ChordErrors::length(stride);
        for (side, sign) in [(Side::Above, 1.0), (Side::Below, -1.0)] {
            let envelope = source.envelopes.on(side);
            let ends = envelope.kernel.along_line(I64Vec2::ZERO, start, step).map(f64::from);
            for along in (0..150).map(|k| f64::from(k) / 10.0) {
                let point = (start + step * along) * recipe.cell_size;
                let [from, to] = [0, 1].map(|k| ends[along as usize + k]);
                let past = sign * (source.height(point.x, point.y) - (from + (to - from) * along.fract()));
                assert!(past <= envelope.chord_errors.get(stride), "stride {stride}:\n{recipe}");
            }
        }
    }
}

#[test]
fn the_plain_shortcut_equals_the_general_path() {
    let kernel = Kernel::new(&Recipe::preset("fbm", 1).unwrap());
    for vertex in (0..500).map(|k| I64Vec2::new(k * 37, k * k)) {
        assert_eq!(scalar_height(&kernel, vertex), kernel.program.heights(&Vertex(vertex), None, None)[0].0);
    }
}

#[test]
fn bounds_hold_for_the_worst_gradients() {
    let fade = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    // What each of the eight gradient components, at its largest, adds to the noise.
    let basis = |u: f64, v: f64| {
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(cu, cv): (f64, f64)| {
            let weight = 2.0 * (1.0 - cu - fade(u)) * (1.0 - cv - fade(v));
            [weight * (u - cu), weight * (v - cv)]
        })
    };
    let mut value = 0.0_f64;
    let mut slope = 0.0_f64;
    let mut curvature = 0.0_f64;
    const H: f64 = 1e-4;
    for (u, v) in (0..=100).flat_map(|u| (0..=100).map(move |v| (u as f64 / 100.0, v as f64 / 100.0))) {
        for (sin, cos) in (0..72).map(|k| (k as f64 * 2.5).to_radians().sin_cos()) {
            let line = [-H, 0.0, H].map(|t| basis(u + t * cos, v + t * sin));
            let worst = |weights: [f64; 3]| {
                (0..8).map(|k| (0..3).map(|t| weights[t] * line[t][k / 2][k % 2]).sum::<f64>().abs()).sum::<f64>()
            };
            value = value.max(worst([0.0, 1.0, 0.0]));
            slope = slope.max(worst([-0.5, 0.0, 0.5]) / H);
            curvature = curvature.max(worst([1.0, -2.0, 1.0]) / (H * H));
        }
    }
    for (found, declared) in [(value, MAX_VALUE), (slope, MAX_SLOPE), (curvature, MAX_CURVATURE)] {
        assert!(found <= declared && found > 0.99 * declared, "found {found}, declared {declared}");
    }
}

#[test]
fn noise_slopes_match_finite_differences() {
    let octave = octave::Spectrum::new(1.0, 3000.0, 1).octaves(Random::new(3), 1.0)[0];
    let at = |vertex| gradient_noise(Vertex(vertex).locate(&octave, None), octave.per_metre.map(Scalar)).scaled(SCALE);
    for vertex in (0..300).map(|k| I64Vec2::new(k * 997, k * k * 13)) {
        let difference = |along: I64Vec2| (at(vertex + along * 5).value - at(vertex - along * 5).value).0 / 10.0;
        assert!((at(vertex).dx.0 - difference(I64Vec2::X)).abs() < 1e-6);
        assert!((at(vertex).dz.0 - difference(I64Vec2::Y)).abs() < 1e-6);
    }
}

#[test]
fn no_line_of_vertices_breaks_the_declared_interval() {
    let random = &mut Random::new(11);
    for recipe in recipes() {
        let kernel = Kernel::new(&recipe);
        for trial in 0..120 {
            let size = f64::from(1 << (trial % 9));
            let stride = I64Vec2::new(random.between(-size, size) as i64, 1 + random.between(0.0, size) as i64);
            let start = I64Vec2::new(random.bits() as i64 >> 25, random.bits() as i64 >> 45);
            let line: Vec<_> = (0..32).map(|k| start + stride * k).collect();
            let mut heights = [0.0; 32];
            kernel.vertices(&line, &mut heights);
            let interval = kernel.interval(stride.as_dvec2().length() * recipe.cell_size);
            for [before, middle, after] in heights.map(f64::from).array_windows() {
                assert!((interval.low..=interval.high).contains(middle), "{middle} and {interval:?}:\n{recipe}");
                assert!((after - middle).abs() <= interval.change, "{middle}, {after} and {interval:?}:\n{recipe}");
                assert!((middle - (before + after) / 2.0).abs() <= interval.chord_error, "{interval:?}:\n{recipe}");
            }
        }
    }
}

#[test]
fn no_vertex_leaves_its_rectangles_range() {
    let random = &mut Random::new(12);
    for (recipe, size) in recipes().flat_map(|recipe| [1, 5, 24, 900].map(|size| (recipe.clone(), size))) {
        let source = Layered::new(&recipe);
        let first = I64Vec2::new(random.bits() as i64 >> 25, random.bits() as i64 >> 45);
        let [low, high] = source.range(Cells { first, last: first + size - 1 });
        let mut inside = || (random.bits() % (size as u64 + 1)) as i64;
        let vertices: Vec<_> = (0..256).map(|_| first + I64Vec2::new(inside(), inside())).collect();
        let mut heights = [0.0; 256];
        source.vertices(&vertices, &mut heights);
        assert!(heights.iter().all(|&height| (low..=high).contains(&height.into())), "{low}, {high}:\n{recipe}");
    }
}

#[test]
fn rough_ground_lies_between_envelopes_that_follow_it() {
    let random = &mut Random::new(15);
    let vertices: Vec<_> =
        (0..2000).map(|_| I64Vec2::new(random.bits() as i64 >> 45, random.bits() as i64 >> 45)).collect();
    let heights = |kernel: &Kernel| {
        let mut heights = vec![0.0; vertices.len()];
        kernel.vertices(&vertices, &mut heights);
        heights
    };
    for (index, recipe) in recipes().enumerate() {
        let kernel = Kernel::new(&recipe);
        let is_rough = recipe.rivers.is_some()
            || recipe
                .layers
                .iter()
                .any(|layer| ["erosion", "dunes", "ledges", "outcrops", "course"].contains(&layer.kind()));
        let envelopes = kernel.envelope(Side::Below).zip(kernel.envelope(Side::Above));
        assert_eq!(envelopes.is_some(), is_rough, "{recipe}");
        let Some((floor, ceiling)) = envelopes else { continue };
        let [floor, ground, ceiling] = [&floor, &kernel, &ceiling].map(heights);
        let mut apart = 0.0;
        for k in 0..vertices.len() {
            assert!(floor[k] - 1e-3 <= ground[k] && ground[k] <= ceiling[k] + 1e-3, "at {}:\n{recipe}", vertices[k]);
            apart += f64::from(ceiling[k] - floor[k]) / vertices.len() as f64;
        }
        let whole = kernel.interval(0.0);
        let is_landform = Recipe::PRESETS.get(index).is_some_and(|name| *name != "course");
        assert!(!is_landform || apart < 0.2 * (whole.high - whole.low), "{apart} m apart:\n{recipe}");
    }
}
