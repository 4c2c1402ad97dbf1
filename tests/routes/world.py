"""A project with one of everything that an address can name, and everyone who might ask for it."""

from datetime import timedelta
from functools import partial
from types import SimpleNamespace

from django.test import Client
from django.utils import timezone

from memory_app.notes.marks import mark
from memory_app.pipeline.queue.handoffs import handoff_now
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.queue.quotes import from_session
from memory_app.pipeline.repository.references import read_rule_file, store_rule_file
from memory_app.pipeline.sessions.uploads import receive
from memory_app.recall.pulls import PullOptions, pull
from memory_app.recall.receipts import Caller
from memory_app.teams import invitations, users
from memory_app.teams.bots import create_bot
from memory_app.teams.models import Membership, Project, User
from memory_app.teams.tokens import create_token
from memory_app.transcripts.events import Event, Session
from review.actions import candidates, links, notes, sharing
from review.actions.drafting import Answers
from review.actions.organisation import record_exception
from review.grooming import fixes, sessions
from review.grooming.gathering import gather
from review.organisation.keepers import name_keeper
from review.routing.items import open_item
from review.team.owners import set_owners
from tests.actions.helpers import fresh

PATHS = ["web/**"]  # the owner's
# Words that are planted, to see who gets to read them.
IN_TRANSCRIPT, IN_EXCERPT, IN_HANDOFF, ELSEWHERE = "zanzibar", "timbuktu", "samarkand", "atlantis"
IN_ORGANISATION = "eldorado"


def build(project, join, write, propose):
    """`names` fills in addresses and forms; `callers` has each one's cookies and headers."""
    people = {
        "lead": User.objects.get(username="lead"),
        "author": User.objects.get(username="developer"),  # of the sessions and the cards
        "developer": join("colleague"),
        "owner": join("owner"),
        "viewer": join("viewer", "viewer"),
        "outsider": join("outsider", "lead", Project.objects.create(slug="elsewhere")),
        "removed": join("removed", "lead"),
        "admin": User.objects.create_superuser("admin"),
    }
    lead, callers = people["lead"], _callers(people)
    people["removed"].memberships.all().delete()
    set_owners(project, "/web/ @owner", lead)
    write, propose = partial(write, paths=PATHS), partial(propose, paths=PATHS)
    names = {"slug": project.slug, "member": join("extra").memberships.get().pk}
    names |= {"bot": project.memberships.get(user__username="bot").pk}
    names |= _cards(project, people, propose) | _notes(project, lead, write)
    names |= _organisation(project, people, write)
    names |= _sharing(project, people, join, write) | _findings(project, lead, write)
    names |= _accounts(project, people)
    pull(_member(project, people["author"]), Caller("codex", "one"), PullOptions(paths=["web/"]))
    project.refresh_from_db()
    names |= {"receipt": project.receipts.get().pk, "earlier": project.version - 1}
    names = {name: fresh(it) if hasattr(it, "version") else it for name, it in names.items()}
    return SimpleNamespace(names=names | {"project": project}, callers=callers, people=people)


def _member(project, user):
    return Membership.objects.get(project=project, user=user)


def _callers(people):
    def token(user, **options):
        return {}, {"Authorization": f"Bearer {create_token(user, **options)}"}

    callers = {"nobody": ({}, {})}
    for name, user in people.items():
        (browser := Client()).force_login(user)
        callers[name] = {key: morsel.value for key, morsel in browser.cookies.items()}, {}
        callers[f"{name}'s token"] = token(user)
    other = Project.objects.create(slug="other")
    Membership.objects.create(project=other, user=people["lead"], role="lead")
    for name in ("author", "developer", "owner"):
        Membership.objects.create(project=other, user=people[name], role="viewer")
    shop = Project.objects.get(slug="shop")
    for name, project, read_only in [
        ("bot", shop, False),
        ("read-only-bot", shop, True),
        ("other-bot", other, False),
    ]:
        bot = create_bot(project, name, people["lead"], read_only=read_only)
        callers[f"{name}'s token"] = token(bot.user, project=project)
    callers["read-only token"] = token(people["lead"], scope="read")
    callers["other project's token"] = token(people["lead"], project=other)
    return callers


