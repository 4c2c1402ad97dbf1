import pytest

from memory_app.judging.vagueness import is_vague


@pytest.mark.parametrize(
    "statement",
    [
        "Write clean code.",
        "Follow best practices",
        "Be careful!",
        "Make sure the code is readable and maintainable.",
        "Handle errors properly",
        "Use good judgement",
        "Keep it simple",
        "Don't introduce bugs",
        "Write high-quality, well-tested code",
    ],
)
def test_advice_that_names_nothing_is_vague(statement):
    assert is_vague(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "",
        "Use pnpm.",
        "Write tests",
        "Run `clean` first",
        "Be careful with the billing cron job",
        "Handle errors properly by returning a Result",
        "Keep complexity under 10",
        "使用相对路径",
    ],
)
def test_anything_particular_is_not(statement):
    assert not is_vague(statement)
