"""Studies of functions with known answers."""

from pathlib import Path

import yaml

SLOW_FIT = {"distance": "d", "particles": 20, "generations": 2, "ranges": {"x": [0, 1]}}


def write_study(orrery, results, **job):
    """The results can read the params x, y, z and n, and `noise`, a standard normal draw."""
    fields = {"draw": "normal(0, 1)", "successes": "binomial(20, min(abs(x), 1))"}
    model = {"params": {"x": 0.0, "y": 0.0, "z": 0.0, "n": 0}, "turns": 0,
             "machines": {"M": {"fields": fields}},
             "observe": {"results": {name: text.replace("noise", "M[0].draw")
                                     for name, text in results.items()}}}
    orrery.write("model.yaml", yaml.safe_dump(model, sort_keys=False))
    job = {"scenario": "model.yaml", "seed": 1, **job}
    return orrery.write("job.yaml", yaml.safe_dump(job, sort_keys=False)).name


def assert_same_study(first, second):
    """Both folders have the same tables and plan, and so have all their rounds."""
    def files(folder):
        paths = [*Path(folder).rglob("*.csv"), Path(folder, "study.json")]
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert files(first) == files(second)


def write_slow_fit(orrery):
    """A calibration whose rounds last long enough to be caught half way."""
    orrery.write("model.yaml", """
        params: {x: 0.0}
        turns: 200
        machines:
          Walker:
            count: 500
            fields: {at: 0}
            events: [{actions: [at += int(chance(x))]}]
        observe: {results: {d: abs(mean(w.at for w in Walker) - 60)}}
    """)
    job = {"scenario": "model.yaml", "seed": 1, "calibrate": SLOW_FIT}
    return orrery.write("job.yaml", yaml.safe_dump(job)).name
