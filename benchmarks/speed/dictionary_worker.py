"""One job of dictionary.py, in a process of its own so that its peak memory is its own.

The same file runs in our environment and in the peers', so each job imports only what it needs.
Usage: dictionary_worker.py JOB JSON_ARGUMENTS. The last line printed is the result, as JSON.
"""

import importlib.util
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

TOP = 100
Result = dict[str, Any]


def peak_mb() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # Linux carries ru_maxrss over from the parent process.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, Result]:
    before, walls, cpus = peak_mb(), [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        value = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    medians = {"seconds": statistics.median(walls), "cpu_seconds": statistics.median(cpus)}
    return value, medians | {"peak_mb": peak_mb(), "added_mb": peak_mb() - before}


def timed_queries(
    search: Callable[[list[list[str]]], list[list[float]]], queries: str, repeats: int
) -> Result:
    """An untimed pass first, so that compiling and reading the index from disk are left out."""
    questions = json.loads(Path(queries).read_text(encoding="utf-8"))
    search(questions)
    scores, result = timed(lambda: search(questions), repeats)
    return result | {"scores": scores}


def phrases_of(pack: str) -> Iterator[str]:
    with Path(pack).open(encoding="utf-8") as lines:
        yield from (line.split(" ||| ")[1] for line in lines)


def build_ours(source: str, index: str) -> Result:
    from dge_jax.dictionary import Dictionary
    from paracore.readers import read_entries

    dictionary, result = timed(lambda: Dictionary.build(read_entries(source), index))
    return result | {"entries": len(dictionary)}


def build_bm25s(source: str, index: str) -> Result:
    import bm25s

    vocabulary: dict[str, int] = {}
    documents = [
        [vocabulary.setdefault(word, len(vocabulary)) for word in phrase.split()]
        for phrase in phrases_of(source)
    ]
    retriever = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    retriever.index((documents, vocabulary), show_progress=False)
    retriever.save(index)
    return {}


def build_tantivy(source: str, index: str) -> Result:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("phrase", tokenizer_name="whitespace", index_option="freq")
    Path(index).mkdir()
    # One thread and a large heap give a single segment, which is the fastest to search.
    writer = tantivy.Index(schema.build(), index).writer(2_000_000_000, 1)
    for phrase in phrases_of(source):
        writer.add_document(tantivy.Document(phrase=phrase))
    writer.commit()
    writer.wait_merging_threads()
    return {}


def search_ours(index: str, queries: str, repeats: int) -> Result:
    from dge_jax.dictionary import Dictionary

    dictionary = Dictionary.load(index)

    def search(questions: list[list[str]]) -> list[list[float]]:
        return [[score for _, score in dictionary.search(words, TOP)] for words in questions]

    return timed_queries(search, queries, repeats) | {"entries": len(dictionary)}


def search_bm25s(index: str, queries: str, repeats: int) -> Result:
    import bm25s

    backend = "numba" if importlib.util.find_spec("numba") else "numpy"
    retriever = bm25s.BM25.load(index, backend=backend)

    def search(questions: list[list[str]]) -> list[list[float]]:
        scores = retriever.retrieve(questions, k=TOP, n_threads=0, show_progress=False).scores
        return [row[row > 0].tolist() for row in scores]

    return timed_queries(search, queries, repeats) | {"backend": backend}


def search_tantivy(index: str, queries: str, repeats: int) -> Result:
    from tantivy import Index, Occur, Query

    opened = Index.open(index)
    searcher, schema = opened.searcher(), opened.schema

    def top_scores(words: list[str]) -> list[float]:
        clauses = [(Occur.Should, Query.term_query(schema, "phrase", word, "freq")) for word in words]
        # Without a count of all matches, tantivy may skip blocks.
        return [score for score, _ in searcher.search(Query.boolean_query(clauses), TOP, count=False).hits]

    return timed_queries(lambda questions: [top_scores(words) for words in questions], queries, repeats)


def open_ours(index: str, word: str) -> Result:
    from dge_jax.dictionary import Dictionary

    found, result = timed(lambda: Dictionary.load(index).matches([word]))
    return result | {"found": len(found)}


def open_nlpaug(index: str, word: str) -> Result:
    from nlpaug.model.word_dict import Ppdb

    loaded = []  # Held, so that freeing it is not timed.
    _, result = timed(lambda: loaded.append(Ppdb(index)))
    return result | {"found": len(loaded[0].predict(word))}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
