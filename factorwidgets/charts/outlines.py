"""Ellipses and hulls around each class of rows."""

import numpy as np

from ..arrays import Floats, Ints
from . import palette
from .cloud import Cloud
from .panel import Colours, Marks
from .points import ellipse, path


def outlines(cloud: Cloud, colours: Colours, caption: list[str]) -> list[Marks]:
    """One outline for each colour of rows, over the active rows."""
    drawing = cloud.drawing
    kind, level, roles = drawing.view.ellipses, drawing.view.level, drawing.study.rows
    if kind is None or drawing.flat:
        return []
    everyone = np.zeros(len(cloud.x), dtype=np.uint8)
    classes = drawing.classes or palette.Classes("", everyone, ["rows"], [palette.NEUTRAL])
    found = []
    for code, (label, colour) in enumerate(zip(classes.labels, classes.colours, strict=True)):
        rows = (classes.codes == code) & roles.active
        if rows.sum() < 3:
            continue
        places = np.column_stack([cloud.x[rows], cloud.y[rows]])
        if kind == "hull":
            vertices = _hull(places)
        elif (n := roles.sample_size(rows)) >= 3:
            vertices = _ellipse(places, roles.masses[rows], n, level, kind == "confidence")
        else:
            continue
        found.append(path(f"outline {code}", vertices, colours.key(label, colour, listed=False)))
    names = {
        "confidence": f"{100 * level:g}% confidence ellipses of the means",
        "concentration": f"{100 * level:g}% concentration ellipses",
        "hull": "convex hulls",
    }
    caption.append(names[kind])
    return found


def _ellipse(places: Floats, masses: Floats, n: float, level: float, of_mean: bool) -> Floats:
    """Hotelling's region for the mean, or the normal region that holds that share of the rows."""
    centre = np.average(places, axis=0, weights=masses)
    covariance = np.cov(places.T, aweights=masses, bias=True)
    radius = (1 - level) ** (-2 / (n - 2)) - 1 if of_mean else -2 * np.log(1 - level)
    return ellipse(centre, radius * covariance)


def _hull(places: Floats) -> Floats:
    from scipy.spatial import ConvexHull, QhullError

    try:
        corners: Ints = ConvexHull(places).vertices
    except QhullError:  # the points lie on a line
        corners = np.lexsort(places.T)[[0, -1]]
    return places[[*corners, corners[0]]]
