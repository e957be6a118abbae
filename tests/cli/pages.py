"""Reading the tables of a report."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """`tables` maps each table's id or class to its rows, as lists of cell texts."""

    def __init__(self, path):
        super().__init__()
        self.tables, self.rows, self.text, self.addresses, self.ids = {}, None, "", [], set()
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.addresses += [attrs[name] for name in ["href", "src", "data"] if name in attrs]
        self.ids.add(attrs.get("id"))
        if tag == "table":
            self.rows = self.tables.setdefault(attrs.get("id") or attrs.get("class"), [])
        elif tag == "tr":
            self.rows.append([])
        elif tag in ["td", "th"]:
            self.rows[-1].append("")
        elif tag == "br":
            self.handle_data(" | ")

    def handle_endtag(self, tag):
        if tag == "table":
            self.rows = None

    def handle_data(self, data):
        self.text += data
        if self.rows and self.rows[-1]:
            self.rows[-1][-1] += data.replace("\n", "")
