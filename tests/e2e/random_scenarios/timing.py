"""Real time, and the two ways to choose when effects land."""

from .group import Topic


class RealTime(Topic):
    """A turn is near one unit, so the durations written for whole turns still suit, but round."""

    def reals(self, scope):
        return ["time / 8", "hour / minute / 50"]

    def writes(self, scope):
        return [{"set_next_wake": {"at": f"time + {self.group.atom(scope)} % 5 / 2"}}]

    def add_to(self, document):
        if "time" in document:
            return
        resolution = self.group.one(0.4, 0.5, 0.75, 2)
        document["time"] = {"unit": "minute", "until": document.pop("turns") * resolution,
                            "resolution": resolution}
        for key in ("every", "warmup"):
            document["observe"][key] *= resolution


class AsyncTopic(Topic):
    @staticmethod
    def suits(regime):
        return regime["update"] == "async"


class StepDelivery(AsyncTopic):
    def add_to(self, document):
        document["scheduling"]["delivery"] = "step"


class MachineSync(AsyncTopic):
    def add_to(self, document):
        for machine in self.group.machines:
            if self.rng.random() < 0.6:
                document["machines"][machine.name]["update"] = "sync"
