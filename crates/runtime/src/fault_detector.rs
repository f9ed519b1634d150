//! A fault finder as a detector, whose objects are the faults.

use ocellus_anomaly::{FAULT, FaultFinder};
use ocellus_artifact::Cache;
use ocellus_core::{Detection, Params, Part, Picture, Result};
use ocellus_detect::{DetectorModel, Sought};
use ocellus_picture::Input;

pub struct FaultDetector(pub FaultFinder);

impl DetectorModel for FaultDetector {
    fn labels(&self) -> Vec<&str> {
        vec![FAULT]
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.0.range
    }

    fn check(&self, sought: Sought) -> Result<()> {
        sought.check_order(FAULT)
    }

    fn find(&self, picture: Picture, sought: Sought, _: Option<&dyn Cache>) -> Result<Vec<Detection>> {
        faults(&self.0, picture, sought)
    }

    fn save(&self) -> Part {
        self.0.save()
    }

    fn facts(&self) -> Params {
        Params::default()
    }
}

pub fn faults(finder: &FaultFinder, picture: impl Input, sought: Sought) -> Result<Vec<Detection>> {
    let mut faults = finder.inspect(picture)?.faults();
    faults.retain(|fault| fault.score >= sought.threshold && sought.sizes().contains(&fault.rect.size()));
    Ok(faults)
}
