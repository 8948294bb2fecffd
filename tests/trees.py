"""Random operator trees for the property tests."""

from hypothesis import strategies as st

from mathcite.formulas.tree import PI, TWO, Node, build, function

leaves = st.sampled_from(
    [*(Node("variable", name) for name in "xxyz"), *(Node("number", n) for n in ("1", "2", "3", "7", "0.5")), PI]
)


def _larger(smaller):
    return st.one_of(
        st.builds(
            lambda kind, a, b: build(kind, a, b),
            st.sampled_from(["add", "add", "multiply", "multiply", "divide"]),
            smaller,
            smaller,
        ),
        st.builds(lambda a, b: build("add", a, build("negate", b)), smaller, smaller),
        st.builds(lambda a, n: build("power", a, Node("number", n)), smaller, st.sampled_from("23")),
        st.builds(lambda a: build("root", a, TWO), smaller),
        st.builds(function, st.sampled_from(["sin", "cos", "abs", "ln", "arctan"]), smaller),
    )


expressions = st.recursive(leaves, _larger, max_leaves=7)
