// Paints a panel at one frame. It matches painter.py.

import {Bitmap} from "orrery/bitmap.js";
import {Dots, traceShape} from "orrery/dots.js";
import {Memo} from "orrery/memo.js";

const HIGHLIGHT = "#111111";

// Continues a line with a head, at the edge of a dot of that radius.
function traceArrow(path, start, end, radius) {
  const length = Math.hypot(end[0] - start[0], end[1] - start[1]);
  const dx = (end[0] - start[0]) / length * radius, dy = (end[1] - start[1]) / length * radius;
  const x = end[0] - 1.1 * dx, y = end[1] - 1.1 * dy;
  for (const side of [0.3, -0.3]) {
    path.lineTo(x, y);
    path.lineTo(x - 0.8 * dx + side * dy, y - 0.8 * dy - side * dx);
  }
}

export class Painter {
  constructor(panel, camera, style) {
    Object.assign(this, {panel, camera, style, canvas: camera.canvas});
    this.context = this.canvas.getContext("2d");
    this.dots = new Dots(camera, style.shapes);
    this.memos = {cells: new Memo(), cellPixels: new Memo(), links: new Memo()};
  }

  paint(frame, selection) {
    const {context, panel} = this;
    context.fillStyle = "white";
    context.fillRect(0, 0, this.canvas.width, this.canvas.height);
    for (const layer of panel.layers) if (layer.shape === "cell") this.paintCells(layer, frame);
    this.paintOutline();
    if (panel.networks.length > 0) context.drawImage(this.linkImage(frame), 0, 0);
    for (const layer of panel.layers) if (layer.shape !== "cell") this.dots.paint(layer, frame);
    if (selection) this.paintSelection(panel.layerOf(selection.machine), selection.id, frame);
  }

  paintCells(layer, frame) {
    const {camera, context, memos, panel} = this, side = 2 * layer.radius;
    const width = Math.ceil(panel.width / side), height = Math.ceil(panel.height / side);
    const bitmap = memos.cells.get([], () => new Bitmap(width, height)), {pixels} = bitmap;
    const {x, y} = layer.positions(frame);
    const places = memos.cellPixels.get([x], () => Int32Array.from(
      x, (across, row) => Math.floor(y[row] / side) * width + Math.floor(across / side)));
    const {indices} = layer.colors(frame), colors = layer.coloring.pixels;
    for (let row = 0; row < places.length; row++) pixels[places[row]] = colors[indices[row]];
    const size = side * camera.scale;
    context.imageSmoothingEnabled = size < 1;
    context.drawImage(bitmap.finish(), ...camera.toCanvas(0, 0), width * size, height * size);
  }

  paintOutline() {
    const {camera, context, canvas} = this;
    const inside = ([x, y]) => camera.zoom > 1 ? [x, y] : [
      Math.min(Math.max(x, 0.5), canvas.width - 0.5), Math.min(Math.max(y, 0.5), canvas.height - 0.5)];
    context.beginPath();
    for (const [start, end] of this.panel.outline) {
      context.moveTo(...inside(camera.toCanvas(...start)));
      context.lineTo(...inside(camera.toCanvas(...end)));
    }
    Object.assign(context, {strokeStyle: this.style.outline, lineWidth: 1});
    context.stroke();
  }

  // `wanted` is given the ids of a link's ends.
  traceLinks(context, network, frame, wanted = () => true) {
    const {source, target} = network, {camera} = this;
    const from = this.panel.layerOf(source).positions(frame), to = this.panel.layerOf(target).positions(frame);
    context.beginPath();
    for (const link of network.links[frame]) {
      const sourceId = network.sources[link], targetId = network.targets[link];
      const start = source.rowOf(frame, sourceId), end = target.rowOf(frame, targetId);
      if (start < 0 || end < 0 || !wanted(sourceId, targetId) || !Number.isFinite(from.x[start] + to.x[end]))
        continue;
      const tail = camera.toCanvas(from.x[start], from.y[start]), head = camera.toCanvas(to.x[end], to.y[end]);
      context.moveTo(tail[0], tail[1]);
      if (network.directed && this.panel.has_arrows)
        traceArrow(context, tail, head, this.panel.layerOf(target).radius * camera.scale);
      else context.lineTo(head[0], head[1]);
    }
  }

  // It is painted again only when the links, their ends or the camera have moved.
  linkImage(frame) {
    const {camera, panel, style} = this, {width, height} = this.canvas;
    const inputs = [width, height, camera.zoom, camera.left, camera.top,
                    ...panel.networks.map(network => network.links[frame]),
                    ...panel.layers.map(layer => layer.positions(frame))];
    return this.memos.links.get(inputs, () => {
      const canvas = this.memos.links.result || document.createElement("canvas");
      const context = Object.assign(canvas, {width, height}).getContext("2d");
      context.globalAlpha = Math.min(panel.link_opacity * Math.sqrt(camera.zoom) * devicePixelRatio, 0.8);
      panel.networks.forEach((network, order) => {
        this.traceLinks(context, network, frame);
        context.strokeStyle = style.links[order % style.links.length];
        context.stroke();
      });
      return canvas;
    });
  }

  paintSelection(layer, id, frame) {
    const {camera, context} = this, {machine} = layer, row = machine.rowOf(frame, id);
    if (row < 0) return;
    Object.assign(context, {strokeStyle: HIGHLIGHT, lineWidth: 1.2 * devicePixelRatio});
    for (const network of this.panel.networks) {
      this.traceLinks(context, network, frame, (source, target) =>
        (network.source === machine && source === id) || (network.target === machine && target === id));
      context.stroke();
    }
    const {x, y} = layer.positions(frame);
    context.beginPath();
    traceShape(context, [], ...camera.toCanvas(x[row], y[row]),
               layer.radius * camera.scale * (layer.shape === "circle" ? 1 : 1.4) + 4 * devicePixelRatio);
    for (const [strokeStyle, thickness] of [["white", 4], [HIGHLIGHT, 2]]) {
      Object.assign(context, {strokeStyle, lineWidth: thickness * devicePixelRatio});
      context.stroke();
    }
  }
}
