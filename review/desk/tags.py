from django import template

from memory_app.teams.models import Membership
from review.desk.checklist import checklist

register = template.Library()


@register.inclusion_tag("desk/checklist.html")
def first_steps(member: Membership | None) -> dict[str, object]:
    steps = checklist(member) if member else []
    return {"member": member, "steps": steps, "done": sum(step.done for step in steps)}
