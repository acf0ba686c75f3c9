"""The flat arrays behind a phrase table or an index, which open from disk without being read."""

import bisect
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from paracore.errors import ArtifactError

Arrays = Mapping[str, np.ndarray]


def save_arrays(folder: Path, arrays: Arrays) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def map_arrays(folder: Path) -> Arrays:
    try:
        # Plain views: slicing np.memmap itself costs ten times as much.
        return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("[!.]*.npy")}
    except (ValueError, EOFError) as error:
        raise ArtifactError(f"{folder}: damaged dictionary (an array cannot be read)") from error


def narrowed(values: np.ndarray) -> np.ndarray:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


def boundaries(sizes: np.ndarray) -> np.ndarray:
    """Where each of several consecutive runs starts, and where the last one ends."""
    return narrowed(np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class StringPool:
    """Numbered strings, found by number or by content."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        # A memoryview yields Python numbers several times faster than an array does.
        self._text, self._bounds, self._hashes, self._by_hash = (
            arrays[f"{name}_{part}"].data for part in ("text", "bounds", "hashes", "by_hash")
        )

    @staticmethod
    def pack(strings: Sequence[str], name: str) -> dict[str, np.ndarray]:
        encoded = [_encode(string) for string in strings]
        hashes = np.fromiter(map(zlib.crc32, encoded), np.uint32, len(encoded))
        by_hash = np.argsort(hashes, kind="stable")
        return {
            f"{name}_text": np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}_bounds": boundaries(np.fromiter(map(len, encoded), np.int64, len(encoded))),
            f"{name}_hashes": hashes[by_hash],
            f"{name}_by_hash": narrowed(by_hash),
        }

    def __len__(self) -> int:
        return len(self._hashes)

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._bounds[number] : self._bounds[number + 1]], "utf-8", "surrogatepass")

    def find(self, string: str) -> int | None:
        encoded = _encode(string)
        wanted = zlib.crc32(encoded)
        slot = bisect.bisect_left(self._hashes, wanted)
        while slot < len(self._hashes) and self._hashes[slot] == wanted:
            number = self._by_hash[slot]
            if self._text[self._bounds[number] : self._bounds[number + 1]] == encoded:
                return number
            slot += 1
        return None
