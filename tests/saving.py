"""Saves one table in the many ways that people do, for the readers' property tests."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import zipfile

WORDS = ["the", "café", "opens", "late,", '"really"', "it's", "near;", "naïve", "€5", "1,200", "“so”", "we"]
ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-16-le"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (b"", "cp1252"),
]


def zipped(data, names=("folder/data",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
        archive.writestr("__MACOSX/folder/._data", b"\0\5")
    return buffer.getvalue()


PACKERS = [bytes, gzip.compress, lambda data: lzma.compress(data, preset=0), bz2.compress, zipped]


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(3, 9))) + rng.choice(".?!")


def as_bytes(text, rng):
    mark, encoding = rng.choice(ENCODINGS)
    if rng.random() < 0.3:
        text = text.removesuffix("\n")
    return rng.choice(PACKERS)(mark + text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding))


def as_table(header, rows, rng, *, may_drop_header=True):
    """The table with any separator, quoting, column order, header spelling, title and blank rows."""
    order, table = list(range(len(header))), list(rows)
    if not may_drop_header or rng.random() < 0.7:
        rng.shuffle(order)
        table.insert(0, [rng.choice([str, str.upper, str.title])(name) for name in header])
    padding = [""] * rng.choice([0, 0, 2])
    table = [[row[index] for index in order] + padding for row in table]
    for _ in range(rng.randint(0, 2)):
        table.insert(rng.randint(0, len(table)), rng.choice([[], [""] * len(header)]))
    if rng.random() < 0.3:
        table[:0] = [["Export of March"] + [""] * rng.choice([0, len(header) - 1])] + [[]] * rng.randint(0, 1)
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=rng.choice(",;\t"), quoting=quoting, lineterminator="\n").writerows(table)
    return as_bytes(text.getvalue(), rng)


def save(folder, content, name="data"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def names_in(folder):
    return [path.name for path in folder.iterdir()]
