"""Saves a run's pictures, as PNG files or as one GIF."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from ..files import write_whole
from .pictures import Pictures
from .recording import evenly_spaced

GIF_MARK = "Made by Orrery's viewer"
GIF_SECONDS = 12  # for the whole run, as far as the bounds below allow
SLOWEST_GIF, FASTEST_GIF, GIF_END = 250, 40, 1500  # milliseconds a frame


class Palette:
    """One set of colours for a whole GIF, so that nothing flickers. Pillow's own mapping to a given
    palette is too coarse: it would tint the white."""

    def __init__(self, samples: list[Image.Image]) -> None:
        chosen = Image.fromarray(np.vstack(samples)).quantize().getpalette()
        self.colors = np.array(chosen, np.int32).reshape(-1, 3)
        self.nearest = np.full(1 << 24, -1, np.int16)  # by RGB, once that has been met

    def apply(self, picture: Image.Image) -> Image.Image:
        pixels = np.asarray(picture.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
        new = np.unique(pixels[self.nearest[pixels] < 0])
        channels = new.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
        self.nearest[new] = KDTree(self.colors).query(channels)[1]
        mapped = Image.fromarray(self.nearest[pixels].astype(np.uint8))
        mapped.putpalette(self.colors.ravel().tolist())
        return mapped


def save_pngs(pictures: Pictures, folder: Path) -> None:
    """Frames that an earlier call left are removed, or they would end up in a film of these."""
    folder.mkdir(parents=True, exist_ok=True)
    written = set()
    for frame, picture in enumerate(pictures):
        written.add(path := folder / f"frame-{frame:04}.png")
        picture.save(path, compress_level=3)
    for path in set(folder.glob("frame-[0-9][0-9][0-9][0-9].png")) - written:
        path.unlink()


def save_gif(pictures: Pictures, path: Path) -> None:
    count = len(pictures.scene.moments)
    delay = int(np.clip(round(1000 * GIF_SECONDS / count, -1), FASTEST_GIF, SLOWEST_GIF))
    palette = Palette([pictures.picture(frame) for frame in evenly_spaced(count - 1, 4)])
    first, *rest = map(palette.apply, pictures)
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, loop=0, optimize=False,
               comment=GIF_MARK, duration=[*[delay] * len(rest), GIF_END] if rest else GIF_END)
    write_whole(path, content.getvalue())
