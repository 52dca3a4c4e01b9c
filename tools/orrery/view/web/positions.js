// Where a layer's entities lie on their panel. panels.py describes the placements.

const SCATTER = [0.7548776662466927, 0.5698402909980532];

function cellCentre(grid, cell) {
  const rows = Math.floor(cell / grid.width), x = cell % grid.width;
  const piece = Math.floor(rows / grid.height) + Math.floor(x / grid.span);
  return [piece % grid.across * (grid.span + grid.gap) + x % grid.span + 0.5,
          Math.floor(piece / grid.across) * (grid.height + grid.gap) + grid.height - rows % grid.height - 0.5];
}

function placeOnGrid(grid, machine, frame, {x, y}) {
  const cells = grid.reference === null ? machine.ids[frame] : machine.columns[grid.reference].values(frame);
  for (let row = 0; row < x.length; row++) {
    const centre = cells[row] < 0 ? [NaN, NaN] : cellCentre(grid, cells[row]);
    x[row] = centre[0];
    y[row] = centre[1];
  }
}

function placeAtCoordinates({columns, axes, origin}, machine, frame, {x, y}) {
  x.fill(origin[0]);
  y.fill(origin[1]);
  columns.forEach((at, axis) => {
    const values = machine.columns[at].values(frame), [across, down] = axes[axis];
    for (let row = 0; row < x.length; row++) {
      x[row] += values[row] * across;
      y[row] += values[row] * down;
    }
  });
}

// The numbers of the columns that a placement reads.
export function columnsOf(placement) {
  return placement.columns || (placement.reference === null ? [] : [placement.reference]);
}

export function findPositions({placement, jitter, machine}, frame) {
  const ids = machine.ids[frame];
  const places = {x: new Float64Array(ids.length), y: new Float64Array(ids.length)};
  (placement.columns ? placeAtCoordinates : placeOnGrid)(placement, machine, frame, places);
  [places.x, places.y].forEach((along, axis) => {
    for (let row = 0; jitter[axis] && row < ids.length; row++)
      along[row] += ((ids[row] * SCATTER[axis] + 0.5) % 1 - 0.5) * jitter[axis];
  });
  return places;
}
