"""The viewer's page in a real browser, against `replay --state`."""

import re
from collections import Counter

import numpy as np
import pytest
from pytest import approx
from selenium.webdriver import Keys

from browser import Browser
from orrery.view import page, sampling
from viewing import KEY, LABELS, TITLE, replayed, run_model, run_park, scene_of

PATCHES, POND = 0, 1  # panels
WHITE = (255, 255, 255)

# Presses M and N until every entity has been shown, and gives the fields of each.
WALK = """
    const [done] = arguments, seen = {}, inspector = document.getElementById("inspector");
    async function press(key) {
      await new Promise(shown => {
        new MutationObserver(shown).observe(inspector, {childList: true});
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
      });
      const name = document.querySelector("#inspector h2").textContent, isNew = !(name in seen);
      seen[name] = READ_FIELDS;
      return isNew;
    }
    (async () => { while (await press("m")) while (await press("n")); })().then(() => done(seen));
""".replace("READ_FIELDS", Browser.FIELDS)


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    assert shared_browser.complaints() == []


@pytest.fixture(scope="module")
def park(module_orrery):
    folder = run_park(module_orrery, "park")
    module_orrery("view", folder)
    return folder


def show(browser, scene, path, most_bytes=page.MOST_BYTES):
    path.write_text(page.build_page(scene, most_bytes)[0])
    browser.open(path)


def go_to(browser, turn):
    browser.script("""const slider = document.getElementById("slider");
        slider.value = arguments[0];
        slider.dispatchEvent(new Event("input"))""", turn)
    assert browser.text("#moment") == f"turn {turn}"


def color_at(pixels, across, down):
    return tuple(pixels[int(down * len(pixels)), int(across * pixels.shape[1])])


def name_of(entity):
    key = f" ({entity['key']})" if "key" in entity else ""
    return f"{entity['machine']} {entity['id']}{key}"


def assert_same_fields(shown, entity):
    expected = {"state": entity["state"], **entity["fields"],
                **{name: len(items) for name, items in entity["lists"].items()}}
    assert shown.keys() == expected.keys() | entity["references"].keys()
    for name, value in expected.items():
        if isinstance(value, bool) or name in ("state", "soil"):
            assert shown[name] == (str(value).lower() if isinstance(value, bool) else value)
        else:
            np.testing.assert_equal(float(shown[name]), float(value))
    for name, other in entity["references"].items():
        assert shown[name].split()[-1] == ("none" if other is None else str(other))


def test_every_entity_has_the_fields_that_replay_gives(browser, module_orrery, park):
    browser.open(park / "view.html")
    for turn in 0, 5, 12:
        browser.press(Keys.ESCAPE)
        go_to(browser, turn)
        entities = {name_of(one): one
                    for own in replayed(module_orrery, park, turn).values() for one in own}
        shown = browser.driver.execute_async_script(WALK)
        assert shown.keys() == entities.keys()
        for name, entity in entities.items():
            assert_same_fields(dict(shown[name]), entity)


def test_cells_and_those_on_them_are_where_replay_says(browser, module_orrery, park):
    browser.open(park / "view.html")
    browser.choose(1, "state")
    for turn in 3, 12:
        go_to(browser, turn)
        machines, pixels = replayed(module_orrery, park, turn), browser.pixels(PATCHES)
        legend, (goat, goats) = browser.legend(0), browser.legend(1)["Active"]
        assert Counter(one["state"] for one in machines["Patch"]) == \
            {state: count for state, (_, count) in legend.items()}
        assert goats == len(machines["Goat"]) == int(browser.texts(".reading")[0])
        for patch in machines["Patch"]:
            y, x = divmod(patch["id"], 6)
            assert color_at(pixels, (x + 0.04) / 6, 1 - (y + 0.04) / 4) == legend[patch["state"]][0]
            assert (color_at(pixels, (x + 0.5) / 6, 1 - (y + 0.5) / 4) == goat) == any(
                one["references"]["at"] == patch["id"] for one in machines["Goat"])


