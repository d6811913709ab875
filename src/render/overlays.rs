//! The table of materials as the shaders see it. Each overlay has a channel of the cover atlas, and
//! the canopy has the one after them.

use std::fmt::Write;

use crate::chunk::CoverMap;
use crate::recipe::Texture;
use crate::scenery::Cover;

/// The cover atlas has this many parts side by side, with four channels each.
pub(super) const PLANES: usize = CoverMap::MAX_TEXEL_BYTES.div_ceil(4);

pub(super) fn texels(cover: &CoverMap, plane: usize) -> Vec<[u8; 4]> {
    let weights_of = |overlay| cover.palette.iter().find(|entry| entry.0 == overlay).map(|entry| &entry.1);
    let channels = Cover::OVERLAYS.into_iter().map(weights_of).chain([Some(&cover.canopy)]);
    let mut texels = vec![[0; 4]; cover.canopy.len()];
    for (channel, weights) in channels.skip(4 * plane).take(4).enumerate() {
        texels.iter_mut().zip(weights.into_iter().flatten()).for_each(|(texel, &weight)| texel[channel] = weight);
    }
    texels
}

/// The functions that go through the overlays. They are written out, so that no driver is left with a loop.
pub(super) fn wgsl() -> String {
    let channel = |index: usize| format!("cover[{}][{}]", index / 4, index % 4);
    let [mut painted, mut plain] = [(); 2].map(|()| String::new());
    let [mut grains, mut stone, mut powder, mut packed] = [(); 4].map(|()| String::from("0.0"));
    for (index, overlay) in Cover::OVERLAYS.iter().enumerate() {
        let (colour, depth) = (format!("globals.overlay_colours[{index}].rgb"), channel(index));
        let (texture, deepest) = match overlay.material().texture {
            Texture::Grains => ("grains", &mut grains),
            Texture::Stone => ("stone", &mut stone),
            Texture::Powder => ("powder", &mut powder),
            Texture::Packed => ("packed", &mut packed),
            Texture::Turf | Texture::Waves => unreachable!("{overlay} has a texture that no overlay can have"),
        };
        *deepest = format!("max({deepest}, {depth})");
        let _ = write!(painted, "paint = lay_{texture}(paint, spot, {colour}, {depth}); ");
        let _ = write!(plain, "albedo = mix(albedo, {colour}, smoothstep(0.4, 0.6, {depth})); ");
    }
    let (count, canopy) = (Cover::COUNT, channel(Cover::COUNT));
    let planes: String = (0..PLANES).map(|plane| format!("read_map(cover_atlas, point, {plane}), ")).collect();
    format!(
        "const OVERLAYS = {count};
        alias Cover = array<vec4f, {PLANES}>;
        fn read_cover(point: GroundPoint) -> Cover {{ return Cover({planes}); }}
        fn canopy(cover: Cover) -> f32 {{ return {canopy}; }}
        fn deepest_grains(cover: Cover) -> f32 {{ return {grains}; }}
        fn deepest_stone(cover: Cover) -> f32 {{ return {stone}; }}
        fn deepest_packed(cover: Cover) -> f32 {{ return {packed}; }}
        fn lay_overlays(turf: Paint, spot: Spot, cover: Cover) -> Paint {{ var paint = turf; {painted}return paint; }}
        fn mix_overlays(turf: vec3f, cover: Cover) -> vec3f {{ var albedo = turf; {plain}return albedo; }}\n"
    )
}
