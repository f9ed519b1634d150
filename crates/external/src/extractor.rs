//! A command as a features step: `pictures.npy` in, `features.npy` out.

use ndarray::{Array2, Array4};
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Extractor, ExtractorKind, Params, Part, Picture, Result, Shape};

use crate::program::Program;
use crate::{Commands, NAME, VERSION};

struct Outside {
    program: Program,
    settings: Params,
    features: usize,
}

impl ExtractorKind for Commands {
    /// Only the command knows the length of its rows, so it is asked about one picture.
    fn build(&self, settings: &Params, shape: Shape, _: &[&Picture], _: u64) -> Result<Box<dyn Extractor>> {
        let program = self.program(settings)?;
        let ramp = Picture::from_bytes(shape, (0..shape.values()).map(|at| at as u8).collect());
        let features = describe(&program, &[&ramp], None)?.ncols();
        Ok(Box::new(Outside { program, settings: settings.clone(), features }))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>> {
        let (settings, features) = unpack(part, VERSION)?;
        Ok(Box::new(Outside { program: self.program(&settings)?, settings, features }))
    }
}

impl Extractor for Outside {
    fn features(&self) -> usize {
        self.features
    }

    fn extract(&self, picture: &Picture, row: &mut [f32]) -> Result<()> {
        row.iter_mut().zip(self.extract_all(&[picture])?).for_each(|(place, value)| *place = value);
        Ok(())
    }

    fn extract_all(&self, pictures: &[&Picture]) -> Result<Array2<f32>> {
        describe(&self.program, pictures, Some(self.features))
    }

    fn save(&self) -> Part {
        pack(NAME, VERSION, &(&self.settings, self.features))
    }
}

fn describe(program: &Program, pictures: &[&Picture], features: Option<usize>) -> Result<Array2<f32>> {
    let Some(Shape { width, height, channels }) = pictures.first().map(|picture| picture.shape) else {
        return Ok(Array2::zeros((0, features.unwrap_or(0))));
    };
    let values = pictures.iter().flat_map(|picture| picture.floats().into_owned()).collect();
    let stack =
        Array4::from_shape_vec((pictures.len(), height, width, channels), values).expect("of one shape");
    let call = program.call()?;
    call.write_array("pictures.npy", &stack)?;
    call.run("extract")?;
    call.read_table("features.npy", pictures.len(), features)
}
