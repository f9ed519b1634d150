//! The segments before the scan of a baseline JPEG.

use std::rc::Rc;

use super::huffman::{Code, FIRST_WAVES, WaveCode};

const BASELINE_FRAME: u8 = 0xc0;
const HUFFMAN_TABLES: u8 = 0xc4;
const SCAN: u8 = 0xda;
const QUANTIZATION_TABLES: u8 = 0xdb;
const RESTART_INTERVAL: u8 = 0xdd;

/// The picture as a grid of units, each of which holds some blocks of every component.
pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub columns: usize,
    pub rows: usize,
    /// In units.
    pub restart_interval: usize,
    pub components: Vec<Component>,
}

pub struct Component {
    /// The blocks in a unit, across and down.
    pub blocks: [usize; 2],
    /// How often its resolution is halved, across and down.
    pub halvings: [u32; 2],
    /// The code of each block's first coefficient.
    pub levels: Rc<Code>,
    /// The code of the other 63.
    pub waves: Rc<WaveCode>,
    /// What one step of each of the first coefficients is in levels of a pixel.
    pub steps: [f32; FIRST_WAVES],
}

#[derive(Default)]
struct Tables<'a> {
    frame: &'a [u8],
    restart_interval: usize,
    levels: [Option<Rc<Code>>; 4],
    waves: [Option<Rc<WaveCode>>; 4],
    steps: [Option<[f32; FIRST_WAVES]>; 4],
}

impl Frame {
    /// The frame and all that follows its headers, if one scan holds the whole picture.
    pub fn parse(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let mut tables = Tables::default();
        let mut rest = bytes.get(2..)?;
        loop {
            let &[0xff, marker, high, low, ..] = rest else { return None };
            let (segment, after) = rest[4..].split_at_checked(word(high, low).checked_sub(2)?)?;
            rest = after;
            match (marker, segment) {
                (BASELINE_FRAME, _) => tables.frame = segment,
                (HUFFMAN_TABLES, _) => tables.add_codes(segment)?,
                (QUANTIZATION_TABLES, _) => tables.add_steps(segment)?,
                (RESTART_INTERVAL, &[high, low]) => tables.restart_interval = word(high, low),
                (SCAN, _) => return Some((tables.frame(segment)?, rest)),
                // Metadata and comments.
                (0xe0..=0xef | 0xfe, _) => {}
                _ => return None,
            }
        }
    }

    pub fn units(&self) -> usize {
        self.columns * self.rows
    }
}

impl Tables<'_> {
    fn add_codes(&mut self, mut segment: &[u8]) -> Option<()> {
        while let Some((&slot, rest)) = segment.split_first() {
            let (counts, rest) = rest.split_first_chunk()?;
            let symbols;
            (symbols, segment) =
                rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
            let code = Code::new(counts, symbols)?;
            match nibbles(slot) {
                [0, slot] => *self.levels.get_mut(slot)? = Some(Rc::new(code)),
                [_, slot] => *self.waves.get_mut(slot)? = Some(Rc::new(WaveCode::new(code))),
            }
        }
        Some(())
    }

    fn add_steps(&mut self, segment: &[u8]) -> Option<()> {
        let (tables, []) = segment.as_chunks::<65>() else { return None };
        for table in tables {
            *self.steps.get_mut(usize::from(table[0]))? =
                Some(std::array::from_fn(|place| f32::from(table[1 + place]) / 8.0));
        }
        Some(())
    }

    fn frame(&self, scan: &[u8]) -> Option<Frame> {
        let (&[8, a, b, c, d, count @ (1 | 3)], declared) = self.frame.split_first_chunk()? else {
            return None;
        };
        let (height, width) = (word(a, b), word(c, d));
        let (declared, scanned) =
            (declared.as_chunks::<3>().0, scan.strip_prefix(&[count])?.as_chunks::<2>().0);
        // A lone component is not interleaved, whatever its sampling factors say.
        let blocks = |&[_, sampling, _]: &[u8; 3]| if count == 1 { [1, 1] } else { nibbles(sampling) };
        let most = blocks(declared.first()?);
        let component = |index: usize| {
            let (declared, scanned) = (declared.get(index)?, scanned.get(index)?);
            let (blocks, [levels, waves]) = (blocks(declared), nibbles(scanned[1]));
            let halvings = |axis: usize| {
                (0..3).find(|halvings| blocks[axis] > 0 && blocks[axis] << halvings == most[axis])
            };
            (declared[0] == scanned[0]).then_some(Component {
                blocks,
                halvings: [halvings(0)?, halvings(1)?],
                levels: self.levels.get(levels)?.clone()?,
                waves: self.waves.get(waves)?.clone()?,
                steps: (*self.steps.get(usize::from(declared[2]))?)?,
            })
        };
        let components = (0..usize::from(count)).map(component).collect::<Option<_>>()?;
        let (columns, rows) = (width.div_ceil(8 * most[0]), height.div_ceil(8 * most[1]));
        let restart_interval =
            if self.restart_interval == 0 { columns * rows } else { self.restart_interval };
        (columns * rows > 0).then_some(Frame { width, height, columns, rows, restart_interval, components })
    }
}

fn word(high: u8, low: u8) -> usize {
    u16::from_be_bytes([high, low]).into()
}

fn nibbles(byte: u8) -> [usize; 2] {
    [usize::from(byte >> 4), usize::from(byte & 15)]
}
