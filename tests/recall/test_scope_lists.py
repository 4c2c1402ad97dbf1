from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.common.globs import clean_glob, touches
from memory_app.recall.scope_lists import Scopes


def joined(names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=3).map("/".join)


GLOBS = joined(["src", "api", "a.py", "*", "**", "*.py", "{src,web}", "a?i"]).map(clean_glob)
PATHS = st.tuples(joined(["src", "api", "web"]), st.sampled_from(["", "/", "/a.py", "/b.ts"]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(GLOBS, max_size=8, unique=True), PATHS.map("".join))
def test_looking_scopes_up_agrees_with_trying_every_glob(globs, path):
    scopes = Scopes()
    assert not scopes.touched_by([path])
    for glob in globs:
        scopes.add((glob,))
    assert scopes.touched_by([path]) == {(glob,) for glob in globs if touches(glob, path)}
    for glob in globs[:2]:
        scopes.remove((glob,))
    assert scopes.touched_by([path]) == {(glob,) for glob in globs[2:] if touches(glob, path)}
