//! How an object sits in a window.

use ocellus_artifact::stored;
use ocellus_core::Rect;

/// A window and an object's box have the same centre, and each has a fixed shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The window's width and height in pixels.
    pub pixels: [usize; 2],
    /// The window's size over the object's.
    pub context: f32,
    /// The usual object's width over its height.
    pub aspect: f32,
}
stored! { Frame { pixels: [usize; 2], context: f32, aspect: f32 } }

impl Frame {
    /// A window of about `side` x `side` pixels in area and the object's shape, in whole `step`s.
    pub fn new(side: usize, step: usize, context: f32, aspect: f32) -> Self {
        let steps = |length: f32| (length / step as f32).round().max(2.0) as usize * step;
        let pixels = [steps(side as f32 * aspect.sqrt()), steps(side as f32 / aspect.sqrt())];
        Self { pixels, context, aspect }
    }

    /// The size of the object that fills the window when no pixel is resized.
    pub fn object_size(self) -> f32 {
        ((self.pixels[0] * self.pixels[1]) as f32).sqrt() / self.context
    }

    pub fn window(self, object: Rect) -> Rect {
        let [width, height] = self.pixels.map(|side| side as f32 * object.size() / self.object_size());
        Rect::around(object.center(), width, height)
    }

    pub fn object(self, window: Rect) -> Rect {
        self.usual(window.center(), window.size() / self.context)
    }

    /// A box of the usual shape.
    pub fn usual(self, center: (f32, f32), size: f32) -> Rect {
        Rect::around(center, size * self.aspect.sqrt(), size / self.aspect.sqrt())
    }
}
