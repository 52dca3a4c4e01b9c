"""A reader and replayer of canonical.h5 that knows only what docs/reference/format.md says."""

import ctypes
import ctypes.util
import math
import struct

import h5py

COLUMNS = ["turn", "kind", "machine", "entity", "slot", "value", "real"]
COUNTERS = ["steps", "messages_delivered", "messages_dropped", "mailbox_drops",
            "cascade_loops_detected"]
BLOCK = 16384
FOREVER = 2**63 - 1

_xxh3 = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits_withSeed
_xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
_xxh3.restype = ctypes.c_uint64


def xxh3(data, seed=0):
    return _xxh3(data, len(data), seed)


def words(numbers):
    return b"".join(struct.pack("<d", number) if isinstance(number, float)
                    else (number % 2**64).to_bytes(8, "little") for number in numbers)


def table(file, path):
    """Its rows, as dicts of Python's own numbers and text."""
    columns = {name: [cell.decode() if isinstance(cell, bytes) else cell
                      for cell in column[:].tolist()]
               for name, column in file[path].items() if isinstance(column, h5py.Dataset)}
    return [dict(zip(columns, cells)) for cells in zip(*columns.values())]


def hash_blocks(columns):
    digest = 0
    for start in range(0, len(columns[0]), BLOCK):
        for column in columns:
            digest = xxh3(column[start:start + BLOCK].tobytes(), digest)
    return digest


def checksum(dataset):
    return hash_blocks([dataset[:].ravel()]) if dataset.size else xxh3(b"")


def log_columns(file, entry):
    return [file["log"][name][entry["start"]:entry["start"] + entry["rows"]] for name in COLUMNS]


def identity(file):
    digest = 0
    for row in table(file, "inputs/files"):
        digest = xxh3(words([row["hash"]]), xxh3(row["name"].encode(), digest))
    return f"{xxh3(file['inputs/recipe'][0], digest):016x}"


def fingerprint(file, run, entries):
    digest = 0
    for entry in entries:
        digest = xxh3(words([entry["state_hash"]]), digest)
    if run["status"] == "ok":
        digest = xxh3(words(run[row["name"]] for row in table(file, "schema/results")), digest)
    digest = xxh3(words([run["turns"]]), digest)
    return f"{xxh3(words(run[name] for name in COUNTERS), digest):016x}"


