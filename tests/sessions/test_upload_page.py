import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

PAGE = "/p/shop/sessions/upload/"


def summary_only(name):
    record = {"type": "summary", "summary": "A cart", "leafUuid": "1"}
    return SimpleUploadedFile(name, json.dumps(record).encode())


def test_a_file_with_no_conversation_is_named_in_a_warning(signed_in, developer):
    files = {"transcripts": summary_only("hollow.jsonl")}
    page = signed_in(developer).post(PAGE, files, follow=True)
    [message] = page.context["messages"]
    assert message.level_tag == "warning"
    assert "hollow.jsonl holds no conversation" in page.text


@pytest.mark.parametrize(("count", "words"), [(101, "the limit is 100"), (1001, "too many files")])
def test_too_many_files_are_refused_with_the_limit(signed_in, developer, count, words):
    files = [summary_only(f"{number}.jsonl") for number in range(count)]
    assert words in signed_in(developer).post(PAGE, {"transcripts": files}).text
