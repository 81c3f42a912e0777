//! The flows, levels and excesses, which the threads share.
//!
//! A thread writes only to its own groups' nodes and inner edges. Of any other node it reads only
//! the group, which never equals one of its own. So relaxed atomics, which are plain loads and
//! stores, are enough, and timing cannot change a result.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::network::Network;
use crate::graph::Arc;

#[derive(Default)]
pub struct SharedF64(AtomicU64);

impl SharedF64 {
    #[inline(always)]
    pub fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: f64) {
        self.0.store(value.to_bits(), Relaxed);
    }

    #[inline(always)]
    pub fn add(&self, amount: f64) {
        self.set(self.get() + amount);
    }
}

impl Clone for SharedF64 {
    fn clone(&self) -> Self {
        Self(AtomicU64::new(self.0.load(Relaxed)))
    }
}

#[derive(Default)]
pub struct SharedU32(AtomicU32);

impl SharedU32 {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, value: u32) {
        self.0.store(value, Relaxed);
    }
}

/// Always, mass · z = mass · level + excess + the flow out.
#[derive(Default)]
pub struct Node {
    pub level: SharedF64,
    pub excess: SharedF64,
    /// The root of the node's group.
    pub group: SharedU32,
    /// During a maximum flow, at most the number of arcs from here to a node in deficit.
    pub height: SharedU32,
}

/// A node in its group's spanning tree, with the arc from its parent. Parents come first.
#[derive(Clone, Copy, Default)]
pub struct TreeArc {
    pub parent: u32,
    pub arc: Arc,
}

impl TreeArc {
    pub fn root(node: u32) -> Self {
        Self { parent: node, arc: Arc { head: node, ..Arc::default() } }
    }

    #[inline(always)]
    pub fn node(&self) -> u32 {
        self.arc.head
    }

    #[inline(always)]
    pub fn is_root(&self) -> bool {
        self.parent == self.node()
    }
}

#[derive(Clone, Copy)]
pub struct Preflow<'a> {
    pub network: &'a Network,
    pub nodes: &'a [Node],
    /// Along each edge, from its lower node to its higher.
    pub flows: &'a [SharedF64],
    pub weight: f64,
    /// The difference in level that rounding can cause.
    pub rounding: f64,
}

impl<'a> Preflow<'a> {
    #[inline(always)]
    pub fn node(&self, node: u32) -> &'a Node {
        &self.nodes[node as usize]
    }

    #[inline(always)]
    pub fn capacity(&self, arc: &Arc) -> f64 {
        self.weight * arc.weight.abs()
    }

    #[inline(always)]
    pub fn flow(&self, arc: &Arc) -> f64 {
        self.flows[arc.edge as usize].get() * 1f64.copysign(arc.weight)
    }

    /// Sends `amount` along an arc, or as much as fits, and returns what is left: exactly 0 if it
    /// all fits. A negative amount goes the other way. Excesses are the caller's to update.
    #[inline(always)]
    pub fn send(&self, arc: &Arc, amount: f64) -> f64 {
        let wanted = self.flow(arc) + amount;
        let flow = clip(wanted, self.capacity(arc));
        self.flows[arc.edge as usize].set(flow * 1f64.copysign(arc.weight));
        wanted - flow
    }
}

/// The nearest value to `flow` within ± `capacity`. Unlike `clamp`, it is two instructions.
#[inline(always)]
pub fn clip(flow: f64, capacity: f64) -> f64 {
    let capped = if flow < capacity { flow } else { capacity };
    if capped > -capacity { capped } else { -capacity }
}
