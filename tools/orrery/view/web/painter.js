// Paints a panel at one frame. It matches painter.py.

import {Memo} from "orrery/memo.js";

const MOST_SHAPES = 3000; // More dots than this are set as pixels, which is far faster.
const HIGHLIGHT = "#111111";

// A canvas that is not shown, with pixels that can be set as whole numbers.
class Bitmap {
  constructor(width, height) {
    this.canvas = Object.assign(document.createElement("canvas"), {width, height});
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  finish() {
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
    return this.canvas;
  }
}

// The offsets of the pixels of a disc, in an image of that width.
function discOffsets(radius, width) {
  const offsets = [], side = Math.max(1, Math.round(2 * radius)), middle = (side - 1) / 2;
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++)
      if (Math.hypot(x - middle, y - middle) <= side / 2) offsets.push(y * width + x);
  return {side, offsets: Int32Array.from(offsets)};
}

function traceShape(path, corners, x, y, radius) {
  if (corners.length === 0) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
    return;
  }
  path.moveTo(x + corners[0][0] * radius, y + corners[0][1] * radius);
  for (const [dx, dy] of corners.slice(1)) path.lineTo(x + dx * radius, y + dy * radius);
}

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
    this.memos = {cells: new Memo(), cellPixels: new Memo(), dots: new Memo(), links: new Memo()};
  }

  paint(frame, selection) {
    const {context, panel} = this;
    context.fillStyle = "white";
    context.fillRect(0, 0, this.canvas.width, this.canvas.height);
    for (const layer of panel.layers) if (layer.shape === "cell") this.paintCells(layer, frame);
    this.paintOutline();
    if (panel.networks.length > 0) context.drawImage(this.linkImage(frame), 0, 0);
    for (const layer of panel.layers) if (layer.shape !== "cell") this.paintDots(layer, frame);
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

  paintDots(layer, frame) {
    const {left, top, scale} = this.camera, {width, height} = this.canvas;
    const {x, y} = layer.positions(frame), radius = Math.max(layer.radius * scale, 0.7);
    const dots = {count: 0, radius, x: new Float32Array(x.length), y: new Float32Array(x.length),
                  indices: new Uint8Array(x.length)};
    const {indices} = layer.colors(frame), margin = 1.4 * radius;
    for (let row = 0; row < x.length; row++) {
      const across = (x[row] - left) * scale, down = (y[row] - top) * scale;
      if (!(across > -margin && across < width + margin && down > -margin && down < height + margin)) continue;
      dots.x[dots.count] = across;
      dots.y[dots.count] = down;
      dots.indices[dots.count++] = indices[row];
    }
    if (dots.count > MOST_SHAPES) this.setPixels(dots, layer.coloring.pixels);
    else this.fillShapes(dots, layer.coloring.colors, this.style.shapes[layer.shape]);
  }

  fillShapes(dots, colors, corners) {
    const {context} = this;
    for (let at = 0; at < dots.count; at++) {
      context.beginPath();
      traceShape(context, corners, dots.x[at], dots.y[at], dots.radius);
      context.fillStyle = colors[dots.indices[at]];
      context.fill();
    }
  }

  // The bitmap has a border, so that no dot needs to be clipped.
  setPixels(dots, colors) {
    const border = Math.ceil(2.4 * dots.radius) + 2;
    const width = this.canvas.width + 2 * border, height = this.canvas.height + 2 * border;
    const bitmap = this.memos.dots.get([width, height], () => new Bitmap(width, height));
    const pixels = bitmap.pixels.fill(0), {side, offsets} = discOffsets(dots.radius, width);
    const shift = border - side / 2 + 0.5;
    for (let at = 0; at < dots.count; at++) {
      const corner = Math.floor(dots.y[at] + shift) * width + Math.floor(dots.x[at] + shift);
      const color = colors[dots.indices[at]];
      for (let next = 0; next < offsets.length; next++) pixels[corner + offsets[next]] = color;
    }
    this.context.drawImage(bitmap.finish(), -border, -border);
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
