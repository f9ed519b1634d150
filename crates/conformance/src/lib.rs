//! The tests that every family has to pass. Call [`check`] from a test; it panics with what is wrong.

mod fixture;
mod problem;

pub use fixture::Fixture;
use ndarray::s;
use ocellus_core::{ClassId, Family, Params, Scores, most_probable, params, probabilities};
use problem::Problem;

/// Holds each of a family's [trial candidates](Family::trial_candidates) to the contract of [`Family`].
pub fn check(family: &dyn Family) {
    let name = family.name();
    assert!(family.check(&params! { "no_such_setting": 1 }).is_err(), "{name} accepts an unknown setting");
    let candidates = family.trial_candidates();
    for classes in [2, 3] {
        let problem = Problem::blobs(classes);
        let swept = on_threads(1, || sweep(family, &candidates, &problem));
        let threaded = on_threads(3, || sweep(family, &candidates, &problem));
        assert_eq!(swept, threaded, "{name}: a sweep depends on the number of threads");
        for (params, swept) in candidates.iter().zip(&swept) {
            let case = Case { family, params, title: format!("{name} {params} on {classes} classes") };
            family.check(params).expect(&case.title);
            let fitted = on_threads(1, || case.scores(&problem));
            let threaded = on_threads(3, || case.scores(&problem));
            assert_eq!(fitted, threaded, "{}: threads change a fit", case.title);
            case.sweep_matches_fit(swept, &fitted);
            case.saved_model_matches(&problem);
            case.survives_degenerate_data(classes);
        }
        let best = swept.iter().map(|scores| problem.accuracy(scores)).fold(0.0, f64::max);
        assert!(best > 0.85, "{name} reaches only {best} on {classes} well separated classes");
    }
    follows_weights(family, &candidates);
}

struct Case<'a> {
    family: &'a dyn Family,
    params: &'a Params,
    title: String,
}

impl Case<'_> {
    fn scores(&self, problem: &Problem) -> Scores {
        let fold = problem.fold();
        let model = self.family.fit(self.params, &fold.train).expect(&self.title);
        let scores = model.scores(fold.held_out).expect(&self.title);
        assert_eq!(scores.dim(), (fold.held_out.nrows(), fold.train.classes), "{}", self.title);
        assert!(scores.iter().all(|score| score.is_finite()), "{}: a score is not finite", self.title);
        scores
    }

    /// Warm starts stop elsewhere within a solver's tolerance, so the two need not be equal.
    fn sweep_matches_fit(&self, swept: &Scores, fitted: &Scores) {
        let gap = (probabilities(swept, 1.0) - probabilities(fitted, 1.0)).abs().mean().unwrap_or(0.0);
        assert!(gap < 5e-3, "{}: sweep and fit differ by {gap} in probability", self.title);
    }

    fn saved_model_matches(&self, problem: &Problem) {
        let fold = problem.fold();
        let model = self.family.fit(self.params, &fold.train).expect(&self.title);
        let loaded = self.family.load(&model.save()).expect(&self.title);
        let scores = model.scores(fold.held_out).expect(&self.title);
        let reloaded = loaded.scores(fold.held_out);
        assert_eq!(reloaded.as_ref(), Ok(&scores), "{}: saving changes scores", self.title);
        assert_eq!(loaded.explain(), model.explain(), "{}: saving changes the explanation", self.title);
        let alone = loaded.scores(fold.held_out.slice(s![7..8, ..])).expect(&self.title);
        assert_eq!(alone.row(0), scores.row(7), "{}: a row's scores depend on its batch", self.title);
    }

    fn survives_degenerate_data(&self, classes: usize) {
        let mut constant = Problem::blobs(classes);
        constant.rows.fill(0.5);
        self.scores(&constant);

        let mut lacking = Problem::blobs(classes);
        lacking.labels.iter_mut().for_each(|label| *label = (*label).max(ClassId(1)));
        let scores = self.scores(&lacking);
        let chosen = scores.rows().into_iter().any(|row| most_probable(row) == ClassId(0));
        assert!(!chosen, "{}: a class without rows is predicted", self.title);
    }
}

fn sweep(family: &dyn Family, candidates: &[Params], problem: &Problem) -> Vec<Scores> {
    let fold = problem.fold();
    let shared = family.share(candidates, &fold).unwrap_or_else(|error| panic!("{}: {error}", family.name()));
    let mut table = vec![None; candidates.len()];
    for members in family.groups(candidates) {
        let group: Vec<_> = members.iter().map(|&index| candidates[index].clone()).collect();
        let mut sink = |index: usize, scores| {
            assert!(table[members[index]].replace(scores).is_none(), "{}: scored twice", family.name());
        };
        family
            .sweep(&group, &fold, &shared, &mut sink)
            .unwrap_or_else(|error| panic!("{}: {error}", family.name()));
    }
    table.into_iter().map(|scores| scores.expect("every candidate is in a group and is scored")).collect()
}

/// With labels that say nothing, the class that weighs more has to become more probable.
fn follows_weights(family: &dyn Family, candidates: &[Params]) {
    let support = |heavy: ClassId| {
        let mut problem = Problem::noise();
        problem.weights =
            problem.labels.iter().map(|&label| if label == heavy { 1.9 } else { 0.1 }).collect();
        let swept = sweep(family, candidates, &problem);
        swept.iter().map(|scores| probabilities(scores, 1.0).column(1).sum()).sum::<f64>()
    };
    assert!(support(ClassId(1)) > support(ClassId(0)), "{} ignores weights", family.name());
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start").install(work)
}
