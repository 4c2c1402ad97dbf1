import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.text.terms import terms


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("session store", "SessionStore"),
        ("sessionStore", "session_store"),
        ("http server", "HTTPServer"),
        ("typescript", "TypeScript"),
        ("url", "URLs"),
        ("DRY_RUN", "--dry-run"),
        ("views.py", "src\\api\\views.py"),
        ("migrating", "migrations"),
        ("cafe", "Café"),
        ("Café", "Cafe\u0301"),
        ("Ueberweisung", "Überweisung"),
        ("Uberweisung", "Überweisung"),
        ("Strasse", "Straße"),
        ("1.6.2026", "2026-06-01"),
        ("2026-06-01", "on 01.06.2026."),
        ("June 1st, 2026", "2026-06-01T09:00:00Z"),
        ("1 Jun 2026", "2026年6月1日"),
        ("2026-06-01", "6/1/2026"),
        ("2026-06-01", "1/6/2026"),
        ("2026-12-25", "12/25/2026"),
        ("10,000", "10000"),
        ("10.000", "10_000"),
        ("1250000", "1\u202f250\u202f000"),
        ("1,250.50", "1250.50"),
        ("1,234,567", "1234567"),
        ("403", "401,403"),
        ("3.11", "v3.11"),
        ("迁移", "数据库迁移必须可逆"),
        ("锁", "先加锁再写"),
        ("redis", "测试需要Redis服务"),
        ("ﾃﾞｰﾀ", "テストデータを削除する"),
    ],
)
def test_spellings_meet(typed, written):
    assert terms(typed)
    assert set(terms(typed)) <= set(terms(written))


@pytest.mark.parametrize(
    ("a", "b"),
    [("1.6.2026", "2026-01-06"), ("3.11", "3.1"), ("C++", "C#"), ("poet", "pot"), ("パス", "バス")],
)
def test_different_things_stay_apart(a, b):
    assert not set(terms(a)) & set(terms(b))


def test_an_address_is_no_large_number():
    assert terms("192.168.100.200") == ["192.168.100.200"]


def test_stop_words_are_left_out():
    assert terms("Don't do that to the cache") == ["cach"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gives_only_non_empty_terms(text):
    assert all(terms(text))
