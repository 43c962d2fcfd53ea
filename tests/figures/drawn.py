"""Reading back what a figure shows."""

from itertools import combinations
from xml.etree import ElementTree

from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from smhd_core.figures.plot import render, styled

SVG = "{http://www.w3.org/2000/svg}"


def texts(plot):
    """All the text that is drawn: that of the figure itself, and then each panel's."""
    figure = plot.figure
    found = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in figure.axes:
        found += [axes.title, *axes.texts, *getattr(axes.get_legend(), "texts", [])]
        for axis in filter(Axis.get_visible, (axes.xaxis, axes.yaxis)):
            found += [axis.label, *axis.get_ticklabels()]
    return [text for text in found if text.get_text()]


def words(plot):
    return [text.get_text().replace("\n", " ") for text in texts(plot)]


def svg_words(plot):
    return [text.text for text in ElementTree.fromstring(render(plot, "svg")).iter(f"{SVG}text")]


def marks(axes, **wanted):
    """The points of the panel's markers that have the wanted properties."""
    return [
        tuple(point)
        for line in axes.lines
        if line.get_linestyle() == "None"
        and all(getattr(line, f"get_{name}")() == value for name, value in wanted.items())
        for point in line.get_xydata()
    ]


@styled()
def collisions(plot):
    """Text that leaves the figure, or that runs into other text."""
    figure = plot.figure
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()  # moves labels and legends to their places
    boxes = [(t.get_text(), Text.get_window_extent(t, renderer).padded(-0.5)) for t in texts(plot)]
    clipped = [
        text
        for text, box in boxes
        if not (figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max))
    ]
    return clipped + [
        (a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)
    ]
