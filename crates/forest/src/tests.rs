use crate::Forest;

#[test]
fn conforms() {
    ocellus_conformance::check(&Forest);
}
