//! Computes the kernel a tile at a time, and sums it into B.
//!
//! The bags are cut into runs. The tile of K between two runs is computed once, and gives the two
//! blocks of B that no other tile touches.

use std::ops::Range;

use faer::prelude::ReborrowMut;
use faer::{Mat, MatMut};

use crate::bags::input::instances::Instances;
use crate::bags::input::tiles::{TILE, add_column_sums, add_row_sums, tiles, within};
use crate::bags::stage::Stage;
use crate::linalg::take_rows;
use crate::run::{Result, Run, memory};

/// Two runs of bags, with their blocks of each γ's B.
struct Pair<'a> {
    runs: [Range<usize>; 2],
    pooled: Vec<Blocks<'a>>,
}

struct Blocks<'a> {
    /// The rows of the first run × the columns of the second.
    direct: MatMut<'a, f64>,
    /// The other way round; none if the two runs are the same.
    mirrored: Option<MatMut<'a, f64>>,
}

/// For each γ, adds the sums of K over each bag's rows to `sums`.
pub(crate) fn fill(
    instances: &Instances,
    gammas: &[f64],
    sums: &mut [Mat<f64>],
    stage: Stage,
    run: &Run,
) -> Result<()> {
    let (runs, starts) = (instances.bags.runs(TILE), instances.bags.starts());
    memory::ensure::<Pair>(&[gammas.len() + 1, runs.len(), runs.len()], "the kernel's tiles")?;
    let counts: Vec<usize> = runs.iter().map(Range::len).collect();
    let sizes: Vec<usize> = runs.iter().map(|run| starts[run.end] - starts[run.start]).collect();
    let places = (0..runs.len()).flat_map(|high| (0..=high).map(move |low| [low, high]));
    let empty = |places: [usize; 2]| Pair {
        runs: places.map(|place| runs[place].clone()),
        pooled: Vec::new(),
    };
    let mut pairs: Vec<Pair> = places.map(empty).collect();
    for sums in sums {
        let blocks = cut(sums.as_mut(), &counts, &sizes);
        pairs.iter_mut().zip(blocks).for_each(|(pair, blocks)| pair.pooled.push(blocks));
    }
    let count = pairs.len() as f64;
    let scratch = || (instances.buffer(&instances.own), Mat::new());
    run.for_each_with(pairs.into_iter().enumerate(), scratch, |(buffer, spare), (done, pair)| {
        stage.report(done as f64 / count, run)?;
        pair.fill(instances, gammas, buffer, spare, run)
    })
}

/// The blocks of each pair of runs in turn.
fn cut<'a>(matrix: MatMut<'a, f64>, heights: &[usize], widths: &[usize]) -> Vec<Blocks<'a>> {
    let mut columns = Some(matrix.transpose_mut());
    let (mut strips, mut blocks) = (Vec::new(), Vec::new());
    for (high, &width) in widths.iter().enumerate() {
        strips.push(Some(take_rows(&mut columns, width).transpose_mut()));
        for low in 0..=high {
            let direct = take_rows(&mut strips[high], heights[low]);
            let mirrored = (low < high).then(|| take_rows(&mut strips[low], heights[high]));
            blocks.push(Blocks { direct, mirrored });
        }
    }
    blocks
}

impl Pair<'_> {
    fn fill(
        mut self,
        instances: &Instances,
        gammas: &[f64],
        buffer: &mut Mat<f64>,
        spare: &mut Mat<f64>,
        run: &Run,
    ) -> Result<()> {
        let [row_starts, col_starts] =
            self.runs.map(|run| &instances.bags.starts()[run.start..=run.end]);
        let span = |starts: &[usize]| starts[0]..starts[starts.len() - 1];
        for rows in tiles(span(row_starts)) {
            for cols in tiles(span(col_starts)) {
                run.check()?;
                let (row_bags, col_bags) = (within(row_starts, &rows), within(col_starts, &cols));
                let compared =
                    instances.compare(buffer, rows.clone(), &instances.own, cols.clone());
                let (top, left) = (rows.start - row_starts[0], cols.start - col_starts[0]);
                instances.each_kernel(compared, gammas, spare, |index, tile| {
                    let (height, width) = tile.shape();
                    let Blocks { direct, mirrored } = &mut self.pooled[index];
                    add_row_sums(direct.rb_mut().subcols_mut(left, width), tile, &row_bags);
                    if let Some(out) = mirrored {
                        add_column_sums(out.rb_mut().subcols_mut(top, height), tile, &col_bags);
                    }
                });
            }
        }
        Ok(())
    }
}
