"""Forms as a browser without script would send them."""

from html.parser import HTMLParser


class Form:
    def __init__(self, action):
        self.fields, self.actions = {}, [action]


class _Forms(HTMLParser):
    def __init__(self, url):
        super().__init__()
        self.url, self.forms, self.textarea, self.select = url, [], None, None

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name, value = attributes.get("name"), attributes.get("value")
        if tag == "form":
            self.forms.append(Form(attributes.get("action") or self.url))
        elif tag == "button" and "formaction" in attributes:
            self.forms[-1].actions.append(attributes["formaction"])
        elif tag == "textarea" and name:
            self.textarea, self.forms[-1].fields[name] = name, ""
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select:
            if "selected" in attributes or self.select not in self.forms[-1].fields:
                self.forms[-1].fields[self.select] = value
        elif tag == "input" and name and attributes.get("type") != "file":
            if attributes.get("type") not in ("checkbox", "radio"):
                self.forms[-1].fields[name] = value or ""
            elif "checked" in attributes:
                self.forms[-1].fields[name] = value or "on"

    def handle_data(self, data):
        if self.textarea:
            self.forms[-1].fields[self.textarea] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None
        if tag == "select":
            self.select = None


def form_on(page, ending):
    """The address and the fields of the form that can be sent to an address with this ending."""
    parser = _Forms(page.request["PATH_INFO"])
    parser.feed(page.text)
    return next(
        (action, form.fields)
        for form in parser.forms
        for action in form.actions
        if action.partition("?")[0].endswith(ending)
    )


def send(page, ending, **typed):
    """Type into a form of that page, and send it. None unticks a box."""
    action, fields = form_on(page, ending)
    data = {name: value for name, value in (fields | typed).items() if value is not None}
    return page.client.post(action, data, follow=True)
