"""Hashes of words and phrases, and the open-addressing tables that they are looked up in.

A hash is a polynomial in a string's characters, so that of a phrase follows from those of its words:
`hash(ab) = hash(a) * BASE ** len(b) + hash(b)`. Models store these hashes: they are part of the format.
"""

import numpy as np

from kp_core.compiled import Array, Hash, inline, kernel

BASE = np.uint64(0x100000001B3)
ZERO = np.uint64(0)
ONE = np.uint64(1)
SPARSE = 3.0
"""Slots for each row of a table that lacks most keys that are asked for. Those are the slowest to look up."""
_POWERS = np.array([pow(int(BASE), length, 2**64) for length in range(256)], np.uint64)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def extend(value: Hash, character: int) -> Hash:
    """The hash of a string with one more character."""
    return value * BASE + np.uint64(character)


@inline
def power(length: int) -> Hash:
    """BASE to a length of up to 255."""
    return _POWERS[np.uint8(length)]


@inline
def spread(value: Hash, size: int) -> int:
    """An evenly spread index below `size`, for any hash."""
    mixed = (value ^ (value >> np.uint64(29))) * _GOLDEN
    return np.int64(((mixed >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def find(table: Array, key: Hash) -> int:
    """The slot that holds a key, or else the all-zero slot where it would go."""
    slot = spread(key, len(table))
    while table[np.uint64(slot)].key != key and table[np.uint64(slot)].key != ZERO:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@inline
def peek(table: Array, key: Hash) -> Hash:
    """The key in the first slot that `find` would try, which brings that slot into the processor's cache.

    A loop of these has no branches, so the processor fetches many slots at once. `find` waits for each.
    """
    return table[np.uint64(spread(key, len(table)))].key


@inline
def intern(slots: Array, rows: Array, count: int, key: Hash) -> int:
    """The row with this key; `count` if it is new. `slots` holds row numbers, and -1 where free.

    With a `count` of -1, it only looks.
    """
    slot = spread(key, len(slots))
    while slots[np.uint64(slot)] >= 0 and rows[np.uint64(slots[np.uint64(slot)])].key != key:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    if slots[np.uint64(slot)] < 0:
        slots[np.uint64(slot)] = count
    return slots[np.uint64(slot)]


def build(rows: Array, slots_per_row: float = 1.5) -> Array:
    """A read-only table of structured rows with distinct `key`s. Earlier rows are found sooner."""
    table = np.zeros(int(len(rows) * slots_per_row) + 2, rows.dtype)
    slots = _slots(rows["key"].copy(), np.zeros(len(table), [("key", "u8")]))
    for name in rows.dtype.names:  # Whole rows would bring their padding, which holds stray bytes.
        table[name][slots] = rows[name]
    return frozen(table)


def frozen(array: Array) -> Array:
    """The array, read-only like a mapped one, so that both share their compiled kernels."""
    array.flags.writeable = False
    return array


@kernel
def _slots(keys: Array, table: Array) -> Array:
    slots = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        slots[row] = find(table, keys[row])
        table[slots[row]].key = keys[row]
    return slots


def text_hash(text: str) -> int:
    """The hash of a string that is already in its final form, for building tables in Python."""
    value, base = 0, int(BASE)
    for character in text:
        value = (value * base + ord(character)) % 2**64
    return value
