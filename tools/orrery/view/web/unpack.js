// Undoes packing.py, which describes the bytes.

const ARRAYS = {1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array};
const SPECIALS = [NaN, -Infinity, Infinity];

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// For each of the rising `ids`, its row among those `before`, or -1.
function earlierRows(before, ids) {
  const rows = new Int32Array(ids.length);
  for (let row = 0, at = 0; row < ids.length; row++) {
    while (at < before.length && before[at] < ids[row]) at++;
    rows[row] = before[at] === ids[row] ? at : -1;
  }
  return rows;
}

// `before` holds the last frame's bytes, if any were taken away. Without `rows`, none has moved.
function joinPlanes(planes, width, before, rows) {
  const count = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0, from = 0; plane < width; plane++) {
    for (let row = 0; row < count; row++) {
      const earlier = !before ? -1 : rows ? rows[row] : row;
      bytes[row * width + plane] = planes[from++] + (earlier < 0 ? 0 : before[earlier * width + plane]);
    }
  }
  return bytes;
}

// Gives each frame's codes. A frame that repeats the one before is the same object.
export async function unpackCodes(packed, ids = null) {
  const planes = await inflate(packed.bytes);
  let start = 0, bytes = null, codes = null;
  return packed.lengths.map((length, frame) => {
    if (length === null) return codes;
    const own = planes.subarray(start, start += length * packed.width);
    const hasMoved = ids && frame > 0 && ids[frame] !== ids[frame - 1];
    bytes = joinPlanes(own, packed.width, ids && bytes,
                       hasMoved ? earlierRows(ids[frame - 1], ids[frame]) : null);
    codes = new ARRAYS[packed.width](bytes.buffer);
    return codes;
  });
}

export function valuesOf(packed, codes) {
  if (packed.width === 8) return codes;
  const values = new Float64Array(codes.length), {low, step} = packed;
  const first = packed.rounded ? SPECIALS.length : 0;
  for (let row = 0; row < codes.length; row++)
    values[row] = codes[row] < first ? SPECIALS[codes[row]] : low + (codes[row] - first) * step;
  return values;
}

export async function unpackIds(packed) {
  let ids = null;
  return (await unpackCodes(packed)).map((gaps, frame) => {
    if (packed.lengths[frame] === null) return ids;
    ids = valuesOf(packed, gaps);
    for (let row = 0, id = -1; row < ids.length; row++) ids[row] = id += ids[row];
    return ids;
  });
}
