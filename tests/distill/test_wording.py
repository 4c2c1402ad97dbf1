import pytest

from memory_app.distill.wording import Wording, applies_when, reword


@pytest.mark.parametrize(
    ("said", "statement"),
    [
        ("wtf, stop using fucking console.log!!", "Don't use console.log."),
        (
            "i told u alwyas run teh linter befor pushing pls",
            "Always run the linter before pushing.",
        ),
        ("no, we use yarn", "We use yarn."),
        ("no i/o in constructors", "No i/o in constructors."),
        ("no use of eval", "No use of eval."),
        ("no always-on workers", "No always-on workers."),
        ("no inline styles", "No inline styles."),
        ("ok lets not vendor the fonts", "Don't vendor the fonts."),
        ("i dont want default exports 🙏", "We don't want default exports."),
        ("we shouldn't log tokens", "Don't log tokens."),
        ("we should not be logging tokens", "We should not be logging tokens."),
        ("you have to run buf after editing a proto", "Run buf after editing a proto."),
        ("remember not to commit notebooks", "Don't commit notebooks."),
        ("in workers, we should use the pool", "In workers, use the pool."),
        ("make sure to squash fixups", "Squash fixups."),
        ("ids are NEVER reused", "Ids are never reused."),
        ("columns are NOT NULL", "Columns are NOT NULL."),
        ("pnpm is the package manager", "pnpm is the package manager."),
        ("iOS builds need a Mac", "iOS builds need a Mac."),
        ("name the flag `please dont i`", "Name the flag `please dont i`."),
        ("now.sh hosts the docs", "now.sh hosts the docs."),
        ("the flag lets you skip hooks", "The flag lets you skip hooks."),
    ],
)
def test_filler_goes_and_meaning_stays(said, statement):
    assert reword(said) == Wording(statement)


def test_the_reason_is_set_apart():
    assert reword("we use uv becuase pip is slow") == Wording("We use uv.", "pip is slow.")


def test_a_pronoun_takes_the_one_thing_named_before():
    assert reword("never use it", "I could add `lodash`.") == Wording("Never use `lodash`.")


@pytest.mark.parametrize(
    ("said", "before"),
    [
        ("never use it", "Either `lodash` or `ramda` would do."),
        ("no it needs a dark background", "I ran `shop demo`. The screenshot is attached."),
        ("let's switch to that", "We could drop `lodash` and write our own."),
        ("always go with option 2", ""),
        ("isn't the limit ten?", ""),
        ("the retries belong here", ""),
        ("never log in that format", ""),
        ("keep the short one everywhere", ""),
        ("we need a faster importer", ""),
        ("always ask me first", ""),
        ("we already cache the prices", ""),
    ],
)
def test_a_statement_that_leans_on_its_conversation_is_marked(said, before):
    assert not reword(said, before).stands_alone


@pytest.mark.parametrize(
    ("statement", "phrases"),
    [
        ("When you add a locale, list it in i18n.json.", ("add a locale",)),
        ("Bump the version before tagging.", ("before tagging",)),
        ("Use pnpm, never npm.", ("installing or adding dependencies",)),
        ("Dana owns billing.", ()),
    ],
)
def test_phrases_say_when_a_statement_applies(statement, phrases):
    assert applies_when(statement) == phrases
