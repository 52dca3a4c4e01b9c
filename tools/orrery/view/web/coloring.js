// A column together with its scale of colours, which colors.py describes.

import {valueOf} from "orrery/unpack.js";

// As the four bytes of an opaque pixel.
function pixelOf(color) {
  const bytes = [1, 3, 5].map(at => parseInt(color.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...bytes, 255).buffer)[0];
}

export class Coloring {
  constructor(column, scale, missing) {
    this.column = column;
    this.scale = scale;
    this.colors = [...scale.colors, missing];
    this.pixels = Uint32Array.from(this.colors, pixelOf);
    const {packed} = column;
    this.byCode = packed.width > 2 ? null : Uint8Array.from(
      {length: 256 ** packed.width}, (_, code) => this.indexOf(valueOf(packed, code)));
  }

  indexOf(value) {
    const {low, high, power, colors} = this.scale;
    if (Number.isNaN(value) || (value === -1 && this.scale.has_none)) return colors.length;
    const share = Math.min(Math.max((value / 2 - low / 2) / (high / 2 - low / 2 || 1), 0), 1);
    return Math.floor((power === 1 ? share : share ** power) * (colors.length - 1) + 0.5);
  }

  // Each entity's place among the colours, and how many have each colour.
  classify(frame) {
    const {byCode, column} = this, codes = column.frames[frame];
    const indices = new Uint8Array(codes.length), counts = new Uint32Array(this.colors.length);
    for (let row = 0; row < codes.length; row++)
      counts[indices[row] = byCode ? byCode[codes[row]] : this.indexOf(column.value(frame, row))]++;
    return {indices, counts};
  }
}
