//! The calls that train many models and give tables: the path and nested cross-validation.

use std::mem::MaybeUninit;
use std::ptr;

use super::input::{repsel_bags, repsel_labels, training_set};
use super::table::{Builder, repsel_table};
use crate::bags::{Path, Weight, cross_validate, path};
use crate::ffi::guard::guard;
use crate::ffi::options::{repsel_options, settings};
use crate::ffi::pointers::create;
use crate::ffi::status::repsel_status;
use crate::run::{Result, memory};

/// Solves for a falling sequence of `regularization`: a list, or `steps` values from the data.
/// It makes up to three tables; pass NULL for one that is not wanted.
/// `steps` has the columns regularization, selected (the number of instances with a weight),
/// objective, gap, iterations and converged.
/// `ranking` lists the instances in their order of entry, with the columns of a classifier's
/// "selected" table, then step and regularization.
/// `weights` has the columns of a classifier's "weights" table, then step.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_bags_path(
    bags: Option<&repsel_bags>,
    labels: Option<&repsel_labels>,
    options: Option<&repsel_options>,
    steps: Option<&mut MaybeUninit<*mut repsel_table>>,
    ranking: Option<&mut MaybeUninit<*mut repsel_table>>,
    weights: Option<&mut MaybeUninit<*mut repsel_table>>,
) -> repsel_status {
    guard(|| {
        let outs = [steps, ranking, weights].map(|out| out.map(|out| out.write(ptr::null_mut())));
        let (options, run) = settings(options)?;
        let (bags, labels) = training_set(bags, labels)?;
        let path = path(&bags, &labels, &options, &run)?;
        let mut tables = Vec::new();
        for (out, make) in outs.into_iter().zip([steps_table, ranking_table, weights_table]) {
            if let Some(out) = out {
                tables.push((out, make(&path)?));
            }
        }
        // Only now can nothing fail, and so nothing leak.
        tables.into_iter().for_each(|(out, table)| *out = Box::into_raw(Box::new(table)));
        Ok(())
    })
}

fn steps_table(path: &Path) -> Result<repsel_table> {
    Ok(Builder::new(&path.steps, &path.classes)?
        .number(c"regularization", |step| step.regularization)
        .count(c"selected", |step| step.selected)
        .number(c"objective", |step| step.report.objective)
        .number(c"gap", |step| step.report.gap)
        .count(c"iterations", |step| step.report.iterations)
        .flag(c"converged", |step| step.report.converged)
        .finish())
}

fn ranking_table(path: &Path) -> Result<repsel_table> {
    Ok(Builder::new(&path.ranking, &path.classes)?
        .instance(|entry| (entry.selected.position, entry.selected.class, entry.selected.weight))
        .index(c"step", |entry| entry.step)
        .number(c"regularization", |entry| path.steps[entry.step].regularization)
        .finish())
}

fn weights_table(path: &Path) -> Result<repsel_table> {
    let count = path.steps.iter().map(|step| step.weights.len()).sum();
    memory::ensure::<(usize, &Weight)>(&[2, count], "the table")?;
    let steps = path.steps.iter().enumerate();
    let rows: Vec<(usize, &Weight)> =
        steps.flat_map(|(index, step)| step.weights.iter().map(move |row| (index, row))).collect();
    Ok(Builder::new(&rows, &path.classes)?
        .instance(|(_, row)| (row.position, row.class, row.weight))
        .index(c"step", |(step, _)| *step)
        .finish())
}

/// Nested cross-validation: predicts each of `outer_folds` folds by a model tuned on the others.
/// It takes the options of `repsel_classifier_tune` too. The table has a row for each bag, except
/// one that is alone in its class, and the columns bag, fold, label, predicted, correct,
/// probability (of the true label) and converged. The mean of correct is the accuracy.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_bags_cross_validate(
    bags: Option<&repsel_bags>,
    labels: Option<&repsel_labels>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_table>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        let (bags, labels) = training_set(bags, labels)?;
        let (classes, rows) = cross_validate(&bags, &labels, &options, &run)?;
        Ok(Builder::new(&rows, &classes)?
            .index(c"bag", |row| row.bag)
            .index(c"fold", |row| row.fold)
            .class(c"label", |row| row.class)
            .class(c"predicted", |row| row.predicted)
            .flag(c"correct", |row| row.predicted == row.class)
            .number(c"probability", |row| row.probability)
            .flag(c"converged", |row| row.converged)
            .finish())
    })
}
