//! A decoded picture.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Rect;

/// Rows from the top, with channels interleaved: one channel (grey) or three (RGB).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub shape: Shape,
    pub pixels: Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pixels {
    /// 0 is black and 255 white.
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    /// 0 is black and 1 white; for steps such as equalising, whose results bytes cannot hold.
    Floats(Vec<f32>),
}

impl Picture {
    pub fn from_bytes(shape: Shape, bytes: Vec<u8>) -> Self {
        assert_eq!(shape.values(), bytes.len());
        Self { shape, pixels: Pixels::Bytes(bytes) }
    }

    pub fn from_floats(shape: Shape, floats: Vec<f32>) -> Self {
        assert_eq!(shape.values(), floats.len());
        Self { shape, pixels: Pixels::Floats(floats) }
    }

    /// The values in 0…1.
    pub fn floats(&self) -> Cow<'_, [f32]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
            Pixels::Floats(floats) => Cow::Borrowed(floats),
        }
    }

    /// The values in 0…255, rounded.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.pixels {
            Pixels::Bytes(bytes) => Cow::Borrowed(bytes),
            Pixels::Floats(floats) => floats.iter().map(|value| (value * 255.0 + 0.5) as u8).collect(),
        }
    }

    /// The same as red, green and blue.
    pub fn rgb_bytes(&self) -> Cow<'_, [u8]> {
        match self.shape.channels {
            1 => self.bytes().iter().flat_map(|&grey| [grey; 3]).collect(),
            _ => self.bytes(),
        }
    }

    /// The part whose top left corner is `x`, `y`. It must lie inside the picture.
    pub fn crop(&self, x: usize, y: usize, width: usize, height: usize) -> Self {
        fn cut<T: Copy>(values: &[T], from: Shape, x: usize, y: usize, to: Shape) -> Vec<T> {
            let mut part = Vec::with_capacity(to.values());
            for row in values.chunks_exact(from.width * from.channels).skip(y).take(to.height) {
                part.extend_from_slice(&row[x * to.channels..][..to.width * to.channels]);
            }
            part
        }
        let shape = Shape { width, height, ..self.shape };
        match &self.pixels {
            Pixels::Bytes(bytes) => Self::from_bytes(shape, cut(bytes, self.shape, x, y, shape)),
            Pixels::Floats(floats) => Self::from_floats(shape, cut(floats, self.shape, x, y, shape)),
        }
    }
}

impl Shape {
    pub fn gray(width: usize, height: usize) -> Self {
        Self { width, height, channels: 1 }
    }

    pub fn rgb(width: usize, height: usize) -> Self {
        Self { width, height, channels: 3 }
    }

    /// The box around a whole picture.
    pub fn bounds(self) -> Rect {
        Rect { x: 0.0, y: 0.0, width: self.width as f32, height: self.height as f32 }
    }

    pub fn values(self) -> usize {
        self.width * self.height * self.channels
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {} {}", self.width, self.height, if self.channels == 1 { "grey" } else { "colour" })
    }
}
