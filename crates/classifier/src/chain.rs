//! A fitted feature set.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::{Array2, aview1, s};
use ocellus_artifact::Rounded;
use ocellus_core::{Digest, Extractor, Picture, PictureError, Plane, Prepare, Result, Shape, Transform};
use ocellus_picture::{byte_steps, prepare};
use rayon::prelude::*;

use crate::View;

/// Rows from an extractor, or from several chains side by side, passed through fitted transforms.
pub struct Chain {
    pub head: Head,
    pub transforms: Vec<Box<dyn Transform>>,
}

pub enum Head {
    Leaf(Leaf),
    Concat(Vec<Chain>),
}

/// An extractor with the preparation that it was built for.
#[derive(Clone)]
pub struct Leaf {
    pub prepare: Vec<Prepare>,
    /// Of a prepared picture.
    pub shape: Shape,
    pub extractor: Arc<dyn Extractor>,
    /// The hash of all that shapes a row besides the picture; absent if the extractor learned from data.
    pub identity: Option<Digest>,
    /// What the rows are rounded to, so that they take less room in the store.
    pub bits: Option<u8>,
    /// Whether a row is quicker to compute than to read from the store.
    pub cheap: bool,
}

impl Chain {
    /// The final rows, given a source of each leaf's.
    pub fn rows(&self, of_leaf: &dyn Fn(&Leaf) -> Result<Array2<f32>>) -> Result<Array2<f32>> {
        let rows = match &self.head {
            Head::Leaf(leaf) => of_leaf(leaf)?,
            Head::Concat(parts) => {
                Self::side_by_side(parts.iter().map(|part| part.rows(of_leaf)).collect::<Result<_>>()?)
            }
        };
        Ok(self.transforms.iter().fold(rows, |rows, transform| transform.apply(rows)))
    }

    /// Joins tables of the same height, in standard layout.
    pub fn side_by_side(parts: Vec<Array2<f32>>) -> Array2<f32> {
        let height = parts.first().map_or(0, Array2::nrows);
        let mut whole = Array2::zeros((height, parts.iter().map(Array2::ncols).sum()));
        let mut start = 0;
        for part in parts {
            whole.slice_mut(s![.., start..start + part.ncols()]).assign(&part);
            start += part.ncols();
        }
        whole
    }

    /// There is at least one.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match &self.head {
            Head::Leaf(leaf) => vec![leaf],
            Head::Concat(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// How the final rows read as pictures, if all of them do.
    pub fn planes(&self) -> Option<Vec<Plane>> {
        let planes = match &self.head {
            Head::Leaf(leaf) => leaf.extractor.planes(),
            Head::Concat(parts) => parts.iter().map(Self::planes).collect::<Option<Vec<_>>>()?.concat(),
        };
        (!planes.is_empty() && self.transforms.iter().all(|transform| transform.keeps_columns()))
            .then_some(planes)
    }
}

impl Leaf {
    /// The steps before augmentation. Pictures are loaded, and stored, with these applied.
    pub fn loading_steps(&self) -> &[Prepare] {
        byte_steps(&self.prepare).0
    }

    /// Refuses a loaded picture that the extractor was not built for.
    pub fn admit(&self, picture: &Picture) -> Result<()> {
        let rest = byte_steps(&self.prepare).1;
        let found = if rest.is_empty() { picture.shape } else { prepare(picture.clone(), rest).shape };
        (found == self.shape).ok_or_else(|| PictureError::WrongShape { found, wanted: self.shape }.into())
    }

    /// A row for each view of a loaded, [admitted](Self::admit) picture.
    pub fn describe(&self, pictures: &[(&Picture, Option<Digest>, &View)]) -> Result<Array2<f32>> {
        let views = pictures.par_iter().map(|(picture, digest, view)| view.of(picture, *digest));
        let finished: Vec<_> = views.map(|view| self.finish(view)).collect();
        let mut rows = self.extractor.extract_all(&finished.iter().map(Cow::as_ref).collect::<Vec<_>>())?;
        if let Some(bits) = self.bits {
            rows.outer_iter_mut().into_par_iter().for_each(|mut row| {
                let rounded = Rounded::new(&row.to_vec(), bits).values().expect("made here");
                row.assign(&aview1(&rounded));
            });
        }
        Ok(rows)
    }

    /// Applies the steps after augmentation.
    pub fn finish<'a>(&self, picture: Cow<'a, Picture>) -> Cow<'a, Picture> {
        match byte_steps(&self.prepare).1 {
            [] => picture,
            rest => Cow::Owned(prepare(picture.into_owned(), rest)),
        }
    }
}
