// A box that spans the run's time, with a cursor. Pressing on it goes to that time.

import {element, svgElement} from "orrery/dom.js";

export const PLOT_SIDE = 1000; // of the box in which its shapes are given

export function plot(page, shapes, ...labels) {
  const drawing = svgElement(
    "svg", {"viewBox": `0 0 ${PLOT_SIDE} ${PLOT_SIDE}`, "preserveAspectRatio": "none", "aria-hidden": true},
    ...shapes);
  const node = element("div", {class: "plot"}, drawing, ...labels);
  for (const type of ["pointerdown", "pointermove"]) {
    node.addEventListener(type, event => {
      const box = node.getBoundingClientRect();
      if (event.buttons === 1) page.seekShare((event.clientX - box.left) / box.width);
    });
  }
  return node;
}
