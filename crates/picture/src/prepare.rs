//! Running the steps of a preparation.
//!
//! A crop only narrows a region. The next resize reads that region to a fraction of a pixel, as Pillow's
//! `ImageOps.fit` does; anything else cuts it out at whole pixels.

use ocellus_core::{Error, Picture, Pixels, Prepare, Result, Shape};

use crate::decode::{Decoded, decode_reduced, range_in};
use crate::resize::{BICUBIC, Region, resample};

const LONGEST_SIDE: u32 = 8192;
/// A JPEG is decoded at no less than this multiple of the size that it is resized to.
const OVERSAMPLING: f64 = 2.0;
/// Nor with a side below this, which leaves enough to tell duplicates by.
const SHORTEST_DECODED_SIDE: f64 = 64.0;

pub fn prepare(picture: Picture, steps: &[Prepare]) -> Picture {
    let region = Region::whole(picture.shape);
    prepare_region(picture, region, steps)
}

/// Decodes and prepares. A JPEG that is to be shrunk a lot is decoded at reduced scale.
pub fn load(bytes: &[u8], steps: &[Prepare]) -> Result<Picture> {
    Ok(decode_for(bytes, steps)?.prepare(steps))
}

impl Decoded {
    pub fn prepare(self, steps: &[Prepare]) -> Picture {
        prepare_region(self.picture, self.region, steps)
    }

    /// The picture squeezed into a square, through a bilinear filter.
    pub fn squeezed(&self, side: usize) -> Picture {
        resample(&self.picture, self.region, [side; 2], fast_image_resize::FilterType::Bilinear)
    }
}

/// Refuses steps that no picture could go through. The error's setting is the step's position.
pub fn check_preparation(steps: &[Prepare]) -> Result<()> {
    steps.iter().enumerate().try_for_each(|(position, step)| {
        match *step {
            Prepare::Resize(size) => {
                let fits = size.iter().all(|side| (1..=LONGEST_SIDE).contains(side));
                Error::require(fits, "resize", &format!("a width and a height from 1 to {LONGEST_SIDE}"))
            }
            Prepare::Trim(share) => {
                Error::require(share > 0.0 && share <= 1.0, "trim", "above 0 and at most 1")
            }
            Prepare::Range([low, high]) => Error::require(
                low < high && (high - low).is_finite(),
                "range",
                "a lower value and then a higher one",
            ),
            _ => Ok(()),
        }
        .map_err(|error| error.under(position))
    })
}

/// The longest run of first steps whose result is still bytes, and the rest.
pub fn byte_steps(steps: &[Prepare]) -> (&[Prepare], &[Prepare]) {
    steps.split_at(steps.iter().take_while(|step| **step != Prepare::Equalize).count())
}

/// Decodes at the smallest scale that serves `steps`.
pub fn decode_for(bytes: &[u8], steps: &[Prepare]) -> Result<Decoded> {
    decode_reduced(bytes, range_in(steps), |shape| {
        let mut region = Region::whole(shape);
        let most = region.width.min(region.height) / SHORTEST_DECODED_SIDE;
        for &step in byte_steps(steps).0 {
            if let Prepare::Resize([width, height]) = step {
                let shrinking = (region.width / f64::from(width)).min(region.height / f64::from(height));
                return most.min(shrinking / OVERSAMPLING);
            }
            region = narrowed(region, step);
        }
        1.0
    })
}

fn prepare_region(mut picture: Picture, mut region: Region, steps: &[Prepare]) -> Picture {
    for &step in steps {
        picture = match step {
            Prepare::Gray => gray(picture),
            Prepare::Rgb => rgb(picture),
            Prepare::Resize(size) => resample(&picture, region, size.map(|side| side as usize), BICUBIC),
            Prepare::Equalize => equalize(&cut(picture, region)),
            Prepare::CenterCrop | Prepare::Trim(_) | Prepare::Range(_) => picture,
        };
        region = narrowed(region, step);
    }
    cut(picture, region)
}

