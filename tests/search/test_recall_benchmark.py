from benchmarks.quality.recall import rank, report


def test_a_task_is_ranked_within_its_project_and_needs_no_labels():
    notes = [{"id": p, "project": p, "scope": "", "statement": "Use Redis."} for p in "ab"]
    tasks = [{"project": project, "task": "start redis"} for project in "bc"]
    assert rank(notes, tasks, lambda _: None) == [["b"], []]


def test_recall_is_averaged_over_the_tasks_that_have_relevant_notes(capsys):
    tasks = [{"relevant": relevant} for relevant in (["a", "b"], ["c"], [], [])]
    report("run", tasks, [["a", "x"], ["c"], [], ["x"]])
    assert "0.750 over 2 tasks; nothing given to 1 of 2" in capsys.readouterr().out
