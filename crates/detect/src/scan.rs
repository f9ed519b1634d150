//! One classifier slid over a picture at one scale.

use ocellus_classifier::Classifier;
use ocellus_core::{FileError, Picture, PictureError, Rect, Result, Shape};
use ocellus_picture::prepare;

/// What a two-class classifier says of each window, row by row.
pub struct Scan {
    window: (usize, usize),
    step: usize,
    columns: usize,
    /// Of the positive class.
    probabilities: Vec<f32>,
    positive: Vec<bool>,
}

impl Scan {
    /// Each window has the size of a prepared training picture, and is prepared exactly as one.
    pub fn new(classifier: &Classifier, picture: &Picture, step: usize) -> Result<Self> {
        let classes = classifier.decision.classes.len();
        let class = classifier.decision.positive.ok_or(FileError::NotTwoClasses { classes })?;
        let Shape { width, height, .. } = classifier.main_leaf().shape;
        if picture.shape.width < width || picture.shape.height < height {
            return Err(PictureError::SmallerThanWindow { found: picture.shape, width, height }.into());
        }
        let columns = (picture.shape.width - width) / step + 1;
        let rows = (picture.shape.height - height) / step + 1;
        let mut scan =
            Self { window: (width, height), step, columns, probabilities: vec![], positive: vec![] };
        let windows: Vec<usize> = (0..columns * rows).collect();
        for batch in windows.chunks(classifier.batch_size()) {
            let predictions = classifier.predict_each(batch, |&window, steps| {
                let cut = picture.crop(window % columns * step, window / columns * step, width, height);
                Ok(prepare(cut, steps))
            })?;
            for prediction in predictions {
                let prediction = prediction?;
                scan.probabilities.push(prediction.probabilities[class.index()] as f32);
                scan.positive.push(prediction.label == classifier.decision.classes[class.index()]);
            }
        }
        Ok(scan)
    }

    pub fn windows(&self) -> usize {
        self.positive.len()
    }

    /// The probability of the positive class, with one pixel per window.
    pub fn map(&self) -> Picture {
        let shape = Shape::gray(self.columns, self.windows() / self.columns);
        Picture::from_floats(shape, self.probabilities.clone())
    }

    pub fn detections(&self) -> Vec<Rect> {
        (0..self.windows()).filter(|&window| self.positive[window]).map(|window| self.rect(window)).collect()
    }

    /// How many boxes hold the centre of a positive window.
    pub fn found(&self, truth: &[Rect]) -> usize {
        let detections = self.detections();
        truth.iter().filter(|object| detections.iter().any(|hit| object.contains(hit.center()))).count()
    }

    /// The positive windows whose centre is in no box; neighbours, diagonal ones too, count once.
    pub fn false_alarms(&self, truth: &[Rect]) -> usize {
        let outside = |window| !truth.iter().any(|object| object.contains(self.rect(window).center()));
        let mut uncounted: Vec<bool> =
            (0..self.windows()).map(|at| self.positive[at] && outside(at)).collect();
        let mut alarms = 0;
        for start in 0..uncounted.len() {
            alarms += usize::from(uncounted[start]);
            let mut frontier = vec![start];
            while let Some(window) = frontier.pop() {
                if std::mem::take(&mut uncounted[window]) {
                    frontier.extend(self.neighbours(window));
                }
            }
        }
        alarms
    }

    fn neighbours(&self, window: usize) -> impl Iterator<Item = usize> {
        let around = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        let across = around(window % self.columns, self.columns);
        let down = around(window / self.columns, self.windows() / self.columns);
        down.flat_map(move |row| across.clone().map(move |column| row * self.columns + column))
    }

    fn rect(&self, window: usize) -> Rect {
        let (x, y) = (window % self.columns * self.step, window / self.columns * self.step);
        Rect { x: x as f32, y: y as f32, width: self.window.0 as f32, height: self.window.1 as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touching_windows_outside_every_box_are_one_false_alarm() {
        let positive =
            ["#...#", ".#...", "....#", "#...#"].concat().chars().map(|mark| mark == '#').collect();
        let scan = Scan { window: (10, 10), step: 4, columns: 5, probabilities: Vec::new(), positive };
        let square = |x, y| Rect { x, y, width: 3.0, height: 3.0 };
        let truth = [square(20.0, 4.0), square(12.0, 12.0)];
        assert_eq!((scan.found(&truth), scan.false_alarms(&truth)), (1, 3));
    }
}
