"""orrery view without a browser: its pictures, what it makes of a run, and its errors."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

from harness import BINARY, ROOT, run
from orrery import InputError, open as open_experiment
from orrery.view import command, sampling
from orrery.view.four_turns import four_turns
from orrery.view.page import build_page
from orrery.view.pictures import MARGIN, Pictures, plot
from orrery.view.recording import evenly_spaced
from orrery.view.scene import build_scene
from viewing import replayed, run_model, run_park, scene_of


@pytest.fixture(scope="module")
def park(module_orrery):
    return run_park(module_orrery, "park")


def places(scene, frame, panel=0, layer=0):
    chosen = scene.panels[panel].layers[layer]
    return chosen.positions(scene.recording.machines[chosen.machine], frame)


def test_pictures_show_what_replay_says(module_orrery, park):
    module_orrery.write("frames/frame-0007.png", "left by a longer film")
    module_orrery.write("frames/notes.txt", "not ours")
    done = module_orrery("view", park, "--frames", 4, "--color", "Patch.soil", "--png", "frames",
                         "--gif", "film.gif")
    assert done.stdout.split() == ["frames", "film.gif"] and not (park / "view.html").exists()
    *files, other = sorted((module_orrery.folder / "frames").iterdir())
    assert [path.name for path in (*files, other)] == \
        [*(f"frame-000{frame}.png" for frame in range(4)), "notes.txt"]
    scene = scene_of(park, 4, ["soil"])
    (painter, top), soils = Pictures(scene).painters[0], scene.scales[0][1]
    film = ImageSequence.Iterator(Image.open(module_orrery.folder / "film.gif"))
    for turn, path, still in zip((0, 4, 8, 12), files, film, strict=True):
        picture = Image.open(path)
        assert np.abs(np.array(still.convert("RGB"), int) - picture).mean() < 2
        machines = replayed(module_orrery, park, turn)
        for patch in machines["Patch"]:
            y, x = divmod(patch["id"], 6)
            corner, centre = (picture.getpixel((MARGIN + (x + inset) * painter.zoom,
                                                top + (4 - y - inset) * painter.zoom))
                              for inset in (0.04, 0.5))
            soil = soils.colors[soils.labels.index(patch["fields"]["soil"])]
            assert corner == ImageColor.getrgb(soil)
            assert (centre != corner) == any(goat["references"]["at"] == patch["id"]
                                             for goat in machines["Goat"])


def test_a_run_with_no_log_gives_the_same_page(orrery, park):
    unlogged = run_park(orrery, "out", "--log", "none")
    assert build_page(scene_of(unlogged)) == build_page(scene_of(park))


def test_a_run_with_no_log_uses_its_native_code_and_gives_the_same_arrays(orrery):
    orrery("run", ROOT / "scenarios/ising.yaml", "--turns", 5, "--log", "none", "--backend",
           "native", "-o", "out")
    for name, cache in ("native", {}), ("vm", {"XDG_CACHE_HOME": orrery.folder}):
        with open(orrery.folder / name, "wb") as file:
            done = orrery("replay", "out", "--arrays", stdout=file,
                          env={"LD_DEBUG": "files", **cache})
        assert ("file=/proc/" in done.stderr) == (name == "native")
    assert (orrery.folder / "native").read_bytes() == (orrery.folder / "vm").read_bytes()


def test_each_machine_gets_the_panel_that_suits_it(park):
    scene = scene_of(park)
    machines, networks = scene.recording.machines, scene.recording.networks
    assert [(panel.kind, [machines[layer.machine].name for layer in panel.layers],
             [networks[at].name for at in panel.networks]) for panel in scene.panels] == [
        ("grid", ["Patch", "Goat"], []), ("space", ["Fish"], ["follows"]),
        ("network", ["Keeper"], ["neighbors"]), ("rows", ["Till"], [])]
    ring = networks[scene.panels[2].networks[0]].frames[-1]
    assert ring.T.tolist() == sorted(sorted([one, (one + 1) % 8]) for one in range(8))


@pytest.mark.parametrize("size", [[8], [8, 5], [8, 5, 3]])
def test_the_corners_of_a_space_are_apart_and_fill_its_panel(orrery, size):
    fields = {axis: f"{side} * (id // {2 ** at} % 2)" for at, (axis, side) in enumerate(
        zip("xyz", size))}
    scene = scene_of(run_model(orrery, json.dumps({
        "turns": 1, "spaces": {"box": {"size": size, "wrap": False}},
        "machines": {"Corner": {"count": 2 ** len(size), "space": "box", "fields": fields}}})))
    (panel,), corners = scene.panels, places(scene, 0)
    assert min(np.hypot(*(a - b)) for a, b in itertools.combinations(corners.T, 2)) > 1
    spanned = min(len(size), 2)
    assert corners.min(axis=1)[:spanned] == pytest.approx([0, 0][:spanned], abs=1e-9)
    assert corners.max(axis=1)[:spanned] == pytest.approx([panel.width, panel.height][:spanned])


def test_an_entity_is_drawn_at_the_reference_that_moves(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 3
        machines:
          Cell: {topology: {grid: {width: 5, height: 1}}}
          Fox:
            references: {home: Cell, at: Cell, goal: Cell}
            on_create: ["home = Cell[4]", "at = Cell[0]"]
            events: [{actions: ["at = Cell[turn]", "goal = Cell[turn // 2]"]}]"""))
    assert [places(scene, frame, 0, 1)[0, 0] for frame in range(4)] == [0.5, 1.5, 2.5, 3.5]
    assert scene.panels[0].caption.endswith("places are from Fox.at")


