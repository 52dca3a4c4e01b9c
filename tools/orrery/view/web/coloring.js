// A column together with its scale of colours, which colors.py describes.

import {valuesOf} from "orrery/unpack.js";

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
    this.byCode = null;
  }

  indexOf(value) {
    const {low, high, power, colors} = this.scale;
    if (Number.isNaN(value) || (value === -1 && this.scale.has_none)) return colors.length;
    const share = Math.min(Math.max((value / 2 - low / 2) / (high / 2 - low / 2 || 1), 0), 1);
    return Math.floor((power === 1 ? share : share ** power) * (colors.length - 1) + 0.5);
  }

  indicesOf(codes) {
    const values = valuesOf(this.column.packed, codes), indices = new Uint8Array(codes.length);
    for (let row = 0; row < codes.length; row++) indices[row] = this.indexOf(values[row]);
    return indices;
  }

  // For short codes, it is quicker to work out the colour of every code once.
  lookUp(codes) {
    this.byCode = this.byCode || this.indicesOf(new Uint16Array(256 ** codes.BYTES_PER_ELEMENT).map((_, at) => at));
    const {byCode} = this, indices = new Uint8Array(codes.length);
    for (let row = 0; row < codes.length; row++) indices[row] = byCode[codes[row]];
    return indices;
  }

  // Each entity's place among the colours, and how many have each colour.
  classify(frame) {
    const codes = this.column.frames[frame], counts = new Uint32Array(this.colors.length);
    const indices = codes.BYTES_PER_ELEMENT > 2 ? this.indicesOf(codes) : this.lookUp(codes);
    for (let row = 0; row < indices.length; row++) counts[indices[row]]++;
    return {indices, counts};
  }
}
