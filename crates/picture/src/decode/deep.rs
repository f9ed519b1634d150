//! Pictures of more than eight bits, and the range of their values that becomes black to white.

use image::{DynamicImage, ImageBuffer};
use ocellus_core::{PictureError, Prepare, Result};

/// All that a 16-bit file can hold.
pub const SIXTEEN_BITS: [f64; 2] = [0.0, 65535.0];
/// Over its whole range, a 16-bit picture that stays below this would keep 16 levels at most.
const TWELVE_BITS: f64 = 4096.0;
/// One value in so many at either end may be a faulty pixel, and one picture in so many an odd one.
const OUTLYING_VALUES: usize = 1000;
const OUTLYING_PICTURES: usize = 100;

/// Values as a file holds them.
pub struct Deep {
    pub size: [u32; 2],
    /// One or three values for each pixel, and then its opacity if there are two or four.
    pub channels: usize,
    pub values: Vec<f32>,
    pub are_sixteen_bits: bool,
}

impl Deep {
    /// `None` for a picture of eight bits.
    pub fn of(image: &DynamicImage) -> Option<Self> {
        let whole =
            image.as_flat_samples_u16().map(|it| it.samples.iter().map(|&value| value.into()).collect());
        let are_sixteen_bits = whole.is_some();
        let values = whole.or_else(|| Some(image.as_flat_samples_f32()?.samples.to_vec()))?;
        Some(Self {
            size: [image.width(), image.height()],
            channels: image.color().channel_count().into(),
            values,
            are_sixteen_bits,
        })
    }

    /// The lowest and the highest value, outliers apart.
    pub fn extent(&self) -> [f64; 2] {
        let colours = self.values.iter().enumerate().filter(|(at, _)| !self.is_opacity(*at));
        let mut values: Vec<_> = colours.map(|(_, &value)| value).filter(|value| value.is_finite()).collect();
        let Some(last) = values.len().checked_sub(1) else { return [0.0; 2] };
        [last / OUTLYING_VALUES, last - last / OUTLYING_VALUES]
            .map(|rank| f64::from(*values.select_nth_unstable_by(rank, f32::total_cmp).1))
    }

    /// In eight bits. Without a `range`, values have to suit the usual one of their type.
    pub fn into_image(self, range: Option<[f64; 2]>) -> Result<DynamicImage> {
        let usual = if self.are_sixteen_bits { SIXTEEN_BITS } else { [0.0, 1.0] };
        let [black, white] = match range.filter(|&range| self.are_sixteen_bits || range != SIXTEEN_BITS) {
            Some(range) => range,
            None => {
                let [low, high] = self.extent();
                let is_crushed = self.are_sixteen_bits && high > 0.0 && high < TWELVE_BITS;
                let fits = !is_crushed && low >= usual[0] && high <= usual[1];
                fits.then_some(usual).ok_or(PictureError::UnknownRange { low, high })?
            }
        };
        // A camera's fewer bits lose their lowest, as they would in its own 8-bit output.
        let drops_bits = self.are_sixteen_bits
            && black == 0.0
            && white < SIXTEEN_BITS[1]
            && (white + 1.0).log2().fract() == 0.0;
        let colour = if drops_bits {
            (256.0 / (white + 1.0), 0.0)
        } else {
            (255.0 / (white - black), 0.5 - 255.0 * black / (white - black))
        };
        let level = |(at, &value): (usize, &f32)| {
            let (factor, offset) = if self.is_opacity(at) { (255.0 / usual[1], 0.5) } else { colour };
            (f64::from(value) * factor + offset) as u8
        };
        let (bytes, [width, height]) = (self.values.iter().enumerate().map(level).collect(), self.size);
        let image = match self.channels {
            1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
            2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
            3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
            _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        };
        Ok(image.ok_or(PictureError::NoPixels)?)
    }

    fn is_opacity(&self, at: usize) -> bool {
        self.channels.is_multiple_of(2) && (at + 1).is_multiple_of(self.channels)
    }
}

/// One range for pictures with these extents. Values that start near zero get that of the fewest bits that hold them.
pub fn common_range(extents: &[[f64; 2]]) -> Option<[f64; 2]> {
    let last = extents.len().checked_sub(1)?;
    let ranked = |end: usize, rank: usize| {
        let mut ends: Vec<_> = extents.iter().map(|extent| extent[end]).collect();
        *ends.select_nth_unstable_by(rank, f64::total_cmp).1
    };
    let (low, high) = (ranked(0, last / OUTLYING_PICTURES), ranked(1, last - last / OUTLYING_PICTURES));
    let margin = (high - low) / 16.0;
    Some(match high {
        _ if margin > 0.0 && (low < 0.0 || low > high / 2.0) => [low - margin, high + margin],
        ..=0.0 => [high, high + 1.0],
        ..=1.0 => [0.0, high.log2().ceil().exp2()],
        _ => [0.0, (high + 1.0).log2().ceil().exp2() - 1.0],
    })
}

/// The range that `steps` name.
pub fn range_in(steps: &[Prepare]) -> Option<[f64; 2]> {
    steps.iter().find_map(|step| if let Prepare::Range(range) = step { Some(*range) } else { None })
}

/// The `steps` with `range` before them, unless they name one themselves.
pub fn with_range(steps: &[Prepare], range: Option<[f64; 2]>) -> Vec<Prepare> {
    let first = range.filter(|_| range_in(steps).is_none()).map(Prepare::Range);
    first.into_iter().chain(steps.iter().copied()).collect()
}
