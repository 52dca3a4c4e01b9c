"""Evaluates names and runs actions, from actions.md and expressions.md in docs/reference/."""

from functools import partial
from types import SimpleNamespace

from . import lists, maths, measures, networks, resources, space, syntax
from .entities import FOREVER, Entity, live

# These are given the scope before their arguments.
SCOPED_FUNCTIONS = {**lists.FUNCTIONS, **measures.FUNCTIONS, **networks.FUNCTIONS,
                    **resources.FUNCTIONS, **space.FUNCTIONS}


class Return(Exception):
    def __init__(self, value=None):
        self.value = value


class Drop(Exception):
    pass


class Break(Exception):
    pass


class Continue(Exception):
    pass


JUMPS = {"return": Return, "drop": Drop, "break": Break, "continue": Continue}


def combine(old, operator, value):
    return value if operator == "=" else old + value if operator == "+=" else old - value


class Scope(dict):
    """One run of a block of actions. It holds the locals, and looks up everything else.
    `context` is what the functions that it calls share with it: `sender`, say, and a set wake."""

    def __init__(self, world, entity=None, context=None, **known):
        self.world, self.entity, self.list_parameters = world, entity, {}
        self.context = context or SimpleNamespace(wake=None, names=known)

    def __missing__(self, name):
        world = self.world
        if name.startswith(syntax.CALL):
            return self.function(name.removeprefix(syntax.CALL))
        if name in self.list_parameters:
            return getattr(self.entity, self.list_parameters[name])
        for names in (self.context.names, world.constants, world.clock.names()):
            if name in names:
                world.reached.add(name)
                return names[name]
        if name == "self":
            return self.entity
        return name if name[0] == "S" else getattr(self.entity, name)

    def __call__(self, expression):
        is_code = isinstance(expression, str)
        return eval(syntax.expression(expression), self) if is_code else expression

    def function(self, name):
        self.world.reached.add(f"{name}()")
        for owner in (self.entity.machine.spec if self.entity else {}, self.world.document):
            for heading, body in owner.get("functions", {}).items():
                if heading.startswith(f"{name}("):
                    return partial(self.call, heading[len(name) + 1:-1].split(", "), body)
        return maths.FUNCTIONS.get(name) or partial(SCOPED_FUNCTIONS[name], self)

    def call(self, parameters, body, *arguments):
        inner = Scope(self.world, self.entity, self.context)
        for name, value in zip(parameters, arguments):
            if isinstance(value, list) and hasattr(value, "field"):  # an own list is not copied
                inner.list_parameters[name] = value.field
            else:
                inner[name] = value
        try:
            return inner(body) if isinstance(body, str) else inner.act(body)
        except Return as result:
            return result.value

    def write(self, change):
        self.world.write(self.entity, change)

    def act(self, actions):
        for action in actions:
            if isinstance(action, str):
                self.statement(action)
            elif "if" in action:
                self.act(action["then"] if self(action["if"]) else action.get("else", []))
            elif "do" in action:
                self.loop(action)
            else:
                ((kind, details),) = action.items()
                getattr(self, kind)(details)

    def laps(self, action):
        while "while" in action and self(action["while"]):
            yield
        if "for" in action:
            name, collection = action["for"].split(" in ", 1)
            for self[name] in list(self(collection)):
                yield

    def loop(self, action):
        for _ in self.laps(action):
            try:
                self.act(action["do"])
            except Continue:
                continue
            except Break:
                break

    def statement(self, text):
        if text in JUMPS:
            self.world.reached.add(text)
            raise JUMPS[text]
        if text.startswith("return "):
            raise Return(self(text.removeprefix("return ")))
        if text.startswith("assert("):
            assert self(text.removeprefix("assert"))[0]
        elif parts := syntax.assignment(text.removeprefix("let ")):
            self.assign(parts, is_local=text.startswith("let ") or parts.name in self)
        else:
            self(text)

    def assign(self, parts, is_local):
        name, index, operator, value = parts
        index, value = self(index), live(self(value))
        if is_local:
            self[name] = combine(self.get(name), operator, value)
        elif index is None:
            self.write_field(name, operator, value)
        else:
            def change():
                items = self.entity.values[name]
                items[index] = combine(items[index], operator, value)
            self.world.reached.add(f"l[i] {operator}")
            self.write(change)

    def write_field(self, name, operator, value):
        entity = self.entity
        self.write(lambda: entity.store(name, combine(entity.values[name], operator, value)))

    def set_next_wake(self, how):
        clock = self.world.clock
        if how == "forever":
            self.context.wake = FOREVER
        elif "at" in how:
            self.context.wake = max(clock.turn + 1, clock.turns(self(how["at"])))
        else:
            self.context.wake = clock.turn + max(1, clock.turns(self(how["after"])))

    def spawn(self, how):
        given = {name: self(value) for name, value in how["set"].items()}
        self[how["as"]] = live(self.world.spawn(how["machine"], given, how["activation"]))

    def emit_message(self, how):
        target = self(how["target"])
        payload = [self(value) for value in how.get("payload", [])]
        delay = self.world.clock.turns(self(how.get("delay", 0)))
        for one in [target] if target is None or isinstance(target, Entity) else target:
            self.world.send(how["message"], one, self.entity, payload, delay)

    def update_reference(self, how):
        operator, value = ("=", how["set"]) if "set" in how else ("+=", how["add"])
        self.emit_message({**how, "message": (how["field"], operator), "payload": [value]})
