//! An ensemble as nodes of a graph. All trees take a step down at once, and a leaf leads to itself.

use ndarray::Array2;
use ocellus_core::Value;
use ocellus_core::graph::Attribute::Int;
use ocellus_core::graph::Element;

use crate::{Ensemble, Leaves, Member};

impl Ensemble {
    /// See [`sums`](Self::sums).
    pub(crate) fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let count = self.members.iter().map(|it| it.tree.splits.len() + it.tree.leaf_count()).sum();
        let (mut features, mut thresholds, mut depths) = (vec![0; count], vec![0.0; count], vec![0; count]);
        let mut children = Vec::from_fn(count, |node| [node; 2]);
        let (mut terms, mut roots, mut root) = (Array2::zeros((count, self.start.len())), Vec::new(), 0);
        for Member { tree, leaves } in &self.members {
            for (node, split) in (root..).zip(&tree.splits) {
                (features[node], thresholds[node]) = (split.feature as usize, split.threshold);
                children[node] = split.children.map(|child| root + child as usize);
                children[node].iter().for_each(|&child| depths[child] = depths[node] + 1);
            }
            for (leaf, node) in (0..tree.leaf_count()).zip(root + tree.splits.len()..) {
                let own = match leaves {
                    Leaves::Single { output, values } => &[(*output, values[leaf])],
                    Leaves::Several { bounds, terms } => {
                        &terms[bounds[leaf] as usize..bounds[leaf + 1] as usize]
                    }
                };
                own.iter().for_each(|&(output, value)| terms[[node, output as usize]] += value);
            }
            roots.push(root);
            root += tree.splits.len() + tree.leaf_count();
        }

        let graph = rows.graph;
        let (features, thresholds) = (graph.indices(features), graph.floats(&thresholds));
        let (children, zeros) = (graph.indices(children.into_flattened()), rows.slice(1, 0..1) * 0.0);
        let start = zeros + graph.floats(&self.start);
        let Some(&depth) = depths.iter().max() else { return start };
        let step = |nodes: Value<'g>, _| {
            let values = rows.apply("GatherElements", &[features.gather(0, nodes)], &[("axis", Int(1))]);
            let side = values.binary("Greater", thresholds.gather(0, nodes)).cast(Element::Int64);
            children.gather(0, nodes + nodes + side)
        };
        let leaves = (0..depth).fold(zeros.cast(Element::Int64) + graph.indices(roots), step);
        start + graph.table(terms.view()).gather(0, leaves).reduce("ReduceSum", 1)
    }
}