def test_machines_with_their_own_coordinates_share_a_map_that_cuts_no_dot(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 1
        networks: {visits: {of: Home, to: Clinic}}
        machines:
          Home: {count: 3, fields: {x: id / 100, y: 51.5 + id / 100}}
          Clinic: {count: 2, fields: {x: id / 50, y: 51.52 - id / 50}}"""))
    (panel,) = scene.panels
    assert panel.networks == [0] and panel.caption.endswith("y from 51.4996 to 51.5204")
    for at, layer in enumerate(panel.layers):
        dots = places(scene, 0, 0, at).T
        assert (dots > layer.radius).all()
        assert (dots + layer.radius < [panel.width, panel.height]).all()


def test_a_thin_space_is_stretched(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 1
        spaces: {river: {size: [3000, 2]}}
        machines:
          Eel: {space: river, fields: {x: 750, y: 0.5}}"""))
    (panel,) = scene.panels
    assert (panel.width, panel.height) == (3000, 1000) and "not to scale" in panel.caption
    assert places(scene, 0)[:, 0].tolist() == [750, 750]


@pytest.mark.parametrize("start, days, moments", [
    ("2024-02-28", 2, ["day 0, 2024-02-28", "day 2, 2024-03-01"]),
    ("1347-10-01T06:00+01:00", 92, ["day 0, 1347-10-01 06:00", "day 92, 1348-01-01 06:00"]),
    ("2000-01-01", 146097, ["day 0, 2000-01-01", "day 146,097, 2400-01-01"]),  # a whole leap cycle
    ("1800-01-01", 146097, ["day 0, 1800-01-01", "day 146,097, 2200-01-01"]),
    ("2000-01-01", 4000000, ["day 0, 2000-01-01", "day 4,000,000"]),
])
def test_frames_and_series_have_dates_in_any_century(orrery, start, days, moments):
    scene = scene_of(run_model(orrery, f"""
        time: {{unit: day, start: "{start}", until: {days}}}
        machines: {{Oak: {{count: 1}}}}
        observe: {{every: {days}, series: {{age: time}}}}"""), 2)
    assert scene.moments == moments and scene.charts[0].lines[0].readings == ["0", f"{days:,}"]


