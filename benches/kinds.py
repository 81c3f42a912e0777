"""The kinds of data that users bring, made up at any size from a seed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from datasets import Array, Datasets
from numpy.random import Generator
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

GROUPS = 50


def groups(count: int, rng: Generator) -> Array:
    """The group of each sample. Their sizes are unequal."""
    return rng.choice(GROUPS, count, p=rng.dirichlet(np.ones(GROUPS)))


def embeddings(count: int, rng: Generator, dim: int = 384) -> Array:
    """Unit rows in overlapping groups. The variance along axis i falls only as 1 / (i + 10)."""
    X = rng.standard_normal((count, dim), np.float32)
    X += 0.7 * rng.standard_normal((GROUPS, dim), np.float32)[groups(count, rng)]
    X *= rng.permutation(np.arange(10, dim + 10, dtype=np.float32)) ** -0.5
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    return X


def pixels(count: int, rng: Generator) -> Array:
    """Fashion-MNIST and its mirror images, as bytes."""
    images = Datasets().fashion()[0].reshape(-1, 28, 28)
    both = np.concatenate([images, images[:, :, ::-1]])
    return both[rng.choice(len(both), count, replace=False)].reshape(count, -1)


def mixed_units(count: int, rng: Generator) -> Array:
    """A table of 20 columns, from skewed sums of money down to flags, left unscaled."""
    latent = rng.standard_normal((count, 20)) + rng.standard_normal((count, 1))
    skewed = np.exp(latent[:, :6] / 2) * [5e4, 2e3, 300, 40, 5, 0.01]
    whole = np.round(latent[:, 6:14] * [400, 30, 12, 8, 3, 2, 1, 1])
    return np.hstack([skewed, whole, latent[:, 14:17] / 100, latent[:, 17:] > 0])


def counts(count: int, rng: Generator) -> Array:
    """200 counts, most of them 0, in samples of unequal depth."""
    rates = rng.gamma(0.3, 2, (GROUPS, 200))[groups(count, rng)]
    return rng.poisson(rates * rng.lognormal(0, 0.5, (count, 1))).astype(np.int32)


def one_hot(count: int, rng: Generator) -> Array:
    """Twelve categories as 90 flags, so that most distances tie."""
    columns = [np.eye(size, dtype=np.uint8) for size in range(2, 14)]
    return np.hstack([flags[rng.zipf(1.5, count) % len(flags)] for flags in columns])


def texts(count: int, rng: Generator, vocabulary: int = 90_000, words: int = 30) -> Any:
    """TF-IDF with Zipf's law, stop words left in. A third of each text's words follow its topic."""
    text = np.repeat(np.arange(count), 1 + rng.poisson(words, count))
    ranks = (vocabulary ** rng.random(len(text))).astype(int) - 1
    shifts = rng.integers(vocabulary, size=GROUPS)[text % GROUPS] * (rng.random(len(text)) < 1 / 3)
    entries = (np.ones(len(text)), (text, (ranks + shifts) % vocabulary))
    return TfidfTransformer().fit_transform(sparse.csr_array(entries))


def heavy_tails(count: int, rng: Generator) -> Array:
    """32 features with Student's t at 1.5 degrees of freedom, whose variance is infinite."""
    return rng.standard_t(1.5, (count, 32))


def smooth(count: int, rng: Generator) -> Array:
    """A curve through 64 dimensions, as the frames of a video are."""
    times = np.linspace(0, 2 * np.pi, count)[:, None]
    rates = np.arange(1, 41)
    waves = np.sin(times * rates + rng.uniform(0, 2 * np.pi, len(rates))) / rates
    return waves @ rng.standard_normal((len(rates), 64)) + rng.normal(0, 1e-3, (count, 64))


def near_copies(count: int, rng: Generator) -> Array:
    """128 features. There are a twentieth as many originals, and some have thousands of copies."""
    originals = rng.standard_normal((count // 20, 128), np.float32)
    X = originals[rng.zipf(1.2, count) % len(originals)]
    return X + 1e-4 * rng.standard_normal(X.shape, np.float32)


def tall(count: int, rng: Generator) -> Array:
    """Points in 3 dimensions."""
    return rng.standard_normal((count, 3)) + 3 * rng.normal(size=(GROUPS, 3))[groups(count, rng)]


def wide(size: int, rng: Generator) -> Array:
    """300 samples at any size, with three times `size` features: 20 factors and noise."""
    X = rng.standard_normal((300, 3 * size), np.float32)
    X += rng.standard_normal((300, 20), np.float32) @ rng.random((20, 3 * size), np.float32)
    return X


KINDS: dict[str, Callable[[int, Generator], Any]] = {
    "embeddings": embeddings,
    "pixels": pixels,
    "mixed units": mixed_units,
    "counts": counts,
    "one-hot": one_hot,
    "sparse texts": texts,
    "heavy tails": heavy_tails,
    "smooth": smooth,
    "near-copies": near_copies,
    "tall": tall,
    "wide": wide,
}
