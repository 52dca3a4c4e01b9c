// One machine on a panel: where its entities are at a frame, and their colours.

import {Coloring} from "orrery/coloring.js";
import {Memo} from "orrery/memo.js";
import {columnsOf, findPositions} from "orrery/positions.js";

export class Layer {
  constructor(about, machines, style) {
    Object.assign(this, about, {machine: machines[about.machine], style});
    this.placing = columnsOf(about.placement).map(at => this.machine.columns[at]);
    this.coloredBy = this.machine.colored_by;
    this.coloring = null;
    this.positionMemo = new Memo();
    this.colorMemo = new Memo();
  }

  load() {
    return Promise.all([this.colorBy(this.coloredBy), ...this.placing.map(column => column.load())]);
  }

  async colorBy(at) {
    this.coloredBy = at;
    const column = this.machine.columns[at];
    await column.load();
    if (this.coloredBy === at) // Another may have been chosen meanwhile.
      this.coloring = new Coloring(column, this.machine.scales[at], this.style.missing);
  }

  positions(frame) {
    const inputs = [this.machine.ids[frame], ...this.placing.map(column => column.frames[frame])];
    return this.positionMemo.get(inputs, () => findPositions(this, frame));
  }

  colors(frame) {
    const {coloring} = this;
    return this.colorMemo.get([coloring, coloring.column.frames[frame]], () => coloring.classify(frame));
  }

  // The id of the entity that is nearest to a point, if it is within `reach` of it; or -1.
  entityAt(frame, point, reach) {
    const {x, y} = this.positions(frame), isCell = this.shape === "cell";
    let found = -1, least = isCell ? this.radius : Math.max(this.radius * 1.2, reach);
    for (let row = 0; row < x.length; row++) {
      const dx = Math.abs(x[row] - point.x), dy = Math.abs(y[row] - point.y);
      const distance = isCell ? Math.max(dx, dy) : Math.hypot(dx, dy);
      if (distance <= least) [found, least] = [this.machine.ids[frame][row], distance];
    }
    return found;
  }
}
