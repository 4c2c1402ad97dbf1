"""The web application: `uvicorn memory_app.asgi:application`."""

from importlib import import_module

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from memory_app.environment import ignore_other_projects

ignore_other_projects()

# Django's own ASGI handler starts a thread and a database connection for every request. A few
# lasting threads with lasting connections answer in a third of the time.
THREADS = 4

application = WSGIMiddleware(get_wsgi_application(), workers=THREADS)  # type: ignore[arg-type]

# Import the views and MCP now, or the first pull would wait for them and miss its deadline.
get_resolver().check()
import_module("memory_app.api.mcp.server")
import_module("memory_app.recall.maintenance").warm_up()
