//! Sets `cfg(optimised)`, under which the SIMD kernel inlines every function.
//!
//! It must, to be compiled for the CPU's level. But an unoptimised build gives each inlined
//! temporary a place of its own on the stack, and a query would take 10 MB of it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
