"""Carries out the study that `orrery study` has written to the standard input."""

import json
import sys
from pathlib import Path

from ..files import write_whole
from ..program import FAULT, STOPPED
from ..tables import FormatError
from . import calibrate, optimize, sensitivity
from .errors import StudyError
from .folder import as_csv, claim
from .outcome import Outcome
from .plan import Attempt, Plan
from .rounds import Rounds

ALREADY_FINISHED = 10  # for `orrery submit`
MOST_ROWS = 40

METHODS = {
    "sobol": (sensitivity.sobol, sensitivity.count_runs),
    "morris": (sensitivity.morris, sensitivity.count_runs),
    "calibrate": (calibrate.calibrate, calibrate.count_runs),
    "minimize": (optimize.optimize, optimize.count_runs),
    "maximize": (optimize.optimize, optimize.count_runs),
}


def show(outcome: Outcome, rounds: Rounds) -> None:
    table = outcome.summary.to_string(index=False, float_format="{:.4g}".format, na_rep="-",
                                      max_rows=MOST_ROWS)
    print(f"{outcome.caption}:\n{table}\n\n{rounds.runs:,} runs in {rounds.count:,} "
          f"round{'s' * (rounds.count > 1)}; see {rounds.folder / rounds.plan.output}")


def carry_out(plan: Plan, attempt: Attempt) -> int:
    method, count_runs = METHODS[plan.method]
    folder = Path(attempt.folder)
    if attempt.dry_run:
        print(f"method      {plan.method}\nparams      {', '.join(plan.params)}\n"
              f"runs        {count_runs(plan)}\noutput      {folder}")
        return 0
    rounds = Rounds(plan, attempt)
    is_finished = claim(folder, plan, attempt.force)
    if attempt.claim_only:
        return ALREADY_FINISHED if is_finished else 0
    if is_finished:
        print(f"orrery: {folder} is already finished, so there is nothing to do; --force runs it "
              "again", file=sys.stderr)
        return 0
    rounds.note(f"{plan.name}: {count_runs(plan)} runs")
    outcome = method(plan, rounds)
    rounds.warn_of_changed_inputs()
    for name, table in {**outcome.other_tables, plan.output: outcome.table}.items():
        write_whole(folder / name, as_csv(table))
    if not attempt.quiet:
        show(outcome, rounds)
    return 0


def main() -> int:
    request = json.loads(sys.stdin.buffer.read())
    try:
        return carry_out(Plan.read(request["plan"]), Attempt(**request["attempt"]))
    except StudyError as error:
        print(f"orrery: {'error: ' * (error.status != STOPPED)}{error}", file=sys.stderr)
        return error.status
    except (OSError, FormatError, MemoryError) as error:
        print(f"orrery: error: {str(error) or 'out of memory'}", file=sys.stderr)
        return FAULT
