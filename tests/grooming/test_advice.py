import pytest

from review.grooming.advice import advice_for
from review.grooming.models import Finding


def test_each_kind_of_finding_is_explained_in_its_own_words(write):
    note = write("Use pnpm to install packages.")
    reasons = {advice_for(Finding(kind=kind, note=note)).why for kind in Finding.Kind}
    assert len(reasons) == len(Finding.Kind)


def test_a_finding_without_advice_is_not_shown_as_another_kind(rivals):
    note, other = rivals
    with pytest.raises(ValueError, match="new"):
        advice_for(Finding(kind="new", note=note))
    with pytest.raises(KeyError):
        advice_for(Finding(kind=Finding.Kind.VAGUE, note=note, other=other))
