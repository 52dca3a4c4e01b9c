// A panel on the page: its legends, its canvas, and what the pointer does there.

import {Camera} from "orrery/camera.js";
import {button, element} from "orrery/dom.js";
import {Layer} from "orrery/layer.js";
import {Legend, swatch} from "orrery/legend.js";
import {Memo} from "orrery/memo.js";
import {Painter} from "orrery/painter.js";

export const ZOOM_STEP = 1.5;
const CLICK_PIXELS = 5; // how far a click may wander, or miss a small dot
const LINE = [[-1.3, -0.15], [1.3, -0.15], [1.3, 0.15], [-1.3, 0.15]];

export class Panel {
  // `page` has the machines, the networks and the style, and is told of what the user does.
  constructor(about, page) {
    Object.assign(this, about, {page});
    this.layers = about.layers.map(layer => new Layer(layer, page.machines, page.style));
    this.networks = about.networks.map(at => page.networks[at]);
    this.legends = this.layers.map(layer => new Legend(layer, () => page.repaint()));
    const names = this.layers.map(layer => layer.machine.name).join(", ");
    this.canvas = element("canvas", {"tabindex": 0, "role": "img", "aria-label": `${names}: ${about.kind}`});
    this.camera = new Camera(this, this.canvas);
    this.painter = new Painter(this, this.camera, page.style);
    this.view = element("div", {class: "view"}, this.canvas, this.footer());
    this.view.style.setProperty("--aspect", this.width / this.height);
    this.node = element("figure", {}, ...this.legends.map(legend => legend.node), this.view);
    this.painted = new Memo();
    this.listen();
  }

  load() {
    return Promise.all(this.layers.map(layer => layer.load()));
  }

  layerOf(machine) {
    return this.layers.find(layer => layer.machine === machine);
  }

  zoomButtons() {
    return element("div", {class: "zoom"}, ...[["+", "Zoom in", ZOOM_STEP], ["−", "Zoom out", 1 / ZOOM_STEP]].map(
      ([sign, name, factor]) => button(sign, {"aria-label": name, "title": name},
                                       () => this.move(camera => camera.zoomBy(factor)))));
  }

  footer() {
    const {links} = this.page.style;
    return element("div", {class: "caption"}, ...this.networks.map((network, order) => element(
      "span", {class: "entry"}, swatch(links[order % links.length], LINE), network.name)),
    this.caption, this.zoomButtons());
  }

  move(change) {
    change(this.camera);
    this.view.classList.toggle("zoomed", this.camera.zoom > 1);
    this.page.repaint();
  }

  // Where the pointer is, in shares of the canvas.
  sharesOf(event) {
    const box = this.canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  // The top layer comes first. Over cells a dot must be hit squarely, or no cell could be chosen.
  selectAt(event) {
    const point = this.camera.pointAt(...this.sharesOf(event));
    const reach = this.kind === "grid" ? 0 : CLICK_PIXELS * devicePixelRatio / this.camera.scale;
    for (const layer of [...this.layers].reverse()) {
      const id = layer.entityAt(this.page.frame, point, reach);
      if (id >= 0) return this.page.select({machine: layer.machine, id});
    }
    return this.page.select(null);
  }

  listen() {
    const {canvas} = this;
    let travel = 0;
    canvas.addEventListener("pointerdown", event => {
      travel = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", ({buttons, movementX, movementY}) => {
      if (buttons !== 1) return;
      travel += Math.hypot(movementX, movementY);
      this.move(camera => camera.pan(-movementX / canvas.clientWidth, -movementY / canvas.clientHeight));
    });
    canvas.addEventListener("click", event => travel > CLICK_PIXELS || this.selectAt(event));
    canvas.addEventListener("wheel", event => {
      if (this.camera.zoom === 1 && event.deltaY > 0) return; // The page scrolls.
      event.preventDefault();
      const notches = Math.max(-1, Math.min(event.deltaY / 100, 1));
      this.move(camera => camera.zoomBy(ZOOM_STEP ** -notches, ...this.sharesOf(event)));
    });
    new ResizeObserver(() => this.fit()).observe(canvas);
  }

  // Gives the canvas a pixel for each of the screen's.
  fit() {
    const {canvas} = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight]
      .map(side => Math.max(1, Math.round(side * devicePixelRatio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    this.page.repaint();
  }

  update(frame, selection) {
    const {width, height} = this.canvas, {zoom, left, top} = this.camera;
    const chosen = selection && this.layerOf(selection.machine) ? selection : null;
    const colorings = this.layers.map(layer => layer.coloring);
    this.painted.get([frame, chosen, width, height, zoom, left, top, ...colorings], () => {
      for (const legend of this.legends) legend.update(frame);
      this.painter.paint(frame, chosen);
    });
  }
}