def test_dots_and_changing_links_are_where_replay_says(browser, module_orrery, park):
    browser.open(park / "view.html")
    for turn, link_count in (2, 0), (4, 2), (8, 3), (9, 2):
        browser.press(Keys.ESCAPE)
        go_to(browser, turn)
        fish, pixels = replayed(module_orrery, park, turn)["Fish"], browser.pixels(POND)
        places = np.array([[one["fields"]["x"] / 30, 1 - one["fields"]["y"] / 20] for one in fish])
        links = {(one["id"], link["other"]) for one in fish for link in one["links"]["follows"]}
        assert len(links) == 2 * link_count
        for ends in (0, 1), (1, 2), (2, 0):
            x, y = (places[[*ends]].mean(axis=0) * pixels.shape[1::-1]).astype(int)
            assert (pixels[y - 1:y + 2, x - 1:x + 2] != 255).any() == (ends in links)
        browser.click(*places[turn % 3], POND)
        assert_same_fields(browser.inspected(f"Fish {turn % 3}"), fish[turn % 3])


def test_a_click_shows_a_cell_s_history_at_any_zoom(browser, module_orrery, park):
    browser.open(park / "view.html")
    browser.click(0.99, 0.01)
    browser.inspected("Patch 23")
    states = [replayed(module_orrery, park, turn)["Patch"][23]["state"] for turn in range(13)]
    assert browser.texts("#inspector li") == [f"turn {turn}: {state}" for turn, state in enumerate(
        states) if turn == 0 or state != states[turn - 1]]
    browser.press("++++", "a" * 11, "s" * 11)
    browser.click(0.02, 0.3)
    browser.inspected("Patch 0")
    browser.press("0")
    browser.click(0.01, 0.3)
    browser.inspected("Patch 12")


def test_playing_and_its_controls(browser, park):
    browser.open(park / "view.html")
    browser.press("]" * 9, " ")
    browser.wait(lambda: browser.text("#moment") == "turn 12")
    assert browser.texts("#speed :checked") == ["60 fps"]
    assert browser.find("#play[aria-pressed=false]")
    browser.find("#back")[0].click()
    browser.press(Keys.LEFT)
    assert browser.text("#moment") == "turn 10"
    browser.find("#slider")[0].click()
    assert browser.text("#moment") == "turn 6"
    cursor, width = browser.script("""const plot = document.querySelector(".plot");
        return [parseFloat(getComputedStyle(plot, "::after").left), plot.clientWidth]""")
    assert cursor == approx(width / 2, abs=1)
    browser.press("[" * 9, Keys.HOME, " ", " ")
    assert browser.texts("#speed :checked") == ["1 fps"]
    assert browser.find("#play[aria-pressed=false]")


def test_names_and_labels_stay_text(browser, park):
    browser.open(park / "view.html")
    browser.press("m", "c")
    browser.wait(lambda: list(browser.legend(0)) == LABELS)
    browser.press("mmmm")
    browser.inspected(f"Till 0 ({KEY})")
    assert browser.driver.title == f"{TITLE} · Orrery viewer"
    assert browser.texts("h1, #description") == [f"{TITLE} run 0", "<h1>A park</h1>"]
    assert browser.texts(".chart .faint") == LABELS
    assert not browser.find("img, b, h2 i") and len(browser.find("script")) == 3
    assert browser.script("return performance.getEntriesByType('resource')") == []


def test_a_narrow_window_needs_no_scrolling_sideways(browser, park):
    browser.open(park / "view.html", width=320)
    browser.click(0.99, 0.01)
    browser.inspected("Patch 23")
    assert browser.script("return document.documentElement.scrollWidth") <= 320
    assert browser.pixels(PATCHES).shape[1] > 280


def test_a_failed_run_with_no_log_plays_up_to_its_failure(browser, orrery):
    folder = run_park(orrery, "out", "--set", "doom=7", "--log", "none", status=3)
    assert "failed during turn 7" in orrery("view", folder, "-o", "page.html").stderr
    browser.open(orrery.folder / "page.html")
    browser.press(Keys.END)
    assert browser.text("#moment") == "turn 7"
    assert "turn 7, Fish" in browser.text("#failure:not([hidden])")
    assert browser.legend(0)["Bare"][1] == sum(
        one["state"] == "Bare" for one in replayed(orrery, folder, 7)["Patch"])


