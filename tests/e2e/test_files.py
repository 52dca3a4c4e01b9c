"""Files as people save them load as clean ones do, and those past a limit are refused quickly."""

import re
import resource

import pytest

from harness import read_results

CLEAN = {
    "job.yaml": """\
scenario: model.yaml
replicates: 2
set:
  scale: 1000
  loud: true
sweep:
  table: design.csv
  grid:
    rate: [0.001, 0.5]
""",
    "model.yaml": """\
description: Été à Besançon
params: {scale: 1, loud: false, rate: 0.1, début: 0.5, size: 1}
turns: 2
machines:
  Person:
    from: people.csv
    topology: {edges: edges.csv}
    fields: {age: 0, weight: 1.0, smoker: false}
    states:
      Well: {}
      Fiévreux: {}
observe:
  results:
    total: sum(p.age * p.weight * count(p.neighbors) for p in Person) * scale
    smokers: count(p for p in Person if p.smoker)
    ill: count(Person.Fiévreux)
""",
    "people.csv": "age,weight,smoker,state\n1000,0.5,true,Well\n2,1.25,false,Fiévreux\n3,,,\n",
    "edges.csv": "source,target\n0,1\n1,2\n",
    "design.csv": "début,size\n0.25,1000\n0.001,2\n",
}


def header(change):
    return lambda text: change(text[:text.index("\n")]) + text[text.index("\n"):]


def numbers(text):
    return re.sub(r"\b1000\b", "1e3", text).replace("0.001", "1E-3").replace("true", "TRUE")


ANY_FILE = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "other spellings": numbers,
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").replace("\n", "\u00a0\n"),
    "underscores": lambda text: text.replace("1000", "1_000"),
    "quoted numbers": lambda text: re.sub(r"\b(1000|0\.001)\b", r'"\1"', text),
}
CSV_ONLY = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "title": lambda text: 'Survey "B", 2024\n,,\n' + text,
    "capitals": header(str.upper),
    "spaces in the header": header(lambda line: " " + line.replace(",", " , ")),
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "spare columns": lambda text: text.replace("\n", ",,\n") + ",,,\n",
}


def sweep(orrery, files, folder="a folder/é", **options):
    for name, text in files.items():
        orrery.write(f"{folder}/{name}", text if isinstance(text, bytes) else text.encode())
    return orrery("sweep", f"{folder}/job.yaml", "-o", "out", "--quiet", **options)


@pytest.fixture(scope="module")
def clean(module_orrery):
    sweep(module_orrery, CLEAN, folder=".")
    return module_orrery.folder / "out"


def test_the_clean_files_are_read_rightly(clean):
    rows = read_results(clean)
    assert {(float(row["total"]), row["smokers"], row["ill"], row["loud"]) for row in rows} == {
        ((1000 * 0.5 * 1 + 2 * 1.25 * 2 + 3 * 1.0 * 1) * 1000, "1", "1", "1")}
    assert [(float(row["début"]), row["size"]) for row in rows[::4]] == [
        (0.25, "1000"), (0.001, "2")]


@pytest.mark.parametrize("way", [*ANY_FILE, *CSV_ONLY])
def test_files_saved_another_way_give_the_same_results(orrery, clean, way):
    change = {**ANY_FILE, **CSV_ONLY}[way]
    sweep(orrery, {name: change(text) if way in ANY_FILE or name.endswith(".csv") else text
                   for name, text in CLEAN.items()}, env={"LC_ALL": "de_DE.UTF-8"})
    assert (orrery.folder / "out/results.csv").read_bytes() == (clean / "results.csv").read_bytes()


def test_yaml_may_be_utf_16(orrery, clean):
    sweep(orrery, {**CLEAN, "model.yaml": CLEAN["model.yaml"].encode("utf-16")})
    assert read_results(orrery.folder / "out") == read_results(clean)


