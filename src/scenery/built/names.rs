//! The names of villages.

use glam::I64Vec2;

use crate::random::Random;
use crate::recipe::BuildingStyle;

/// A name is one of each list's words, and has up to 11 letters.
fn words(style: BuildingStyle) -> [&'static str; 2] {
    match style {
        BuildingStyle::Chalet => [
            "Adler Alpen Birken Dorn Edel Eichen Erlen Falken Farn Fels Firn Gams Glocken Hasel Hoch Kalten Klein Lauter Linden \
             Moos Nieder Ober Rosen Schnee Silber Sonnen Stein Tannen Unter Wald Weiss",
            "ach alp au bach berg dorf egg hof matt ried tal wil",
        ],
        BuildingStyle::Cottage => [
            "Aber Ach Ard Auch Bal Ben Blair Brae Cairn Carn Craig Cul Dal Drum Dun Fin Gar Glen Inch Inver Kil Kin Kirk Knock \
             Lag Loch Mon Pit Ros Strath Tor",
            "beg bost dale ellan garry more nish ross vaig ver wick",
        ],
        BuildingStyle::Adobe => [
            "Alba Alco Alma Ara Bena Cala Cama Cara Casa Corra Dura Fonda Gala Hela Jara Loma Mala Mesa Mira Mora Nava Oli Pala \
             Roca Sala Seca Sola Tala Torra Vala Zara",
            "dera dor jar les mar mora nca res rito sol zar",
        ],
        _ => [
            "Alder Ash Bar Beech Birch Bram Brook Clay Cold Crow Deer Elm Fair Fern Fox Green Hart Hazel Heath Lark Long Marl \
             Mill Oak Otter Rush Stone Thorn Well Wheat Willow",
            "by combe den field ford ham hurst ley mead stead ton wick",
        ],
    }
}

/// The first part goes by the `node`, so that no two villages within five nodes of each other have one name.
pub fn name_of(style: BuildingStyle, node: I64Vec2, world: u64, random: &mut Random) -> String {
    let [starts, ends] = words(style).map(|list| list.split_whitespace().collect::<Vec<_>>());
    let start = (7 * (node.x + 6 * node.y) + (world >> 40) as i64).rem_euclid(starts.len() as i64);
    [starts[start as usize], random.choose(&ends)].concat().chars().take(11).collect()
}
