"""One function per decision. Only this package creates decisions, revisions and publications."""
