//! How the candidates of a search scored.

use itertools::Itertools;
use ocellus_core::results::{CandidateScore, ModelResults, SearchSummary};

use super::dimension::Dimension;
use crate::document::{Block, Figure, Table};
use crate::draw::{Axis, Chart, HeatCell, HeatMap, Ink, Mark, SEQUENTIAL, Series};
use crate::text::{count, decimal, percent, score, words};

const LEAST_SCORE_SPAN: f64 = 0.02;
const MOST_LINES: usize = 12;

pub fn blocks(model: &ModelResults) -> Vec<Block> {
    let Some(summary) = model.search.as_ref().filter(|_| model.candidates.len() > 1) else {
        return Vec::new();
    };
    let search = Search { model, dimensions: Dimension::all(&model.candidates) };
    let figures = search.figures(summary);
    let rows = if figures.is_empty() { 12 } else { 8 };
    vec![Block::Text(search.description(summary)), Block::figures(figures), search.best_candidates(rows)]
}

pub fn scoring(summary: &SearchSummary) -> String {
    match summary.scoring.as_str() {
        "f1" => "F1".to_owned(),
        "roc_auc" => "ROC AUC".to_owned(),
        "log_loss" => "negative log loss".to_owned(),
        other => words(other),
    }
}

/// It spans at least `LEAST_SCORE_SPAN`, so that noise does not look like a trend.
pub fn score_axis(model: &ModelResults, series: &[Series]) -> Axis {
    let floor = Series::ys(series).reduce(f64::max).map(|best| best - LEAST_SCORE_SPAN);
    Axis::around(&score_title(model), Series::ys(series).chain(floor))
}

fn score_title(model: &ModelResults) -> String {
    format!("CV {}", model.search.as_ref().map_or("score".to_owned(), scoring))
}

pub fn folds(summary: &SearchSummary) -> String {
    match summary.repeats {
        0 | 1 => format!("{} folds", summary.folds),
        repeats => format!("{} folds, {repeats} times over", summary.folds),
    }
}

struct Search<'a> {
    model: &'a ModelResults,
    dimensions: Vec<Dimension>,
}

