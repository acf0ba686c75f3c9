import random
import zlib

from paracore.lexicon.phrase_table import PhraseTable


def test_a_table_equals_a_plain_dict():
    rng = random.Random(0)
    vocabulary = ["a", "b", "é", "日本", "c-d"]

    def phrase():
        return " ".join(rng.choices(vocabulary, k=rng.randint(0, 4)))

    entries = [(phrase(), phrase(), rng.choice([0.1, 0.25, -1.0, None])) for _ in range(2000)]
    plain = {}
    for old, new, score in entries:
        if old and new and old != new:
            scores = plain.setdefault(old, {})
            scores[new] = max(scores.get(new, -1.0), 1.0 if score is None else score)
    table = PhraseTable.from_entries(entries)
    for old in {side for entry in entries for side in entry[:2]} | {"absent"}:
        assert table.paraphrases(old) == sorted(
            plain.get(old, {}).items(), key=lambda pair: (-pair[1], pair[0])
        )
    assert list(table) == [(old, *pair) for old in sorted(plain) for pair in table.paraphrases(old)]
    assert (len(table), table.max_words) == (sum(map(len, plain.values())), 4)


def test_phrases_with_one_hash_stay_apart():
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    assert PhraseTable.from_entries([("plumless", "x", 1.0)]).paraphrases("buckeroo") == []
    table = PhraseTable.from_entries([("plumless", "x", 1.0), ("buckeroo", "y", 1.0)])
    assert [table.paraphrases(word) for word in ("plumless", "buckeroo")] == [[("x", 1.0)], [("y", 1.0)]]
