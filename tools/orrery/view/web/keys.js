// The keyboard. One table serves both the keys and their list on the page.

import {byId, element} from "orrery/dom.js";
import {ZOOM_STEP} from "orrery/panel.js";

const PAN_SHARE = 0.2;

const move = change => page => page.panel.move(change);

// Each row has the keys as they are listed, their meaning, and an action for each.
const KEYS = [
  ["Space", "play or pause", {" ": page => page.player.toggle()}],
  ["← →", "step; with Shift, ten frames", {
    ArrowLeft: (page, event) => page.player.step(event.shiftKey ? -10 : -1),
    ArrowRight: (page, event) => page.player.step(event.shiftKey ? 10 : 1),
  }],
  ["Home End", "the first frame, the last", {
    Home: page => page.player.step(-Infinity), End: page => page.player.step(Infinity),
  }],
  ["[ ]", "slower, faster", {"[": page => page.player.changeSpeed(-1), "]": page => page.player.changeSpeed(1)}],
  ["+ − 0", "zoom in, out, to the whole", {
    "+": move(camera => camera.zoomBy(ZOOM_STEP)), "=": move(camera => camera.zoomBy(ZOOM_STEP)),
    "-": move(camera => camera.zoomBy(1 / ZOOM_STEP)), "0": move(camera => camera.reset()),
  }],
  ["W A S D", "pan", {
    w: move(camera => camera.pan(0, -PAN_SHARE)), a: move(camera => camera.pan(-PAN_SHARE, 0)),
    s: move(camera => camera.pan(0, PAN_SHARE)), d: move(camera => camera.pan(PAN_SHARE, 0)),
  }],
  ["N P", "choose the next entity, the previous", {n: page => page.selectNext(1), p: page => page.selectNext(-1)}],
  ["M", "choose from the next machine", {m: page => page.selectNextMachine()}],
  ["C", "colour by the next field", {c: page => page.colorByNext()}],
  ["Esc", "choose nothing", {Escape: page => page.select(null)}],
];

// A control keeps the keys by which it is worked.
function belongsToControl({key, target}) {
  if (target.matches("select")) return key === " " || key.length > 1;
  return key === " " && target.matches("button, summary");
}

export function listenToKeys(page) {
  const actions = new Map(KEYS.flatMap(([, , own]) => Object.entries(own)));
  byId("keys").append(...KEYS.flatMap(([keys, meaning]) => [element("dt", {}, keys), element("dd", {}, meaning)]));
  document.addEventListener("keydown", event => {
    const action = actions.get(event.key.length === 1 ? event.key.toLowerCase() : event.key);
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || isShortcut || belongsToControl(event)) return;
    event.preventDefault();
    action(page, event);
  });
}
