// The present frame, and the controls that move it.

import {byId, element} from "orrery/dom.js";

const SPEEDS = [1, 2, 5, 10, 15, 30, 60]; // frames a second
const USUAL_SECONDS = 10; // At first, a run takes at least this long if it can.

export class Player {
  // `show` is called whenever the frame has changed.
  constructor(moments, show) {
    Object.assign(this, {moments, show, frame: 0, last: moments.length - 1, request: null, due: 0});
    this.slider = Object.assign(byId("slider"), {max: this.last});
    this.speed = byId("speed");
    this.speed.append(...SPEEDS.map(speed => element("option", {}, `${speed} fps`)));
    this.speed.selectedIndex = SPEEDS.filter(speed => speed <= Math.max(2, moments.length / USUAL_SECONDS)).length - 1;
    byId("moment").style.minWidth = `min(${moments[this.last].length + 1}ch, 70%)`;
    byId("play").addEventListener("click", () => this.toggle());
    byId("back").addEventListener("click", () => this.step(-1));
    byId("forward").addEventListener("click", () => this.step(1));
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
  }

  seek(frame) {
    this.frame = Math.min(Math.max(frame, 0), this.last);
    this.slider.value = this.frame;
    this.slider.setAttribute("aria-valuetext", this.moments[this.frame]);
    byId("moment").textContent = this.moments[this.frame];
    this.show();
  }

  step(frames) {
    this.pause();
    this.seek(this.frame + frames);
  }

  changeSpeed(steps) {
    this.speed.selectedIndex = Math.min(Math.max(this.speed.selectedIndex + steps, 0), SPEEDS.length - 1);
  }

  toggle() {
    if (this.request === null) this.play();
    else this.pause();
  }

  play() {
    if (this.frame === this.last) this.seek(0);
    this.due = performance.now();
    this.request = requestAnimationFrame(now => this.tick(now));
    byId("play").setAttribute("aria-pressed", true);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    byId("play").setAttribute("aria-pressed", false);
  }

  // Every frame is shown. If painting cannot keep up, the run plays more slowly.
  tick(now) {
    const interval = 1000 / SPEEDS[this.speed.selectedIndex];
    if (now >= this.due) {
      this.due = Math.max(this.due, now - interval) + interval;
      this.seek(this.frame + 1);
    }
    if (this.frame === this.last) this.pause();
    else this.request = requestAnimationFrame(later => this.tick(later));
  }
}
