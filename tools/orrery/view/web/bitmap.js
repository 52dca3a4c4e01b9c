// A canvas that is not shown, with pixels that can be set as whole numbers.

export class Bitmap {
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
