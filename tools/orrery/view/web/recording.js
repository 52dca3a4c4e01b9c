// The run's machines and networks. A column is unpacked when it is first needed.

import {unpackCodes, unpackIds, valuesOf} from "orrery/unpack.js";

class Column {
  constructor(about, packed, ids) {
    Object.assign(this, about, {packed, ids, frames: null, loading: null});
  }

  load() {
    this.loading = this.loading || unpackCodes(this.packed, this.ids).then(frames => {
      this.frames = frames;
    });
    return this.loading;
  }

  values(frame) {
    return valuesOf(this.packed, this.frames[frame]);
  }

  value(frame, row) {
    return valuesOf(this.packed, this.frames[frame].subarray(row, row + 1))[0];
  }
}

export class Machine {
  static async load(about, packed) {
    const ids = await unpackIds(packed.ids);
    const columns = about.columns.map((column, at) => new Column(column, packed.columns[at], ids));
    return Object.assign(new Machine(), about, {ids, columns});
  }

  // The columns of the model, and not the positions that the viewer added after them.
  get fields() {
    return this.columns.slice(0, this.scales.length);
  }

  // The row of the first entity whose id is at least this.
  rowFrom(frame, id) {
    const ids = this.ids[frame];
    if (ids[id] === id) return id;
    let low = 0, high = ids.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The row of an entity, or -1 if that frame does not have it.
  rowOf(frame, id) {
    const row = this.rowFrom(frame, id);
    return this.ids[frame][row] === id ? row : -1;
  }

  nameOf(id) {
    return `${this.name} ${id}${id < this.keys.length ? ` (${this.keys[id]})` : ""}`;
  }
}

// `links` has the numbers of each frame's links, which index `sources` and `targets`.
export async function loadNetwork(about, packed, machines) {
  const [sources, targets] = (await unpackCodes(packed.ends)).map(codes => valuesOf(packed.ends, codes));
  return {...about, source: machines[about.source], target: machines[about.target],
          links: await unpackIds(packed.ids), sources, targets};
}
