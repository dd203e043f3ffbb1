"""The switches: one for each group and, outside MFA, for each column in no group."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..charts.drawing import Drawing
from ..charts.panel import text
from ..tables.schema import Kind
from .page import Node, Page
from .state import State

_MOST = 40


@dataclass(frozen=True, eq=False)
class Toggle:
    name: Hashable
    position: int  # among the groups, or the columns
    size: int | None  # None for a column
    colour: str
    active: bool
    locked: bool


def toggles(
    drawing: Drawing, search: str = "", most: int | None = None
) -> tuple[list[Toggle], int]:
    """The first toggles whose name holds the search, and how many there are in all."""
    study, names = drawing.study, drawing.source.columns
    analysed = np.zeros(len(names), dtype=bool)
    analysed[study.table.variable] = True
    usable, words = analysed & ~study.schema.passive, search.casefold()
    groups = list(enumerate(study.schema.groups.items()))
    loose: Ints = np.flatnonzero(analysed & (study.schema.group_of < 0))
    total = len(groups) + len(loose)
    if words:
        groups = [group for group in groups if words in text(group[1][0]).casefold()]
        loose = loose[[words in text(name).casefold() for name in names[loose].tolist()]]

    found = []
    for number, (name, positions) in groups[:most]:
        active = name not in study.options.supplementary
        active = active if drawing.mfa else bool(study.active[positions].any())
        colour, locked = drawing.group_colour(number), not (drawing.mfa or usable[positions].any())
        found.append(Toggle(name, number, len(positions), colour, active, locked))
    for position in loose[: None if most is None else most - len(found)].tolist():
        look = drawing.variable_colour(position), bool(study.active[position]), not usable[position]
        found.append(Toggle(names[position], position, None, *look))
    return found, total


def shown_toggles(drawing: Drawing) -> list[Toggle]:
    """Those that a page shows when there is no search."""
    return toggles(drawing, "", _MOST)[0]


def switched(state: State, name: Hashable, on: bool) -> State:
    """Outside MFA, a group that comes on brings back its columns that were off one by one."""
    meant, group = {name}, state.options["groups"].get(name)
    if on and group and not state.analysis._rules.by_group:
        meant |= set(group.columns)
    others = tuple(one for one in state.options["supplementary"] if one not in meant)
    return state.refitted(supplementary=others if on else (*others, name))


def shows_influence(drawing: Drawing) -> bool:
    """By default, only while its refits would not be felt."""
    mfa, space = drawing.mfa, drawing.axes.space
    if mfa is None or (groups := len(mfa._balance.names)) < 2:
        return False
    if drawing.view.influence is not None:
        return drawing.view.influence
    side = min(space.n_rows, space.width)
    gappy = drawing.study.table.has_gaps
    rereads = space.exposure is not None or space.width > space.n_rows or gappy
    work = groups * (10 * side**3 + rereads * 50 * space.n_rows * space.width)
    return groups <= 12 and work < 2e8 and mfa._imputer is None and (mfa._in_memory or not gappy)


def _detail(toggle: Toggle, drawing: Drawing) -> str:
    size = "" if toggle.size is None else f"{toggle.size:,}"
    if drawing.mfa is None or not shows_influence(drawing):
        return size
    changes = drawing.mfa._influence[toggle.position, drawing.shown]
    # Always as wide, so that the switches stay under the pointer.
    figures = [
        f"{min(change, 0.99):.2f}"[1:] if change >= 0 else ".\u2012\u2012" for change in changes
    ]
    return f"{size} · Δ {' '.join(figures)}"


def toggle_bar(page: Page[State], state: State, drawing: Drawing, *more: Node | None) -> Node:
    search = state.ui.get("toggles", "")
    shown, total = toggles(drawing, search, _MOST)
    active_kinds = drawing.analysis._rules.active
    only = "numbers" if Kind.NUMERIC in active_kinds else "levels"
    only = "counts" if drawing.method == "CA" else only

    def switch(toggle: Toggle) -> Node:
        group = None if toggle.size is None else state.group_ids[toggle.name]

        def handle(state: State, on: bool) -> State:
            return switched(state, state.group_name(group) if group else toggle.name, on)

        return page.control(
            "switch",
            f"toggle:g{group}" if group else f"toggle:v{toggle.position}",
            text(toggle.name),
            toggle.active,
            handle,
            detail=_detail(toggle, drawing),
            colour=toggle.colour,
            refusal=f"{text(toggle.name)} stays supplementary: {drawing.method} analyses {only}."
            if toggle.locked
            else "",
            last=f"{text(toggle.name)} is the last active {'group' if toggle.size else 'column'}: "
            "an analysis needs one. Switch another on first."
            if len(shown) == total
            else "",
        )

    nodes = [switch(toggle) for toggle in shown]
    if total > _MOST and not page.offline:
        hint = f"search all {total:,}"
        nodes.append(
            page.control(
                "input",
                "toggles",
                "Find a switch",
                search,
                lambda s, v: s.browsing(toggles=v),
                hint=hint,
                bare=True,
                live=True,
            )
        )
    return page.box("switches", "bar", [*nodes, *more])