/// The shape that `steps` give to a picture of this one.
pub fn prepared_shape(shape: Shape, steps: &[Prepare]) -> Shape {
    let [width, height] = steps.iter().copied().fold(Region::whole(shape), narrowed).size();
    let channels = steps.iter().fold(shape.channels, |channels, step| match step {
        Prepare::Gray => 1,
        Prepare::Rgb => 3,
        _ => channels,
    });
    Shape { width, height, channels }
}

/// The region that is left of the picture after `step`.
fn narrowed(region: Region, step: Prepare) -> Region {
    let whole = |[width, height]: [usize; 2]| Region::whole(Shape::gray(width, height));
    let side = region.width.min(region.height);
    match step {
        Prepare::Gray | Prepare::Rgb | Prepare::Range(_) => region,
        Prepare::CenterCrop => region.middle(side, side),
        Prepare::Trim(share) => region.middle(region.width * share, region.height * share),
        Prepare::Resize(size) => whole(size.map(|side| side as usize)),
        Prepare::Equalize => whole(region.size()),
    }
}

fn cut(picture: Picture, region: Region) -> Picture {
    let [width, height] = region.size();
    match (picture.shape.width - width, picture.shape.height - height) {
        (0, 0) => picture,
        (right, down) => {
            picture.crop(right.min(region.x as usize), down.min(region.y as usize), width, height)
        }
    }
}

/// Rec. 601 weights in 65,536ths, which is how Pillow rounds them.
pub(crate) const LUMA: [u32; 3] = [19595, 38470, 7471];

fn gray(picture: Picture) -> Picture {
    let shape = Shape { channels: 1, ..picture.shape };
    match &picture.pixels {
        _ if picture.shape == shape => picture,
        Pixels::Bytes(bytes) => {
            let luma = |&[r, g, b]: &[u8; 3]| {
                LUMA[0] * u32::from(r) + LUMA[1] * u32::from(g) + LUMA[2] * u32::from(b)
            };
            let greys = bytes.as_chunks().0.iter().map(|rgb| ((luma(rgb) + 0x8000) >> 16) as u8);
            Picture::from_bytes(shape, greys.collect())
        }
        Pixels::Floats(floats) => {
            let [red, green, blue] = LUMA.map(|weight| weight as f32 / 65536.0);
            let greys = floats.as_chunks().0.iter().map(|[r, g, b]| red * r + green * g + blue * b);
            Picture::from_floats(shape, greys.collect())
        }
    }
}

fn rgb(picture: Picture) -> Picture {
    fn tripled<T: Copy>(values: &[T]) -> Vec<T> {
        values.iter().map(|&value| [value; 3]).collect::<Vec<_>>().into_flattened()
    }
    let shape = Shape { channels: 3, ..picture.shape };
    match &picture.pixels {
        _ if picture.shape == shape => picture,
        Pixels::Bytes(bytes) => Picture::from_bytes(shape, tripled(bytes)),
        Pixels::Floats(floats) => Picture::from_floats(shape, tripled(floats)),
    }
}

/// Each value becomes the share of the values, in all channels, that are not above it.
fn equalize(picture: &Picture) -> Picture {
    let share = |count: usize| count as f32 / picture.shape.values() as f32;
    let shares = match &picture.pixels {
        Pixels::Bytes(bytes) => {
            let mut counts = [0; 256];
            bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
            let mut not_above = 0;
            let shares = counts.map(|count| {
                not_above += count;
                share(not_above)
            });
            bytes.iter().map(|&byte| shares[usize::from(byte)]).collect()
        }
        Pixels::Floats(floats) => {
            let mut sorted = floats.clone();
            sorted.sort_unstable_by(f32::total_cmp);
            floats.iter().map(|value| share(sorted.partition_point(|other| other <= value))).collect()
        }
    };
    Picture::from_floats(picture.shape, shares)
}
