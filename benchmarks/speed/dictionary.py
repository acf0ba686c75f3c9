"""Retrieval against bm25s and tantivy, opening against nlpaug, and growth with the number of entries.

The peers' environment needs bm25s, numba, tantivy and nlpaug. Every engine searches on one thread.
Indexes are built once and kept in --cache. A ratio above 1 means that we are faster.
"""

import itertools
import json
import shutil
import statistics
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from paracore.lexicon.phrase_table import PhraseTable
from paracore.readers import read_pairs
from paracore.storage.files import PathLike, atomic_file
from paracore.text.tokens import words

WORKER = Path(__file__).with_name("dictionary_worker.py")
QUESTIONS = 300
ALLOWED_GROWTH = 12
Result = dict[str, Any]


def retrieve(
    meteor: PathLike, questions: PathLike, peer_python: PathLike, cache: PathLike, repeats: int = 3
) -> Result:
    """Queries a second for the top 100, against the faster peer. bm25s is exhaustive, so the oracle too."""
    folder = _Cache(meteor, cache)
    queries = folder.queries(questions)
    indexes = {
        "ours": folder.ours(),
        **{name: folder.peer(name, peer_python) for name in ("bm25s", "tantivy")},
    }
    runs = {
        name: _run(
            sys.executable if name == "ours" else peer_python,
            f"search_{name}",
            index=index,
            queries=queries,
            repeats=repeats,
        )
        for name, index in indexes.items()
    }
    count = len(runs["ours"]["scores"])
    rates = {name: count / run["seconds"] for name, run in runs.items()}
    fastest = max(("bm25s", "tantivy"), key=rates.__getitem__)
    pairs = zip(runs["ours"]["scores"], runs["bm25s"]["scores"], strict=True)
    return {
        **_row("retrieve", "queries/s", rates["ours"], rates[fastest], rates["ours"] / rates[fastest]),
        "peer_name": fastest,
        "entries": runs["ours"]["entries"],
        "queries": count,
        "queries_equal_to_exhaustive": sum(
            len(a) == len(b) and np.allclose(a, b, rtol=1e-5) for a, b in pairs
        ),
        "rates": rates,
        "cpu_rates": {name: count / run["cpu_seconds"] for name, run in runs.items()},
        "peak_mb": {name: run["peak_mb"] for name, run in runs.items()},
        "bm25s_backend": runs["bm25s"]["backend"],
    }


def open_(meteor: PathLike, peer_python: PathLike, cache: PathLike, repeats: int = 3) -> Result:
    """Seconds until a fresh process can answer, and the memory that adds. Imports count for neither side.

    nlpaug reads the same entries as a PPDB pack, and keeps only those with equally many words on both sides.
    """
    folder = _Cache(meteor, cache)
    ours = _medians(
        [_run(sys.executable, "open_ours", index=folder.ours(), word="buy") for _ in range(repeats)]
    )
    peer = _medians(
        [_run(peer_python, "open_nlpaug", index=folder.pack(), word="buy") for _ in range(repeats)]
    )
    if not (ours["found"] and peer["found"]):
        raise RuntimeError("a dictionary opened, but has no paraphrase of 'buy'")
    return {
        **_row("open", "s", ours["seconds"], peer["seconds"], peer["seconds"] / ours["seconds"]),
        "peer_name": "nlpaug",
        "cpu_seconds": {"ours": ours["cpu_seconds"], "nlpaug": peer["cpu_seconds"]},
        "added_mb": {"ours": ours["added_mb"], "nlpaug": peer["added_mb"]},
        "peak_mb": {"ours": ours["peak_mb"], "nlpaug": peer["peak_mb"]},
        "memory_share": ours["added_mb"] / peer["added_mb"],
    }


