//! One run serves every number of rounds.

use ocellus_core::{Sink, Training};
use ocellus_tree::SharedFold;

use crate::fit::Booster;
use crate::params::AdaBoostParams;

/// The candidates of `group` differ only in `rounds`.
pub fn sweep(group: &[AdaBoostParams], train: &Training, shared: &SharedFold, sink: &mut Sink) {
    let Some(params) = group.first() else { return };
    let booster = Booster::new(params, train, shared.binned(params.bins(train.rows.nrows())));
    shared.sweep_rounds(group.iter().map(|params| params.rounds), &booster.start(), booster, sink);
}
