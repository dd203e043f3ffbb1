"""Our results against R's: the cases in tests/reference, and the shared ones if they are there."""

import pytest

import factorwidgets as fw

from . import cases

needs_shared = pytest.mark.skipif(
    not cases.SHARED.is_dir(), reason="the shared reference cases (../shared/reference) are absent"
)


def paths(*prefixes):
    found = [
        pytest.param(path, id=f"{origin}-{path.stem}")
        for origin, folder in (("own", cases.OWN), ("shared", cases.SHARED))
        for prefix in prefixes
        for path in sorted(folder.glob(f"cases/{prefix}_*.json"))
    ]
    if not cases.SHARED.is_dir():
        found.append(pytest.param(None, id="shared", marks=needs_shared))
    return found


@pytest.mark.parametrize("path", paths("mfa", "pca", "ca", "mca", "famd"))
def test_analysis(path):
    case, data = cases.load(path)
    analysis = cases.fit(case["method"], case["params"], data)
    assert cases.compare(analysis, cases.expected_tables(case)) == {}


def test_the_comparison_notices_one_wrong_sign():
    case, data = cases.load(cases.OWN / "cases" / "mfa_states.json")
    expected = cases.expected_tables(case)
    expected["quanti_coord"].iloc[0, 0] *= -1
    analysis = cases.fit(case["method"], case["params"], data)
    assert list(cases.compare(analysis, expected)) == ["quanti_coord"]


@needs_shared
def test_published_jury_figures():
    case, data = cases.load(cases.SHARED / "cases" / "mfa_wine_jury.json")
    mfa = cases.fit("MFA", case["params"], data)
    assert mfa.groups.coord.loc["grape_variety"].round(3).tolist()[:2] == [0.416, 0.408]
    tests = [mfa.describe(axis).categorical.loc["Grade.variety", "p_value"] for axis in (1, 2)]
    assert [round(p, 3) for p in tests] == [0.044, 0.047]


@needs_shared
def test_published_stroke_figures():
    _, data = cases.load(cases.SHARED / "cases" / "mca_stroke.json")
    assert data.shape == (4909, 8)
    assert fw.MCA(data).eigenvalues["percent"].round(2).tolist()[:2] == [15.02, 9.01]
