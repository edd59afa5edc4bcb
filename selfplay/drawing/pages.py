"""Fills in the HTML templates, which escape all that they are given."""

import functools
from pathlib import Path

import jinja2
from markupsafe import Markup

ASSETS = Path(__file__).with_name("assets")


@functools.cache
def asset(name: str) -> Markup:
    """One of our own files, to be put into a page as it is."""
    return Markup((ASSETS / name).read_text(encoding="utf-8"))


def signed(number: float, unit: float = 1.0) -> str:
    """With a true minus sign, and with the decimals that suit numbers of about the size of `unit`."""
    decimals = 0 if unit >= 100 else 1 if unit >= 10 else 2 if unit >= 0.1 else 3
    text = f"{number:+.{decimals}f}"
    return text.replace("-", "−") if float(text) else "0"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["asset"] = asset
    environment.filters |= {"signed": signed, "thousands": "{:,}".format}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
