"""`order: keyed`, from docs/reference/scheduling.md."""

from functools import cache

from reader import xxh3

WORD = 2 ** 64
GOLDEN = 0x9e3779b97f4a7c15


def mix(bits):
    bits %= WORD
    for shift, factor in (30, 0xbf58476d1ce4e5b9), (27, 0x94d049bb133111eb), (31, 1):
        bits = (bits ^ bits >> shift) * factor % WORD
    return bits


@cache
def key_of(seed, machine):
    return xxh3(machine.encode(), xxh3(b"shuffle", xxh3(seed.to_bytes(8, "little"))))


def rank(seed, turn, entity):
    bits = mix(mix(key_of(seed, entity.machine.name) + turn * GOLDEN) + entity.id * GOLDEN)
    return bits - WORD if bits >= WORD // 2 else bits
