"""docs/gallery.md has every example, with a small picture and the tests that check it."""

import re

import pytest
from PIL import Image

from harness import ROOT

DOCS = ROOT / "docs"
ENTRIES = dict(re.findall(r"^### \[(\w+)\](.*?)(?=^#|\Z)", (DOCS / "gallery.md").read_text(),
                          re.MULTILINE | re.DOTALL))
MODELS = {path.stem: path for pattern in ("*.yaml", "native/*.yaml")
          for path in (ROOT / "scenarios").glob(pattern) if not path.stem.endswith("_job")}


def test_the_entries_are_the_examples():
    assert ENTRIES.keys() == MODELS.keys()


@pytest.mark.parametrize("name", sorted(MODELS))
def test_an_entry_has_its_model_its_picture_and_its_tests(name):
    entry, picture = ENTRIES[name], DOCS / "figures" / f"{name}.png"
    assert entry.startswith(f"(../{MODELS[name].relative_to(ROOT)})")
    assert f'src="figures/{name}.png"' in entry
    assert Image.open(picture).width >= 500 and picture.stat().st_size <= 60_000
    tests = re.findall(r"\(\.\./(tests/e2e/\w+\.py)\)", entry)
    assert tests and all(name in (ROOT / test).read_text() for test in tests)
