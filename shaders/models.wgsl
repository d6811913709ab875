// Instanced meshes: buggies, trees, rocks and structures.

// It mirrors `Vertex` in `shapes/mod.rs`.
struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // sRGB, and the share of the sky that it sees.
    @location(2) colour: vec4f,
    // How far it takes the instance's tint, its gloss, its glow, and how leafy it is.
    @location(3) finish: vec4f,
    // The place on a card, what is cut out of that, and how far the wind moves it. Where nothing is cut out, the
    // first two are the height and the length of a stone, a tile or a board, in units of 2.55 m.
    @location(9) card: vec4f,
}

// It mirrors `Instance` in `models.rs`.
struct Model {
    // In units of `FIXED_POINT`, wrapped. Only its difference from the eye means anything.
    @location(4) position: vec3i,
    @location(5) rotation: vec4f,
    @location(6) scale: vec3f,
    // sRGB, and its `Look`.
    @location(7) tint: vec4f,
    // It shows from the first of these distances to the second. A negative second hands over to a coarser mesh.
    @location(8) shown: vec2f,
}

struct ModelPoint {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec4f,
    @location(3) finish: vec4f,
    // Metres from the model's origin, before it is turned.
    @location(4) local: vec3f,
    // As the vertex has it, but that the last is 1 for a ghost and -1 where leaves wither.
    @location(5) card: vec4f,
}

const FIXED_POINT = 1.0 / 8192.0;
// The share of a distance over which one mesh takes over from another.
const HANDOVER = 0.12;

