"""Whether structure comes through a rewrite, and how often a marked-up string gets an answer.

    python -m benchmarks.quality.markup [--model default] [--every 1] [--output F]

The strings in benchmarks/sentences/markup.txt are model-written. What stands in ⟦ ⟧ must come through, and
what stands in ⟪ ⟫ must also keep its order. These marks are independent of the product's parser. ⏎, ⇥ and ␣
are a line break, a tab and a space.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from paracore.markup import parse

_STRINGS = Path(__file__).parents[1] / "sentences" / "markup.txt"
_WHITE_SPACE = str.maketrans("⏎⇥␣", "\n\t ")
_ENDS = re.compile(r"\A\s*|[.?!…:;]*\s*\Z")
_COUNTED = '"“”«»()[]{}<>*_`\\\n\t'
_ENOUGH_WORDS = 5


class MarkedString(NamedTuple):
    kind: str
    text: str
    intact: list[str]
    ordered: list[str]

    def faults(self, rewrite: str) -> list[str]:
        pieces = (*self.intact, *self.ordered)
        found = [f"lost {piece}" for piece in pieces if rewrite.count(piece) < pieces.count(piece)]
        if not re.search(".*".join(map(re.escape, self.ordered)), rewrite, re.DOTALL):
            found.append("order")
        if _ends(rewrite) != _ends(self.text):
            found.append("ends")
        found += [f"count of {mark}" for mark in _COUNTED if rewrite.count(mark) != self.text.count(mark)]
        return found + ["tree"] * (parse(rewrite).shape() != parse(self.text).shape())

    @property
    def is_long(self) -> bool:
        return len(re.findall(r"[^\W\d_][\w'’-]*", parse(self.text).masked())) >= _ENOUGH_WORDS


def _ends(text: str) -> list[str]:
    """A colon or semicolon that closes a placeholder or entity is no punctuation."""
    return _ENDS.findall(re.sub(r":\w+:|&\w+;", "x", text))


def read_strings() -> list[MarkedString]:
    strings, kind = [], ""
    for line in _STRINGS.read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            kind = line[3:]
            continue
        line = line.translate(_WHITE_SPACE)
        intact, ordered = (re.findall(pattern, line, re.DOTALL) for pattern in ("⟦(.*?)⟧", "⟪(.*?)⟫"))
        strings.append(MarkedString(kind, re.sub("[⟦⟧⟪⟫]", "", line), intact, ordered))
    return strings


def main() -> None:
    from dge_jax import Paraphraser
    from paracore.cli import runtime

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="default")
    parser.add_argument("--every", type=int, default=1, help="take every n-th string")
    parser.add_argument("--output", type=Path, help="where to write each result, as JSON Lines")
    arguments = parser.parse_args()
    runtime.keep_freed_memory()
    strings = read_strings()[:: arguments.every]
    results = Paraphraser.load(arguments.model).paraphrase([string.text for string in strings])
    long, answered, reasons, broken = Counter[str](), Counter[str](), Counter[str | None](), 0
    for string, result in zip(strings, results, strict=True):
        for paraphrase in result.paraphrases:
            if faults := string.faults(paraphrase.text):
                broken += 1
                print(f"broken ({', '.join(faults)}): {string.text!r} -> {paraphrase.text!r}")
        if string.is_long:
            long[string.kind] += 1
            answered[string.kind] += bool(result.paraphrases)
            reasons.update([result.reason] * (not result.paraphrases))
    if arguments.output:
        arguments.output.write_text("".join(json.dumps(result.to_json()) + "\n" for result in results))
    for kind, count in long.items():
        print(f"{kind}: answered {answered[kind]} of {count}")
    summary = {
        "strings": len(strings),
        "results": sum(len(result.paraphrases) for result in results),
        "broken": broken,
        "with_five_words": long.total(),
        "answered": answered.total(),
        "answered_share": round(answered.total() / long.total(), 3),
        "reasons": reasons,
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
