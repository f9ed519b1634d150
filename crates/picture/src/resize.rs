//! Resampling, with the filters of Pillow.

use std::cell::RefCell;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{F32, F32x3, U8, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use ocellus_core::{Picture, Pixels, Rect, Shape};

/// Pillow's bicubic filter.
pub(crate) const BICUBIC: FilterType = FilterType::CatmullRom;

/// The picture at another size, through a bicubic filter.
pub fn resize(picture: &Picture, width: usize, height: usize) -> Picture {
    resample(picture, Region::whole(picture.shape), [width, height], BICUBIC)
}

/// A `part` that lies inside the picture, at another size, through Pillow's bilinear filter.
pub fn resize_part(picture: &Picture, part: Rect, size: [usize; 2]) -> Picture {
    let [x, y, width, height] = [part.x, part.y, part.width, part.height].map(f64::from);
    resample(picture, Region { x, y, width, height }, size, FilterType::Bilinear)
}

/// The picture with its proportions kept and no side above `longest_side`. It is never enlarged.
pub fn thumbnail(picture: &Picture, longest_side: usize) -> Picture {
    let Shape { width, height, .. } = picture.shape;
    let factor = (longest_side as f64 / width.max(height) as f64).min(1.0);
    let scaled = |side: usize| ((side as f64 * factor).round() as usize).max(1);
    resize(picture, scaled(width), scaled(height))
}

/// A part of a picture, whose edges may lie between pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Region {
    pub fn whole(shape: Shape) -> Self {
        Self { x: 0.0, y: 0.0, width: shape.width as f64, height: shape.height as f64 }
    }

    /// The part of this size in the middle.
    pub fn middle(self, width: f64, height: f64) -> Self {
        let (x, y) = (self.x + (self.width - width) / 2.0, self.y + (self.height - height) / 2.0);
        Self { x, y, width, height }
    }

    /// The width and height in whole pixels.
    pub fn size(self) -> [usize; 2] {
        [self.width, self.height].map(|side| (side.round() as usize).max(1))
    }
}

thread_local! {
    /// Kept for its buffers.
    static RESIZER: RefCell<Resizer> = RefCell::new(Resizer::new());
}

pub(crate) fn resample(
    picture: &Picture,
    region: Region,
    [width, height]: [usize; 2],
    filter: FilterType,
) -> Picture {
    let (from, to) = (picture.shape, Shape { width, height, ..picture.shape });
    let Region { x, y, width, height } = region;
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    // Rounding must not push the region over the edge.
    let options = options.crop(x, y, width.min(from.width as f64 - x), height.min(from.height as f64 - y));
    match &picture.pixels {
        Pixels::Bytes(input) => {
            let mut output = vec![0; to.values()];
            let run = if from.channels == 1 { convolve::<U8> } else { convolve::<U8x3> };
            run((input, from), (&mut output, to), &options);
            Picture::from_bytes(to, output)
        }
        Pixels::Floats(input) => {
            let mut output = vec![0.0_f32; to.values()];
            let run = if from.channels == 1 { convolve::<F32> } else { convolve::<F32x3> };
            run((bytemuck::cast_slice(input), from), (bytemuck::cast_slice_mut(&mut output), to), &options);
            output.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
            Picture::from_floats(to, output)
        }
    }
}

/// Typed, so that the library's code is compiled for our four kinds of pixel only.
fn convolve<P: PixelTrait>(
    (input, from): (&[u8], Shape),
    (output, to): (&mut [u8], Shape),
    options: &ResizeOptions,
) {
    let input = TypedImageRef::<P>::from_buffer(from.width as u32, from.height as u32, input);
    let output = TypedImage::<P>::from_buffer(to.width as u32, to.height as u32, output);
    let (input, mut output) = input.ok().zip(output.ok()).expect("pictures fill their shapes");
    RESIZER
        .with_borrow_mut(|resizer| resizer.resize_typed(&input, &mut output, options))
        .expect("the region is inside");
}
