//! The caller's labels, and the class numbers and weights that stand for them.

use std::cmp::Ordering;

use super::bags::Bags;
use crate::run::{Error, OptionValue, Result, Value};

/// A list of labels: one for each bag, or one for each class.
#[derive(Clone, Debug, PartialEq)]
pub enum Labels {
    /// Finite numbers.
    Numbers(Vec<f64>),
    /// Texts with no NUL in them.
    Texts(Vec<String>),
}

impl Labels {
    /// The number of labels.
    pub fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.len(),
        }
    }

    /// The first label that is not what its variant says.
    pub(crate) fn first_unusable(&self) -> Option<usize> {
        match self {
            Self::Numbers(numbers) => numbers.iter().position(|number| !number.is_finite()),
            Self::Texts(texts) => texts.iter().position(|text| text.contains('\0')),
        }
    }
}

/// How much the bags of each class count in the loss.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    /// Every bag counts once.
    Equal,
    /// Every class counts the same in total.
    Balanced,
    /// One weight for each class, in the classes' sorted order.
    Given(Vec<f64>),
}

impl OptionValue for ClassWeight {
    fn expected() -> String {
        "equal, balanced or a list of numbers".into()
    }
    fn parse(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) if text == "equal" => Some(Self::Equal),
            Value::Text(text) if text == "balanced" => Some(Self::Balanced),
            list => Vec::parse(list).map(Self::Given),
        }
    }
    fn show(&self) -> String {
        match self {
            Self::Equal => "equal".into(),
            Self::Balanced => "balanced".into(),
            Self::Given(weights) => weights.show(),
        }
    }
    fn numbers(&self) -> Vec<f64> {
        if let Self::Given(weights) = self { weights.clone() } else { Vec::new() }
    }
}

/// The class of each bag. There are at least two classes, and each has a bag.
#[derive(Clone, Debug)]
pub(crate) struct Targets {
    /// The distinct labels, sorted.
    pub classes: Labels,
    pub of_bag: Vec<usize>,
}

impl Targets {
    pub fn new(labels: &Labels, bags: &Bags) -> Result<Self> {
        let (labels, bags) = (&bags.labels_of_bags(labels)?, bags.count());
        if labels.count() != bags {
            let count = labels.count();
            let text = format!("there are {bags} bags but {count} labels; each bag needs one");
            return Err(Error::input(text));
        }
        if let Some(bag) = labels.first_unusable() {
            let text = "the label of bag # is missing, NaN, infinite or has a NUL in it";
            return Err(Error::input(text).at(&[bag]));
        }
        let (classes, of_bag) = match labels {
            // Adding 0 makes −0 into 0.
            Labels::Numbers(list) => {
                encode(list, |a, b| (a + 0.0).total_cmp(&(b + 0.0)), Labels::Numbers)
            }
            Labels::Texts(list) => encode(list, String::cmp, Labels::Texts),
        };
        match classes.count() {
            1 => Err(Error::input("all bags are of one class; training needs at least 2 classes")),
            _ => Ok(Self { classes, of_bag }),
        }
    }

    /// The targets of some bags, among which every class must be.
    pub fn subset(&self, bags: &[usize]) -> Self {
        let of_bag = bags.iter().map(|&bag| self.of_bag[bag]).collect();
        Self { classes: self.classes.clone(), of_bag }
    }

    /// Some bags as class 1 if they are of `class`, and else as class 0.
    pub fn one_against_rest(&self, class: usize, bags: &[usize]) -> Self {
        let of_bag = bags.iter().map(|&bag| usize::from(self.of_bag[bag] == class)).collect();
        Self { classes: Labels::Numbers(vec![0.0, 1.0]), of_bag }
    }

    /// The number of columns of α that a solver keeps: with two classes, α_0 = −α_1.
    pub fn columns(&self) -> usize {
        if self.classes.count() == 2 { 1 } else { self.classes.count() }
    }

    /// The number of bags in each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.count()];
        self.of_bag.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// The weight of each bag.
    pub fn weights(&self, rule: &ClassWeight) -> Result<Vec<f64>> {
        let classes = self.classes.count();
        let even_share = self.of_bag.len() as f64 / classes as f64;
        let of_class = match rule {
            ClassWeight::Equal => vec![1.0; classes],
            ClassWeight::Balanced => {
                self.sizes().iter().map(|&size| even_share / size as f64).collect()
            }
            ClassWeight::Given(weights) if weights.len() == classes => weights.clone(),
            ClassWeight::Given(weights) => {
                let count = weights.len();
                return Err(Error::option(format!(
                    "option 'class_weight' has {count} weights, but there are {classes} classes"
                )));
            }
        };
        Ok(self.of_bag.iter().map(|&class| of_class[class]).collect())
    }
}

fn encode<T: Clone>(
    labels: &[T],
    order: impl Fn(&T, &T) -> Ordering,
    wrap: fn(Vec<T>) -> Labels,
) -> (Labels, Vec<usize>) {
    let mut classes = labels.to_vec();
    classes.sort_by(&order);
    classes.dedup_by(|a, b| order(a, b).is_eq());
    let class_of = |label| classes.partition_point(|class| order(class, label).is_lt());
    let of_bag = labels.iter().map(class_of).collect();
    (wrap(classes), of_bag)
}
