//! Dense kernels. This crate knows nothing of pictures or models, and holds all of the workspace's `unsafe`.
//!
//! Vector code is written once, generic over [`simd::Simd`], and run through [`vectorized!`], which
//! picks the widest instruction set that the processor has.

mod activations;
mod attention;
mod distances;
mod gram;
mod int8;
mod lines;
mod outer;
mod panels;
mod product;
mod vector;

pub use activations::{gelu, gelu_gradient, normalize};
pub use attention::AttentionHead;
pub use distances::{RoundedRows, SquaredDistances};
pub use fearless_simd as simd;
pub use gram::Gram;
pub use int8::{Int8Matrix, Int8Panels, int8_instructions};
pub use lines::{add_combination, dots, row_slices};
pub use outer::add_outer_products;
pub use panels::Panels;
pub use product::product;
pub use vector::{Aligned, add_scaled, dot, exp_scaled};

/// Runs an expression with the processor's widest instruction set: `vectorized!(simd => kernel(simd, x))`.
/// The kernel must be `#[inline(always)]`.
#[macro_export]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::Level::new(), $simd => $body)
    };
}

/// The name of the instruction set that [`vectorized!`] picks.
pub fn instruction_set() -> String {
    format!("{:?}", simd::Level::new()).chars().take_while(|c| *c != '(').collect()
}