class World:
    """One partition's entities at the close of a turn."""

    def __init__(self, file, entry, until=FOREVER):
        self.fields = table(file, "schema/fields")
        self.states = table(file, "schema/states")
        self.machines = {number: machine
                         for number, machine in enumerate(table(file, "schema/machines"))
                         if machine["partition"] == entry["partition"]}
        self.live = {number: {} for number in self.machines}
        self.networks, self.link_fields, self.labels = (
            table(file, path) if path in file else []
            for path in ("schema/networks", "schema/link_fields", "schema/labels"))
        # By network, each link under its (source, target); an undirected one under both orders.
        self.links = {number: {} for number, network in enumerate(self.networks)
                      if network["changes"] and network["source"] in self.machines}
        kinds = [row["name"] for row in table(file, "schema/kinds")]
        for turn, kind, *rest in zip(*(column.tolist() for column in log_columns(file, entry))):
            if turn <= until:
                self.apply(kinds[kind], *rest)

    def create(self, machine, state):
        blank = {"int": 0, "bool": 0, "enum": 0, "float": 0.0, "entity": -1}
        values = {slot: [] if field["is_list"] else blank[field["type"]]
                  for slot, field in enumerate(self.fields) if field["machine"] == machine}
        return {"state": state, "wake": FOREVER, "values": values}

    def apply(self, kind, machine, number, slot, value, real):
        live = self.live[machine]
        if kind == "create":
            live[number] = self.create(machine, slot)
        elif kind == "drop":
            del live[number]
            self.drop_links(machine, number)
        elif kind in ("link", "unlink"):
            self.apply_link(kind, slot, number, value)
        elif kind == "link_field":
            field = self.link_fields[slot]
            other, cell = (value, real) if field["type"] == "float" else (int(real), value)
            self.links[field["network"]][number, other][slot] = cell
        elif kind in ("state", "wake"):
            live[number][kind] = slot if kind == "state" else value
        elif kind in ("field", "reference", "list_push"):
            cell = real if self.fields[slot]["type"] == "float" else value
            if kind == "list_push":
                live[number]["values"][slot].append(cell)
            else:
                live[number]["values"][slot] = cell
        elif kind in ("list_set", "list_insert"):
            at, cell = (value, real) if self.fields[slot]["type"] == "float" else (int(real), value)
            live[number]["values"][slot][at:at + (kind == "list_set")] = [cell]
        elif kind.startswith("list_"):
            place = {"pop_first": 0, "pop_last": -1, "remove": value, "clear": slice(None)}
            del live[number]["values"][slot][place[kind.removeprefix("list_")]]

    def apply_link(self, kind, network, source, target):
        values = {slot: 0.0 if field["type"] == "float" else 0
                  for slot, field in enumerate(self.link_fields) if field["network"] == network}
        directed = self.networks[network]["directed"]
        for ends in [(source, target)] + ([] if directed else [(target, source)]):
            if kind == "link":
                self.links[network][ends] = values
            else:
                del self.links[network][ends]

    def drop_links(self, machine, number):
        for index, links in self.links.items():
            machines = self.networks[index]["source"], self.networks[index]["target"]
            self.links[index] = {ends: values for ends, values in links.items()
                                 if (machine, number) not in zip(machines, ends)}

    def links_from(self, network, number):
        return sorted((other, values) for (source, other), values in self.links[network].items()
                      if source == number)

    def link_words(self):
        for network in self.links:
            for number in sorted(self.live[self.networks[network]["source"]]):
                links = self.links_from(network, number)
                yield len(links)
                for other, values in links:
                    yield from (other, *values.values())

    def settled(self, field, cell):
        return -1 if field["type"] == "entity" and cell not in self.live[field["target"]] else cell

    def state_hash(self):
        numbers = []
        for machine, live in self.live.items():
            numbers.append(len(live))
            for number, entity in sorted(live.items()):
                numbers += [number, entity["state"] - self.machines[machine]["first_state"],
                            entity["wake"]]
                for slot, held in entity["values"].items():
                    field = self.fields[slot]
                    numbers += [len(held)] if field["is_list"] else []
                    numbers += [self.settled(field, cell)
                                for cell in (held if field["is_list"] else [held])]
        numbers += self.link_words()
        digest = 0
        for start in range(0, len(numbers) + 1, 512):
            digest = xxh3(words(numbers[start:start + 512]), digest)
        return digest

    def shown(self, field, cell):
        cell = self.settled(field, cell)
        if field["type"] == "float":
            return cell if math.isfinite(cell) else str(cell)
        if field["type"] == "entity":
            return None if cell == -1 else cell
        if field["type"] == "enum":
            return [row["name"] for row in self.labels if row["enum"] == field["target"]][cell]
        return bool(cell) if field["type"] == "bool" else cell

    def entities(self):
        """As `orrery replay --state` prints them, but for the run, the turn and the links."""
        for machine, live in self.live.items():
            for number, entity in sorted(live.items()):
                line = {"machine": self.machines[machine]["name"], "id": number,
                        "state": self.states[entity["state"]]["name"],
                        "next_wake": None if entity["wake"] == FOREVER else entity["wake"],
                        "fields": {}, "references": {}, "lists": {}}
                for slot, held in entity["values"].items():
                    field = self.fields[slot]
                    if field["is_list"]:
                        line["lists"][field["name"]] = [self.shown(field, cell) for cell in held]
                    else:
                        group = "references" if field["type"] == "entity" else "fields"
                        line[group][field["name"]] = self.shown(field, held)
                yield line
