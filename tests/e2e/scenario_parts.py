"""Pieces of scenarios, as dictionaries, that the tests of the language share."""


def when(condition, *actions):
    return {"if": condition, "then": list(actions)}


def each(loop, *actions):
    return {"for": loop, "do": list(actions)}


def counter(observe, turns=25, actions=("n += 1",), **top):
    """M[0].n is turn // 10."""
    return {"turns": turns, **top, "observe": observe, "machines": {
        "M": {"fields": {"n": 0}, "dwell": 10, "events": [{"actions": list(actions)}]}}}
