"""The actions on an entity's own lists. Each looks at the list only when its write lands."""

from .entities import live


def editing(change):
    def action(scope, items, *arguments):
        scope.write(lambda: change(scope.entity.values[items.field], *arguments))
    return action


def popping(end):
    def action(scope, items):
        editing(list.pop)(scope, items, end)
        return items[end]
    return action


def remove(items, value):
    if live(value) in live(items):
        del items[live(items).index(live(value))]


FUNCTIONS = {
    "push": editing(list.append), "insert": editing(list.insert), "clear": editing(list.clear),
    "remove": editing(remove), "pop_first": popping(0), "pop_last": popping(-1),
}
