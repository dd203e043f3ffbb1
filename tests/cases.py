"""Read a reference case, fit it, and lay our results out under the case's table names."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import factorwidgets as fw

OWN = Path(__file__).parent / "reference"
SHARED = Path(__file__).parents[2] / "shared" / "reference"
KINDS = {
    "scaled": {"kind": "numeric"},
    "centred": {"kind": "numeric", "scale": False},
    "qualitative": {"kind": "categorical"},
    "mixed": {"kind": "mixed"},
    "frequency": {"kind": "counts"},
}


def load(path):
    """The case, and its table."""
    case = json.loads(path.read_text(encoding="utf-8"))
    data = pd.read_csv(
        path.parents[1] / "data" / case["data"],
        dtype=dict.fromkeys([case["index_col"], *case["categorical"]], str),
        keep_default_na=False,
        na_values=case["na_values"],
    ).set_index(case["index_col"])
    if case.get("drop_incomplete_rows"):
        data = data.dropna()
    if case.get("drop_duplicate_rows"):
        data = data.drop_duplicates()
    return case, data[case.get("columns", data.columns)]


def fit(method, params, data, **options):
    options["n_components"] = params["n_components"]
    options.setdefault("missing", "mean")
    options["supplementary_rows"] = params.get("sup_rows", [])
    options["freq_weights"] = params.get("row_weights")
    keys = ["sup_columns", "sup_quantitative", "sup_qualitative"]
    options["supplementary"] = [name for key in keys for name in params.get(key, [])]
    if method == "MFA":
        groups = {g["name"]: fw.Group(g["columns"], **KINDS[g["type"]]) for g in params["groups"]}
        options["supplementary"] = [g["name"] for g in params["groups"] if g["supplementary"]]
        return fw.MFA(data, groups, **options)
    if method == "PCA":
        return fw.PCA(data, scale=params["scale"], **options)
    if method.startswith("MCA"):
        return fw.MCA(
            data,
            burt=params.get("table") == "burt",
            exclude=[tuple(name.split("=", 1)) for name in params.get("excluded_categories", [])],
            numeric=params.get("sup_quantitative", []),
            keep_empty_rows=True,
            **options,
        )
    return getattr(fw, method)(data, **options)


def expected_tables(case):
    return {
        name: pd.DataFrame(table["data"], table["index"], table["columns"], dtype=float)
        for name, table in case["expected"].items()
    }


def labelled(table):
    """Our table with the reference's labels: strings, ``variable=level`` and ``group:dim1``."""
    table = table.to_frame() if isinstance(table, pd.Series) else table

    def spell(index):
        joint = ":" if index.names == ["group", "axis"] else "="
        names = [joint.join(map(str, x)) if isinstance(x, tuple) else str(x) for x in index]
        return [name.replace("=(missing)", "=NA") for name in names]

    return table.set_axis(spell(table.index)).set_axis(spell(table.columns), axis=1)


def signs(ours, theirs):
    """For each axis, the sign that turns our coordinates into theirs."""
    ours = labelled(ours).loc[theirs.index, theirs.columns]
    return np.sign((ours * theirs).sum())