fn rotated(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

// Metres downwind for a metre of sway. Gusts roll over the land, and repeat with the eye's and the clock's periods.
fn wind(position: vec3f, hurry: f32) -> vec3f {
    let place = (position.xz + globals.near_eye) * (2.0 * PI / 1024.0);
    let time = globals.seconds * (2.0 * PI / 2048.0);
    let gust = sin(dot(place, vec2f(31.0, 12.0)) - time * 420.0) * (0.6 + 0.4 * sin(dot(place, vec2f(-7.0, 17.0)) + time * 110.0));
    return vec3f(0.93, 0.0, 0.37) * (0.35 + gust * 0.5 + hurry * sin(dot(place, vec2f(410.0, 570.0)) + position.y * 3.0 - time * 1500.0));
}

// A model has a fine mesh and a coarse one, each shown over its own range of distances, and neither may pop.
//
//   presence  1 ┤ ─ fine ─────╲     ╱───── coarse ──────────      Where the ranges meet, the coarse mesh swells from
//             0 ┤              ╲   ╱                              inside the fine one, which then shrinks into it.
//   growth    1 ┤ ─────────────────────────────────────╲          Over the last fifth of the last range, the model
//             0 ┤                                       ╲         sinks into the ground.
//
// Then the wind bends it, and a tree draws back from the camera.
fn place_model(vertex: ModelVertex, model: Model) -> ModelPoint {
    let origin = vec3f(model.position - globals.fixed_eye.xyz) * FIXED_POINT;
    let distance = length(origin);
    let hands_over = model.shown.y < 0.0;
    // How far it is past the start and the end of its range, in lengths of a handover.
    let entering = (distance / max(model.shown.x, 1e-6) - 1.0) / HANDOVER;
    let leaving = (distance / abs(model.shown.y) - 1.0) / HANDOVER;
    let presence = min(1.0 + entering, select(1.0, 1.0 - leaving, hands_over));
    let growth = select(saturate(-leaving * HANDOVER * 5.0), 1.0, hands_over) * step(0.0, presence);
    let local = vertex.position * model.scale;
    let swelling = mix(vec3f(0.4, 0.8, 0.4), vec3f(1.0), saturate(presence));
    // From the model's origin to this vertex, in the world's axes.
    var reach = rotated(model.rotation, local * growth * swelling);
    let is_grass = model.tint.a == 0.0;
    if QUALITY > 0 && vertex.card.w > 0.0 && distance < 400.0 {
        let sway = select(0.012 * vertex.position.y * vertex.position.y + 0.004 * vertex.card.w, 0.22 * vertex.card.w, is_grass);
        reach += wind(origin + reach, 0.25 * vertex.card.w) * sway * model.scale.y * growth * saturate(4.0 - distance / 100.0);
    }
    // A tree gives way to a camera that drives through it: its leaves wither, and what is solid draws in.
    var room = 1.0;
    if QUALITY > 0 && vertex.finish.w > 0.5 && model.scale.y > 3.0 && distance < 30.0 {
        room = smoothstep(1.6, 3.6, length(origin + reach));
        reach *= select(vec3f(room, 1.0, room), vec3f(1.0), vertex.card.z > 0.0);
    }
    var colour = pow(vertex.colour.rgb * mix(vec3f(1.0), model.tint.rgb, vertex.finish.x), vec3f(2.2));
    if QUALITY > 0 && is_grass {
        colour *= mix(blade_albedo(origin) * (1.45 + 0.6 * fract(model.shown.y * 7.0)), vec3f(0.7), vertex.finish.x);
    }
    var finish = vertex.finish;
    var skin = local;
    if abs(model.tint.a - 0.8) < 0.01 {
        // Lamps come on as the sun goes down.
        finish.z *= saturate(1.3 - 10.0 * globals.to_sun.y);
        colour = mix(colour, vec3f(0.62, 0.27, 0.06), finish.z);
        // Plaster and crops have a finer grain than bark.
        skin *= select(7.0, 1.0, vertex.card.y > 0.0);
    }
    let normal = rotated(model.rotation, normalize(vertex.normal / model.scale));
    let card = vec4f(vertex.card.xyz, f32(abs(model.tint.a - 0.5) < 0.1) + room - 1.0);
    return ModelPoint(vec4f(origin + reach, 1.0), origin + reach, normal, vec4f(colour, vertex.colour.a), finish, skin, card);
}

// How much of a pixel the leaves of a card cover, and how light they are. Too small to draw, they fill their outline.
fn cut_out(card: vec4f, blur: f32) -> vec2f {
    let across = abs(card.x * 2.0 - 1.0);
    var inside = 1.0;
    var outline = 1.0;
    var shade = 1.0;
    if card.z > 0.8 {
        // Leaflets, side by side from the rib.
        let place = fract(card.y * 3.0 - card.x * 0.4) - 0.5;
        inside = (0.42 * (1.0 - card.x * card.x) - abs(place)) / 3.0;
        outline = 0.85 - card.x;
        shade = 1.0 + place * 0.5;
    } else if card.z > 0.5 {
        // Nine pointed leaves, each turned its own way.
        let cell = floor(card.xy * 3.0);
        let turn = dot(cell, vec2f(2.4, 4.1));
        let place = mat2x2f(cos(turn), sin(turn), -sin(turn), cos(turn)) * (fract(card.xy * 3.0) - 0.5);
        inside = (0.31 * (1.0 - 4.0 * place.y * place.y) - abs(place.x)) / 3.0;
        outline = 0.46 - length(card.xy - 0.5);
        shade = 0.8 + 0.4 * fract(turn) + 0.14 * sign(place.x);
    } else if card.z > 0.1 {
        // Twigs sweep forwards from a stem, and bristle with needles.
        let twig = abs(fract(card.y * 7.0 - across * 1.7 + 0.25 * sign(card.x - 0.5)) - 0.5);
        let needle = abs(fract(across * 11.0 + card.y * 9.0 - twig * 3.0) - 0.5);
        outline = 0.5 * (min(0.5 + card.y * 2.0, 1.6 * (1.0 - card.y) + 0.05) - across);
        inside = min(max((0.44 - needle * 0.62 - twig) / 7.0, 0.022 - across * 0.5), outline);
        shade = 0.9 + across * 0.35 + twig * 0.7;
    }
    let far = smoothstep(0.07, 0.2, blur);
    return vec2f(saturate(0.5 + (mix(inside, outline, far) + 0.25 * min(card.w, 0.0)) / blur), mix(shade, 1.0, far));
}

// How light a point of level courses is: each piece has a shade of its own, and the joints are dark. `blur` is in metres.
fn courses(local: vec3f, normal: vec3f, size: vec2f, blur: f32) -> f32 {
    let along = dot(local.xz, vec2f(normal.z, -normal.x)) / max(length(normal.xz), 1e-3);
    let flat = select(vec2f(local.y, along), local.xz, abs(normal.y) > 0.97) / size;
    let place = vec2f(flat.x, flat.y + 0.43 * floor(flat.x));
    let from_joint = (0.5 - abs(fract(place) - 0.5)) * size;
    let joint = 1.0 - smoothstep(0.0, 0.02 + blur, min(from_joint.x, from_joint.y));
    let shade = (0.84 + 0.36 * dither(floor(place) * 7.0)) * (1.0 - joint * 0.5 * 0.02 / (0.02 + blur));
    return mix(shade, 0.96, smoothstep(0.3, 1.2, blur / min(size.x, size.y)));
}

@vertex
fn model_vertex(vertex: ModelVertex, model: Model) -> ModelPoint {
    var point = place_model(vertex, model);
    point.pixel = globals.view_projection * point.pixel;
    return point;
}

@vertex
fn model_side_vertex(vertex: ModelVertex, model: Model) -> ModelPoint {
    var point = place_model(vertex, model);
    point.pixel = side_view * point.pixel;
    return point;
}

@fragment
fn mirrored_model_fragment(point: ModelPoint) -> @location(0) vec4f {
    if point.position.y < globals.sea {
        discard;
    }
    return mirrored(point.colour.rgb * point.colour.a, normalize(point.normal), point.position);
}

@fragment
fn model_fragment(point: ModelPoint) -> @location(0) vec4f {
    let to_eye = -normalize(point.position);
    let gloss = point.finish.y;
    let leafy = point.finish.w;
    // Whatever is not glossy is mottled: dust, bark, lichen and leaves.
    let across = dpdx(point.local);
    let down = dpdy(point.local);
    let facet = abs(cross(across, down));
    var skin = Footprint(point.local.xz, across.xz, down.xz);
    if facet.x > max(facet.y, facet.z) {
        skin = Footprint(point.local.zy, across.zy, down.zy);
    } else if facet.z > facet.y {
        skin = Footprint(point.local.xy, across.xy, down.xy);
    }
    let has_courses = point.card.z == 0.0 && point.card.y > 0.0;
    let grain = tile(soft_noise, skin, 8.0) * (1.0 - gloss) * select(1.0, 0.4, has_courses);
    var leaves = vec2f(1.0);
    if QUALITY > 0 {
        leaves = cut_out(point.card, 0.7 * length(fwidth(point.card.xy)) + 1e-4);
    }
    if has_courses {
        leaves.y = courses(point.local, normalize(point.normal), 2.55 * point.card.xy, 0.5 * (length(across) + length(down)));
    }
    let albedo = leaves.y * point.colour.rgb * max(1.0 + grain.a * (0.9 + 1.1 * leafy) + grain.r * 0.4, 0.2);
    let normal = normalize(normalize(point.normal) + vec3f(grain.g, grain.a, grain.b) * (0.35 + 0.9 * leafy));

    // Light wraps round a crown, and shines through it from behind.
    let facing = saturate((dot(normal, globals.to_light.xyz) + 0.45 * leafy) / (1.0 + 0.45 * leafy));
    let through = leafy * 0.25 * pow(saturate(dot(-to_eye, globals.to_light.xyz)), 3.0);
    let direct = globals.light.rgb * sunlit(point.position + globals.to_light.xyz * leafy * 0.8, normal);
    let open_sky = point.colour.a;
    let sun = direct * (facing * mix(1.0, open_sky, leafy) + through);
    let emitted = point.finish.z * 3.0;
    var colour = albedo * (sun + ambient(normal) * open_sky + headlights(point.position, normal) * 0.6 + emitted);

    // Gloss mirrors the sky above and the ground below, more at a glancing angle, and has a highlight of the sun.
    let mirrored = reflect(-to_eye, normal);
    let surroundings = mix(ambient(vec3f(0.0, -1.0, 0.0)), clear_sky(mirrored), smoothstep(-0.1, 0.1, mirrored.y));
    let fresnel = 0.04 + 0.4 * pow(1.0 - saturate(dot(normal, to_eye)), 5.0);
    colour += gloss * open_sky * (surroundings * fresnel + direct * facing * highlight(normal, to_eye, 12.0 + 150.0 * gloss));
    // A rally's ghost glows at its rim.
    let glow = vec3f(0.25, 0.55, 0.9) * (0.25 + 4.0 * fresnel);
    colour = mix(colour, glow, 0.8 * saturate(point.card.w));
    // Only near the eye is the level of a river known.
    let level = select(globals.open_sea, globals.sea, length(point.position.xz) < 25.0);
    var seen = through_water_and_fog(colour, point.position, Water(level, vec2f(0.0), globals.tints[WATER].rgb));
    if QUALITY == 0 {
        // Without the waves, which a software driver would work out for every leaf.
        let depth = max(level - point.position.y, 0.0);
        seen = fog(through_water(colour, globals.tints[WATER].rgb, select(6.0 * depth, length(point.position), level > 0.0), depth), point.position);
    }
    return vec4f(tone_map(seen, point.pixel.xy).rgb, select(1.0, leaves.x * (1.0 - 0.5 * saturate(point.card.w)), QUALITY > 0));
}