def test_a_grid_with_depth_is_slices_and_a_flat_one_lies_under_its_space(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 1
        spaces: {field: {size: [4, 3]}}
        machines:
          Block: {topology: {grid: {width: 4, height: 3, depth: 5}}}
          Patch: {topology: {grid: {width: 4, height: 3}}}
          Bee: {space: field, fields: {x: 2.5, y: 1.5}}"""))
    blocks = places(scene, 0)
    assert len(np.unique(blocks, axis=1).T) == 60
    assert (blocks.T < [scene.panels[0].width, scene.panels[0].height]).all()
    assert places(scene, 0, 1, 1)[:, 0].tolist() == places(scene, 0, 1, 0)[:, 6].tolist()


@pytest.mark.parametrize("count", [40, 600])
def test_a_layout_follows_voters_who_split_in_two(orrery, count):
    orrery("run", ROOT / "scenarios/adaptive_voter.yaml", "--set", f"n={count}", "--set",
           "rewiring=1", "--set", "mean_degree=8", "--turns", 60, "-o", "out")
    scene = scene_of(orrery.folder / "out", 10)

    def misplaced(frame):
        """The share of voters who are nearer to the other side's centre than to their own."""
        points, side = places(scene, frame), scene.recording.machines[0].columns[1].frames[frame]
        apart = [np.hypot(*(points.T - points.T[side == one].mean(axis=0)).T) for one in (0, 1)]
        return np.mean(np.argmin(apart, axis=0) != side)

    assert misplaced(-1) < 0.05 < 0.25 < misplaced(0)


def test_in_rows_an_entity_keeps_a_place_of_its_own(orrery):
    orrery("run", ROOT / "scenarios/call_centre.yaml", "--until", 70, "-o", "out")
    scene, seats = scene_of(orrery.folder / "out"), {}
    for frame, ids in enumerate(scene.recording.machines[1].ids):
        now = dict(zip(ids.tolist(), map(tuple, places(scene, frame).T)))
        assert len(set(now.values())) == len(now) and all(y < scene.panels[0].height
                                                          for _, y in now.values())
        assert all(seats.setdefault(one, seat) == seat for one, seat in now.items())
    assert len(seats) > 4 * len(set(seats.values()))


def test_a_growing_population_and_its_links_are_sampled_fairly(orrery, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ENTITIES", 300)
    monkeypatch.setattr(sampling, "MOST_CHANGING_LINKS", 500)
    scene = scene_of(run_model(orrery, """
        turns: 3
        networks: {kin: {of: Cell, ring: {degree: 20}}}
        machines:
          Cell:
            count: 250
            max_count: 2000
            fields: {group: id % 2}
            events: [{actions: [{spawn: {machine: Cell, activation: instant}}]}]"""))
    assert scene.recording.notes == [
        "Cell has up to 2,000 entities, so a sample of one in 8 is shown.",
        "kin has up to 2,500 links, so a sample of one in 5 is shown."]
    (cells,), (kin,) = scene.recording.machines, scene.recording.networks
    assert [*map(len, cells.ids)] == pytest.approx([250 / 8, 500 / 8, 1000 / 8, 2000 / 8], abs=2)
    assert set(cells.ids[0]) < set(cells.ids[-1]) and kin.most == pytest.approx(500, rel=0.1)
    assert (cells.columns[1].frames[-1] == cells.ids[-1] % 2).all()
    assert cells.columns[1].frames[-1].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.filterwarnings("ignore:run 0 failed")
@pytest.mark.parametrize("log", ["full", "none"])
def test_a_run_that_fails_while_it_is_made_has_one_frame(orrery, log):
    scene = scene_of(run_model(orrery, """
        turns: 5
        networks: {roads: {of: Cell, ring: {degree: 2}}}
        machines:
          Cell: {count: 9, topology: {ring: {degree: 2}}, fields: {share: 1 // (4 - id)}}
          Late: {count: 4, references: {at: Cell}}""", "--log", log, status=3))
    assert scene.moments == ["turn 0"] and "turn 0" in scene.failure
    assert "turn 0" in build_page(scene)[0] and len([*Pictures(scene)]) == 1


def test_empty_machines_and_extreme_values_are_drawn(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 2
        networks: {early: {of: Nobody}, late: {of: Child}}
        machines:
          Nobody: {count: 0}
          Child: {count: 0}
          Extreme:
            count: 2
            fields:
              real: 1e308 if id > 0 else -1e308
              whole: 9223372036854775807 - id
              x: .inf
            events: [{actions: [{spawn: {machine: Child}}]}]
        observe:
          series: {gap: .nan, jump: 1e308 if turn > 0 else -1e308}"""), colors=["real"])
    assert [panel.kind for panel in scene.panels] == ["network", "rows", "rows"]
    assert np.isfinite(places(scene, 2)).all() and places(scene, 2).shape == (2, 4)
    real = scene.scales[2][1]
    assert real.indices(np.array([-1e308, 1e308, np.nan])).tolist() == [0, 127, 128]
    assert [chart.lines[0].readings[-1] for chart in scene.charts] == ["nan", "1e+308"]
    assert build_page(scene)[1] == [] and len([*Pictures(scene)]) == 3


def test_a_picture_shows_a_lone_sample_and_all_of_a_long_failure(orrery):
    scene = scene_of(run_model(orrery, """
        turns: 2
        machines: {Gauge: {count: 1}}
        observe: {series: {level: 1.0 if turn == 1 else .nan}}"""))
    (chart,) = scene.charts
    colors = {color for _, color in plot(chart).getcolors()}
    assert ImageColor.getrgb(chart.lines[0].color) in colors
    first, second = (Pictures(replace(scene, failure="folder/ " * 60 + reason)).picture(0)
                     for reason in ("overflow", "no such link"))
    assert first.tobytes() != second.tobytes()


def test_a_model_with_agents_in_c_needs_its_library_only_if_it_has_no_log(orrery):
    example = BINARY.parent / "scenarios/native"
    for log in "none", "full":
        orrery("run", example / "rumor.yaml", "--set", "n=20", "--log", log, "-o", log)
    with open_experiment(orrery.folder / "none") as experiment:
        with pytest.raises(InputError, match="--plugin PATH"):
            build_scene(experiment, 0, 5, [])
        executed = build_scene(experiment, 0, 5, [], str(example / "librumor.so"))
    rebuilt = scene_of(orrery.folder / "full", 5)
    assert "Without --plugin" in rebuilt.recording.notes.pop()
    assert build_page(rebuilt) == build_page(executed)


def test_frames_are_evenly_spaced_from_the_first_turn_to_the_last():
    assert evenly_spaced(3, 200) == [0, 1, 2, 3] and evenly_spaced(9, 1) == [9]
    for last in 200, 365, 2 ** 62:
        turns = evenly_spaced(last, 200)
        assert (len(turns), turns[0], turns[-1]) == (200, 0, last) and np.ptp(np.diff(turns)) <= 1


@pytest.mark.parametrize("words, message", [
    ("--run=4", "there is no run 4; they go from 0 to 0"),
    ("--color=soul", "no field 'soul' to colour by; there are: Patch.state, Patch.soil, Goat."),
    ("--color=Goat.soil", "no field 'Goat.soil'"),
    ("--page=park/canonical.h5", "is in the way"),
    ("--gif=park", "is in the way"),
    ("--page=park.yaml", "park.yaml is in the way: it is not a page that `orrery view` made"),
    ("--gif=park/results.csv", "it is not a GIF that `orrery view` made"),
    ("--png=park.yaml", "park.yaml is in the way: --png needs a folder there"),
    ("--page=park.yaml/new/page.html", "park.yaml is in the way: -o needs a folder there"),
    ("--page=same --gif=same", "the same file"),
    ("--file=nowhere", "nowhere does not exist"),
])
def test_mistakes_are_refused(park, monkeypatch, capsys, words, message):
    monkeypatch.chdir(park.parent)
    monkeypatch.setattr("sys.argv", ["view", "--file=park", "--frames=2", *words.split()])
    assert command.main() == 2
    assert message in capsys.readouterr().err


def test_only_its_own_output_or_an_empty_file_is_replaced(park, tmp_path, monkeypatch):
    def view(*words):
        monkeypatch.setattr("sys.argv", ["view", f"--file={park}", "--frames=2", *words])
        return command.main()

    monkeypatch.chdir(tmp_path)
    (tmp_path / "page").touch()
    assert [view("--page=page", "--gif=film") for _ in range(2)] == [0, 0]
    (tmp_path / "mine.html").write_text("<!DOCTYPE html><title>Mine</title>")
    Image.new("P", (1, 1)).save(tmp_path / "mine.gif")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for word in "--page=mine.html", "--gif=mine.gif", "--page=film", "--gif=page":
        assert view(word) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_program_refuses_too(module_orrery, park):
    assert "from 1 to 10000" in module_orrery("view", park, "--frames", 0, status=2).stderr
    assert module_orrery("view", park, "--run", 4, status=2).stderr == \
        "orrery: error: there is no run 4; they go from 0 to 0\n"


def test_the_report_shows_a_spatial_model_at_four_turns(orrery, park):
    orrery("run", ROOT / "scenarios/ping_pong.yaml", "--turns", 50, "-o", "out")
    with open_experiment(park) as spatial, open_experiment(orrery.folder / "out") as other:
        assert four_turns(other, 9) is None
        caption, figure = four_turns(spatial, 9)
    assert [axes.get_title() for axes in figure.axes if axes.images] == \
        ["turn 0", "turn 4", "turn 8", "turn 12"]
    run([ROOT / "tools/orrery-report", park, "-o", orrery.folder / "report.html"],
        env={"ORRERY_BINARY": BINARY})
    assert caption in (orrery.folder / "report.html").read_text()
