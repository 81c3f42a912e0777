//! Classifier handles: training, prediction, inspection, saving and loading.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use libc::{c_char, c_int};

use super::input::{LentLabels, bags_of, labels_of, repsel_bags, repsel_labels, training_set};
use super::table::{Builder, repsel_table};
use crate::bags::{Classifier, Labels, Output, Pooling};
use crate::ffi::guard::guard;
use crate::ffi::options::{repsel_options, run_only, settings};
use crate::ffi::pointers::{array, create, free, lend, output, required, store, text};
use crate::ffi::report::repsel_report;
use crate::ffi::status::repsel_status;
use crate::run::{Error, OptionValue, memory};

/// A trained bag classifier.
pub struct repsel_classifier {
    model: Classifier,
    classes: LentLabels,
    feature_names: LentLabels,
    pooling: CString,
    bytes: OnceLock<Vec<u8>>,
}

impl From<Classifier> for repsel_classifier {
    fn from(model: Classifier) -> Self {
        let poolings: Vec<String> = model.poolings().iter().map(OptionValue::show).collect();
        Self {
            classes: LentLabels::new(model.classes()),
            feature_names: LentLabels::new(&Labels::Texts(model.feature_names().into())),
            pooling: CString::new(poolings.join("+")).unwrap_or_default(),
            model,
            bytes: OnceLock::new(),
        }
    }
}

/// What `repsel_classifier_evaluate` computes.
#[repr(C)]
pub enum repsel_output {
    /// Each bag's probability of each class.
    REPSEL_BAG_PROBABILITIES = 0,
    /// Each bag's log-odds of each class.
    REPSEL_BAG_SCORES = 1,
    /// Each instance's probability of each class.
    REPSEL_INSTANCE_PROBABILITIES = 2,
    /// Each instance's log-odds of each class. They do not saturate, so rank by them.
    REPSEL_INSTANCE_SCORES = 3,
}

/// Trains on bags with one label each.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_fit(
    bags: Option<&repsel_bags>,
    labels: Option<&repsel_labels>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_classifier>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        let (bags, labels) = training_set(bags, labels)?;
        Ok(Classifier::fit(&bags, &labels, &options, &run)?.into())
    })
}

/// Trains with the `gamma`, `mu` and `regularization` that cross-validation finds best. Each of
/// those options may be a list of values to try. It also takes `folds`, `average` and `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_tune(
    bags: Option<&repsel_bags>,
    labels: Option<&repsel_labels>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_classifier>>,
) -> repsel_status {
    create(out, || {
        let (options, run) = settings(options)?;
        let (bags, labels) = training_set(bags, labels)?;
        Ok(Classifier::tune(&bags, &labels, &options, &run)?.into())
    })
}

/// Writes each bag's most probable class, as a position in `repsel_classifier_classes`. `count` is
/// the number of bags. Of the options, only `threads` and the progress callback apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_classifier_predict(
    classifier: Option<&repsel_classifier>,
    bags: Option<&repsel_bags>,
    options: Option<&repsel_options>,
    out: *mut usize,
    count: usize,
) -> repsel_status {
    guard(|| {
        let model = &required(classifier, "classifier")?.model;
        let classes = model.predict(&bags_of(bags)?, &run_only(options)?)?;
        // SAFETY: the header's rule on arrays.
        unsafe { output(out, count, classes.len(), "out") }?.copy_from_slice(&classes);
        Ok(())
    })
}

/// Writes one value for each class, for each bag or each row in turn. `what` is a `repsel_output`,
/// and `count` is the number of classes times that of bags or rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_classifier_evaluate(
    classifier: Option<&repsel_classifier>,
    bags: Option<&repsel_bags>,
    what: c_int,
    options: Option<&repsel_options>,
    out: *mut f64,
    count: usize,
) -> repsel_status {
    guard(|| {
        let outputs = [
            (repsel_output::REPSEL_BAG_PROBABILITIES, Output::BagProbabilities),
            (repsel_output::REPSEL_BAG_SCORES, Output::BagScores),
            (repsel_output::REPSEL_INSTANCE_PROBABILITIES, Output::InstanceProbabilities),
            (repsel_output::REPSEL_INSTANCE_SCORES, Output::InstanceScores),
        ];
        let wanted = outputs
            .into_iter()
            .find_map(|(code, output)| (code as c_int == what).then_some(output));
        let wanted = wanted
            .ok_or_else(|| Error::input(format!("what is {what}, which is not a repsel_output")))?;
        let model = &required(classifier, "classifier")?.model;
        let values = model.evaluate(&bags_of(bags)?, wanted, &run_only(options)?)?;
        // SAFETY: the header's rule on arrays.
        unsafe { output(out, count, values.len(), "out") }?.copy_from_slice(&values);
        Ok(())
    })
}

/// Makes a table of every instance: bag after bag, and in each the best explanation first. Its
/// columns are bag, instance (within the bag) and row. `label` points to the class to explain, as a
/// position in `repsel_classifier_classes`. If it is NULL, that is the class predicted for each bag,
/// or the one class that holds witnesses.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_witnesses(
    classifier: Option<&repsel_classifier>,
    bags: Option<&repsel_bags>,
    label: Option<&usize>,
    options: Option<&repsel_options>,
    out: Option<&mut MaybeUninit<*mut repsel_table>>,
) -> repsel_status {
    create(out, || {
        let model = &required(classifier, "classifier")?.model;
        let rows = model.witnesses(&bags_of(bags)?, label.copied(), &run_only(options)?)?.concat();
        Ok(Builder::new(&rows, model.classes())?.position(|&position| position).finish())
    })
}

