"""The list of samples as a sheet, with a column for the mean of each property and age."""

from functools import partial

from django.db.models import QuerySet
from django.utils.text import capfirst

from labsys.exports.lists import Columns, at, sheet_of
from specimens.breaking.sample_summaries import NOTHING, SampleSummary, summaries_of
from specimens.models.samples import Sample
from specimens.web.sheets import Sheet

PARTICULARS = [field for field in Sample._meta.fields if field.name in Sample.PARTICULARS]
SAMPLE: Columns = {
    "Sample": at("code"),
    "Project": at("project__code"),
    "Material or mix": at("made_of"),
    "Simulated": at("simulated"),
    "Cast at": at("cast_at"),
    **{str(capfirst(one.verbose_name)): at(one.name) for one in PARTICULARS},
    "Planned": at("planned"),
    "Tested": at("done"),
}


def samples_sheet(samples: QuerySet[Sample]) -> Sheet:
    summaries = summaries_of(samples.order_by().values("pk"))
    means = sorted({(one.age_days or 0, one.title) for its in summaries.values() for one in its.means})

    def mean(title: str, sample: Sample) -> float | str | None:
        return _cell(summaries.get(sample.pk, NOTHING), title)

    def verdict(sample: Sample) -> str | None:
        found = summaries.get(sample.pk, NOTHING).verdict
        return found.outcome if found else None

    columns = SAMPLE | {title: partial(mean, title) for _, title in means} | {"Verdict": verdict}
    return sheet_of("samples", samples, columns)


def _cell(summary: SampleSummary, title: str) -> float | str | None:
    """A lower bound, or the means of two sets of one age, can only be text."""
    text = "; ".join(one.reported for one in summary.means if one.title == title)
    try:
        return float(text)
    except ValueError:
        return text or None
