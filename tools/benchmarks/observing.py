"""What measures by group cost, and what a plug-in's declared fields cost."""
import subprocess
from pathlib import Path

from measure import Bench, compare_scenarios

INCLUDE = Path(__file__).resolve().parents[2] / "include"

EPIDEMIC = """
enums: {Band: [a, b, c, d, e, f, g, h, i]}
turns: 180
scheduling: {clock: event, work: event}
messages: {expose: {}}
machines:
  Household: {count: 80000, passive_on_entry: true}
  Person:
    count: 200000
    fields: {band: pick(Band)}
    references: {home: {machine: Household, inverse: members}}
    on_create: [home = pick(Household)]
    initial_state: Exposed if id < 100 else Well
    states:
      Well: {dwell: forever, messages_accepted: {expose: [{to: Exposed}]}}
      Exposed: {dwell: "lognormal(1.45, 0.32)", events: [{to: Ill}]}
      Ill:
        dwell: 1
        events:
          - actions:
              - for: other in home.members
                do: [{if: chance(0.08), then: [{emit_message: {message: expose, target: other}}]}]
              - for: i in range(poisson(0.3))
                do: [{emit_message: {message: expose, target: pick(Person)}}]
            to: Ill if chance(0.875) else Hospital if chance(0.05) else Immune
      Hospital: {dwell: "lognormal(2.5, 0.4)", events: [{to: Immune}]}
      Immune: {passive_on_entry: true}
"""
BY_GROUP = """
observe:
  series:
    cases: {increase: entered(Person.Ill), by: Person.band}
    admissions: {increase: entered(Person.Hospital), by: Person.band}
    ill: {value: count(Person.Ill), by: Person.band}
    beds: {value: count(Person.Hospital), by: Person.band}
    attack: {value: 1 - count(Person.Well) / count(Person), by: Person.band}
"""

# Both types have the same struct, and change the same one member.
PLUGIN = """
#include "orrery/agent.h"
static orr_next step(orr_context *context, void *state, int64_t id)
{
    ++*(int64_t *)state;
    return orr_sleep(1);
}
static const orr_field FIELDS[] = {LISTED};
#define TYPE(count) {.version = ORR_AGENT_VERSION, .name = "Of" #count, .state_size = 8 * 267, \\
                     .fields = FIELDS, .field_count = count, .mailbox_capacity = 1, .step = step}
static const orr_agent_type ONE = TYPE(1), MANY = TYPE(267), *const TYPES[] = {&ONE, &MANY, 0};
const orr_agent_type *const *orr_plugin_types(void) { return TYPES; }
""".replace("LISTED", ", ".join(f'{{"f{i}", ORR_INT64, {8 * i}}}' for i in range(267)))
AGENTS = """
turns: 10000
machines: {Agent: {count: 2000, plugin: {library: libfields.so, type: TYPE}}}
observe: {results: {total: sum(a.f0 for a in Agent)}}
"""


def groups(bench: Bench, name: str) -> None:
    """Five series by nine groups, against no measure at all."""
    compare_scenarios(bench, name, EPIDEMIC, EPIDEMIC + BY_GROUP)


def agent_fields(bench: Bench, name: str) -> None:
    """A type that declares 267 fields, against one that declares 1."""
    source = bench.scratch / "fields.c"
    source.write_text(PLUGIN)
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", INCLUDE, source, "-o",
                    bench.scratch / "libfields.so"], check=True)
    compare_scenarios(bench, name, AGENTS.replace("TYPE", "Of1"),
                      AGENTS.replace("TYPE", "Of267"))
