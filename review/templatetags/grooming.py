from django import template

from review.grooming.dossier import Dossier

register = template.Library()
register.filter("dossier", Dossier)
