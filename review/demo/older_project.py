"""An invented project with seven months behind it, for grooming and insights to work on.

The clock is set back while the real actions run, so this is only for a process that is not
yet serving anything.
"""

from datetime import timedelta
from itertools import cycle

from django.db import transaction
from django.utils import timezone

from memory_app.common.missing import Missing
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Note
from memory_app.pipeline.repository.drift import record_missing, reliances
from memory_app.pipeline.repository.references import read_rule_file, store_rule_file
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.uploads import receive
from memory_app.recall.feedback import give_feedback
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Project, Role, User
from memory_app.transcripts.events import Event, Session
from review.actions import candidates, links, notes
from review.actions.drafting import Answers
from review.actions.organisation import inherit_rules
from review.demo import older_story as story
from review.demo.clock import Clock, movable_clock
from review.demo.story import LEAD
from review.demo.transcripts import Agent, Conversation, Person
from review.grooming.gathering import gather

SLUG = "demo-warehouse"
BUDGET = 600
QUIET_SESSIONS = 8  # in each week of the story


@transaction.atomic
def load_older_project(people: dict[str, User]) -> list[Project]:
    """Empty if a real project has its name."""
    project = Project.objects.filter(slug=SLUG).first()
    if project is None:
        with movable_clock() as clock:
            project = _Past(people, clock).live_through()
        gather(project)
    return [project] if project.decisions.filter(actor=people[LEAD]).exists() else []


class _Past:
    def __init__(self, people: dict[str, User], clock: Clock) -> None:
        self.clock, self.today, self.lead = clock, timezone.now(), people[LEAD]
        self.go_to(days_ago=210)
        self.project = Project.objects.create(slug=SLUG)
        inherit_rules(self.project)
        members = [
            self.project.memberships.create(
                user=user, role=Role.LEAD if user == self.lead else Role.DEVELOPER
            )
            for user in people.values()
        ]
        self.developers = cycle([member for member in members if not member.is_lead])
        self.agents = cycle(["claude-code", "codex", "gemini", "claude-code"])

    def go_to(self, days_ago: int) -> None:
        self.clock.move_to(self.today - timedelta(days=days_ago))

    def live_through(self) -> Project:
        self.write(story.TRUSTED)
        self.go_to(days_ago=110)
        self.write(*story.FORGOTTEN)
        self.go_to(days_ago=60)
        notes.confirm(self.note(story.TRUSTED), self.lead)
        self.write(*story.NOTES)
        for weeks_ago, (good, poor, corrections) in story.WEEKS.items():
            self.go_to(days_ago=7 * weeks_ago - 2)
            self.review(good, poor, seconds=6 + 3 * weeks_ago)
            for words in corrections:
                self.say(words)
            self.work_quietly()
        self.go_to(days_ago=1)
        self.go_stale()
        self.project.budget = BUDGET
        self.project.save(update_fields=["budget"])
        self.project.refresh_from_db()
        return self.project

    def write(self, *written: Edits) -> None:
        for edits in written:
            notes.write(self.project, self.lead, edits)

    def note(self, edits: Edits) -> Note:
        return self.project.notes.get(topic=edits["topic"])

    def say(self, words: str) -> None:
        """One session: the agent is given memory, and the developer says this."""
        member, agent = next(self.developers), next(self.agents)
        name = f"warehouse-{self.project.sessions.count()}"
        ask = PullOptions(paths=["picking/", "stock/"])
        pull(member, Caller(agent, name, self.project.default_branch), ask)
        self.clock.shift(timedelta(hours=2))
        steps = (Person(f"Pick up ticket {name}."), Agent("Here is a first go."), Person(words))
        talk = Conversation(name, member.user.username, agent, 1, steps)
        talk.upload_as(member, now=timezone.now())
        distill_due(self.project.sessions.all())

    def work_quietly(self) -> None:
        """Sessions that teach nothing, as most do. Insights needs them for its rate."""
        for number in range(QUIET_SESSIONS):
            request = Event("1", "human", f"Fix ticket {number}.")
            name = f"quiet-{timezone.localdate()}-{number}"
            upload = Session(next(self.agents), name, ended=True, events=[request])
            receive(next(self.developers), upload, backfill=True)
        distill_due(self.project.sessions.all())

    def review(self, good: list[str], poor: list[str], seconds: int) -> None:
        for words in (*good, *poor):
            self.say(words)
        pending = self.project.candidates.filter(status=Candidate.Status.PENDING, hint="", risk="")
        for card in pending.order_by("pk"):
            self.clock.shift(timedelta(seconds=seconds))
            if card.evidence.filter(quote__in=poor).exists():
                candidates.reject(card, self.lead, "Not worth keeping")
            else:
                candidates.approve(card, self.lead)

    def meet_the_guard(self) -> None:
        note = self.note(story.GUARDED)
        for number, overridden in enumerate((False, True, True, True)):
            note.firings.create(
                project=self.project,
                revision=note.revision,
                user=next(self.developers).user,
                key=f"demo-{number}",
                agent=next(self.agents),
                pattern=note.revision.guard["commands"][0],
                overridden=overridden,
                at=timezone.now(),
            )

    def go_stale(self) -> None:
        notes.write(self.project, self.lead, story.RIVAL, Answers(both_hold="Two carriers."))
        for link in self.note(story.RIVAL).links.all():  # on second thoughts, they do not
            links.unlink(self.project.memberships.get(user=self.lead), link)
        store_rule_file(self.project, self.lead, read_rule_file("AGENTS.md", story.RULE_FILE))
        self.meet_the_guard()
        doubted = str(self.note(story.DOUBTED))
        give_feedback(next(self.developers), doubted, "wrong", "The new printers are 300 dpi.")
        for edits, new_name in ((story.RENAMED, "picking/planner.py"), (story.DELETED, "")):
            note = self.note(edits)
            record_missing(
                note, [Missing(each.sought, new_name) for each in reliances(note.revision)]
            )
