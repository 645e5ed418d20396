"""A matplotlib Figure that a notebook can show without pyplot, sharp and with alt text."""

import base64
import html
import io
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 90  # as displayed. The image is rendered at twice this, for high-density screens


class CellFigure(Figure):
    """On opaque white, so that it reads the same under a dark theme."""

    def __init__(self, width: float, height: float, alt: str = "") -> None:
        super().__init__((width, height), dpi=2 * DPI, facecolor="white")
        self.set_layout_engine("none")
        self.agg = FigureCanvasAgg(self)
        self.alt = alt

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        self.agg.draw()
        pixels, file = self.agg.buffer_rgba(), io.BytesIO()
        image = Image.frombytes("RGB", pixels.shape[1::-1], pixels, "raw", "RGBX")
        # A palette makes the file a third of the size.
        image.quantize(256, Image.Quantize.FASTOCTREE).save(file, "png")
        png, width = base64.b64encode(file.getvalue()).decode(), round(self.get_figwidth() * DPI)
        # JupyterLab ignores the alt text of image/png, so it gets HTML as well.
        tag = (
            f'<img alt="{html.escape(self.alt)}" width="{width}" src="data:image/png;base64,{png}">'
        )
        data = {"text/html": tag, "image/png": png, "text/plain": f"<{self.alt}>"}
        return data, {"image/png": {"alt": self.alt, "width": width}}
