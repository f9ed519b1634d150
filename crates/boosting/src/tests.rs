use crate::Boosting;

#[test]
fn conforms() {
    ocellus_conformance::check(&Boosting);
}
