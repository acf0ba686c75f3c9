"""Trains the bundled tagger: DGE_DATA=... python -m recipes.grammar.tagger"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import lemminflect
import numpy as np
import optax

from dge_jax.terms.tagger import DILATIONS, FOLDER, MARGIN, OPAQUE, bundled_tagger, features
from paracore.text.tokens import tokenize
from recipes.grammar.treebank import sentences

WIDTH, BATCH, EPOCHS, DROPOUT, LEAST_COUNT = 80, 1024, 16, 0.2, 3
# How often a word of each tag is hidden, as code is in documentation.
HIDDEN = {"NNP": 0.08, "ADD": 0.5, "NN": 0.015}
Sentence = list[tuple[str, str]]


def pack(lines: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def tagged(split: str) -> Iterator[Sentence]:
    """In our tokens. One that covers several of the treebank's takes the tag of their head."""
    for text, words in sentences(split):
        sentence = []
        for key, start, end in tokenize(text, cased=True):
            parts = [i for i, word in enumerate(words) if word.start < end and start < word.end]
            sentence.append((key, words[next(i for i in parts if words[i].head not in parts)].tag))
        yield sentence


def read_lexicon() -> dict[str, str]:
    tags = defaultdict(set)
    for lemma in filter(str.islower, lemminflect.Inflections()._getInflDict()):
        table = lemminflect.getAllInflections(lemma)
        for tag, forms in ({"VBN": table.get("VBD", ())} | table).items():
            for form in forms:
                if tag != "NNS" or form != lemma or len(forms) == 1:
                    tags[form].add(tag)
    return {word: " ".join(sorted(tags[word])) for word in sorted(tags)}


def loss(weights: Any, rows: jax.Array, targets: jax.Array, noise: jax.Array) -> jax.Array:
    """Gaps, whose target is -1, stay zero, so that they act as the padding of a paragraph."""
    real = (targets >= 0)[:, None]
    state = weights["embedding"][rows].sum(axis=1) * real * noise[-1]
    for layer, step in enumerate(DILATIONS):
        window = jnp.concatenate([jnp.roll(state, step, 0), state, jnp.roll(state, -step, 0)], axis=1)
        state += (
            jax.nn.relu(window @ weights["kernels"][layer] + weights["biases"][layer]) * real * noise[layer]
        )
    losses = optax.softmax_cross_entropy_with_integer_labels(state @ weights["output"], targets.clip(0))
    return (losses * real[:, 0]).mean()


def epoch(train: list[Sentence], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Half of the sentences run on into the next, as in a paragraph."""
    for sentence in rng.sample(train, len(train)):
        yield from ((OPAQUE if rng.random() < HIDDEN.get(tag, 0) else word, tag) for word, tag in sentence)
        if sentence[-1][1] != "." or rng.random() < 0.5:
            yield from [("", "")] * MARGIN


def main() -> None:
    train, lexicon = list(tagged("train")), read_lexicon()
    rng, draws = random.Random(0), np.random.default_rng(0)
    tags = sorted({tag for sentence in train for _, tag in sentence})
    seen = Counter(word for sentence in train for word, _ in sentence) + Counter({OPAQUE: 1000, "": 1})
    counts: Counter[str] = Counter()
    for word, count in seen.items():
        counts.update(dict.fromkeys(features(word, lexicon), count))
    names = ["", *sorted(name for name, count in counts.items() if count >= LEAST_COUNT)]
    row_of, column_of = ({name: i for i, name in enumerate(items)} for items in (names, tags))
    rows_of = {word: [row_of.get(name, 0) for name in features(word, lexicon)] for word in seen}
    frequency = np.array([counts[name] for name in names])

    weights: Any = {
        "embedding": draws.normal(0, 0.05, (len(names), WIDTH)),
        "kernels": draws.normal(0, 0.04, (len(DILATIONS), 3 * WIDTH, WIDTH)),
        "biases": np.zeros((len(DILATIONS), WIDTH)),
        "output": draws.normal(0, 0.05, (WIDTH, len(tags))),
    }
    steps = EPOCHS * sum(1 for _ in epoch(train, rng)) // BATCH
    optimizer = optax.adamw(optax.warmup_cosine_decay_schedule(0, 6e-3, 100, steps), weight_decay=0.1)
    state = optimizer.init(weights)

    @jax.jit
    def update(weights: Any, state: Any, *batch: jax.Array) -> tuple[Any, Any]:
        changes, state = optimizer.update(jax.grad(loss)(weights, *batch), state, weights)
        return optax.apply_updates(weights, changes), state

    noises = [
        jnp.asarray((draws.random((len(DILATIONS) + 1, BATCH, WIDTH)) > DROPOUT) / (1 - DROPOUT))
        for _ in range(32)
    ]
    for _ in range(EPOCHS):
        stream = list(epoch(train, rng))
        rows = np.array([rows_of[word] for word, _ in stream])
        targets = np.array([column_of.get(tag, -1) for _, tag in stream])
        # A rare word is often forgotten, which teaches the network to read the other features.
        rows[draws.random(len(rows)) < 3 / (3 + frequency[rows[:, 0]]), 0] = 0
        for end in range(BATCH, len(rows), BATCH):
            batch = rows[end - BATCH : end], targets[end - BATCH : end], rng.choice(noises)
            weights, state = update(weights, state, *batch)

    embedding = np.asarray(weights.pop("embedding"))
    scale = np.abs(embedding).max() / 127
    classes = sorted(set(lexicon.values()))
    np.savez_compressed(
        FOLDER / "tagger.npz",
        tags=pack(tags),
        features=pack(names),
        words=pack(lexicon),
        classes=pack(classes),
        word_classes=np.array([classes.index(value) for value in lexicon.values()], np.uint8),
        embedding=np.round(embedding / scale).astype(np.int8),
        scale=scale,
        **{name: np.asarray(array, np.float16) for name, array in weights.items()},
    )
    right = [
        guess == tag
        for sentence in tagged("dev")
        for guess, (_, tag) in zip(
            bundled_tagger().tag([word for word, _ in sentence]), sentence, strict=True
        )
    ]
    print(f"dev accuracy {np.mean(right):.2%} of {len(right):,} tokens")


if __name__ == "__main__":
    main()
