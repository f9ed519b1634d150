//! The one place that names every family and extractor.

use ocellus_core::Registry;

/// The families, extractors and transforms that come with Ocellus. None of them downloads anything.
pub fn registry() -> Registry {
    let registry = Registry::default()
        .with_family(ocellus_svm::Svm::default())
        .with_family(ocellus_logistic::Logistic)
        .with_family(ocellus_adaboost::ADABOOST)
        .with_family(ocellus_boosting::BOOSTING)
        .with_family(ocellus_cascade::Cascade)
        .with_family(ocellus_forest::FOREST);
    #[cfg(feature = "embedding")]
    let registry = registry.with_extractor(ocellus_embedding::Embedding { fetch: None });
    ocellus_features::register(registry)
}
