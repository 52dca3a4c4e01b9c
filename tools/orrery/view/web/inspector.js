// The chosen entity: each field's value at the present frame, beside its history.

import {button, element} from "orrery/dom.js";
import {History} from "orrery/history.js";

const NOT_FINITE = {"NaN": "nan", "Infinity": "inf", "-Infinity": "-inf"};

function describeNumber(column, value) {
  if (!Number.isFinite(value)) return NOT_FINITE[value];
  if (column.kind === "length") return `${value} element${value === 1 ? "" : "s"}`;
  if (column.kind === "int") return `${Number.isSafeInteger(value) ? "" : "≈ "}${value}`;
  return column.packed.rounded ? `≈ ${Number(value.toPrecision(4))}` : `${Number(value.toPrecision(7))}`;
}

export class Inspector {
  constructor(node, page) {
    Object.assign(this, {node, page, history: null, cells: [], shown: []});
  }

  // The machine's fields must have been loaded.
  show(selection) {
    this.node.hidden = !selection;
    this.history = selection && new History(selection, this.page);
    if (!selection) return;
    const {machine, id} = selection;
    this.cells = machine.fields.map(() => element("td"));
    this.shown = [];
    const rows = machine.fields.map((column, at) => element(
      "tr", {}, element("th", {scope: "row"}, column.name), this.cells[at],
      element("td", {}, this.history.plotOf(at))));
    const close = button("×", {"class": "close", "aria-label": "Close", "title": "Close (Esc)"},
                         () => this.page.select(null));
    this.node.replaceChildren(element("header", {}, element("h2", {}, machine.nameOf(id)), close),
                              element("table", {}, ...rows), this.history.listStates());
  }

  describe(column, value) {
    if (value === null) return "–";
    if (column.kind === "label") return column.labels[value];
    if (column.kind !== "entity") return element("data", {value, title: value}, describeNumber(column, value));
    const machine = this.page.machines[column.target];
    return value < 0 ? "none" : button(machine.nameOf(value), {}, () => this.page.select({machine, id: value}));
  }

  update(frame) {
    if (!this.history) return;
    this.history.machine.fields.forEach((column, at) => {
      const value = this.history.values[at][frame];
      if (!Object.is(value, this.shown[at])) this.cells[at].replaceChildren(this.describe(column, value));
      this.shown[at] = value;
    });
  }
}
