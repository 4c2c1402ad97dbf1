"""A person without JavaScript, at a server that runs in another process."""

import html
import re

import requests

from tests.loop.story import PASSWORD


class Browser(requests.Session):
    def __init__(self, product):
        super().__init__()
        self.product, self.trust_env = product, False

    def open(self, address):
        return self.get(self._full(address), timeout=60)

    def form(self, page):
        """The hidden fields of the first form on the page that is not the sidebar's."""
        main = self.open(page).text.partition("<main")[2]
        form = re.search(r'<form method="post".*?</form>', main, re.DOTALL)[0]
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        return {name: html.unescape(value) for name, value in hidden}

    def post_form(self, address, form):
        return self.post(self._full(address), form, timeout=60)

    def submit(self, page, to="", **typed):
        return self.post_form(to or page, self.form(page) | typed)

    def sign_in(self, username, password=PASSWORD):
        return self.submit("/accounts/login/", username=username, password=password)

    @property
    def username(self):
        found = re.search(r"You are signed in as (\w+)", self.open("/accounts/profile/").text)
        return found and found[1]

    def _full(self, address):
        return address if address.startswith("http") else self.product.url + address


def lead_of(product, *slugs):
    """Ada's browser, once the web process is up."""
    product.run("migrate")
    for slug in slugs:
        product.run("add-project", slug)
        product.run("add-member", slug, "ada", "--role", "lead", "--password-stdin", stdin=PASSWORD)
    product.web()
    (browser := Browser(product)).sign_in("ada")
    return browser
