//! `seqgrain._native`: conversion, errors, threads and cancellation. No algorithms.

mod align;
mod blocks;
mod errors;
mod files;
mod genomes;
mod hit_writers;
mod kmers;
mod pairhmm;
mod pickling;
mod records;
mod search;
mod strand;
mod study;
mod substitutions;
mod texts;
mod workers;

use pyo3::prelude::*;
use seqgrain_core::simd;

// The system allocator is slow with aligned vectors, and returns batch buffers to the kernel
// only to fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The instruction set in use, then all that this machine has.
#[pyfunction]
fn simd_levels() -> (&'static str, Vec<&'static str>) {
    (simd::CHOSEN.0, simd::levels().into_iter().map(|(name, _)| name).collect())
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The first array would run Python code to find NumPy, and panic if Ctrl-C came just then.
    numpy::get_array_module(module.py())?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(simd_levels, module)?)?;
    for register in [
        align::register,
        blocks::register,
        files::register,
        genomes::register,
        hit_writers::register,
        kmers::register,
        pairhmm::register,
        records::register,
        search::register,
        strand::register,
        study::register,
        substitutions::register,
        texts::register,
    ] {
        register(module)?;
    }
    Ok(())
}
