"""Filling a template. Everything that goes in is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from featurestore.wording import counted, dollars, time_taken
from modeling.reports.context import Context
from modeling.reports.marking import marked
from modeling.reports.metrics import METRICS

_templates = Environment(
    loader=PackageLoader("modeling.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"METRICS": METRICS}
_templates.filters |= {
    "counted": counted,
    "dollars": dollars,
    "marked": marked,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "time_taken": time_taken,
    "spaced": lambda name: str(name).replace("_", " "),
}


def render(template: str, context: Context, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(context=context, **values)
