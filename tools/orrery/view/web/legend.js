// A layer's name, the choice of what colours it, and what the colours mean.

import {element, svgElement} from "orrery/dom.js";

export function swatch(color, corners) {
  const shape = corners.length === 0 ? svgElement("circle", {r: 1.1, fill: color})
    : svgElement("polygon", {points: corners.join(" "), fill: color});
  return svgElement("svg", {"class": "swatch", "viewBox": "-1.35 -1.35 2.7 2.7", "aria-hidden": true}, shape);
}

function ramp({colors, ticks}) {
  const bar = element("i");
  bar.style.background = `linear-gradient(to right, ${colors.join(",")})`;
  return element("span", {class: "ramp"}, bar, ...ticks.map(tick => element("span", {}, tick)));
}

export class Legend {
  // `repaint` is called when another column has been chosen and loaded.
  constructor(layer, repaint) {
    Object.assign(this, {layer, repaint, shown: null, counts: []});
    const {machine} = layer;
    this.choice = element("select", {"aria-label": `Colour ${machine.name} by`, "title": "Colour by (C)"},
                          ...machine.fields.map(column => element("option", {}, column.name)));
    this.choice.hidden = machine.fields.length === 1;
    this.choice.selectedIndex = layer.coloredBy;
    this.choice.addEventListener("change", () => this.choose(this.choice.selectedIndex));
    this.heading = element("h2", {}, machine.name);
    this.node = element("div", {class: "legend"}, this.heading, this.choice);
  }

  async choose(at) {
    this.choice.selectedIndex = at;
    await this.layer.colorBy(at);
    this.repaint();
  }

  // Each count has room for the greatest, so that the entries stay put as it plays.
  entry(label, color) {
    const {machine, shape, style} = this.layer, count = element("span", {class: "count"});
    const most = machine.ids.reduce((greatest, ids) => Math.max(greatest, ids.length), 0);
    count.style.minWidth = `${most.toLocaleString("en").length + 1.5}ch`;
    const name = element("span", {class: "label"}, label);
    name.hidden = this.layer.coloring.column === machine.columns[0] && machine.columns[0].labels.length === 1;
    this.node.append(element("span", {class: "entry"},
                             swatch(color, style.shapes[shape === "cell" ? "square" : shape]), name, count));
    return count;
  }

  rebuild() {
    const {scale} = this.shown = this.layer.coloring;
    while (this.node.lastChild !== this.choice) this.node.lastChild.remove();
    if (scale.ticks.length > 0) this.node.append(ramp(scale));
    this.counts = scale.labels.map((label, at) => label === null ? null : this.entry(label, scale.colors[at]));
  }

  update(frame) {
    if (this.shown !== this.layer.coloring) this.rebuild();
    const {counts} = this.layer.colors(frame);
    this.counts.forEach((node, at) => {
      if (node) node.textContent = counts[at].toLocaleString("en");
    });
  }
}
