//! Whether two pictures show the same scene: one is laid over the other, and their detail is compared block by block.
//!
//! Detail is what is left of a thumbnail without its shading and its contrast, so light does not matter. A search over
//! whole shifts starts Lucas and Kanade's method (1981), which finds the shift, zoom and turn at two sizes.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

pub const SIDE: usize = 32;
const HALF: usize = SIDE / 2;
/// The largest shift that is tried, in cells of the smaller thumbnail.
const REACH: usize = 3;
/// Below this correlation after the best whole shift, two pictures are not worth aligning.
const PROMISING: f32 = 0.3;
/// A detail of one standard deviation, as it is stored.
const UNIT: f32 = 25.0;
const BLOCK: usize = SIDE / 4;

type Plane<const N: usize> = [[f32; N]; N];
/// The shift to the right and down as shares of a side, the zoom less one, and the turn.
type Motion = [f32; 4];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Detail {
    #[serde(with = "serde_bytes")]
    fine: [u8; SIDE * SIDE],
    #[serde(with = "serde_bytes")]
    coarse: [u8; HALF * HALF],
}

/// How two aligned pictures agree.
pub struct Agreement {
    /// The correlations of the 16 blocks, the highest first. A block without detail has none.
    pub blocks: [f32; 16],

    motion: Motion,
    mirror: bool,
}

impl Detail {
    /// Of a grey thumbnail.
    pub fn of(cells: &[u8]) -> Self {
        let fine: Plane<SIDE> = from_fn(|y| from_fn(|x| cells[y * SIDE + x].into()));
        let mean = |x: usize, y: usize| fine[y][x] + fine[y][x + 1] + fine[y + 1][x] + fine[y + 1][x + 1];
        let coarse: Plane<HALF> = from_fn(|y| from_fn(|x| mean(2 * x, 2 * y) / 4.0));
        Self { fine: stored(&detail(&fine)), coarse: stored(&detail(&coarse)) }
    }

    /// With `other` or its mirror image; `None` if they are plainly different.
    pub fn agreement(&self, other: &Self) -> Option<Agreement> {
        let searches = [false, true].map(|mirror| (best_shift(&self.coarse, &other.coarse, mirror), mirror));
        let ((_, start), mirror) = Some(searches[usize::from(searches[1].0.0 > searches[0].0.0)])
            .filter(|((score, _), _)| *score >= PROMISING)?;
        let motion = refined::<HALF>(&plane(&self.coarse, false), &plane(&other.coarse, mirror), start, 4);
        let (ours, theirs) = (plane::<SIDE>(&self.fine, false), plane(&other.fine, mirror));
        let motion = refined(&ours, &theirs, motion, 2);
        let mut sums = [[0.0_f32, 1.0, 1.0]; 16];
        overlay(&theirs, motion, |x, y, theirs| {
            let ([both, first, second], ours) = (&mut sums[y / BLOCK * 4 + x / BLOCK], ours[y][x]);
            (*both, *first, *second) =
                (*both + ours * theirs, *first + ours * ours, *second + theirs * theirs);
        });
        let mut blocks = sums.map(|[both, first, second]| both / (first * second).sqrt());
        blocks.sort_unstable_by(|a, b| b.total_cmp(a));
        Some(Agreement { blocks, motion, mirror })
    }

    /// How well each block agrees along its weakest direction, up to 1, the highest first. Outlines agree only
    /// across themselves, so things that have the same shape and nothing else score near 0.
    pub fn shared_texture(&self, other: &Self, agreement: &Agreement) -> [f32; 16] {
        let (ours, mut theirs) = (plane::<SIDE>(&self.fine, false), [[f32::NAN; SIDE]; SIDE]);
        overlay(&plane::<SIDE>(&other.fine, agreement.mirror), agreement.motion, |x, y, value| {
            theirs[y][x] = value
        });
        let mut sums = [[0.0, 0.0, 0.0, 8.0]; 16];
        for (y, x) in itertools::iproduct!(0..SIDE, 0..SIDE) {
            let ([a, b], [c, d]) = (slope(&ours, x, y), slope(&theirs, x, y));
            let terms = [a * c, (a * d + b * c) / 2.0, b * d, a * a + b * b + c * c + d * d];
            if terms[3].is_finite() {
                let sum = &mut sums[y / BLOCK * 4 + x / BLOCK];
                *sum = from_fn(|term| sum[term] + terms[term]);
            }
        }
        // The smaller eigenvalue of the two pictures' joint structure tensor.
        let mut blocks = sums.map(|[xx, xy, yy, all]| (xx + yy - (xx - yy).hypot(2.0 * xy)) * 2.0 / all);
        blocks.sort_unstable_by(|a, b| b.total_cmp(a));
        blocks
    }

    /// Whether the picture matches itself elsewhere, as stripes and grids do. Any two such pictures can be aligned.
    pub fn is_repetitive(&self) -> bool {
        let ours = plane::<SIDE>(&self.fine, false);
        let product = |right: usize, down: usize| -> f32 {
            let row =
                |y: usize| (8..SIDE - 8).map(|x| ours[y][x] * ours[y + down][x + right - 8]).sum::<f32>();
            (4..SIDE - 8).map(row).sum()
        };
        let mut shifts = itertools::iproduct!(0..=16_usize, 0..=8)
            .filter(|&(right, down)| right.abs_diff(8).max(down) >= 4);
        let own = product(8, 0);
        shifts.any(|(right, down)| product(right, down) > 0.8 * own)
    }
}

/// The plane less its local mean, over its local contrast. A flat part stays near zero.
fn detail<const N: usize>(cells: &Plane<N>) -> Plane<N> {
    let shading = blurred(&blurred(cells, 1), 1);
    let rest: Plane<N> = from_fn(|y| from_fn(|x| cells[y][x] - shading[y][x]));
    let energy = blurred(&rest.map(|row| row.map(|value| value * value)), 2);
    from_fn(|y| from_fn(|x| rest[y][x] / (energy[y][x].sqrt() + 1.0)))
}

