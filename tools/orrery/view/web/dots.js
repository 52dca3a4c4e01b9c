// Paints a layer's entities as dots.

import {Bitmap} from "orrery/bitmap.js";
import {Memo} from "orrery/memo.js";

const MOST_SHAPES = 3000; // More dots than this are set as pixels, which is far faster.
const LEAST_RADIUS = 0.8; // in pixels

// The offsets of the pixels of a disc, in an image of that width.
function discOffsets(radius, width) {
  const offsets = [], side = Math.max(1, Math.round(2 * radius)), middle = (side - 1) / 2;
  for (let y = 0; y < side; y++)
    for (let x = 0; x < side; x++)
      if (Math.hypot(x - middle, y - middle) <= side / 2) offsets.push(y * width + x);
  return {side, offsets: Int32Array.from(offsets)};
}

export function traceShape(path, corners, x, y, radius) {
  if (corners.length === 0) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
    return;
  }
  path.moveTo(x + corners[0][0] * radius, y + corners[0][1] * radius);
  for (const [dx, dy] of corners.slice(1)) path.lineTo(x + dx * radius, y + dy * radius);
}

export class Dots {
  constructor(camera, shapes) {
    Object.assign(this, {camera, shapes, context: camera.canvas.getContext("2d"), bitmapMemo: new Memo()});
  }

  paint(layer, frame) {
    const radius = Math.max(layer.radius * this.camera.scale, LEAST_RADIUS), places = layer.positions(frame);
    const dots = {radius, ...places, rows: this.rowsInSight(places, 1.4 * radius), ...layer.colors(frame)};
    if (dots.rows.length > MOST_SHAPES) this.setPixels(dots, layer.coloring.pixels);
    else this.fillShapes(dots, layer.coloring.colors, this.shapes[layer.shape]);
  }

  rowsInSight({x, y}, marginPixels) {
    const {camera} = this, margin = marginPixels / camera.scale, end = camera.pointAt(1, 1);
    const left = camera.left - margin, top = camera.top - margin, right = end.x + margin, bottom = end.y + margin;
    const rows = new Int32Array(x.length);
    let count = 0;
    for (let row = 0; row < x.length; row++)
      if (x[row] > left && x[row] < right && y[row] > top && y[row] < bottom) rows[count++] = row;
    return rows.subarray(0, count);
  }

  fillShapes({rows, x, y, radius, indices}, colors, corners) {
    const {camera, context} = this;
    for (const row of rows) {
      context.beginPath();
      traceShape(context, corners, ...camera.toCanvas(x[row], y[row]), radius);
      context.fillStyle = colors[indices[row]];
      context.fill();
    }
  }

  // The bitmap has a border, so that no dot needs to be clipped.
  setPixels({rows, x, y, radius, indices}, colors) {
    const {left, top, scale, canvas} = this.camera, border = Math.ceil(2.4 * radius) + 2;
    const width = canvas.width + 2 * border, height = canvas.height + 2 * border;
    const bitmap = this.bitmapMemo.get([width, height], () => new Bitmap(width, height));
    const pixels = bitmap.pixels.fill(0), {side, offsets} = discOffsets(radius, width);
    const shift = border - side / 2 + 0.5;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at], color = colors[indices[row]];
      const corner = ((y[row] - top) * scale + shift | 0) * width + ((x[row] - left) * scale + shift | 0);
      for (let next = 0; next < offsets.length; next++) pixels[corner + offsets[next]] = color;
    }
    this.context.drawImage(bitmap.finish(), -border, -border);
  }
}
