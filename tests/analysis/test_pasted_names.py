"""Names with brackets, stars and pluses, pasted wherever an expression is taken."""

import pytest

NAMES = [
    "solve",
    "resolve",
    "Grid::operator()",
    "Grid::operator[]",
    "Vec::operator+",
    "Vec::operator++",
    "Vec::operator*",
    "Set::operator|",
    "Set::operator||",
    "operator new[]",
    "step::{lambda#1}::run",
    "[unknown]",
    "[nestprof]",
    "[import]",
    "[core]",
    "pack<char*>",
    "call<void (*)(int)>::run",
    "u+v (halo)",
]


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "p").write_text("".join(f"main;{name} 1\n" for name in NAMES))
    return "p"


def holding(text):
    return {name for name in NAMES if text in name}


@pytest.mark.parametrize("name", [name for name in NAMES if name != "Vec::operator*"])
def test_a_name_matches_alone_and_as_an_alternative(nestprof, profile, name):
    assert set(nestprof.rows(profile, "--match", name)) == holding(name)
    assert set(nestprof.rows(profile, "--match", f"^solve$|{name}")) == holding(name) | {"solve"}
    assert set(nestprof.rows(profile, "--match", f"^{name}$")) == {name}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("operator()|^solve", {"Grid::operator()", "solve"}),
        ("^(solve|Grid::operator[])$", {"solve", "Grid::operator[]"}),
        ("^G.*operator()$", {"Grid::operator()"}),
        (r"operator\(\)|operator\+$", {"Grid::operator()", "Vec::operator+"}),
        ("^Vec::operator*$", {"Vec::operator*"}),
        ("Vec::operator*", holding("Vec::")),
        ("operator|^solve", holding("operator") | {"solve"}),
        ("^(x|re|y)solve()", {"resolve"}),
        ("[0-9]", {"step::{lambda#1}::run"}),
        ("[]#]", holding("]") | holding("#")),
        ("^[a-z]{5}$|l{2}", {"solve"} | holding("ll")),
        ("[S|w]et", holding("Set")),
        ("^[sdcz]", {"solve", "step::{lambda#1}::run", "call<void (*)(int)>::run"}),
        ("^[aeiou]", {"operator new[]", "u+v (halo)"}),
    ],
)
def test_expressions_keep_their_meaning(nestprof, profile, expression, expected):
    assert set(nestprof.rows(profile, "--match", expression)) == expected


def test_every_option_takes_them(nestprof, profile):
    pasted, both = "^solve|operator()", {"solve", "Grid::operator()"}
    assert set(nestprof.rows(profile, "--where", f"name ~ '{pasted}'")) == both
    assert nestprof.json("top", profile, "--under", pasted)["total"] == 2
    assert nestprof.json("top", profile, "--exclude", "[unknown]")["total"] == len(NAMES) - 1
    rows = nestprof.json("callers", profile, pasted)["rows"]
    assert {row["name"] for row in rows if row["relation"] == "match"} == both


@pytest.mark.parametrize("expression", ["(solve", "*solve", "[a-z", "a{2,1}"])
def test_a_mistaken_expression_is_still_an_error(nestprof, profile, expression):
    done = nestprof("top", profile, "--match", expression)
    assert done.returncode == 2 and "not a valid regular expression" in done.stderr