@pytest.mark.parametrize("name, content, line, cause", [
    ("model.yaml", CLEAN["model.yaml"].encode("latin-1"), 1, "UTF-8"),
    ("people.csv", CLEAN["people.csv"].encode("latin-1"), 3, "UTF-8"),
    ("design.csv", CLEAN["design.csv"].encode("latin-1"), 1, "UTF-8"),
    ("edges.csv", CLEAN["edges.csv"].encode("utf-16"), 1, "UTF-16"),
    ("people.csv", "1,2\n3,4\n5,6\n", 1, "no header"),
    ("edges.csv", "source,target\n0,1\n1\n", 3, "1 cell"),
    ("people.csv", "age;weight\n1;0,5\n1.000;2\n", 3, "ambiguous"),
    ("people.csv", "age,wieght\n1,2\n", 1, "did you mean 'weight'"),
    ("design.csv", "début,size\n0,25,3\n", 2, "decimal commas"),
    ("design.csv", "size\n1,000\n", 2, "ambiguous"),
    ("job.yaml", "scenario: model.yaml\nset:\n  rate: 0,5\n", 3, "decimal point"),
    ("job.yaml", "scenario: model.yaml\nset:\n\trate: 1\n", 3, "tab"),
], ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_what_is_unclear_names_the_file_the_line_and_the_cause(orrery, name, content, line, cause):
    said = sweep(orrery, {**CLEAN, name: content}, status=2).stderr
    assert f"{name}:{line}:" in said and cause in said
    assert "\ufffd" not in said, "the message itself is not UTF-8"
    assert not (orrery.folder / "out").exists()


def check_within_bounds(orrery, name, megabytes, status):
    return orrery("check", name, status=status, timeout=60,
                  limits={resource.RLIMIT_AS: megabytes << 20})


def doubling(first, wrap):
    return f"x-0: &a0 {first}\n" + "".join(
        f"x-{i + 1}: &a{i + 1} {wrap % f'*a{i}, *a{i}'}\n" for i in range(60))


HOSTILE = {
    "nested lists": (lambda: "a: " + "[" * 1_000_000, "nesting"),
    "nested maps": (lambda: "a: " + "{a: " * 300_000, "nesting"),
    "nested blocks": (lambda: "- " * 500_000, "nesting"),
    "doubled aliases": (lambda: doubling("[1]", "[%s]"), "aliases"),
    "doubled merges": (lambda: doubling("{k: 1}", "{<<: [%s]}"), "aliases"),
    "aliased text": (lambda: f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 1000}]", "aliases"),
    "too much YAML": (lambda: "#" * (65 << 20), "64 MiB"),
    "nested expression": (lambda: f"turns: {'(' * 200_000}1{')' * 200_000}\nmachines: {{M: }}",
                          "deep"),
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", HOSTILE)
def test_yaml_past_a_limit_is_refused(orrery, kind):
    make, cause = HOSTILE[kind]
    orrery.write("big.yaml", make().encode())
    assert cause in check_within_bounds(orrery, "big.yaml", 400, status=2).stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("machines, rest, status, cause", [
    ("M: {count: 1e12}", "", 3, "entities"),
    ("M: {count: 6e7, references: {r: N}}, N: {count: 6e7}", "", 3, "entities"),
    ("M: {topology: {grid: {width: 1e5, height: 1e4}}}", "", 3, "entities"),
    ("M: {count: 2e8, topology: {ring: {degree: 2}}}", "", 3, "entities"),
    ("M: {count: 1e6, topology: {ring: {degree: 1e5}}}", "", 2, "edges"),
    ("M: {on_create: {while: true, do: }}", "", 3, "iterations"),
    ("M: {on_create: {for: i in range(1e15), do: }}", "", 3, "iterations"),
    ("M: {count: 1e4, on_create: {emit_message: {message: m, target: M}}}",
     "messages: {m: }\nlimits: {messages: 1e6}", 3, "messages"),
    ("M: ", "observe: {series: {t: turn}}", 2, "samples")])
def test_a_run_past_a_limit_ends_at_once(orrery, machines, rest, status, cause):
    orrery.write("big.yaml", f"turns: 1e12\nmachines: {{{machines}}}\n{rest}")
    assert cause in orrery("run", "big.yaml", "--threads", 1, "--backend", "vm", status=status,
                           timeout=60, limits={resource.RLIMIT_AS: 500 << 20}).stderr


@pytest.mark.unsanitized
def test_a_huge_or_endless_file_is_refused_unread(orrery):
    with open(orrery.folder / "huge.yaml", "wb") as file:
        file.truncate(8 << 30)
    assert "1 GiB" in check_within_bounds(orrery, "huge.yaml", 400, status=2).stderr
    assert "device" in check_within_bounds(orrery, "/dev/zero", 400, status=2).stderr
    assert "directory" in check_within_bounds(orrery, ".", 400, status=2).stderr


@pytest.mark.unsanitized
def test_an_open_quote_does_not_swallow_a_large_table(orrery):
    said = sweep(orrery, {**CLEAN, "edges.csv": 'source,target\n"0,1\n' + "1,2\n" * 500_000},
                 status=2, limits={resource.RLIMIT_AS: 400 << 20}).stderr
    assert "edges.csv:2:1" in said and "quote" in said


@pytest.mark.unsanitized
def test_five_thousand_states_load(orrery):
    states = "".join(f"      S{i}: {{events: [{{to: S{(i + 1) % 5000}}}]}}\n" for i in range(5000))
    orrery.write("ring.yaml", f"turns: 1\nmachines:\n  M:\n    states:\n{states}")
    check_within_bounds(orrery, "ring.yaml", 400, status=0)


@pytest.mark.unsanitized
def test_fifty_thousand_partitions_load(orrery):
    echo = "{handlers: [{actions: {emit_message: {message: m, target: self, delay: id}}}]}"
    orrery.write("many.yaml", "".join([
        "turns: 1\nmessages: {m: }\nx-echo: &echo {messages_accepted: {m: ", echo, "}}\n",
        "machines:\n", *(f"  M{i}: *echo\n" for i in range(50_000)),
        "observe:\n  series:\n", *(f"    s{i}: count(M{i})\n" for i in range(50_000))]))
    check_within_bounds(orrery, "many.yaml", 600, status=0)


@pytest.mark.unsanitized
def test_ten_million_rows_load(orrery):
    for name, text in {**CLEAN, "design.csv": "size\n" + "12\n" * 10_000_000}.items():
        orrery.write(name, text.encode())
    assert "20000000 points" in check_within_bounds(orrery, "job.yaml", 400, status=0).stdout
