from memory_app.distill.llm.selection import selected
from memory_app.transcripts.events import ASK_USER, Event


def shell(name, command, ok=True, text="output"):
    return Event(name, "tool", text, tool="shell", command=command, ok=ok)


def names(*events):
    return [event.id for event in selected(events)]


def test_people_are_sent_whole_with_the_message_that_closed_each_turn():
    request = Event("request", "human", "word " * 5000)
    sent = selected(
        [
            request,
            Event("thinking", "assistant", "Let me look."),
            shell("reading", "cat app.py"),
            Event("closing", "assistant", "It needs a choice."),
            Event("answer", "tool", "The second.", tool=ASK_USER, command="Which?"),
            Event("last", "assistant", "Done."),
        ]
    )
    assert [event.id for event in sent] == ["request", "closing", "answer", "last"]
    assert sent[0] == request


def test_a_failure_is_sent_with_what_mended_it():
    assert names(
        shell("before", "ls"),
        shell("failed", "cd api && pytest", ok=False),
        Event("read", "tool", "services:", tool="read", ok=True),
        shell("mend", "docker compose up -d redis"),
        shell("passed", "pytest -q"),
        shell("after", "git status"),
    ) == ["failed", "mend", "passed"]


def test_long_output_keeps_its_start_and_its_end():
    [sent] = selected([shell("e", "make", ok=False, text=f"first{'.' * 9000}last")])
    assert (sent.text[:5], sent.text[-4:], len(sent.text) < 500) == ("first", "last", True)


def test_a_call_that_the_person_refused_is_sent():
    assert names(Event("e", "tool", "", command="npm i", signal="rejected")) == ["e"]
