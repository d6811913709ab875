//! The names of structures.

use std::fmt;
use std::str::FromStr;

use glam::I64Vec2;

use crate::error::Error;

/// The lasting name of a [`Structure`](crate::Structure). Other edits and later releases keep it.
///
/// It prints and parses as `edit:` and a hash of the edit that built it, or as `site:i:j:n` for one of the recipe's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructureId(pub(crate) Builder);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Builder {
    Edit(u64),
    /// A node of the drainage's lattice, and a hash of where it stands by that. So after a change of the seed or the rules, it names no other.
    Site(I64Vec2, u32),
}

impl fmt::Display for StructureId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Builder::Edit(hash) => write!(f, "edit:{hash:016x}"),
            Builder::Site(node, number) => write!(f, "site:{}:{}:{number}", node.x, node.y),
        }
    }
}

impl FromStr for StructureId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || match text.trim().split(':').take(5).collect::<Vec<_>>()[..] {
            ["edit", hash] => Some(Builder::Edit(u64::from_str_radix(hash, 16).ok()?)),
            ["site", x, z, number] => {
                let [x, z] = [x, z].map(|index| index.parse::<i32>().ok().map(i64::from));
                Some(Builder::Site(I64Vec2::new(x?, z?), number.parse().ok()?))
            }
            _ => None,
        };
        let allowed = "`edit:` and 16 hexadecimal digits, or `site:i:j:n`";
        parse()
            .map(Self)
            .ok_or_else(|| Error::out_of_range("the structure's id", format_args!("`{text:.60}`"), allowed))
    }
}