def our_table(analysis, name, expected):
    """Our counterpart of one expected table, before labels and signs are matched."""
    base, _, part = name.partition(":")
    if base.startswith("dimdesc_"):
        kind = {"quanti": "numeric", "quali": "categorical", "category": "categories"}[base[8:]]
        return getattr(analysis.describe(int(part[3:]), alpha=1), kind)
    if base == "statistics" and isinstance(analysis, fw.MCA):
        adjusted = analysis.adjusted_eigenvalues.iloc[0]
        total = 100 * adjusted["eigenvalue"] / adjusted["greenacre_percent"]
        return pd.Series({"greenacre_total_inertia": total}, name="value")
    if base == "statistics":
        test = analysis.chi2
        values = {"n": analysis.expected.sum().sum(), "chi2": test.statistic, "df": test.df}
        values |= {"p_value": test.p_value, "cramers_v": analysis.cramers_v}
        return pd.Series({**values, "total_inertia": analysis.total_inertia}, name="value")
    if base in ("eigenvalues", "cell_contrib", "adjusted_category_coord"):
        return getattr(analysis, base)
    match base:
        case "adjusted":
            return analysis.adjusted_eigenvalues.rename(columns={"eigenvalue": "adjusted_inertia"})
        case "inertia_ratio":
            return analysis.inertia_ratio.to_frame("ratio").T
        case "group_Lg" | "group_RV":
            return getattr(analysis, base[6:].lower())
        case "separate_eigenvalues":
            return analysis.separate[part].eigenvalues
        case "separate_row_coord":
            return analysis.separate[part].rows.coord
        case "partial_axes_coord" | "partial_axes_cor":
            return analysis.partial_axes.cor
        case "partial_axes_contrib":  # the reference has 0 where we have NaN
            return analysis.partial_axes.contrib.fillna(0)
        case "partial_axes_cor_between":
            scores = pd.concat({g: a.rows.coord for g, a in analysis.separate.items()}, axis=1)
            masses = analysis.rows.mass
            scores = scores.rename_axis(columns=["group", "axis"]) / np.sqrt(masses @ scores**2)
            return scores.T @ scores.mul(masses, axis=0)

    passive = base.startswith(("sup_", "excluded_"))
    element, aid = (base.split("_", 1)[1] if passive else base).split("_", 1)
    holder = {"row": "rows", "category": "categories", "group": "groups"}.get(element, "columns")
    holder = "variables" if element in ("quali", "variable") else holder
    results = getattr(analysis, holder)
    flags = labelled(results.supplementary)["supplementary"]
    assert (flags[expected.index] == passive).all(), "marked active or supplementary wrongly"
    match aid:
        case "partial_coord":
            return getattr(analysis, f"partial_{holder}")[part]
        case "partial_within_inertia":
            return results.partial_within_inertia[part]
        case "dist2":
            return (results.dist**2).rename("dist2")
        case _:
            return getattr(results, "coord" if aid == "eta2" else aid)


def compare(analysis, expected, rtol=1e-6, atol=1e-8):
    """Check every expected table, and return the names of those that differ, with how."""
    if "row_coord" in expected:
        axis_signs = signs(analysis.rows.coord, expected["row_coord"])
    else:
        axis_signs = signs(analysis.adjusted_category_coord, expected["adjusted_category_coord"])

    def own_signs(labels):
        """The signs of separate axes. Where the reference omits a group's, its partial axes say."""
        found = []
        for label in labels:
            group, axis = label.rsplit(":", 1)
            if f"separate_row_coord:{group}" in expected:
                theirs = expected[f"separate_row_coord:{group}"][[axis]]
                found.append(signs(analysis.separate[group].rows.coord, theirs)[axis])
            else:
                ours = analysis.partial_axes.cor.loc[(group, axis)] * axis_signs
                found.append(np.sign(ours @ expected["partial_axes_cor"].loc[label]))
        return np.array(found)

    failures = {}
    for name, theirs in expected.items():
        base, _, part = name.partition(":")
        ours = labelled(our_table(analysis, name, theirs))
        if base.startswith("dimdesc_") and analysis.solution.prepared.rows.row_totals is not None:
            theirs = theirs.drop(columns="p_value")  # R's ignore that the masses are unequal
        if base in ("eigenvalues", "adjusted") and len(ours) != len(theirs):
            failures[name] = f"{len(ours)} eigenvalues, not {len(theirs)}"
            continue
        ours = ours.loc[theirs.index, theirs.columns].astype(float)
        squared = "group_" in base or "variable_" in base
        if base == "separate_row_coord":
            ours *= signs(ours, theirs)
        elif base == "partial_axes_cor_between":
            ours *= np.outer(own_signs(ours.index), own_signs(ours.columns))
        elif base.endswith(("_coord", "_cor", "_vtest")) and not squared:
            ours *= axis_signs[ours.columns]
            if base.startswith("partial_axes"):
                ours = ours.mul(own_signs(ours.index), axis=0)
        elif base in ("dimdesc_quanti", "dimdesc_category"):
            ours.iloc[:, 0] *= axis_signs[part]
        if not np.allclose(ours, theirs, rtol=rtol, atol=atol, equal_nan=True):
            failures[name] = f"off by {np.nanmax(np.abs(ours - theirs).fillna(np.inf)):.3g}"
    return failures
