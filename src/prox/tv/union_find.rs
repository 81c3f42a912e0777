//! Disjoint sets of nodes, each known by its root, which is its lowest member.

#[derive(Default)]
pub(super) struct UnionFind {
    parent: Vec<u32>,
}

impl UnionFind {
    /// Makes `count` sets of one node each.
    pub(super) fn reset(&mut self, count: usize) {
        self.parent.clear();
        self.parent.extend(0..count as u32);
    }

    #[inline]
    pub(super) fn find(&mut self, mut node: u32) -> u32 {
        loop {
            let parent = self.parent[node as usize];
            let grandparent = self.parent[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parent[node as usize] = grandparent;
            node = grandparent;
        }
    }

    /// Joins the sets with these roots, and returns the root of the union.
    #[inline]
    pub(super) fn join(&mut self, a: u32, b: u32) -> u32 {
        self.parent[a.max(b) as usize] = a.min(b);
        a.min(b)
    }
}
