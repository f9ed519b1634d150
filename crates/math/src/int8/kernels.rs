//! The register tile of the 8-bit product: one loop, and each instruction set's few operations for it.

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};

use super::rounding::RUN;
use crate::Aligned;

pub const TILE_ROWS: usize = 6;
/// The instructions multiply four neighbouring values at once.
const QUADS: usize = RUN / 4;

#[derive(Clone, Copy)]
pub struct Kernel {
    pub name: &'static str,
    /// The outputs of a panel.
    pub width: usize,
    /// What is added to every input: x86 wants one side unsigned.
    pub offset: u8,
    /// Whether each run is summed in 16 bits first.
    is_narrow: bool,
    /// The processor has the instructions that this needs.
    function: unsafe fn(Tile),
}

pub struct Tile<'a> {
    /// [`TILE_ROWS`] rows of runs.
    pub rows: &'a [[i32; QUADS]],
    pub panel: &'a [f32],
    /// Gets a panel's width of sums for each row, and starts on a cache line.
    pub sums: &'a mut [i32],
}

impl Kernel {
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The fastest first.
    pub fn available() -> Vec<Self> {
        let portable = Self { name: "portable", width: 16, offset: 0, is_narrow: true, function: portable };
        let special: &[(bool, Self)] = cfg_select! {
            target_arch = "x86_64" => &x86::kernels(),
            target_arch = "aarch64" => &arm::kernels(),
            _ => &[],
        };
        special
            .iter()
            .filter(|(is_there, _)| *is_there)
            .map(|(_, kernel)| *kernel)
            .chain([portable])
            .collect()
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn multiply(&self, tile: Tile) {
        // SAFETY: the function needs only its instructions, and `available` hands out no kernel without them.
        unsafe { (self.function)(tile) }
    }

    /// A panel from up to `width` rows of `depth` weights. A line holds four weights of each row. The lines of a sum
    /// follow one with its starting values, which take the offset out again: for each run if it is narrow, else once.
    pub fn pack(&self, rows: &[u8], depth: usize) -> Aligned {
        let terms = if self.is_narrow { RUN } else { depth };
        let lines = 1 + terms / 4;
        let mut panel = Aligned::filled(depth / terms * lines * self.width, 0.0);
        let quads: &mut [[u8; 4]] = cast_slice_mut(&mut panel);
        for (index, lines) in quads.chunks_mut(lines * self.width).enumerate() {
            let (starts, lines) = lines.split_at_mut(self.width);
            for (column, row) in rows.chunks(depth).enumerate() {
                let mut halves = [0; 2];
                for (line, &quad) in row[index * terms..][..terms].as_chunks::<4>().0.iter().enumerate() {
                    lines[line * self.width + column] = quad;
                    let [a, b, c, d] = quad.map(|weight| i32::from(weight.cast_signed()));
                    halves = [halves[0] + a + b, halves[1] + c + d];
                }
                let [low, high] = halves.map(|sum| sum.wrapping_mul(-i32::from(self.offset)));
                starts[column] = if self.is_narrow {
                    cast([low as i16, high as i16])
                } else {
                    cast(low.wrapping_add(high))
                };
            }
        }
        panel
    }
}

/// For instructions that add into 32 bits. `add(sums, inputs, weights)` adds four products to each lane.
#[inline(always)]
#[allow(dead_code, reason = "some architectures have no such instruction")]
fn wide<V: Pod, const REGISTERS: usize>(tile: Tile, splat: impl Fn(i32) -> V, add: impl Fn(V, V, V) -> V) {
    let (start, lines) =
        cast_slice::<_, V>(tile.panel).as_chunks::<REGISTERS>().0.split_first().expect("packed");
    let runs = lines.as_chunks::<QUADS>().0;
    let (rows, mut sums) = (split_rows(tile.rows, runs.len()), [*start; TILE_ROWS]);
    for (run, lines) in runs.iter().enumerate() {
        add_run(&mut sums, &rows, run, lines, &splat, &add);
    }
    cast_slice_mut::<_, V>(tile.sums).copy_from_slice(sums.as_flattened());
}

/// For instructions that add two products to each lane of 16 bits. Those sums may wrap on their way through a run,
/// but are right at its end, where `widen(total, sums)` adds each two of them to a lane of 32 bits.
#[inline(always)]
fn narrow<V: Pod, const REGISTERS: usize>(
    tile: Tile,
    splat: impl Fn(i32) -> V,
    add: impl Fn(V, V, V) -> V,
    widen: impl Fn(V, V) -> V,
) {
    let runs = cast_slice::<_, V>(tile.panel).as_chunks::<REGISTERS>().0.as_chunks::<{ 1 + QUADS }>().0;
    let rows = split_rows(tile.rows, runs.len());
    let totals: &mut [_; TILE_ROWS] =
        cast_slice_mut::<_, V>(tile.sums).as_chunks_mut().0.first_chunk_mut().expect("a tile");
    *totals = [[V::zeroed(); REGISTERS]; TILE_ROWS];
    for (run, [start, lines @ ..]) in runs.iter().enumerate() {
        let mut sums = [*start; TILE_ROWS];
        add_run(&mut sums, &rows, run, lines, &splat, &add);
        // This keeps the totals in memory: the sums need all registers.
        let totals = std::hint::black_box(&mut *totals);
        for (total, &sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *total = widen(*total, sum);
        }
    }
}

#[inline(always)]
fn split_rows(rows: &[[i32; QUADS]], runs: usize) -> [&[[i32; QUADS]]; TILE_ROWS] {
    let mut split = [rows; TILE_ROWS];
    for (row, split) in split.iter_mut().enumerate() {
        *split = &rows[row * runs..][..runs];
    }
    split
}

#[inline(always)]
fn add_run<V: Copy, const REGISTERS: usize>(
    sums: &mut [[V; REGISTERS]; TILE_ROWS],
    rows: &[&[[i32; QUADS]]; TILE_ROWS],
    run: usize,
    lines: &[[V; REGISTERS]; QUADS],
    splat: &impl Fn(i32) -> V,
    add: &impl Fn(V, V, V) -> V,
) {
    for (quad, weights) in lines.iter().enumerate() {
        for row in 0..TILE_ROWS {
            let inputs = splat(rows[row][run][quad]);
            for register in 0..REGISTERS {
                sums[row][register] = add(sums[row][register], inputs, weights[register]);
            }
        }
    }
}

/// With the vector instructions that every processor of the architecture has.
fn portable(tile: Tile) {
    use fearless_simd::prelude::*;
    use fearless_simd::{Level, dispatch, i8x16, i16x8, i32x4};

    dispatch!(Level::baseline(), simd => {
        let words = |vector: [i32; 4]| i32x4::load_array(simd, vector);
        let add = |sums, inputs, weights| {
            let products = words(inputs).bitcast::<i8x16<_>>().pairwise_dot_product(words(weights).bitcast::<i8x16<_>>());
            (words(sums).bitcast::<i16x8<_>>() + products).bitcast::<i32x4<_>>().to_array()
        };
        let widen = |total, sums| (words(total) + words(sums).bitcast::<i16x8<_>>().pairwise_widening_add()).to_array();
        narrow::<_, 4>(tile, |quad| [quad; 4], add, widen);
    });
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Kernel, Tile, narrow, wide};

