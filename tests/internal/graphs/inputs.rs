//! The inputs that users bring.

use std::ops::ControlFlow;

use crate::data::Matrix;
use crate::graph::{GraphOptions, similarity_graph, weight_graphs};
use crate::neighbors::search::Recall;
use crate::run::{ErrorKind, Run};
use crate::space::Samples;

use super::data::{Data, assert_edges, assert_exact, counts, edges};

fn tied_sets() -> [Data; 3] {
    [Data::integers(900, 30, 3, 0), Data::integers(300, 3, 9, 1), Data::integers(5000, 2, 90, 2)]
}

#[test]
fn type_layout_and_threads_change_nothing() {
    for data in tied_sets() {
        let (count, dim) = (data.count(), data.dim);
        let expected = data.graphs(&counts(2, 3));
        let singles: Vec<f32> = data.values.iter().map(|&value| value as f32).collect();
        let bytes: Vec<u8> = data.values.iter().map(|&value| value as u8).collect();
        let columns = Data::from_fn(dim, count, |j, i| data.row(i)[j]).values;
        let views = [
            Matrix::from_rows(&singles, count, dim),
            Matrix::from_rows(&bytes, count, dim),
            Matrix::strided(&columns, 0, [count, dim], [1, count as isize]),
        ];
        for (view, threads) in views.into_iter().zip([1, 3, 8]) {
            let run = Run::new().with_threads(threads);
            let samples = Samples::new(view.unwrap(), "X", &run).unwrap().centered();
            assert!(
                weight_graphs(&samples, &counts(2, 3), Recall::HIGH, &run).unwrap() == expected
            );
        }
    }
}

#[test]
fn unit_and_origin_change_no_edge() {
    for data in tied_sets() {
        let expected = data.graphs(&counts(2, 3));
        let changes: [fn(f64) -> f64; 4] =
            [|x| x * 1e-8, |x| x * 1e8, |x| x + 1e6, |x| x / 7.0 + 1e6];
        for change in changes {
            let graphs = data.map(change).graphs(&counts(2, 3));
            assert_edges(&graphs.similarity, &edges(&expected.similarity), 1e-8);
            assert_edges(&graphs.dissimilarity, &edges(&expected.dissimilarity), 1e-8);
        }
    }
}

#[test]
fn equal_rows_and_tiny_collections() {
    for count in [1, 2, 3, 200] {
        assert_exact(&Data::from_fn(count, 4, |_, _| 7.0), &counts(2, 3));
        assert_exact(&Data::uniform(count, 1, 3), &counts(2, 3));
    }
}

#[test]
fn a_mass_of_copies_adds_no_edges() {
    for dim in [2, 50] {
        let distinct = Data::uniform(1000, dim, 4);
        let with_copies = |count| distinct.then(&Data::uniform(1, dim, 5).repeated(count, 0.0));
        let options = GraphOptions { bandwidth: Some(1.0), ..counts(2, 3) };
        let (few, many) = (with_copies(10).graphs(&options), with_copies(19_000).graphs(&options));
        assert_eq!(many.similarity.edges(), few.similarity.edges());
        assert_eq!(many.dissimilarity.edges(), few.dissimilarity.edges());
    }
}

#[test]
fn two_hundred_thousand_points_in_the_plane() {
    let data = Data::uniform(200_000, 2, 6);
    let graphs = data.graphs(&counts(2, 3));
    assert!(!graphs.approximate);
    for (graph, k, sign, step) in
        [(&graphs.similarity, 2, 1.0, 10_000), (&graphs.dissimilarity, 3, -1.0, 3)]
    {
        assert!(!graph.edges().is_empty());
        for &(i, j, _) in edges(graph).iter().step_by(step) {
            assert!(data.neighbors(i, k, sign).contains(&j));
            assert!(data.neighbors(j, k, sign).contains(&i));
        }
    }
}

#[test]
fn too_many_neighbours_are_refused() {
    let data = Data::uniform(1_000_000, 1, 7);
    let error = similarity_graph(data.matrix(), &counts(999_999, 0), &Run::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}

#[test]
fn a_search_can_be_cancelled() {
    for data in [Data::uniform(5000, 2, 8), Data::uniform(2000, 20, 9)] {
        let run = Run::new().with_threads(1).with_progress(|progress| match progress.stage {
            "graphs" => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        let error = similarity_graph(data.matrix(), &counts(2, 3), &run).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
}
