// The series, each with its value at the present frame.

import {element, svgElement} from "orrery/dom.js";
import {swatch} from "orrery/legend.js";
import {plot} from "orrery/plot.js";

export class Charts {
  constructor(node, charts, page) {
    this.readings = [];
    node.append(...charts.map(chart => this.build(chart, page)));
    if (charts.length > 0) {
      // A lone frame is the run's last.
      const ends = [page.moments.length > 1 ? page.moments[0] : "", page.moments[page.moments.length - 1]];
      node.append(element("div", {class: "axis"}, ...ends.map(moment => element("span", {}, moment))));
    }
  }

  entry({label, color, readings}, style) {
    const node = element("span", {class: "reading"});
    node.style.minWidth = `${readings.reduce((most, text) => Math.max(most, text.length), 0)}ch`;
    this.readings.push({node, readings});
    const name = label ? [swatch(color, style.shapes.square), element("span", {class: "faint"}, label)] : [];
    return element("span", {class: "entry"}, ...name, node);
  }

  build(chart, page) {
    return element(
      "figure", {class: "chart"},
      element("figcaption", {class: "legend"}, element("h2", {}, chart.name),
              ...chart.lines.map(line => this.entry(line, page.style))),
      plot(page, chart.lines.map(line => svgElement("path", {d: line.path, stroke: line.color})),
           element("span", {class: "tick high"}, chart.high), element("span", {class: "tick low"}, chart.low)));
  }

  update(frame) {
    for (const {node, readings} of this.readings) node.textContent = readings[frame];
  }
}
