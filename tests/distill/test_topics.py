import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.distill.topics import suggest_topic


@pytest.mark.parametrize(
    ("statement", "paths", "topic"),
    [
        ("Use pnpm here, never npm.", (), "dependencies/pnpm"),
        ("The tests need Redis.", (), "testing/redis"),
        ("All API responses must include a request id.", (), "api/request-id"),
        ("Never edit files in src/generated/.", (), "build/src-generated"),
        ("Unlock git-crypt first.", (), "conventions/git-crypt"),
        ("Round half up.", ("src/billing/**",), "billing/round-half"),
        ("Überweisungen prüfen.", (), "conventions/uberweisungen-prufen"),
    ],
)
def test_a_topic_names_the_area_and_the_subject(statement, paths, topic):
    assert suggest_topic(statement, "invariant", paths) == topic


def test_a_rule_and_its_negation_share_a_topic():
    assert suggest_topic("Always squash.", "invariant") == suggest_topic(
        "Don't squash.", "invariant"
    )


def test_statements_without_latin_letters_get_topics_of_their_own():
    assert suggest_topic("不要提交密钥。", "fact") != suggest_topic("金额以分存储。", "fact")


@settings(derandomize=True, deadline=None)
@given(st.text(), st.lists(st.text(), max_size=2))
def test_any_text_gives_a_short_slug(statement, paths):
    topic = suggest_topic(statement, "fact", paths)
    assert re.fullmatch(r"[a-z0-9]{2,24}/[a-z0-9]([a-z0-9-]{0,46}[a-z0-9])?", topic)


def test_an_adopted_rule_is_not_named_after_its_files_title():
    statement = "Acme API guide > Testing: Use a fixed clock"
    assert suggest_topic(statement, "invariant") == "testing/clock"
