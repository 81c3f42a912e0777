//! The two structs in which bags and their labels arrive.

use std::ffi::CString;
use std::ptr;

use libc::c_char;

use crate::bags::{Bags, Labels};
use crate::data::Matrix;
use crate::ffi::matrix::{repsel_matrix, view};
use crate::ffi::pointers::{array, required, text};
use crate::run::{Error, Result, memory};

/// A view of `count` bags, one instance a row, in either of two forms. If `ids` is NULL, `matrices`
/// points to one matrix for each bag. Otherwise it points to a single matrix, whose row i is in bag
/// `ids[i]`; the ids run from 0 to `count - 1`, in any order. No bag may be empty. An instance's
/// "row" is its row in the single matrix, or in all the matrices stacked.
// The fields are private, so only a C caller, who is bound by the header's rules, can make one.
#[repr(C)]
pub struct repsel_bags {
    matrices: *const repsel_matrix,
    count: usize,
    ids: *const usize,
}

/// A view of `count` labels: numbers or UTF-8 texts. The pointer that is not used is NULL. Training
/// takes one for each bag. With `ids`, as many labels as rows belong to the rows.
#[repr(C)]
pub struct repsel_labels {
    numbers: *const f64,
    texts: *const *const c_char,
    count: usize,
}

pub(super) fn bags_of(bags: Option<&repsel_bags>) -> Result<Bags<'_>> {
    let &repsel_bags { matrices, count, ids } = required(bags, "bags")?;
    // SAFETY: the struct's own rule on how many matrices there are.
    let matrices = unsafe { array(matrices, if ids.is_null() { count } else { 1 }, "matrices") }?;
    if ids.is_null() {
        memory::ensure::<Matrix>(&[2, count], "the bags")?;
        let views = matrices
            .iter()
            .enumerate()
            .map(|(bag, matrix)| view(Some(matrix), "bag #").map_err(|error| error.within(bag)));
        return Bags::from_list(&views.collect::<Result<Vec<_>>>()?);
    }
    let x = view(matrices.first(), "X")?;
    // SAFETY: the struct's own rule that there is an id for each row.
    Bags::from_ids(x, unsafe { array(ids, x.rows(), "ids") }?, count)
}

/// The bags and their labels.
pub(super) fn training_set<'a>(
    given: Option<&'a repsel_bags>,
    labels: Option<&repsel_labels>,
) -> Result<(Bags<'a>, Labels)> {
    Ok((bags_of(given)?, labels_of(labels)?))
}

pub(super) fn labels_of(labels: Option<&repsel_labels>) -> Result<Labels> {
    let &repsel_labels { numbers, texts, count } = required(labels, "labels")?;
    // A short text takes more than its `String` again on the heap.
    memory::ensure::<String>(&[2, count], "the labels")?;
    if texts.is_null() {
        // SAFETY: the header's rule on arrays.
        return Ok(Labels::Numbers(unsafe { array(numbers, count, "labels") }?.into()));
    }
    if !numbers.is_null() {
        return Err(Error::input("labels has both numbers and texts; one of them must be NULL"));
    }
    // SAFETY: the header's rule on arrays.
    let texts = unsafe { array(texts, count, "labels") }?;
    let copy = |(position, &label)| {
        // SAFETY: the header's rule on strings.
        unsafe { text(label, "label #") }.map(String::from).map_err(|error| error.within(position))
    };
    texts.iter().enumerate().map(copy).collect::<Result<_>>().map(Labels::Texts)
}

/// Labels in the form that a `repsel_labels` can point into.
pub(super) struct LentLabels {
    numbers: Vec<f64>,
    pointers: Vec<*const c_char>,
    _texts: Vec<CString>,
}

impl LentLabels {
    pub(super) fn new(labels: &Labels) -> Self {
        let (numbers, texts) = match labels {
            Labels::Numbers(numbers) => (numbers.clone(), Vec::new()),
            Labels::Texts(texts) => (
                Vec::new(),
                texts.iter().map(|text| CString::new(&**text).unwrap_or_default()).collect(),
            ),
        };
        Self { numbers, pointers: texts.iter().map(|text| text.as_ptr()).collect(), _texts: texts }
    }

    pub(super) fn view(&self) -> repsel_labels {
        match self.pointers.len() {
            0 => repsel_labels {
                numbers: self.numbers.as_ptr(),
                texts: ptr::null(),
                count: self.numbers.len(),
            },
            count => repsel_labels { numbers: ptr::null(), texts: self.pointers.as_ptr(), count },
        }
    }
}
