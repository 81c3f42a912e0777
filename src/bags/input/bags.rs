//! The caller's instances, grouped into bags without a copy.

use std::ops::Range;
use std::sync::Arc;

use super::labels::Labels;
use crate::data::Matrix;
use crate::run::{ENTRY_WORK, Error, Result, Run, is_short, memory};
use crate::space::Samples;
use crate::space::kernel::{KernelKind, require_non_negative, spread_sample};

/// Bags of instances, one instance a row. No bag is empty.
///
/// Results for instances follow the caller's rows; in a list, the rows of each matrix in turn.
#[derive(Clone, Debug)]
pub struct Bags<'a> {
    matrices: Arc<[Matrix<'a>]>,
    is_list: bool,
    /// The instances bag after bag, which is how this module numbers them.
    places: Vec<Place>,
    starts: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    matrix: usize,
    matrix_row: usize,
    row: usize,
}

/// Where an instance is in the caller's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Its bag.
    pub bag: usize,
    /// Its place among that bag's instances.
    pub instance: usize,
    /// Its row among all instances.
    pub row: usize,
}

impl<'a> Bags<'a> {
    /// `count` bags from one matrix, whose row i is in bag `ids[i]`. The ids may be in any order.
    pub fn from_ids(x: Matrix<'a>, ids: &[usize], count: usize) -> Result<Self> {
        x.require_entries("X")?;
        if ids.len() != x.rows() {
            let text = format!("X has {} rows, but there are {} bag ids", x.rows(), ids.len());
            return Err(Error::input(text));
        }
        if let Some(row) = ids.iter().position(|&id| id >= count) {
            let text = format!("row # is in bag #, but there are only {count} bags");
            return Err(Error::input(text).at(&[row, ids[row]]));
        }
        let mut places = memory::filled(Place::default(), ids.len(), "the bags")?;
        // With more bags than rows, one of the first is empty.
        let mut sizes = vec![0; count.min(ids.len() + 1)];
        for &id in ids.iter().filter(|&&id| id <= ids.len()) {
            sizes[id] += 1;
        }
        let starts = starts_of(sizes)?;
        let mut next = starts.clone();
        for (row, &id) in ids.iter().enumerate() {
            places[next[id]] = Place { matrix: 0, matrix_row: row, row };
            next[id] += 1;
        }
        Ok(Self { matrices: Arc::new([x]), is_list: false, places, starts })
    }

