//! One class's weights for a given θ: sweeps over all instances, or over a working set.

use faer::{Mat, MatRef};

use super::descent::{Descent, add_columns};
use crate::bags::solver::exact::design::Design;
use crate::linalg::{mirror_lower, slice, zeros};
use crate::run::{Result, Run};

const MAX_FULL_SWEEPS: usize = 6;
const MAX_WORKING_SWEEPS: usize = 60;
/// A working set pays if no more than this share of the instances has a weight.
const NARROW: f64 = 0.17;
/// A zero joins the working set if its |v| is this share of what would move it.
const NEARLY: f64 = 0.9;
/// The instances outside a working set have their say after its gap has fallen to this share.
const WORKING_GAIN: f64 = 0.1;

pub(super) struct Class<'a> {
    pub design: &'a Design<'a>,
    pub mu: f64,
    pub ridge: f64,
    /// α.
    pub weights: &'a mut [f64],
    /// v. It follows α only if the design keeps K.
    pub pull: &'a mut [f64],
    pub random: fastrand::Rng,
}

impl Class<'_> {
    /// Lowers the gap, to `goal` if that is near.
    pub fn improve(mut self, goal: f64, run: &Run) -> Result<()> {
        let Some(kernel) = self.design.kernel else {
            return self.improve_working_set(goal, run).map(drop);
        };
        let (starts, mu, ridge) = (self.design.instances.bags.starts(), self.mu, self.ridge);
        let mut all = Descent { kernel, starts, mu, ridge, weights: self.weights, pull: self.pull };
        let mut gap = all.gap();
        for _ in 0..MAX_FULL_SWEEPS {
            run.check()?;
            all.sweep(gap, &mut self.random);
            gap = all.gap();
            if gap <= goal {
                break;
            }
            let size = support(all.weights).max(starts.len());
            if size as f64 <= NARROW * all.weights.len() as f64 && gap > 2.0 * goal {
                let moves = self.improve_working_set(goal, run)?;
                add_columns(self.pull, kernel, &moves);
                break;
            }
        }
        Ok(())
    }

    /// Returns the multiples of K's columns that v is yet to gain.
    fn improve_working_set(&mut self, goal: f64, run: &Run) -> Result<Vec<(usize, f64)>> {
        let (members, starts) = self.working_set();
        let mut kernel = match self.design.kernel {
            Some(kernel) => gather(kernel, &members)?,
            None => self.design.kernel_among(&members, run)?,
        };
        mirror_lower(kernel.as_mut());
        let [mut weights, mut pull] = [&self.weights, &self.pull]
            .map(|all| members.iter().map(|&instance| all[instance]).collect::<Vec<f64>>());
        let mut some = Descent {
            kernel: kernel.as_ref(),
            starts: &starts,
            mu: self.mu,
            ridge: self.ridge,
            weights: &mut weights,
            pull: &mut pull,
        };
        let mut gap = some.gap();
        let goal = (0.7 * goal).max(WORKING_GAIN * gap);
        for _ in 0..MAX_WORKING_SWEEPS {
            run.check()?;
            some.sweep(gap, &mut self.random);
            gap = some.gap();
            if gap <= goal {
                break;
            }
        }
        let moves = members.iter().zip(weights).filter_map(|(&instance, new)| {
            let old = std::mem::replace(&mut self.weights[instance], new);
            (new != old).then_some((instance, 2.0 * self.ridge * (old - new)))
        });
        Ok(moves.collect())
    }

    /// The instances that have a weight, and in each bag at most as many again that may want one.
    /// Also where each bag starts among them.
    fn working_set(&self) -> (Vec<usize>, Vec<usize>) {
        let bags = &self.design.instances.bags;
        let (mut members, mut starts, mut willing) = (Vec::new(), vec![0], Vec::new());
        for bag in 0..bags.count() {
            let total: f64 = self.weights[bags.span(bag)].iter().map(|weight| weight.abs()).sum();
            willing.clear();
            for instance in bags.span(bag) {
                if self.weights[instance] != 0.0 {
                    members.push(instance);
                } else if self.pull[instance].abs() >= NEARLY * 2.0 * self.mu * total {
                    willing.push(instance);
                }
            }
            willing.sort_by(|&a, &b| self.pull[b].abs().total_cmp(&self.pull[a].abs()));
            members.extend(willing.iter().take((members.len() - starts[bag]).max(1)));
            members[starts[bag]..].sort_unstable();
            starts.push(members.len());
        }
        (members, starts)
    }
}

/// The number of weights that are not zero.
pub(super) fn support(weights: &[f64]) -> usize {
    weights.iter().filter(|&&weight| weight != 0.0).count()
}

/// The lower triangle of K among some instances.
fn gather(kernel: MatRef<f32>, members: &[usize]) -> Result<Mat<f32>> {
    let mut block = zeros(members.len(), members.len(), "the kernel")?;
    for (slot, &instance) in members.iter().enumerate() {
        let column = slice(kernel.col(instance));
        let below = block.col_as_slice_mut(slot)[slot..].iter_mut().zip(&members[slot..]);
        below.for_each(|(entry, &row)| *entry = column[row]);
    }
    Ok(block)
}
