//! Checks a prox against the optimality conditions, with a plain maximum flow of its own.

use std::collections::VecDeque;

use repsel::graph::Graph;

/// The mass that no flow can account for, as a share of the largest |z|; 0 at the optimum.
///
/// Edges with unequal ends must be full and flow downhill. What remains of each m (z − q) must
/// travel along edges whose ends are exactly equal, so this also checks that fusion is exact.
pub fn violation(graph: &Graph, masses: Option<&[f64]>, z: &[f64], weight: f64, q: &[f64]) -> f64 {
    assert!(q.iter().all(|value| value.is_finite()));
    let largest = z.iter().fold(f64::MIN_POSITIVE, |largest, z| z.abs().max(largest));
    let mass = |node: usize| masses.map_or(1.0, |masses| masses[node]);
    let mut supply: Vec<f64> =
        (0..z.len()).map(|i| mass(i) * (z[i] / largest - q[i] / largest)).collect();
    let mut residual = Residual { leaving: vec![Vec::new(); z.len()], arcs: Vec::new() };
    for edge in graph.edges() {
        let (i, j, capacity) =
            (edge.from as usize, edge.to as usize, weight / largest * edge.weight);
        if q[i] == q[j] {
            for (tail, head) in [(i, j), (j, i)] {
                residual.leaving[tail].push(residual.arcs.len());
                residual.arcs.push((head, capacity));
            }
        } else {
            supply[i] -= capacity.copysign(q[i] - q[j]);
            supply[j] += capacity.copysign(q[i] - q[j]);
        }
    }
    residual.drain_leaves(&mut supply);
    for source in 0..z.len() {
        while supply[source] > 0.0 && residual.augment(source, &mut supply) {}
    }
    (0..z.len()).map(|i| supply[i].abs() / mass(i)).fold(0.0, f64::max)
}

struct Residual {
    leaving: Vec<Vec<usize>>,
    /// Head and spare capacity. Arcs 2k and 2k + 1 are opposite.
    arcs: Vec<(usize, f64)>,
}

impl Residual {
    /// A leaf has one way to send its supply. That settles a forest of any size in one pass.
    fn drain_leaves(&mut self, supply: &mut [f64]) {
        let mut degrees: Vec<usize> = self.leaving.iter().map(Vec::len).collect();
        let mut leaves: Vec<usize> = (0..supply.len()).filter(|&node| degrees[node] == 1).collect();
        while let Some(leaf) = leaves.pop() {
            degrees[leaf] = 0;
            let mut arcs = self.leaving[leaf].iter();
            let Some(&arc) = arcs.find(|&&arc| degrees[self.arcs[arc].0] > 0) else { continue };
            let (head, capacity) = self.arcs[arc];
            let amount = supply[leaf].clamp(-capacity, capacity);
            supply[leaf] -= amount;
            supply[head] += amount;
            (self.arcs[arc].1, self.arcs[arc ^ 1].1) = (0.0, 0.0);
            degrees[head] -= 1;
            if degrees[head] == 1 {
                leaves.push(head);
            }
        }
    }

    /// Sends supply along a shortest path to a node that lacks some, if there is one.
    fn augment(&mut self, source: usize, supply: &mut [f64]) -> bool {
        let mut arrived_by = std::collections::HashMap::from([(source, usize::MAX)]);
        let mut queue = VecDeque::from([source]);
        while let Some(node) = queue.pop_front() {
            if supply[node] < 0.0 {
                let step = |at: usize| (at != source).then(|| arrived_by[&at]);
                let path: Vec<usize> =
                    std::iter::successors(step(node), |arc| step(self.arcs[arc ^ 1].0)).collect();
                let spare = path.iter().map(|&arc| self.arcs[arc].1);
                let amount = spare.fold(supply[source].min(-supply[node]), f64::min);
                for arc in path {
                    self.arcs[arc].1 -= amount;
                    self.arcs[arc ^ 1].1 += amount;
                }
                supply[source] -= amount;
                supply[node] += amount;
                return true;
            }
            for &arc in self.leaving[node].iter().filter(|&&arc| self.arcs[arc].1 > 0.0) {
                arrived_by.entry(self.arcs[arc].0).or_insert_with(|| {
                    queue.push_back(self.arcs[arc].0);
                    arc
                });
            }
        }
        false
    }
}