impl Search<'_> {
    fn description(&self, summary: &SearchSummary) -> String {
        let drawn = if summary.random { ", drawn at random," } else { "" };
        let candidates = count(self.model.candidates.len());
        let (scoring, folds) = (scoring(summary), folds(summary));
        let mut text = format!("{candidates} candidates{drawn} were scored by {scoring} on {folds}.");
        if self.is_halved() {
            text += " The weaker ones were dropped after a trial on part of the pictures.";
        }
        if self.model.averaged.len() > 1 {
            text +=
                &format!(" The model averages the probabilities of {} of them.", self.model.averaged.len());
        }
        text
    }

    fn is_halved(&self) -> bool {
        self.model.candidates.iter().any(|candidate| candidate.share < 1.0)
    }

    fn figures(&self, summary: &SearchSummary) -> Vec<Figure> {
        match &self.dimensions[..] {
            // Scores on different amounts of data do not belong on one scale.
            _ if self.is_halved() => Vec::new(),
            all if summary.random => all.iter().map(|dimension| self.scatter(dimension)).collect(),
            [only] if only.is_numeric() => vec![self.lines(only, None)],
            [first, second] if first.is_numeric() || second.is_numeric() => {
                let (across, up) = if second.is_numeric() { (second, first) } else { (first, second) };
                let counts = |(along, by): &(&Dimension, &Dimension)| {
                    along.is_whole() && along.levels.len() > 2 && by.levels.len() <= MOST_LINES
                };
                let lines = [(across, up), (up, across)].into_iter().find(counts);
                let lines = lines.map(|(along, by)| self.lines(along, Some(by)));
                [self.heat_map(across, up)].into_iter().chain(lines).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Each scored candidate's position and score.
    fn scores(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.model.candidates.iter().enumerate();
        all.filter_map(|(index, candidate)| {
            Some((index, candidate.cv_score.filter(|score| score.is_finite())?))
        })
    }

    fn is_winner(&self, index: usize) -> bool {
        let (candidate, best) = (&self.model.candidates[index], &self.model.best);
        candidate.params == best.params && candidate.features == best.features
    }

    fn heat_map(&self, across: &Dimension, up: &Dimension) -> Figure {
        let roomy = across.levels.len() <= 7 && up.levels.len() <= 14;
        let cells = self.scores().map(|(index, value)| HeatCell {
            column: across.level_of[index],
            row: up.level_of[index],
            value,
            label: if roomy { decimal(value) } else { String::new() },
            outlined: self.is_winner(index),
        });
        let (low, high) = self.scores().map(|(_, score)| score).minmax().into_option().unwrap_or_default();
        let map = HeatMap {
            x: across.named_axis(),
            y: Axis::named(&up.name, &up.labels(), 14),
            cells: cells.collect(),
            ramp: &SEQUENTIAL,
            values: low.min(high - LEAST_SCORE_SPAN)..high,
            gamma: 3.0,
            large: false,
        };
        Figure::new(format!("{} over the grid", score_title(self.model)), map).note("The winner is outlined.")
    }

    fn lines(&self, along: &Dimension, by: Option<&Dimension>) -> Figure {
        let (axis, places) = along.axis();
        let labels = by.map_or(vec![String::new()], Dimension::labels);
        let line = |(level, label): (usize, &String)| {
            let own = self.scores().filter(|&(index, _)| by.is_none_or(|by| by.level_of[index] == level));
            let points = own.sorted_by_key(|&(index, _)| along.level_of[index]);
            let graded = by.is_some_and(Dimension::is_numeric);
            let ink =
                if graded { Ink::Graded(level as f64 / (labels.len() - 1) as f64) } else { Ink::Nth(level) };
            Series::new(Mark::LineWithDots, ink, points.map(|(index, score)| (places[index], score)))
                .named(label)
        };
        let chart = self.chart(axis, &places, labels.iter().enumerate().map(line).collect());
        self.against(along, chart.legend_title(by.map_or("", |by| &by.name)))
    }

    fn scatter(&self, dimension: &Dimension) -> Figure {
        let (axis, places) = dimension.axis();
        let cloud =
            Series::new(Mark::Cloud, Ink::Nth(0), self.scores().map(|(index, score)| (places[index], score)));
        self.against(dimension, self.chart(axis, &places, vec![cloud]))
    }

    fn chart(&self, x: Axis, places: &[f64], mut series: Vec<Series>) -> Chart {
        let winner = self.scores().find(|&(index, _)| self.is_winner(index));
        let place = winner.map(|(index, score)| (places[index], score));
        series.push(Series::new(Mark::Ring, Ink::Winner, place));
        Chart::new(x, score_axis(self.model, &series), series)
    }

    fn against(&self, dimension: &Dimension, chart: Chart) -> Figure {
        Figure::new(format!("Score against {}", dimension.name), chart).note("The winner is ringed.")
    }

    fn best_candidates(&self, rows: usize) -> Block {
        let candidate = |index: usize| -> &CandidateScore { &self.model.candidates[index] };
        let ranked = self.scores().sorted_by(|a, b| {
            candidate(b.0).share.total_cmp(&candidate(a.0).share).then(b.1.total_cmp(&a.1))
        });
        let mut table = Table::of(ranked.take(rows).enumerate()).text("Rank", |(rank, _)| count(rank + 1));
        let (numeric, named): (Vec<_>, Vec<_>) = self.dimensions.iter().partition(|each| each.is_numeric());
        for dimension in named {
            table = table.text(&dimension.name, |&(_, (index, _))| dimension.label_of(index));
        }
        for dimension in numeric {
            table = table.number(&dimension.name, |&(_, (index, _))| dimension.label_of(index));
        }
        let halved = self.is_halved();
        table
            .number(&score_title(self.model), |&(_, (_, value))| score(value))
            .number("Pictures used", |&(_, (index, _))| halved.then(|| percent(candidate(index).share)))
            .number("Averaged", |(_, (index, _))| {
                self.model.averaged.contains(index).then(|| "yes".to_owned())
            })
            .highlight(|&(_, (index, _))| self.is_winner(index))
            .block()
    }
}
