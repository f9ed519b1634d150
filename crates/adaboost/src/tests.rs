use crate::AdaBoost;

#[test]
fn conforms() {
    ocellus_conformance::check(&AdaBoost);
}
