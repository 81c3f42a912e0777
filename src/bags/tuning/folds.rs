//! Stratified folds.

use crate::bags::input::labels::Targets;

/// The bags to train on, and those to test on.
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

/// Deals each class's bags, shuffled, into at most `count` folds.
///
/// The only bag of its class is never held out, so every class is in every training set.
pub(crate) fn stratified(targets: &Targets, count: usize, seed: usize) -> Vec<Fold> {
    let (sizes, all) = (targets.sizes(), 0..targets.of_bag.len());
    let mut deck: Vec<usize> = all.clone().filter(|&bag| sizes[targets.of_bag[bag]] > 1).collect();
    fastrand::Rng::with_seed(seed as u64).shuffle(&mut deck);
    deck.sort_by_key(|&bag| targets.of_bag[bag]);
    let count = count.min(deck.len());
    let mut fold_of = vec![count; all.len()];
    deck.iter().enumerate().for_each(|(card, &bag)| fold_of[bag] = card % count);
    let fold = |fold| {
        let (test, train) = all.clone().partition(|&bag| fold_of[bag] == fold);
        Fold { train, test }
    };
    (0..count).map(fold).collect()
}
