"""Whether documents come back byte for byte, and whether time grows linearly on unbalanced marks.

    python -m benchmarks.speed.markup [--size 10000] [FOLDER...]

Every Markdown file under the folders (by default this checkout and the installed packages) is rewritten with
an empty glossary. Then each hostile pattern is repeated to --size characters and to four times that, and cut
into segments in each syntax. Linear growth is a ratio near 4, and quadratic growth one near 16.
"""

import argparse
import gc
import sysconfig
import time
from pathlib import Path

from dge_jax import Paraphraser
from dge_jax.pipeline.documents import document_excerpts
from paracore.markup import parse, parse_document
from paracore.text.protected import protected_spans

# Each is repeated. One with "…" is repeated on both sides of it, and so nests.
_HOSTILE = [
    *"[({<*_`\"'\\$%:&a/", "[a](", "<a ", '<a b="', "<a b={", "<!-- ", "{{a ", "*a ", "_a ", "`a ``b ", "$a ",
    ']{"a', "[b]a ", "a\\", "a*", "a.", "a: ", "A. ", "<code>a ", "{n, plural, one {a # ", "\\n", "a\n", "> ",
    "- a\n", "$$ a\n# b\n", "{% raw %}\n\n", "[a\n", "a|\n-|\n", "!!! a\n", "a\n: b\n", "<div>\n", "(a …) ",
    "<b>A b c d. …</b>", "{n, plural, one {a # …}}", "%s a ", '"A b c d." ',
]  # fmt: skip
_SHORTEST_TIME = 0.02


def seconds(pattern: str, size: int, syntax: str) -> float:
    text = "".join(side * (size // len(pattern)) for side in pattern.split("…"))
    parse.cache_clear()
    start = time.process_time()
    if syntax == "string":
        protected_spans(text)
    else:
        [excerpt.text for excerpt in document_excerpts(parse_document(text, syntax))]
    return time.process_time() - start


def growth(size: int) -> None:
    rows = []
    gc.disable()  # One collection takes longer than most cases.
    for syntax in ("string", "markdown", "mdx", "html"):
        for pattern in _HOSTILE:
            small, large = (seconds(pattern, length, syntax) for length in (size, 4 * size))
            rows.append((large / max(small, _SHORTEST_TIME / 4), large, syntax, pattern))
    print(f"{len(rows)} cases; the slowest took {max(row[1] for row in rows):.2f} CPU seconds. Steepest:")
    for ratio, large, syntax, pattern in sorted(rows, reverse=True)[:12]:
        print(f"  {ratio:.1f} times, to {large:.2f} s: {pattern!r} as {syntax}")


def round_trips(folders: list[Path]) -> None:
    texts = {path.read_bytes().decode(errors="replace") for top in folders for path in top.rglob("*.md")}
    paraphraser, start = Paraphraser.load("fast"), time.process_time()
    filled = [text for text in texts if text.strip()]
    results = paraphraser.paraphrase(filled, change="none", glossary={}, documents=True)
    same = sum([found.text for found in result.paraphrases] == [result.source] for result in results)
    print(
        f"{same} of {len(filled)} different files came back byte for byte: "
        f"{sum(map(len, filled)):,} characters in {time.process_time() - start:.1f} CPU seconds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--size", type=int, default=10_000)
    arguments = parser.parse_args()
    round_trips(arguments.folders or [Path(__file__).parents[2], Path(sysconfig.get_path("purelib"))])
    growth(arguments.size)


if __name__ == "__main__":
    main()
