//! The entropy coding of a block: its level, then 63 waves as runs of zeros, each ending in a value.
//!
//! A symbol's low half is the number of value bits that follow it. For a wave, its high half is the run.

/// The places in zigzag order that a quarter-size picture needs.
pub const FIRST_WAVES: usize = 5;
const PLACES: usize = 64;
const SYMBOL_BITS: u32 = 9;
const STRIDE_BITS: u32 = 12;
/// Marks a stride that ends its block. It is more than any count of places, so one test stops at both.
const ENDS_BLOCK: u8 = 128;

/// A canonical Huffman code.
pub struct Code {
    /// The length and symbol that the next bits start with; the length is 0 if it takes more bits.
    short: [(u8, u8); 1 << SYMBOL_BITS],
    /// For each length, the first 16-bit prefix beyond its codes, and what turns a code into an index.
    lengths: [(u32, u32); 16],
    symbols: Vec<u8>,
}

impl Code {
    pub fn new(counts: &[u8; 16], symbols: &[u8]) -> Option<Self> {
        let mut code = Self { short: [(0, 0); _], lengths: [(0, 0); _], symbols: symbols.to_vec() };
        let (mut next, mut index) = (0_u32, 0_u32);
        for (length, &count) in (1..).zip(counts) {
            let offset = index.wrapping_sub(next);
            (next, index) = (next + u32::from(count), index + u32::from(count));
            (next <= 1 << length).then_some(())?;
            code.lengths[length - 1] = (next << (16 - length), offset);
            next <<= 1;
        }
        code.short = std::array::from_fn(|bits| {
            code.search((bits as u64) << (64 - SYMBOL_BITS), 1)
                .filter(|&(length, _)| u32::from(length) <= SYMBOL_BITS)
                .unwrap_or_default()
        });
        Some(code)
    }

    /// The length and symbol of the code at the top of `window`.
    #[inline(always)]
    fn symbol(&self, window: u64) -> Option<(u8, u8)> {
        match self.short[(window >> (64 - SYMBOL_BITS)) as usize] {
            (0, _) => self.search(window, SYMBOL_BITS + 1),
            found => Some(found),
        }
    }

    fn search(&self, window: u64, shortest: u32) -> Option<(u8, u8)> {
        let prefix = (window >> 48) as u32;
        let length = (shortest..=16).find(|&length| prefix < self.lengths[length as usize - 1].0)?;
        let index = (prefix >> (16 - length)).wrapping_add(self.lengths[length as usize - 1].1);
        Some((length as u8, *self.symbols.get(index as usize)?))
    }
}

/// A code for waves, with what it takes to step over all whose codes lie in the next bits.
pub struct WaveCode {
    code: Code,
    strides: [Stride; 1 << STRIDE_BITS],
}

#[derive(Clone, Copy)]
struct Stride {
    bits: u8,
    /// The places passed, plus [`ENDS_BLOCK`]. A stride that holds no whole code has too many to be taken.
    places: u8,
}

impl WaveCode {
    pub fn new(code: Code) -> Self {
        let stride = |start: usize| {
            let (mut bits, mut places) = (0, 0);
            while let Some((length, symbol)) = code.symbol((start as u64) << (64 - STRIDE_BITS) << bits)
                && u32::from(bits + length) <= STRIDE_BITS
                && usize::from(places) < PLACES
            {
                bits += length + (symbol & 15);
                places += places_of(symbol);
            }
            Stride { bits, places: if bits == 0 { PLACES as u8 } else { places } }
        };
        Self { strides: std::array::from_fn(stride), code }
    }

    #[inline(always)]
    fn stride(&self, window: u64) -> Stride {
        self.strides[(window >> (64 - STRIDE_BITS)) as usize]
    }
}

fn places_of(symbol: u8) -> u8 {
    if symbol == 0 { ENDS_BLOCK } else { (symbol >> 4) + 1 }
}

/// A position in the bits of a scan. Beyond their end there are zeros.
pub struct Bits<'a> {
    data: &'a [u8],
    position: usize,
    /// At least 57 bits from the position on, at the top.
    window: u64,
    /// At least 26 of the same bits. They come from the last window, so a lookup need not wait for memory.
    head: u64,
}

impl<'a> Bits<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        let mut bits = Self { data, position: 0, window: 0, head: 0 };
        bits.finish_byte();
        bits
    }

    /// Moves to the start of the next byte, and says which that is.
    pub fn finish_byte(&mut self) -> usize {
        self.advance((self.position.next_multiple_of(8) - self.position) as u8);
        self.head = self.window;
        self.position / 8
    }

    /// How a block's level differs from the last one's.
    #[inline(always)]
    pub fn difference(&mut self, code: &Code) -> Option<i32> {
        Some(self.coded_value(code)?.1)
    }

    /// Reads all of a block's waves, and gives the first ones by place.
    #[inline(always)]
    pub fn first_waves(&mut self, waves: &WaveCode) -> Option<[i32; FIRST_WAVES + 1]> {
        let (mut first, mut place) = ([0; FIRST_WAVES + 1], 1);
        while place < FIRST_WAVES {
            let (symbol, value) = self.coded_value(&waves.code)?;
            place += usize::from(places_of(symbol));
            // The spare last place takes what lands beyond.
            first[FIRST_WAVES.min(place - 1)] = value;
        }
        self.skip_waves(waves, place).map(|()| first)
    }

    /// Steps over the rest of a block, from `place` on.
    #[inline(always)]
    pub fn skip_waves(&mut self, waves: &WaveCode, mut place: usize) -> Option<()> {
        while place < PLACES {
            let mut stride = waves.stride(self.head);
            while place + usize::from(stride.places) < PLACES {
                place += usize::from(stride.places);
                self.advance(stride.bits);
                stride = waves.stride(self.head);
            }
            if place + usize::from(stride.places ^ ENDS_BLOCK) < PLACES {
                self.advance(stride.bits);
                return Some(());
            }
            // A long code, or a block that runs to its last place and so has no mark at its end.
            place += usize::from(places_of(self.coded_value(&waves.code)?.0));
        }
        (place == PLACES || place > usize::from(ENDS_BLOCK)).then_some(())
    }

    /// A symbol, and the signed value that follows it.
    #[inline(always)]
    fn coded_value(&mut self, code: &Code) -> Option<(u8, i32)> {
        let (length, symbol) = code.symbol(self.head)?;
        let (size, after) = (symbol & 15, self.window << length);
        self.advance(length + size);
        let magnitude = (after >> 1 >> (63 - size)) as i32;
        // A leading 0 bit marks a negative value.
        let is_negative = !(after as i64 >> 63) as i32;
        Some((symbol, magnitude - (is_negative & ((1 << size) - 1))))
    }

    #[inline(always)]
    fn advance(&mut self, bits: u8) {
        self.head = self.window << bits;
        self.position += usize::from(bits);
        let bytes = self.data.get(self.position / 8..self.position / 8 + 8).and_then(<[u8]>::first_chunk);
        self.window = bytes.map_or(0, |&bytes| u64::from_be_bytes(bytes) << (self.position % 8));
    }
}
