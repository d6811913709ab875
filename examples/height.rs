//! Asks for the ground under a point, near the origin and 10¹¹ m from it. Nothing is loaded first.

use everground::Terrain;

fn main() {
    let terrain = Terrain::new(7);
    for (x, z) in [(12.3, -45.6), (1e11 + 0.25, -1e11)] {
        let (Some(height), Some(triangle)) = (terrain.height(x, z), terrain.triangle(x, z)) else {
            println!("({x}, {z}): no ground");
            continue;
        };
        let slope = triangle.normal().y.acos().to_degrees();
        println!("({x}, {z}): {height:.3} m high, on triangle {}, which slopes by {slope:.1}°", triangle.id);
    }
}
