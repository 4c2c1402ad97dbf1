from benchmarks.quality import failures, long_sessions
from benchmarks.quality.delivery import Session, summary
from benchmarks.quality.scoring import recall


def test_recall_is_averaged_over_the_tasks_that_have_relevant_notes():
    tasks = [{"relevant": relevant} for relevant in (["a", "b"], ["c"], [])]
    assert recall(tasks, [["a", "x"], ["c"], ["x"]]) == "0.750"


def test_every_note_of_a_session_counts_whenever_it_came():
    tasks = [{"relevant": ["a"]}, {"relevant": []}, {"relevant": []}]
    sessions = [Session(["a"], [], []), Session(["x"], ["y"], ["z"]), Session(["x"], ["y"], [])]
    assert summary(tasks, sessions) == (
        "1.000 of needed notes, in 2.0 notes a session; 1 of 2 tasks with no relevant note got at "
        "most 2; chatter brought 1"
    )


def test_a_long_session_scores_each_task_by_what_had_arrived_at_its_end():
    tasks = [{"relevant": [note]} for note in "abcde"]
    held = [["a"], ["a"], ["a", "b", "c"], ["a", "b", "c", "e"], ["a", "b", "c", "e"]]
    assert long_sessions.summary([tasks], [held]) == (
        "1.000, 0.000, 1.000, 0.000, 1.000 of needed notes for each task in turn, in 4.0 notes"
    )


def test_a_failure_is_scored_by_needed_notes_and_by_noise():
    rows = [{"relevant": ["a"]}, {"relevant": ["b"]}, {"relevant": []}, {"relevant": []}]
    assert failures.summary(rows, [["a", "x"], [], ["y"], []]) == (
        "0.500 of needed notes; 1 of 3 notes sent were needed; "
        "1 of 2 failures with no relevant note got none"
    )
