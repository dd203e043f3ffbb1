"""The group editor: create, rename and remove groups, set their kind, move columns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, get_args

from ..charts.panel import text
from ..errors import InputError, plural, quote
from ..options import Group, GroupKind
from ..tables.grouping import is_scaled
from .scene import Node, Nodes, SceneBuilder
from .state import State

_MOST_COLUMNS = 30
_MOST_GROUPS = 40
_NONE, _NEW = object(), object()
_new_ids = (f"new{number}" for number in count())  # never used twice, even after an undo


def group_editor(scene: SceneBuilder) -> Nodes:
    state, context = scene.state, scene.context
    groups, search = context.prepared.options.groups, state.ui.get("columns", "")
    names, group_of = context.source.columns.tolist(), context.prepared.schema.group_of
    words, weights = search.casefold(), context.prepared.options.weight_columns
    found = [
        j for j, name in enumerate(names) if words in text(name).casefold() and name not in weights
    ]
    targets: list[tuple[Any, str]] = [(state.group_ids[name], text(name)) for name in groups]
    targets += [(_NONE, "(no group)"), (_NEW, "(a new group)")]

    def mover(key: str, label: str, columns: Sequence[Hashable], now: Any) -> Node:
        return scene.select(key, label, targets, now, lambda state, to: moved(state, columns, to))

    homes = [group_id for group_id, _ in targets[:-1]]  # the last is for -1, which is no group
    shown = found[:_MOST_COLUMNS]
    listed = [mover(f"column:{j}", text(names[j]), [names[j]], homes[group_of[j]]) for j in shown]
    tools = [scene.search("columns", "search columns", hint="")]
    if search and found:
        every = [names[j] for j in found]
        tools.append(mover("move all", f"move all {len(found):,} to", every, None))
    if len(found) > _MOST_COLUMNS:
        tools.append(scene.text("more", f"the first {_MOST_COLUMNS} of {len(found):,}", "hint"))
    lines = [
        _group_line(scene, state.group_ids[name], name, group, context.balance is not None)
        for name, group in groups.items()
        if len(groups) <= _MOST_GROUPS or (search and words in text(name).casefold())
    ]
    members = scene.box("members", "grid", listed)
    return [*lines[:_MOST_GROUPS], scene.box("tools", "bar", tools), members]


def _group_line(
    scene: SceneBuilder, group_id: str, name: Hashable, group: Group, weighed: bool
) -> Node:
    def changed(field: str, state: State, value: Any) -> State:
        groups, name = state.options["groups"], state.group_name(group_id)
        return _with_groups(state, groups | {name: replace(groups[name], **{field: value})})

    def rename(state: State, new: str) -> State:
        return renamed(state, state.group_name(group_id), new.strip())

    def remove(state: State) -> State:
        if group_id not in state.group_ids.values():  # a second click
            return state
        return moved(state, state.options["groups"][state.group_name(group_id)].columns, _NONE)

    label = text(name)
    about = f"Name of {label}"
    nodes = [scene.control("input", f"name:{group_id}", about, label, rename, hint="", bare=True)]
    if weighed:
        kinds = [(None, "from the types"), *((kind, kind) for kind in get_args(GroupKind))]
        kind, scale = partial(changed, "kind"), partial(changed, "scale")
        nodes.append(scene.select(f"kind:{group_id}", "kind", kinds, group.kind, kind))
        scaled = is_scaled(group, scene.state.options)
        nodes.append(scene.control("check", f"scale:{group_id}", "scale", scaled, scale))
    nodes.append(scene.button(f"remove:{group_id}", "Remove", remove, title=f"Remove {label}"))
    nodes.append(scene.text("size", plural(len(group.columns), "column"), "hint"))
    return scene.box(f"group:{group_id}", "bar", nodes)


def moved(state: State, columns: Sequence[Hashable], target: Any) -> State:
    """Move columns to the group with that id, a new one or none. A group left empty goes."""
    groups, leaving = state.options["groups"], set(columns)
    if target is _NEW:
        taken = {*groups, *state.analysis.solution.source.columns}
        target = next(name for k in range(1, len(taken) + 2) if (name := f"group {k}") not in taken)
    elif target is not _NONE:
        target = state.group_name(target)
    edited = {
        name: replace(group, columns=[column for column in group.columns if column not in leaving])
        for name, group in groups.items()
    }
    if target is not _NONE:
        group = edited.get(target, Group(()))
        edited[target] = replace(group, columns=[*group.columns, *columns])
    return _with_groups(state, {name: group for name, group in edited.items() if group.columns})


def renamed(state: State, old: Hashable, new: str) -> State:
    groups = state.options["groups"]
    if new == text(old):
        return state
    if not new or new in groups:
        raise InputError(f"A group needs a name of its own, and {quote(new)} is not one.")

    def relabelled(by_name: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
        return {new if name == old else name: value for name, value in by_name.items()}

    supplementary = tuple(new if name == old else name for name in state.options["supplementary"])
    state = state.refitted(groups=relabelled(groups), supplementary=supplementary)
    state = replace(state, group_ids=relabelled(state.group_ids))
    return state.viewed(colours=relabelled(state.view.colours))


def _with_groups(state: State, groups: dict[Hashable, Group]) -> State:
    """Drop the options that named a group which is gone, or a level that is no longer analysed."""
    gone = state.options["groups"].keys() - groups.keys()
    options: dict[str, Any] = {"groups": groups}
    options["supplementary"] = tuple(n for n in state.options["supplementary"] if n not in gone)
    if state.analysis.solution.prepared.rules.by_group and state.options.get("exclude"):
        analysed = {column for group in groups.values() for column in group.columns}
        found = state.analysis.solution.prepared.excluded_levels
        held = [
            one for one in state.options["exclude"] if any(n in analysed for n, _ in found[one])
        ]
        options["exclude"] = tuple(held)
    ids = {name: state.group_ids.get(name) or next(_new_ids) for name in groups}
    edited = replace(state.refitted(**options), group_ids=ids)
    return edited.viewed(highlight=None, colours=_colours(state, groups))


def _colours(state: State, groups: dict[Hashable, Group]) -> dict[Hashable, int]:
    """Each group keeps its colour, and a new one takes the first that is free."""
    chosen = state.view.colours
    before = {name: chosen.get(name, at) for at, name in enumerate(state.options["groups"])}
    kept = {name: before[name] for name in groups if name in before}
    free = (at for at in range(2 * len(groups)) if at not in kept.values())
    colours = {name: kept[name] if name in kept else next(free) for name in groups}
    return {name: colour for at, (name, colour) in enumerate(colours.items()) if colour != at}
