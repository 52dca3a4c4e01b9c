// What became of one entity, as far as the frames show.

import {Coloring} from "orrery/coloring.js";
import {element, svgElement} from "orrery/dom.js";
import {PLOT_SIDE, plot} from "orrery/plot.js";

// The frames at which a value first differs from the one before. It is null while the entity is absent.
function changesOf(values) {
  return [...values.keys()].filter(frame => !Object.is(values[frame], frame > 0 ? values[frame - 1] : null));
}

function bands(values, coloring, page) {
  const starts = changesOf(values), places = [...starts.map(frame => page.shareOf(frame)), 1];
  return starts.flatMap((frame, at) => values[frame] === null ? [] : svgElement("rect", {
    x: PLOT_SIDE * places[at], width: PLOT_SIDE * (places[at + 1] - places[at]), height: PLOT_SIDE,
    fill: coloring.colors[coloring.indexOf(values[frame])],
  }));
}

function line(values, page) {
  const finite = values.filter(Number.isFinite), low = Math.min(...finite), high = Math.max(...finite);
  const steps = values.map((value, frame) => {
    if (!Number.isFinite(value)) return "";
    const height = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
    const point = `${PLOT_SIDE * page.shareOf(frame)} ${PLOT_SIDE * (0.9 - 0.8 * height)}`;
    return Number.isFinite(values[frame - 1]) ? `L${point}` : `M${point}h0`;
  });
  return [svgElement("path", {d: steps.join(""), stroke: "currentColor"})];
}

export class History {
  // The machine's fields must have been loaded.
  constructor({machine, id}, page) {
    Object.assign(this, {machine, page});
    const rows = machine.ids.map((_, frame) => machine.rowOf(frame, id));
    this.values = machine.fields.map(column => rows.map((row, frame) => row < 0 ? null : column.value(frame, row)));
  }

  plotOf(at) {
    const {machine, page} = this, column = machine.columns[at], values = this.values[at];
    return plot(page, column.kind === "label" || column.kind === "entity"
      ? bands(values, new Coloring(column, machine.scales[at], page.style.missing), page) : line(values, page));
  }

  // The states that it was seen in, each with the first frame that shows it.
  listStates() {
    const [states] = this.values, {labels} = this.machine.columns[0];
    return element("ol", {"aria-label": "Its states"}, ...changesOf(states).map(frame => element(
      "li", {}, element("span", {class: "faint"}, `${this.page.moments[frame]}: `),
      states[frame] === null ? "gone" : labels[states[frame]])));
  }
}
