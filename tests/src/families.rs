//! A family gets its tests by being registered.

#[test]
fn every_registered_family_conforms() {
    ocellus::registry().families.iter().for_each(|family| ocellus::conformance::check(family.as_ref()));
}