    /// One bag from each matrix.
    pub fn from_list(matrices: &[Matrix<'a>]) -> Result<Self> {
        let Some(first) = matrices.first() else {
            return Err(Error::input("there are no bags; at least 1 is needed"));
        };
        let starts = starts_of(matrices.iter().map(Matrix::rows))?;
        first.require_entries("the first bag")?;
        if let Some(bag) = matrices.iter().position(|bag| bag.cols() != first.cols()) {
            let (cols, expected) = (matrices[bag].cols(), first.cols());
            let text = format!("bag # has {cols} features, but bag # has {expected}");
            return Err(Error::input(text).at(&[bag, 0]));
        }
        memory::ensure::<Place>(&[starts[matrices.len()]], "the bags")?;
        let places = starts.windows(2).enumerate().flat_map(|(matrix, ends)| {
            let start = ends[0];
            (start..ends[1]).map(move |row| Place { matrix, matrix_row: row - start, row })
        });
        Ok(Self { matrices: matrices.into(), is_list: true, places: places.collect(), starts })
    }

    /// The number of bags.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of instances in all the bags.
    pub fn instance_count(&self) -> usize {
        self.places.len()
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.matrices[0].cols()
    }

    /// Fails at the first value that `kernel` cannot take.
    pub(crate) fn check(&self, kernel: KernelKind, run: &Run) -> Result<()> {
        let name = if self.is_list { "bag #" } else { "X" };
        let check = |(bag, &matrix): (usize, &Matrix)| {
            let checked = Samples::new(matrix, name, run).and_then(|samples| match kernel {
                KernelKind::Chi2 => require_non_negative(&samples, name),
                _ => Ok(()),
            });
            checked.map_err(|error| if self.is_list { error.within(bag) } else { error })
        };
        let work = self.instance_count().saturating_mul(self.features()).saturating_mul(ENTRY_WORK);
        run.alone_if(is_short(work), || run.for_each(self.matrices.iter().enumerate(), check))
    }

    /// Some of the bags. Their instances keep their rows.
    pub(crate) fn subset(&self, bags: impl IntoIterator<Item = usize>) -> Self {
        let (mut places, mut starts) = (Vec::new(), vec![0]);
        for bag in bags {
            places.extend_from_slice(&self.places[self.span(bag)]);
            starts.push(places.len());
        }
        Self { matrices: self.matrices.clone(), is_list: self.is_list, places, starts }
    }

    /// The same bags, each cut down to at most `size` instances that are spread through it.
    pub(crate) fn thinned(&self, size: usize) -> Self {
        let (mut places, mut starts) = (Vec::new(), vec![0]);
        for own in (0..self.count()).map(|bag| &self.places[self.span(bag)]) {
            places.extend(spread_sample(own.len(), size.min(own.len())).iter().map(|&i| own[i]));
            starts.push(places.len());
        }
        Self { matrices: self.matrices.clone(), is_list: self.is_list, places, starts }
    }

    /// Each instance as a bag of its own.
    pub(crate) fn singletons(&self) -> Self {
        Self { starts: (0..=self.instance_count()).collect(), ..self.clone() }
    }

    /// The instances of one bag.
    pub(crate) fn span(&self, bag: usize) -> Range<usize> {
        self.starts[bag]..self.starts[bag + 1]
    }

    /// Each bag's first instance, and then the number of instances.
    pub(crate) fn starts(&self) -> &[usize] {
        &self.starts
    }

    /// Cuts the bags into runs of at most `size` instances. A larger bag is a run of its own.
    pub(crate) fn runs(&self, size: usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for bag in 0..self.count() {
            match runs.last_mut() {
                Some(run) if self.starts[bag + 1] - self.starts[run.start] <= size => run.end += 1,
                _ => runs.push(bag..bag + 1),
            }
        }
        runs
    }

    pub(crate) fn row(&self, instance: usize) -> usize {
        self.places[instance].row
    }

    pub(crate) fn position(&self, instance: usize) -> Position {
        let bag = self.starts.partition_point(|&start| start <= instance) - 1;
        Position { bag, instance: instance - self.starts[bag], row: self.row(instance) }
    }

    pub(crate) fn get(&self, instance: usize, col: usize) -> f64 {
        let place = self.places[instance];
        self.matrices[place.matrix].get(place.matrix_row, col)
    }

    /// Calls `visit` with the position in `chosen` and the values of each of those instances.
    pub(crate) fn for_each(&self, chosen: &[usize], mut visit: impl FnMut(usize, &[f64])) {
        let mut done = 0;
        for part in chosen.chunk_by(|&a, &b| self.places[a].matrix == self.places[b].matrix) {
            let rows: Vec<usize> = part.iter().map(|&i| self.places[i].matrix_row).collect();
            let matrix = self.matrices[self.places[part[0]].matrix];
            matrix.for_each_row(&rows, |at, values| visit(done + at, values));
            done += part.len();
        }
    }

    /// One label for each bag. With ids, as many labels as rows belong to the rows, even if each bag
    /// has one row; any other number of labels belong to the bags.
    pub(crate) fn labels_of_bags(&self, labels: &Labels) -> Result<Labels> {
        Ok(match labels {
            _ if self.is_list || labels.count() != self.instance_count() => labels.clone(),
            Labels::Numbers(of_row) => Labels::Numbers(self.shared_labels(of_row)?),
            Labels::Texts(of_row) => Labels::Texts(self.shared_labels(of_row)?),
        })
    }

    fn shared_labels<T: Clone + PartialEq>(&self, of_row: &[T]) -> Result<Vec<T>> {
        let of_bag = |bag: usize| {
            let first = self.row(self.starts[bag]);
            let mut others = self.span(bag).skip(1).map(|instance| self.row(instance));
            let text = "rows # and # are in one bag, but their labels differ or are missing";
            match others.find(|&row| of_row[row] != of_row[first]) {
                Some(row) => Err(Error::input(text).at(&[first, row])),
                None => Ok(of_row[first].clone()),
            }
        };
        (0..self.count()).map(of_bag).collect()
    }
}

fn starts_of(sizes: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
    let mut starts = vec![0usize];
    for (bag, size) in sizes.into_iter().enumerate() {
        if size == 0 {
            return Err(Error::input("bag # is empty; each bag needs an instance").at(&[bag]));
        }
        starts.push(starts[bag].saturating_add(size));
    }
    Ok(starts)
}
