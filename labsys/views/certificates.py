"""Drafting certificates: all that are ready in one step, or one from its sample's page."""

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from labsys.models.reports import Report
from labsys.reports import certifying, together
from labsys.reports.forms import CertifyForm
from specimens.access import visible, visible_or_404
from specimens.models.samples import Sample
from specimens.web.forms import errors_as_message
from specimens.web.pages import Context, Request, paginate, show


def draft_certificates(request: Request) -> HttpResponse:
    user = request.user
    form = CertifyForm(request.POST or None, user=user)
    if form.is_valid():
        drafted, refused = together.each(
            lambda sample: certifying.draw_up_and_submit(user=user, sample=sample),
            form.cleaned_data["samples"],
        )
        if count := len(drafted):
            words = f"{count} certificate{pluralize(count, ' now awaits,s now await')} a manager's approval."
            messages.success(request, words)
        for refusal in refused:
            messages.error(request, f"No certificate for {refusal}")
        return redirect(request.get_full_path())
    interim, chosen = request.GET.get("interim") == "1", request.GET.get("project", "")
    codes = dict(certifying.ready(user, interim=interim).order_by("-pk").values_list("pk", "project__code"))
    sheet = paginate(request, [pk for pk, code in codes.items() if chosen in ("", code)], together.AT_ONCE)
    return show(
        request,
        "labsys/reports/certify.html",
        "Draft certificates",
        form=form,
        sheet=sheet,
        projects=sorted(Counter(codes.values()).items()),
        chosen=chosen,
        interim=interim,
        previews=certifying.previews(list(sheet)),
        outdated=certifying.outdated(user),
        overtaken=[] if interim else certifying.overtaken(user)[: together.AT_ONCE],
        days=certifying.OFFERED_FOR.days,
    )


def draft_certificate(request: Request, pk: int) -> HttpResponse:
    sample = visible_or_404(request.user, Sample, pk)
    with errors_as_message(request):
        return redirect(certifying.draw_up(user=request.user, sample=sample))
    return redirect(sample)


def reports_of_sample(request: Request, sample: Sample) -> Context:
    covering = visible(request.user, Report).filter(sets__sample=sample).values("pk")
    reports = list(Report.objects.filter(pk__in=covering).defer("content"))
    in_force = next((one for one in reports if one.state == Report.State.APPROVED), None)
    is_under_way = any(one.sample_id and not one.is_issued for one in reports)
    is_overtaken = (
        request.user.is_technician and certifying.overtaken_among(sample.certificates.all()).exists()
    )
    return {
        "sample": sample,
        "reports": reports,
        "in_force": in_force,
        "is_under_way": is_under_way,
        "is_overtaken": is_overtaken,
    }
