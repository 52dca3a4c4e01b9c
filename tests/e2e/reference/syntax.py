"""Turns a scenario's expressions and statements into Python's own code objects."""

import ast
from collections import namedtuple
from functools import cache

from .maths import KEYED

# Functions have names of their own, so each call is renamed to start with this.
CALL = "call:"
Assignment = namedtuple("Assignment", "name index operator value")
OPERATORS = {ast.Add: "+=", ast.Sub: "-="}


class Translator(ast.NodeTransformer):
    def visit_Call(self, node):
        self.generic_visit(node)
        name = node.func.id
        if name in KEYED:
            generator = node.args[0]
            member = ast.Name(generator.generators[0].target.id, ast.Load())
            generator.elt = ast.Tuple([generator.elt, member], ast.Load())
        if name == "record":
            node.args[0] = ast.Constant(node.args[0].id)
        node.func.id = CALL + name
        return node

    def visit_comprehension(self, node):
        """A measure by group needs to know which loops it is in."""
        self.generic_visit(node)
        node.iter = ast.Call(ast.Name(CALL + "loop over", ast.Load()), [node.iter], [])
        return node


@cache
def expression(text):
    tree = Translator().visit(ast.parse(text, mode="eval"))
    return compile(ast.fix_missing_locations(tree), text, "eval")


@cache
def assignment(text):
    """The parts of an assignment as text, or None for any other statement."""
    (node,) = ast.parse(text).body
    if isinstance(node, ast.Assign):
        target, operator, value = node.targets[0], "=", node.value
    elif not isinstance(node, ast.AugAssign):
        return None
    elif type(node.op) in OPERATORS:
        target, operator, value = node.target, OPERATORS[type(node.op)], node.value
    else:
        target, operator, value = node.target, "=", ast.BinOp(node.target, node.op, node.value)
    if isinstance(target, ast.Subscript):
        return Assignment(target.value.id, ast.unparse(target.slice), operator, ast.unparse(value))
    return Assignment(target.id, None, operator, ast.unparse(value))
