"""A read-only map from 64-bit hashes to six-bit values, at 18 bits an entry.

Keys are not stored, only a bucket and a ten-bit fingerprint, so one absent key in a thousand finds a value.
"""

import numpy as np

BYTES_PER_ENTRY = 2.25
_VALUE_BITS = 6
MAX_VALUE = (1 << _VALUE_BITS) - 1
_FINGERPRINT = (1 << 16 - _VALUE_BITS) - 1


class HashedTable:
    """`entries` are sorted by bucket; `sizes` packs a 0 bit for each entry and a 1 to end each bucket."""

    def __init__(self, entries: np.ndarray, sizes: np.ndarray) -> None:
        ends = np.flatnonzero(np.unpackbits(sizes).view(bool)).astype(np.uint32)
        if entries.dtype != np.uint16 or entries.shape != ends.shape or not len(ends):
            raise ValueError("the table's entries and buckets do not agree")
        if ends[-1] != 2 * len(ends) - 1:
            raise ValueError("the table's last bucket does not end with its last entry")
        self.entries, self.sizes = entries, sizes
        offsets = np.zeros(len(ends) + 1, np.uint32)
        offsets[1:] = ends - np.arange(len(ends), dtype=np.uint32)
        # Indexing a memoryview is several times faster than indexing an array.
        self._entries, self._offsets = entries.data, offsets.data

    @classmethod
    def build(cls, keys: np.ndarray, values: np.ndarray) -> "HashedTable":
        """Where two keys cannot be told apart, the earlier one's value is found."""
        count = len(keys)
        buckets = ((keys >> 32) % count).astype(np.int64)
        entries = ((keys >> 22 & _FINGERPRINT) << _VALUE_BITS).astype(np.uint16) | values.astype(np.uint16)
        bits = np.zeros(2 * count, bool)
        bits[np.cumsum(np.bincount(buckets, minlength=count) + 1) - 1] = True
        return cls(entries[np.argsort(buckets, kind="stable")], np.packbits(bits))

    def get(self, key: int) -> int | None:
        bucket, fingerprint = (key >> 32) % len(self._entries), key >> 22 & _FINGERPRINT
        for i in range(self._offsets[bucket], self._offsets[bucket + 1]):
            if self._entries[i] >> _VALUE_BITS == fingerprint:
                return self._entries[i] & MAX_VALUE
        return None
