use std::io::Cursor;

use ocellus_core::{ErrorKind, PictureError, Prepare};
use tiff::encoder::{TiffEncoder, colortype};

use crate::{common_range, decode, extent, load};

/// A TIFF with each of these rows as a page.
macro_rules! tiff {
    ($colours:ident, $($row:expr),+) => {{
        let mut bytes = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
        $(encoder.write_image::<colortype::$colours>($row.len() as u32, 1, &$row).unwrap();)+
        bytes.into_inner()
    }};
}

fn levels(file: &[u8]) -> Vec<u8> {
    let range = common_range(extent(file).as_slice()).unwrap();
    load(file, &[Prepare::Range(range)]).unwrap().bytes().into_owned()
}

#[test]
fn ten_bits_floats_and_signed_values_get_all_the_levels() {
    assert_eq!(levels(&tiff!(Gray16, [0, 400, 1000])), [0, 100, 250]);
    assert_eq!(levels(&tiff!(Gray16, [30_000, 30_200, 30_800])), [14, 71, 241]);
    assert_eq!(levels(&tiff!(GrayI16, [-1000, -500, 1000])), [14, 71, 241]);
    assert_eq!(levels(&tiff!(Gray32Float, [0.0, 100.0, f32::NAN, 250.0])), [0, 100, 0, 250]);
    assert_eq!(levels(&tiff!(Gray32Float, [0.0, 0.2, 0.8])), [0, 51, 204]);
}

#[test]
fn one_odd_picture_does_not_set_the_range() {
    let extents = [vec![[3.0, 4000.0]; 200], vec![[0.0, 65535.0]]].concat();
    assert_eq!(common_range(&extents), Some([0.0, 4095.0]));
}

#[test]
fn what_would_be_crushed_or_dropped_is_refused() {
    let fault = |file: Vec<u8>| *decode(&file).unwrap_err().kind;
    assert_eq!(
        fault(tiff!(Gray16, [0, 1000])),
        ErrorKind::Picture(PictureError::UnknownRange { low: 0.0, high: 1000.0 })
    );
    assert_eq!(
        fault(tiff!(GrayI16, [-5, 1])),
        ErrorKind::Picture(PictureError::UnknownRange { low: -5.0, high: 1.0 })
    );
    assert_eq!(fault(tiff!(Gray8, [1], [2], [3])), ErrorKind::Picture(PictureError::Pages { pages: 3 }));
}