def scaling(meteor: PathLike, questions: PathLike, cache: PathLike, repeats: int = 3) -> Result:
    """How many times longer ten times the entries take. `ours` is the worse job and `peer` the allowance.

    Building is timed on a fiftieth and a fifth of the table, retrieval on a tenth and the whole.
    """
    folder = _Cache(meteor, cache)
    queries, scratch = folder.queries(questions), folder.path / "scratch"
    samples = [folder.sample(every) for every in (50, 5)]
    builds = [
        _medians([_run(sys.executable, "build_ours", source=sample, index=scratch) for _ in range(repeats)])
        for sample in samples
    ]
    shutil.rmtree(scratch)
    searches = [
        _run(sys.executable, "search_ours", index=index, queries=queries, repeats=repeats)
        for index in (folder.ours(every=10), folder.ours())
    ]
    jobs = {"build": _growth(*builds), "retrieve": _growth(*searches)}
    worst = max(job["growth"] for job in jobs.values())
    return _row("dictionary_scaling", "times", worst, ALLOWED_GROWTH, ALLOWED_GROWTH / worst) | jobs


class _Cache:
    """Files made from one copy of Meteor's table. Each appears whole or not at all."""

    def __init__(self, meteor: PathLike, cache: PathLike) -> None:
        self._meteor = Path(meteor)
        self.path = Path(cache) / f"dictionary-{self._meteor.stat().st_size}"
        self.path.mkdir(parents=True, exist_ok=True)

    def queries(self, questions: PathLike) -> Path:
        sources = [words(pair.a) for pair in itertools.islice(read_pairs(questions), QUESTIONS)]
        (self.path / "queries.json").write_text(json.dumps(sources), encoding="utf-8")
        return self.path / "queries.json"

    def ours(self, every: int = 1) -> Path:
        index = self.path / f"ours-{every}"
        if not index.exists():
            _run(
                sys.executable,
                "build_ours",
                source=self._meteor if every == 1 else self.sample(every),
                index=index,
            )
        return index

    def peer(self, name: str, python: PathLike) -> Path:
        index, partial = self.path / name, self.path / f"{name}.partial"
        if not index.exists():
            shutil.rmtree(partial, ignore_errors=True)
            _run(python, f"build_{name}", source=self.pack(), index=partial)
            partial.rename(index)
        return index

    def pack(self) -> Path:
        """Our entries, so tokenised alike, in PPDB's format."""
        return self._export(
            "all.ppdb", "[NN] ||| {0} ||| {1} ||| PPDB2.0Score={2} ||| 0-0 ||| Equivalence\n", 1
        )

    def sample(self, every: int) -> Path:
        """One phrase in `every` with all its entries, so that the table keeps its shape."""
        return self._export(f"sample-{every}.txt", "{2}\n{0}\n{1}\n", every)

    def _export(self, name: str, record: str, every: int) -> Path:
        if not (self.path / name).exists():
            table = PhraseTable.open(self.ours())
            phrases = (
                table.strings[n] for n in np.flatnonzero(np.diff(table.arrays["entry_starts"])).tolist()
            )
            chosen = (phrase for phrase in phrases if zlib.crc32(phrase.encode()) % every == 0)
            with atomic_file(self.path / name) as stream:
                for phrase in chosen:
                    stream.write(
                        "".join(record.format(phrase, *pair) for pair in table.paraphrases(phrase)).encode()
                    )
        return self.path / name


def _run(python: PathLike, job: str, **arguments: Any) -> Result:
    command = [python, WORKER, job, json.dumps(arguments, default=str)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def _medians(runs: list[Result]) -> Result:
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def _growth(small: Result, large: Result) -> Result:
    """A sample is only about a tenth, so the growth is scaled to exactly ten times the entries."""
    tenfold = 10 * small["entries"] / large["entries"]
    return {
        "growth": tenfold * large["seconds"] / small["seconds"],
        "cpu_growth": tenfold * large["cpu_seconds"] / small["cpu_seconds"],
        **{key: [small[key], large[key]] for key in ("entries", "seconds", "peak_mb")},
    }


def _row(work: str, unit: str, ours: float, peer: float, ratio: float) -> Result:
    return {"work": work, "ours": ours, "peer": peer, "ratio": ratio, "unit": unit}