fn blurred<const N: usize>(cells: &Plane<N>, radius: usize) -> Plane<N> {
    let down_and_transposed = |cells: &Plane<N>| -> Plane<N> {
        let add = |y: usize| {
            move |sum: [f32; N], step: usize| {
                from_fn(|x| sum[x] + cells[(y + step).saturating_sub(radius).min(N - 1)][x])
            }
        };
        let sums: Plane<N> = from_fn(|y| (0..=2 * radius).fold([0.0; N], add(y)));
        from_fn(|x| from_fn(|y| sums[y][x] / (2 * radius + 1) as f32))
    };
    down_and_transposed(&down_and_transposed(cells))
}

fn stored<const N: usize, const CELLS: usize>(plane: &Plane<N>) -> [u8; CELLS] {
    from_fn(|at| ((plane[at / N][at % N] * UNIT) as i8).cast_unsigned())
}

fn value<const N: usize>(stored: &[u8], x: usize, y: usize, mirror: bool) -> i8 {
    stored[y * N + if mirror { N - 1 - x } else { x }].cast_signed()
}

fn plane<const N: usize>(stored: &[u8], mirror: bool) -> Plane<N> {
    from_fn(|y| from_fn(|x| f32::from(value::<N>(stored, x, y, mirror)) / UNIT))
}

/// The highest correlation under a whole shift, and that shift.
fn best_shift(ours: &[u8; HALF * HALF], theirs: &[u8; HALF * HALF], mirror: bool) -> (f32, Motion) {
    // With gaps between the rows, every shift is one product of two long rows.
    const WIDE: usize = HALF + REACH;
    const LONG: usize = HALF * WIDE;
    let (mut first, mut second) = ([0_i16; LONG], [0_i16; LONG + 2 * REACH * (WIDE + 1)]);
    for y in 0..HALF {
        for x in 0..HALF {
            first[y * WIDE + x] = value::<HALF>(ours, x, y, false).into();
            second[(y + REACH) * WIDE + x + REACH] = value::<HALF>(theirs, x, y, mirror).into();
        }
    }
    let dot = |a: &[i16], b: &[i16]| {
        a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).fold(0, i32::wrapping_add)
    };
    let shifts = itertools::iproduct!(0..=2 * REACH, 0..=2 * REACH);
    let (product, x, y) =
        shifts.map(|(y, x)| (dot(&first, &second[y * WIDE + x..][..LONG]), x, y)).max().unwrap_or_default();
    let [x, y] = [x, y].map(|shift| (shift as f32 - REACH as f32) / HALF as f32);
    (
        product as f32 / (dot(&first, &first) as f32 * dot(&second, &second) as f32 + 1.0).sqrt(),
        [x, y, 0.0, 0.0],
    )
}

/// Hands `take` each cell that `motion` takes to a place inside `theirs`, with the value there.
fn overlay<const N: usize>(
    theirs: &Plane<N>,
    [right, down, zoom, turn]: Motion,
    mut take: impl FnMut(usize, usize, f32),
) {
    let (middle, last) = ((N - 1) as f32 / 2.0, (N - 1) as f32);
    for y in 0..N {
        for x in 0..N {
            let (u, v) = (x as f32 - middle, y as f32 - middle);
            let to_x = x as f32 + right * N as f32 + zoom * u - turn * v;
            let to_y = y as f32 + down * N as f32 + turn * u + zoom * v;
            if (0.0..=last).contains(&to_x) && (0.0..=last).contains(&to_y) {
                let [left, top] = [to_x, to_y].map(|to| usize::from(to as u8).min(N - 2));
                let along =
                    |row: &[f32; N]| row[left] + (row[left + 1] - row[left]) * (to_x - f32::from(left as u8));
                let (upper, lower) = (along(&theirs[top]), along(&theirs[top + 1]));
                take(x, y, upper + (lower - upper) * (to_y - f32::from(top as u8)));
            }
        }
    }
}

fn slope<const N: usize>(plane: &Plane<N>, x: usize, y: usize) -> [f32; 2] {
    let across = plane[y][(x + 1).min(N - 1)] - plane[y][x.saturating_sub(1)];
    [across / 2.0, (plane[(y + 1).min(N - 1)][x] - plane[y.saturating_sub(1)][x]) / 2.0]
}

/// Takes Gauss-Newton steps towards the motion that lays `theirs` best over `ours`.
fn refined<const N: usize>(ours: &Plane<N>, theirs: &Plane<N>, mut motion: Motion, steps: usize) -> Motion {
    let slopes: [[Motion; N]; N] = from_fn(|y| {
        from_fn(|x| {
            let [across, down] = slope(ours, x, y);
            let [u, v] = [x, y].map(|at| at as f32 - (N - 1) as f32 / 2.0);
            [across * N as f32, down * N as f32, across * u + down * v, down * u - across * v]
        })
    });
    // The four parts of a motion hardly affect each other, so each takes its own step.
    let add = |sum: Motion, slope: &Motion| from_fn(|part| sum[part] + slope[part] * slope[part]);
    let curvature = slopes.as_flattened().iter().fold([0.1 * (N * N) as f32; 4], add);
    for _ in 0..steps {
        let mut gradient = [0.0; 4];
        overlay(theirs, motion, |x, y, theirs| {
            gradient = from_fn(|part| gradient[part] + slopes[y][x][part] * (ours[y][x] - theirs));
        });
        motion = from_fn(|part| motion[part] + 0.8 * gradient[part] / curvature[part]);
    }
    motion
}
