// The part of a panel that is in sight.

const MOST_ZOOM = 200;

export class Camera {
  constructor(panel, canvas) {
    this.panel = panel;
    this.canvas = canvas;
    this.reset();
  }

  reset() {
    Object.assign(this, {zoom: 1, left: 0, top: 0});
  }

  // Pixels of the canvas to a unit of the panel.
  get scale() {
    return this.zoom * this.canvas.width / this.panel.width;
  }

  // Moves by shares of what is in sight.
  pan(across, down) {
    const {width, height} = this.panel, {zoom} = this;
    this.left = Math.min(Math.max(this.left + across * width / zoom, 0), width - width / zoom);
    this.top = Math.min(Math.max(this.top + down * height / zoom, 0), height - height / zoom);
  }

  // The point at those shares of the width and the height stays where it is.
  zoomBy(factor, across = 0.5, down = 0.5) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM), gain = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.pan(across * gain, down * gain);
  }

  // The point of the panel at those shares of what is in sight.
  pointAt(across, down) {
    return {x: this.left + across * this.canvas.width / this.scale,
            y: this.top + down * this.canvas.height / this.scale};
  }

  toCanvas(x, y) {
    return [(x - this.left) * this.scale, (y - this.top) * this.scale];
  }
}