SWARM = """
    turns: 20
    spaces: {air: {size: [100, 100]}}
    machines:
      Gnat:
        count: 4000
        max_count: 9999
        space: air
        fields: {kind: id % 2, luck: random()}
        events:
          - {when: id > 9 and chance(0.01), actions: [drop]}
          - actions: ["x += normal(0, 1)", "y += normal(0, 1)", luck = random()]
"""


@pytest.mark.parametrize("budget, keeps_all_frames", [(600_000, True), (150_000, False)])
def test_a_large_run_is_rounded_and_then_loses_frames(browser, orrery, monkeypatch, budget,
                                                      keeps_all_frames):
    monkeypatch.setattr(page, "LEAST_BUDGET", 0)
    folder = run_model(orrery, SWARM)
    show(browser, scene_of(folder, colors=["kind"]), folder / "page.html", budget)
    assert (folder / "page.html").stat().st_size < budget
    notes = " ".join(browser.texts("#notes li"))
    assert ("it has" not in notes) == keeps_all_frames
    browser.press(Keys.END, "n")
    gnats, shown = replayed(orrery, folder, 20)["Gnat"], browser.inspected("Gnat 0")
    for field, step in re.findall(r"Gnat\.(\w+) to steps of ([\d.e-]+\d)", notes):
        assert 0 < abs(float(shown.pop(field)) - gnats[0]["fields"][field]) < 0.55 * float(step)
    assert shown == {"state": "Active", "kind": "0"}
    browser.press(Keys.ESCAPE)
    pixels = browser.pixels()
    assert all(color_at(pixels, one["fields"]["x"] / 100, 1 - one["fields"]["y"] / 100) != WHITE
               for one in gnats)


def test_a_grid_with_too_many_cells_is_sampled(browser, orrery, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ENTITIES", 30)
    folder = run_model(orrery, """
        time: {unit: hour, until: 3, start: 2030-01-01}
        machines:
          Cell: {topology: {grid: {width: 10, height: 10}}, fields: {band: y // 2}}""")
    show(browser, scene_of(folder, 3), folder / "page.html")
    assert "Cell has 100 cells, so one in 2 is shown along each side." in browser.texts("#notes li")
    pixels, legend = browser.pixels(), browser.legend()
    assert [color_at(pixels, 0.5, 0.9 - band / 5) for band in range(5)] == \
        [legend[str(band)][0] for band in range(5)]
    browser.press(Keys.RIGHT)
    assert browser.text("#moment") == "hour 1.5, 2030-01-01 01:30"


def test_a_long_road_wraps_and_the_keyboard_reaches_a_panel_below_it(browser, orrery):
    folder = run_model(orrery, """
        turns: 1
        machines:
          Road: {topology: {grid: {width: 250, height: 2}}, fields: {part: x // 50}}
          Crowd: {count: 900, topology: {ring: {degree: 2}}}
          Warden: {count: 1}""")
    scene = scene_of(folder)
    show(browser, scene, folder / "page.html")
    pixels, legend = browser.pixels(), browser.legend()
    road = scene.panels[0].layers[0].positions(scene.recording.machines[0], 0)
    for part in range(5):  # Each stretch has 100 cells and two lanes, and then a gap of one.
        x, y = part % 2 * 50 + 25.5, part // 2 * 3 + 1.5
        assert color_at(pixels, x / 100, y / 8) == legend[str(part)][0]
        assert road[:, 50 * part + 25].tolist() == [x, y]
    in_sight = "return arguments[0].getBoundingClientRect().bottom <= innerHeight"
    assert not browser.script(in_sight, browser.find("canvas")[2])
    browser.press("mmm")
    assert browser.inspected("Warden 0") and browser.script(in_sight, browser.find("canvas")[2])
