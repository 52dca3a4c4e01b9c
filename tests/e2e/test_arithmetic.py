"""No build is silently wrong: fast maths is overridden, or found out."""

import pytest

from harness import ROOT, read_results, run

pytestmark = pytest.mark.unsanitized

PROBE = """
    #include <stdio.h>
    #include "numeric/arithmetic_check.h"
    double maths_exp_extreme(double x) { return x; }
    int main(void) { const char *fault = arithmetic_fault(); puts(fault ? fault : "none"); }
"""
TINY = """
    params: {x: 1.0e-308}
    turns: 1
    machines: {Still: {count: 1, fields: {y: 0.0}, events: [{actions: [y = x / 1024]}]}}
    observe: {results: {tiny: "Still[0].y"}}
"""
HAS_FMA = " fma " in open("/proc/cpuinfo").read()


@pytest.mark.parametrize("flags, fault", [
    ("", "none"),
    ("-O0", "none"),
    ("-ffast-math", "reorders sums"),
    ("-freciprocal-math", "turns a division into a product"),
    ("-fno-signed-zeros", "ignores the sign of zero"),
    ("-ffinite-math-only", "assumes that there is no NaN"),
    pytest.param("-mfma -ffp-contract=fast", "fuses a product with a sum",
                 marks=pytest.mark.skipif(not HAS_FMA, reason="needs an x86 CPU with FMA")),
])
def test_each_liberty_of_a_compiler_is_found(orrery, flags, fault):
    run(["cc", "-O2", "-ffp-contract=off", *flags.split(), "-I", ROOT / "src", "-o", "probe",
         orrery.write("probe.c", PROBE), ROOT / "src/numeric/tables.c"], cwd=orrery.folder)
    assert run([orrery.folder / "probe"]).stdout == fault + "\n"


def preload(orrery, source, *flags):
    library = orrery.folder / "preloaded.so"
    run(["cc", "-shared", "-fPIC", *flags, "-o", library, orrery.write("preloaded.c", source)])
    return {"LD_PRELOAD": library}


def test_a_wrong_maths_library_is_refused(orrery):
    env = preload(orrery, """
        typedef double Pair __attribute__((vector_size(16)));
        double Sleef_cinz_sind1_u10purec(double x) { return -0.506365641; }
        Pair Sleef_cinz_sind2_u10sse2(Pair x) { return (Pair){-0.506365641, -0.506365641}; }
        """)
    assert "SLEEF" in orrery("run", orrery.write("tiny.yaml", TINY), env=env, status=1).stderr


def test_tiny_numbers_survive_a_library_linked_with_fast_maths(orrery):
    env = preload(orrery, "int unused;", "-ffast-math")
    orrery("run", orrery.write("tiny.yaml", TINY), "-o", "out", env=env)
    assert float(read_results(orrery.folder / "out")[0]["tiny"]) == 1e-308 / 1024
