//! The detector on a pretrained network. The frozen `backbone` sees each picture a few times, and a small `head` learns
//! from the maps that it leaves in the cache.

mod backbone;
mod decode;
mod export;
mod head;
mod loss;
mod model;
mod settings;
mod train;
mod views;

pub use self::model::NetworkDetector;
pub use self::settings::HeadSettings;
pub use self::train::{HeadPlan, cache_maps, train_head};
