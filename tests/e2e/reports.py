"""Makes a report in this process, which spares each test the import of matplotlib, and reads it."""

import base64
import sys
from html.parser import HTMLParser
from unittest.mock import patch
from xml.etree import ElementTree

from orrery.report.command import main
from orrery.report.design import Design
from orrery.report.measures import series_measures
from orrery.report.point_choice import choose_points
from orrery.report.series import SeriesPlotter


class Page(HTMLParser):
    """`figures` has the texts in each figure, by its name."""

    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.figures = "", [], {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        if tag == "img":
            svg = ElementTree.fromstring(base64.b64decode(attributes["src"].split(",")[1]))
            self.figures[attributes["alt"]] = [
                node.text for node in svg.iter("{http://www.w3.org/2000/svg}text")]

    def handle_data(self, data):
        self.text += data


def report(*arguments, status=0):
    """The page, if the command succeeds. The first argument must then be a folder."""
    with patch.object(sys, "argv", ["orrery-report", *map(str, arguments)]):
        assert main() == status
    return None if status else Page(arguments[0] / "report.html")


def series_chart(experiment, name):
    design = Design.of(experiment)
    (measure,) = (each for each in series_measures(experiment) if each.name == name)
    chart, _ = SeriesPlotter(experiment, design, choose_points(design)).chart(measure)
    return chart


def series_panels(experiment, name):
    """The traces in each panel of a series' figure."""
    return list(series_chart(experiment, name).panels.values())
