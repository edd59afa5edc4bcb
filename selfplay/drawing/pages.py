"""HTML templates and their assets. A template escapes all that it is given."""

from pathlib import Path

import jinja2
from markupsafe import Markup


def signed(number: float, unit: float = 1.0) -> str:
    """The number with its sign, and with the decimals that suit numbers of about the size of `unit`."""
    decimals = 0 if unit >= 100 else 1 if unit >= 10 else 2 if unit >= 0.1 else 3
    text = f"{number:+.{decimals}f}"
    return text.replace("-", "−") if float(text) else "0"


class Pages:
    """The folders templates/ and assets/ beside a module's file, together with the shared ones in this package."""

    def __init__(self, module_file: str) -> None:
        folders = [Path(module_file).parent, Path(__file__).parent]
        self.assets = {file.name: file for folder in folders for file in folder.glob("assets/*")}
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader([folder / "templates" for folder in folders]),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.globals["asset"] = self.asset
        self._environment.filters |= {"signed": signed, "thousands": "{:,}".format}

    def asset(self, name: str) -> Markup:
        """An asset's text, to be put into a page unescaped."""
        return Markup(self.assets[name].read_text(encoding="utf-8"))

    def render(self, template: str, **values: object) -> str:
        return self._environment.get_template(template).render(values)
