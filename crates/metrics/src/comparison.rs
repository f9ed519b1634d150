//! Whether two models differ on one test set by more than chance would have it.

use serde::Serialize;

/// McNemar's exact test: if the models are equally good, each picture that only one of them gets right
/// is as likely to fall to the first as to the second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PairedTest {
    pub only_first_right: usize,
    pub only_second_right: usize,
    /// Two-sided.
    pub p_value: f64,
}

impl PairedTest {
    /// From two [`Metrics::correct`](ocellus_core::results::Metrics::correct) on the same pictures. Where they lie in fewer
    /// `groups`, each picture counts as that much less.
    pub fn new(first: &str, second: &str, groups: Option<usize>) -> Self {
        let count = |wanted| first.chars().zip(second.chars()).filter(|pair| *pair == wanted).count();
        let (only_first_right, only_second_right) = (count(('1', '0')), count(('0', '1')));
        let weighed = |count: usize| {
            groups.map_or(count, |groups| (count * groups + first.len() / 2) / first.len().max(1))
        };
        let [lost, gained] = [only_first_right, only_second_right].map(weighed);
        let tosses = (lost + gained) as f64;
        let mut log_chance = -tosses * 2f64.ln();
        let mut tail = 0.0;
        for heads in 0..=lost.min(gained) {
            tail += log_chance.exp();
            log_chance += ((tosses - heads as f64) / (heads + 1) as f64).ln();
        }
        Self { only_first_right, only_second_right, p_value: (2.0 * tail).min(1.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        // binomtest(2, 12).pvalue
        let test = PairedTest::new("11000000000010", "00111111111110", None);
        assert_eq!((test.only_first_right, test.only_second_right), (2, 10));
        assert!((test.p_value - 0.038_574_218_75).abs() < 1e-12);
        assert_eq!(PairedTest::new("10", "10", None).p_value, 1.0);
        assert_eq!(PairedTest::new("0000000000", "1111111111", Some(2)).p_value, 0.5);
    }
}
