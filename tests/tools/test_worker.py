import pytest

from mathcite.tools import worker


@pytest.mark.parametrize(
    ("function", "arguments"),
    [("time:sleep", [60]), ("math:factorial", [10**9]), ("builtins:bytearray", [8 * 2**30]), ("os:abort", [])],
    ids=["waits", "never returns to Python", "takes too much memory", "crashes"],
)
def test_the_next_call_works_after_one_that(function, arguments):
    with pytest.raises(TimeoutError):
        worker.run(function, *arguments, seconds=0.5)
    assert worker.run("math:gcd", 12, 18, seconds=5) == 6


def test_printing_does_not_disturb_the_reply():
    assert worker.run("builtins:print", "noise", seconds=5) is None


def test_an_unforeseen_error_is_named():
    with pytest.raises(worker.Failure, match="ValueError"):
        worker.run("math:sqrt", -1, seconds=5)
