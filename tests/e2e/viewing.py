"""What the viewer's tests share: a model with a machine of each kind, and ways to see it."""

import json

from orrery import open as open_experiment
from orrery.view.scene import build_scene

LABELS = ["<img src=x onerror=document.title=1>", "<b>&amp;$title", "<!--"]
TITLE = "</title><script>document.title=1</script> $scene"
KEY = "</script><i>till</i>"

PARK = f"""
    name: "{TITLE}"
    description: "<h1>A park</h1>"
    params: {{doom: -1}}
    turns: 12
    enums:
      Soil: {json.dumps(LABELS)}
    spaces:
      pond: {{size: [30, 20], wrap: false}}
    networks:
      follows: {{of: Fish}}
    machines:
      Patch:
        topology: {{grid: {{width: 6, height: 4}}}}
        fields: {{soil: pick(Soil)}}
        states:
          Green: {{events: [{{when: chance(0.3), to: Bare}}]}}
          Bare: {{events: [{{when: chance(0.3), to: Green}}]}}
      Goat:
        count: 5
        max_count: 99
        fields: {{weight: "normal(0, 1)", odd: 0.0, hungry: false, big: 0, debt: 0}}
        references: {{at: Patch, mother: Goat}}
        lists: {{meals: int}}
        on_create: [at = pick(Patch)]
        events:
          - {{when: chance(0.15), actions: [drop]}}
          - actions:
              - at = pick(at.neighbors)
              - weight += random()
              - odd = .nan if chance(0.3) else -.inf if chance(0.5) else 1e300
              - hungry = chance(0.5)
              - big += 2 ** 40 + 1
              - debt -= 100 * id
              - push(meals, turn)
              - if: chance(0.2)
                then: [{{spawn: {{machine: Goat, set: {{mother: self}}}}}}]
      Fish:
        count: 3
        space: pond
        fields: {{x: 4 + 11 * id, y: 4 + 12 * (id % 2)}}
        events:
          - actions:
              - x += uniform(-0.3, 0.3)
              - y += uniform(-0.3, 0.3)
              - if: turn == 3 + id
                then: ["link(follows, Fish[(id + 1) % 3])"]
              - if: turn == 9 and id == 1
                then: ["unlink(follows, Fish[0])"]
              - assert(turn != doom)
      Keeper:
        count: 8
        topology: {{ring: {{degree: 2}}}}
        fields: {{rounds: id}}
        events: [{{actions: [rounds += id]}}]
      Till:
        from: {{file: tills.csv, key: name}}
        fields: {{cash: 0}}
        events: [{{actions: [cash += 1]}}]
    observe:
      series:
        goats: count(Goat)
        green: {{value: count(Patch.Green), by: Patch.soil}}
"""


def run_park(orrery, folder, *flags, status=0):
    orrery.write("tills.csv", f"name,cash\n{KEY},3\nother,5\n")
    orrery("run", orrery.write("park.yaml", PARK), "-o", folder, *flags, status=status)
    return orrery.folder / folder


def run_model(orrery, text, *flags, status=0):
    orrery("run", orrery.write("model.yaml", text), "-o", "out", *flags, status=status)
    return orrery.folder / "out"


def scene_of(folder, frames=200, colors=()):
    """Made in this process, which saves starting another."""
    with open_experiment(folder) as experiment:
        return build_scene(experiment, None, frames, list(colors))


def replayed(orrery, folder, turn):
    """By machine, what `replay --state` says of its entities."""
    machines = {}
    for line in orrery("replay", folder, "--state", "--turn", turn).stdout.splitlines():
        entity = json.loads(line)
        machines.setdefault(entity["machine"], []).append(entity)
    return machines