def _cards(project, people, propose):
    turns = [
        ("human", f"Please add a checkout button to the {IN_HANDOFF} page."),
        ("assistant", "Looking."),
        ("human", f"My dentist is in {IN_TRANSCRIPT}."),
        *[("assistant", f"Step {step}.") for step in range(3)],
        ("assistant", f"Shall I use floats, as in {IN_EXCERPT}?"),
        ("human", "Prices are whole cents."),
    ]
    events = [Event(f"e{place}", role, text) for place, (role, text) in enumerate(turns)]
    author = _member(project, people["author"])
    session = receive(author, Session(agent="codex", id="one", events=events)).session
    card = propose("Prices are whole cents.")
    quote = from_session(session, list(session.events.order_by("position")), "e7", turns[7][1])
    quote.candidate = card
    quote.save()
    candidates.withdraw(handoff_now(session), author.user)  # which leaves an entry in the log
    rejected, routed = propose("Icons are square."), propose("Never edit the vendor folder.")
    decision = candidates.reject(rejected, people["lead"], "Wrong")
    store_rule_file(project, people["lead"], read_rule_file("AGENTS.md", "- Indent with tabs.\n"))
    item = open_item(partial(candidates.route, routed, people["lead"]), routed, "line", "AGENTS.md")
    return {
        "session": session,
        "card": card,
        "draft": handoff_now(session),
        "rejected": rejected,
        "decision": decision.public_id,
        "item": item,
    }


def _notes(project, lead, write):
    note, archived = write("Buttons are rounded."), write("Fonts come from the CDN.")
    notes.archive(archived, lead, "Old")
    pinned = write("Forms post to the server.", pinned=True)
    links.link(_member(project, lead), note, pinned, "depends_on")
    handoff = {"kind": "handoff", "handoff": {"open_items": ["Wire it up"]}}
    author = User.objects.get(username="developer")
    return {
        "note": note,
        "archived": archived,
        "pinned": pinned,
        "rule": write("Images need alternative text.", delivery="rule"),
        "link": note.links.get().pk,
        "handoff": write("Finish the basket.", developer=author, **handoff),
    }


def _sharing(project, people, join, write):
    """What the owning project says after sharing a note must stay there."""
    there, outsider = Project.objects.get(slug="elsewhere"), people["outsider"]
    shared = write("Orders carry a currency.", to=there, actor=outsider)
    join("outsider", "viewer")
    [offer] = sharing.share(shared, [project], outsider)
    _member(project, outsider).delete()
    candidates.approve(offer, people["lead"])
    secret = f"The merger with {ELSEWHERE} is on."
    write(secret, to=there, actor=outsider)
    submit(there, outsider, {"statement": f"Ask {ELSEWHERE} first."}, source="proposed")
    notes.confirm(fresh(shared), outsider)
    return {"shared": shared}


def _findings(project, lead, write):
    due = write("Modals trap the focus.")
    notes.edit(due, lead, {"review_on": timezone.localdate() - timedelta(days=1)})
    drifted = write("Totals are added up in web/sum.py.")
    mark(drifted, drift="web/sum.py has moved.", renamed={"web/sum.py": "web/total.py"})
    for topic in ("ui/one", "ui/two"):
        write("Tables have a caption.", topic=topic)
    write("Use pnpm to install packages.", topic="packages/pnpm")
    rival = write("Never use pnpm to install packages.", answers=Answers(both_hold="For now."))
    links.unlink(_member(project, lead), rival.links.get())
    write("Write good code.")
    gather(fresh(project))
    found = {finding.kind: finding for finding in project.findings.open().with_notes()}
    grooming = sessions.start(_member(project, lead))
    fixes.dismiss(found["vague"], _member(project, lead))
    return found | {"grooming": grooming}


def _organisation(project, people, write):
    """Its keepers, the outsider and the admin, cannot read the project."""
    keeper = people["outsider"]
    organisation = name_keeper(keeper, people["admin"])
    edits, quote = {"statement": "Commits are signed."}, f"As {IN_ORGANISATION} asked."
    signing = submit(organisation, keeper, edits, source="proposed", quote=quote).candidate
    excepted = write("Releases are tagged.", to=organisation, actor=keeper)
    record_exception(excepted, project, people["lead"], "Nothing is released from here.")
    waiting = submit(organisation, keeper, {"statement": "Secrets rotate."}, source="proposed")
    return {
        "org_rule": candidates.approve(signing, keeper).note,
        "org_card": waiting.candidate,
        "excepted": excepted,
        "keeper": _member(organisation, keeper).pk,
    }


def _accounts(project, people):
    link = invitations.invite(people["lead"], "Somebody", "viewer", [project])
    return {
        "key": link.split("/")[-2],
        "invitation": project.invitations.get().public_id,
        "reset": users.password_link(User.objects.get(username="extra")).split("/reset/")[1],
        "token": people["author"].tokens.get().pk,
        "person": people["viewer"].pk,
    }
