"""A small sweep to replay, and the means to alter its canonical log as a forger would."""

import contextlib
import shutil

import h5py
from harness import ROOT
from reader import COLUMNS, hash_blocks, identity, xxh3

MENAGERIE = ROOT / "tests" / "replay" / "menagerie.yaml"
FIELD = 3  # the kind of row


def sweep(orrery, folder, *options, turns=40):
    """Four runs of two partitions each."""
    orrery.write("model.yaml", MENAGERIE.read_text().replace("turns: 40", f"turns: {turns}"))
    orrery.write("job.yaml", """
        scenario: model.yaml
        replicates: 2
        sweep:
          grid:
            rate: [0.3, 0.6]
        """)
    orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm", *options)
    return orrery.folder / folder


@contextlib.contextmanager
def altered(folder, copy):
    """Copies the folder's log to the path `copy`, and opens that for writing."""
    shutil.copy(folder / "canonical.h5", copy)
    with h5py.File(copy, "r+") as file:
        yield file


def replace(file, path, data, **options):
    del file[path]
    return file.create_dataset(path, data=data, **options)


def stretch(file, entry):
    """The rows of /log that a row of /log_index covers."""
    start = int(file["log_index/start"][entry])
    return slice(start, start + int(file["log_index/rows"][entry]))


def rows_of(file, entry, kind, field=None):
    rows = stretch(file, entry)
    found = file["log/kind"][rows] == kind
    if field:
        found &= file["log/slot"][rows] == list(file["schema/fields/name"]).index(field.encode())
    return [rows.start + int(row) for row in found.nonzero()[0]]


def rehash(file, entry):
    """Gives a partition's rows the hash that docs/reference/format.md defines."""
    columns = [file["log"][name][stretch(file, entry)] for name in COLUMNS]
    file["log_index/hash"][entry] = hash_blocks(columns)
    file["log_index/hash"].attrs.pop("checksum", None)


def replace_input(file, row, text):
    """Swaps an embedded file for another, with a size and a hash to match."""
    replace(file, f"inputs/bytes/{row}", list(text), dtype="u1")
    file["inputs/files/size"][row] = len(text)
    file["inputs/files/hash"][row] = xxh3(text)
    reidentify(file)


def reidentify(file):
    for column in file["inputs/files"].values():
        column.attrs.pop("checksum", None)
    file.attrs["identity"] = identity(file)
