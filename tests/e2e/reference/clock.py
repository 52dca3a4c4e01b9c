"""Turns, and the real time that docs/reference/time.md lays over them."""

from .maths import rounded

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}


class Clock:
    def __init__(self, document):
        time = document.get("time", {})
        self.turn, self.resolution = 0, time.get("resolution", 1)
        self.last_turn = self.turns(time["until"]) if time else document["turns"]
        self.units = {name: length / SECONDS[time["unit"]]
                      for name, length in SECONDS.items() if time}

    def turns(self, duration):
        return rounded(duration * (1 / self.resolution))

    def duration(self, turns):
        return turns * self.resolution if self.resolution >= 1 else turns / (1 / self.resolution)

    def names(self):
        return {"turn": self.turn, "time": self.duration(self.turn)}