/// What training chose: the name of the pooling, or "softmax+normalized" for the mean of the two,
/// which lasts as long as the classifier; and 1 if the
/// exact problem was solved or 0 if only a bounded basis of the instances could have weights.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_method(
    classifier: Option<&repsel_classifier>,
    pooling: Option<&mut MaybeUninit<*const c_char>>,
    exact: Option<&mut MaybeUninit<c_int>>,
) -> repsel_status {
    guard(|| {
        let handle = required(classifier, "classifier")?;
        store(pooling, handle.pooling.as_ptr());
        store(exact, handle.model.is_exact().into());
        Ok(())
    })
}

/// The names of the features as texts, or a count of 0 if they have none. They last as long as the
/// classifier.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_feature_names(
    classifier: Option<&repsel_classifier>,
    out: Option<&mut MaybeUninit<repsel_labels>>,
) -> repsel_status {
    guard(|| required(classifier, "classifier").map(|own| store(out, own.feature_names.view())))
}

/// Makes a copy of a classifier with a text for each feature. The names are saved with it, and the
/// languages that have data frames match columns by them.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_with_feature_names(
    classifier: Option<&repsel_classifier>,
    names: Option<&repsel_labels>,
    out: Option<&mut MaybeUninit<*mut repsel_classifier>>,
) -> repsel_status {
    create(out, || {
        let model = &required(classifier, "classifier")?.model;
        memory::ensure::<f64>(&[2, model.size()], "the model")?;
        match labels_of(names)? {
            Labels::Texts(names) => Ok(model.clone().with_feature_names(names)?.into()),
            Labels::Numbers(_) => Err(Error::input("the names of the features must be texts")),
        }
    })
}

/// The distinct training labels: numbers rising, or texts in the order of their bytes. They last
/// as long as the classifier.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_classes(
    classifier: Option<&repsel_classifier>,
    out: Option<&mut MaybeUninit<repsel_labels>>,
) -> repsel_status {
    guard(|| required(classifier, "classifier").map(|handle| store(out, handle.classes.view())))
}

/// The number of features; with a precomputed kernel, the number of training instances.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_features(
    classifier: Option<&repsel_classifier>,
    out: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| required(classifier, "classifier").map(|handle| store(out, handle.model.features())))
}

/// How the solve ended.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_report(
    classifier: Option<&repsel_classifier>,
    out: Option<&mut MaybeUninit<repsel_report>>,
) -> repsel_status {
    guard(|| {
        required(classifier, "classifier").map(|handle| store(out, handle.model.report().into()))
    })
}

/// Makes one of three tables.
/// "selected": the basis, the training instances that the model keeps, heaviest first. Its columns are bag,
/// instance (within the bag), row, label (the class that it favours most) and weight (its largest
/// magnitude).
/// "weights": every non-zero weight, with the same columns.
/// "settings": those that were tried, best first; a plain fit has one for each pooling. Its columns are gamma, mu,
/// regularization, share (in the model), accuracy and log_loss (both held out), and softmax
/// (whether that is its pooling).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_classifier_table(
    classifier: Option<&repsel_classifier>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<*mut repsel_table>>,
) -> repsel_status {
    create(out, || {
        let model = &required(classifier, "classifier")?.model;
        let classes = model.classes();
        // SAFETY: the header's rule on strings.
        Ok(match unsafe { text(name, "name") }? {
            "selected" => Builder::new(&model.selected(), classes)?
                .instance(|row| (row.position, row.class, row.weight))
                .finish(),
            "weights" => Builder::new(&model.weights(), classes)?
                .instance(|row| (row.position, row.class, row.weight))
                .finish(),
            "settings" => Builder::new(model.settings(), classes)?
                .number(c"gamma", |row| row.gamma)
                .number(c"mu", |row| row.mu)
                .number(c"regularization", |row| row.regularization)
                .number(c"share", |row| row.share)
                .number(c"accuracy", |row| row.accuracy.unwrap_or(f64::NAN))
                .number(c"log_loss", |row| row.log_loss.unwrap_or(f64::NAN))
                .flag(c"softmax", |row| row.pooling == Pooling::Softmax)
                .finish(),
            other => {
                let text = format!("name must be selected, weights or settings, not '{other}'");
                return Err(Error::input(text));
            }
        })
    })
}

/// The whole model, labels included, as bytes that any platform, language and later version loads.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_save(
    classifier: Option<&repsel_classifier>,
    bytes: Option<&mut MaybeUninit<*const u8>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> repsel_status {
    guard(|| {
        let handle = required(classifier, "classifier")?;
        if handle.bytes.get().is_none() {
            // Threads that race make the same bytes, so it does not matter whose are kept.
            let _ = handle.bytes.set(handle.model.to_bytes()?);
        }
        lend(handle.bytes.get().map_or(&[], Vec::as_slice), bytes, count)
    })
}

/// Loads what `repsel_classifier_save` gave. Any other bytes give `REPSEL_INVALID_MODEL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn repsel_classifier_load(
    bytes: *const u8,
    count: usize,
    out: Option<&mut MaybeUninit<*mut repsel_classifier>>,
) -> repsel_status {
    // SAFETY: the header's rule on arrays.
    create(out, || Ok(Classifier::from_bytes(unsafe { array(bytes, count, "bytes") }?)?.into()))
}

/// Frees a classifier.
#[unsafe(no_mangle)]
pub extern "C" fn repsel_classifier_free(classifier: Option<Box<repsel_classifier>>) {
    free(classifier);
}
