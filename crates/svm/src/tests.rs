use crate::Svm;

#[test]
fn conforms() {
    ocellus_conformance::check(&Svm::default());
}
