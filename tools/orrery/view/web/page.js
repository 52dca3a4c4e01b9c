// Holds the parts of the page together, and keeps them at one frame and one chosen entity.

import {Charts} from "orrery/charts.js";
import {byId} from "orrery/dom.js";
import {Inspector} from "orrery/inspector.js";
import {Panel} from "orrery/panel.js";
import {Player} from "orrery/player.js";

export class Page {
  constructor(scene, machines, networks) {
    const {style, turns, moments} = scene;
    Object.assign(this, {style, turns, moments, machines, networks});
    Object.assign(this, {selection: null, wanted: null, isReady: false});
    this.player = new Player(moments, () => this.repaint());
    this.charts = new Charts(byId("charts"), scene.charts, this);
    this.inspector = new Inspector(byId("inspector"), this);
    this.panels = scene.panels.map(panel => new Panel(panel, this));
    [this.panel] = this.panels; // the one that keys act on
    for (const panel of this.panels) {
      panel.node.addEventListener("focusin", () => {
        this.panel = panel;
      });
    }
    byId("stage").style.cssText = `--first-aspect: ${this.panel.width / this.panel.height}; --above: 180px`;
    byId("stage").append(...this.panels.map(panel => panel.node));
  }

  async start() {
    await Promise.all(this.panels.map(panel => panel.load()));
    this.isReady = true;
    this.player.seek(0);
    byId("stage").style.setProperty("--above", `${Math.min(this.panel.view.offsetTop, innerHeight / 3)}px`);
    for (const panel of this.panels) panel.fit();
  }

  get frame() {
    return this.player.frame;
  }

  // How far through the run a frame is, from 0 to 1.
  shareOf(frame) {
    return this.turns[frame] / Math.max(this.turns[this.turns.length - 1], 1);
  }

  seekShare(share) {
    this.player.step(Math.round(share * this.player.last) - this.frame);
  }

  repaint() {
    if (!this.isReady) return;
    for (const panel of this.panels) panel.update(this.frame, this.selection);
    this.charts.update(this.frame);
    this.inspector.update(this.frame);
    byId("charts").parentNode.style.setProperty("--cursor", `${100 * this.shareOf(this.frame)}%`);
  }

  // A selection is a machine and an id, or null.
  async select(selection) {
    this.wanted = selection;
    if (selection) {
      this.panel = this.panels.find(panel => panel.layerOf(selection.machine));
      await Promise.all(selection.machine.fields.map(column => column.load()));
    }
    if (this.wanted !== selection) return; // Another was chosen meanwhile.
    this.selection = selection;
    this.inspector.show(selection);
    this.repaint();
  }

  // The layer that keys act on: the chosen entity's, or else the top one of the panel.
  get layer() {
    const {layers} = this.panel;
    return (this.wanted && this.panel.layerOf(this.wanted.machine)) || layers[layers.length - 1];
  }

  selectNext(direction) {
    const {machine} = this.layer, ids = machine.ids[this.frame];
    const id = this.wanted && this.wanted.machine === machine ? this.wanted.id : -1;
    const row = direction > 0 ? machine.rowFrom(this.frame, id + 1) : machine.rowFrom(this.frame, id) - 1;
    if (ids.length > 0) this.select({machine, id: ids[(row + ids.length) % ids.length]});
  }

  selectNextMachine() {
    const peopled = this.machines.filter(machine => machine.ids[this.frame].length > 0);
    const machine = peopled[(peopled.indexOf(this.wanted && this.wanted.machine) + 1) % peopled.length];
    if (!machine) return;
    this.select({machine, id: machine.ids[this.frame][0]});
    this.panel.node.scrollIntoView({block: "nearest"});
  }

  colorByNext() {
    const {layer} = this;
    this.panel.legends.find(legend => legend.layer === layer)
      .choose((layer.coloredBy + 1) % layer.machine.fields.length);
  }
}
