"""What a browser would send for the forms of a page, for tests that hold a page open while others work."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "select":
            self.select = name
        elif tag == "textarea":
            self.textarea = name
        elif tag == "option" and "selected" in given:
            self.values.setdefault(self.select, []).append(given["value"])
        elif tag == "input" and name and kind not in ("submit", "search", "file"):
            if kind not in ("checkbox", "radio"):
                self.values[name] = [given.get("value", "")]
            elif "checked" in given:
                self.values.setdefault(name, []).append(given.get("value", "on"))

    def handle_data(self, text):
        if self.textarea:
            self.values[self.textarea] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        self.textarea = None


def submit(page, **typed):
    """Send the form of a page from the test client, with these changes. An empty list unticks a box."""
    fields = _Fields()
    fields.feed(page.text)
    return page.client.post(page.request["PATH_INFO"], fields.values | typed)