    pub fn kernels() -> [(bool, Kernel); 3] {
        let kernel =
            |name, width, is_narrow, function| Kernel { name, width, offset: 128, is_narrow, function };
        [
            (
                is_x86_feature_detected!("avx512vnni"),
                kernel("AVX-512 VNNI", 64, false, avx512_vnni as unsafe fn(Tile)),
            ),
            (is_x86_feature_detected!("avxvnni"), kernel("AVX-VNNI", 16, false, avx_vnni)),
            (is_x86_feature_detected!("avx2"), kernel("AVX2", 16, true, avx2)),
        ]
    }

    #[target_feature(enable = "avx512vnni")]
    fn avx512_vnni(tile: Tile) {
        wide::<_, 4>(tile, |quad| _mm512_set1_epi32(quad), |sums, a, b| _mm512_dpbusd_epi32(sums, a, b));
    }

    #[target_feature(enable = "avxvnni")]
    fn avx_vnni(tile: Tile) {
        wide::<_, 2>(tile, |quad| _mm256_set1_epi32(quad), |sums, a, b| _mm256_dpbusd_avx_epi32(sums, a, b));
    }

    #[target_feature(enable = "avx2")]
    fn avx2(tile: Tile) {
        narrow::<_, 2>(
            tile,
            |quad| _mm256_set1_epi32(quad),
            |sums, a, b| _mm256_add_epi16(sums, _mm256_maddubs_epi16(a, b)),
            |total, sums| _mm256_add_epi32(total, _mm256_madd_epi16(sums, _mm256_set1_epi16(1))),
        );
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;
    use std::arch::is_aarch64_feature_detected;

    use super::{Kernel, Tile, wide};

    pub fn kernels() -> [(bool, Kernel); 1] {
        let kernel =
            Kernel { name: "Arm dot product", width: 16, offset: 0, is_narrow: false, function: dot_product };
        [(is_aarch64_feature_detected!("dotprod"), kernel)]
    }

    #[target_feature(enable = "neon,dotprod")]
    fn dot_product(tile: Tile) {
        let add = |sums, a, b| vdotq_s32(sums, vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
        wide::<_, 4>(tile, |quad| vdupq_n_s32(quad), add);
    }
}

/// VNNI's instruction in plain code, so that its layout is tested on every processor.
#[cfg(test)]
pub const EMULATED_VNNI: Kernel = Kernel {
    name: "emulated VNNI",
    width: 64,
    offset: 128,
    is_narrow: false,
    function: |tile| {
        let lane = |inputs: i32, weights: i32| -> i32 {
            let pairs = inputs.to_le_bytes().into_iter().zip(weights.to_le_bytes());
            pairs.map(|(input, weight)| i32::from(input) * i32::from(weight.cast_signed())).sum()
        };
        wide::<_, 4>(
            tile,
            |quad| [quad; 16],
            |sums, a, b| std::array::from_fn(|at| sums[at] + lane(a[at], b[at])),
        );
    },
};
