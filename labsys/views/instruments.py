"""On an instrument's page: the reports that rest on it."""

from labsys.models.reports import Report
from specimens.access import visible
from specimens.models.instruments import Instrument
from specimens.web.pages import Context, Request


def instrument_reports(request: Request, instrument: Instrument) -> Context:
    # Open at the end, since a report made after the period may hold readings from within it.
    since = instrument.period._replace(until=None).covers("drawn_up_at")
    reports = visible(request.user, Report).filter(since, bases__instrument=instrument)
    return {"reports": reports.select_related("project").defer("content")}
