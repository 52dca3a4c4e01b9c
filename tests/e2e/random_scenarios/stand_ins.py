"""Takes the draws out of a random scenario, for the reference interpreter, which has no streams."""

import re

STAND_INS = {
    r"chance\(([\d.]+)\)": r"((turn * 7 + id * 3 + a) % 10 < 10 * \1)",
    r"uniform_int\((-?\d+), (\d+)\)": r"(\1 + (turn + id * 5) % (\2 - \1 + 1))",
    r"\b(beta_dist|pareto|negative_binomial)\([^()]*\)": "((turn + a) % 3 / 2)",
    r"(poisson|binomial|geometric)\([^()]*\)": "(1 + (turn + a) % 6)",
    r"\b(random|normal|exponential|gamma_dist|weibull|lognormal|triangular|uniform)\([^()]*\)":
        "((turn + id) % 8 / 4)",
    r"pick\(": "last(",
    r"pick_weighted\(": "argmax(",
    r"shuffled\((\w+)\)": r"argsort(-c.id for c in \1)",
    r"sample\((\w+), (\d)\)": r"[c for c in \1 if c.id < \2]",
}


def without_draws(node):
    """A document, or a part of one, with arithmetic in place of each draw."""
    if isinstance(node, str):
        for pattern, stand_in in STAND_INS.items():
            node = re.sub(pattern, stand_in, node)
    elif isinstance(node, list):
        node = [without_draws(item) for item in node]
    elif isinstance(node, dict):
        node = {key: without_draws(value) for key, value in node.items()
                if key not in ("decision", "weight", "probability")}
        if isinstance(node.get("dwell"), dict):
            node["dwell"] = "2 + (b + turn) % 3 + f % 1"
    return node
