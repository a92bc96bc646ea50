"""Writing a mix design, changing one, and making a series."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from specimens.access import Role, require_write
from specimens.forms.mixes import ChangeForm, ComponentForm, LevelsForm, MixForm, RecipeRows
from specimens.models.mixes import MixDesign
from specimens.pages.mixes import mix_named_by, mix_or_404
from specimens.services import mixes, records
from specimens.web.forms import errors_on, send_back
from specimens.web.pages import Request, page, show

TEMPLATE = "specimens/mix_form.html"


@page("mix/new/", role=Role.TECHNICIAN)
def new_mix(request: Request) -> HttpResponse:
    form, rows = _new_forms(request, ComponentForm)
    if _is_ready(request, form, rows):
        with errors_on(form):
            return redirect(
                mixes.save(user=request.user, mix=form.fill(MixDesign()), components=rows.components())
            )
    return show(request, TEMPLATE, "New mix design", form=form, recipe=rows)


@page("mix/<int:pk>/edit/", role=Role.TECHNICIAN)
def edit_mix(request: Request, pk: int) -> HttpResponse:
    mix = mix_or_404(request, pk)
    require_write(request.user, mix)
    newest = mix.all_revisions().latest("revision")
    if newest != mix and request.method != "POST":
        return redirect("admin:edit_mix", newest.pk)
    initial = _shared(mix) | {"name": mix.name, "version": mix.version}
    form = ChangeForm(request.POST or None, user=request.user, initial=initial)
    rows = RecipeRows(ComponentForm, request.POST, request.user, mix)
    if _is_ready(request, form, rows):
        with errors_on(form):
            try:
                saved = mixes.save(
                    user=request.user,
                    mix=form.fill(mix),
                    components=rows.components(),
                    reason=form.cleaned_data["reason"],
                )
            except records.Conflict as conflict:
                # They have now been told, so a second save goes through.
                send_back(form, "version", newest.version)
                advice = f"Its recipe is now: {newest.recipe}. Yours is below; save again to keep it."
                raise records.Conflict(f"{conflict.message} {advice}") from conflict
            if saved.pk != pk:
                messages.success(request, "Saved as a new revision. What has been cast keeps the old recipe.")
            return redirect(saved)
    return show(
        request,
        TEMPLATE,
        f"Change {newest}",
        form=form,
        recipe=rows,
        back=newest,
        # A form that was opened on a revision since replaced is next sent to the newest.
        action=reverse("admin:edit_mix", args=[newest.pk]) if newest != mix else "",
        is_cast=newest.has_been_cast(),
    )


@page("mix/series/", role=Role.TECHNICIAN)
def new_series(request: Request) -> HttpResponse:
    """Shows the mixes before it makes them."""
    form, rows = _new_forms(request, LevelsForm)
    drafts = []
    if _is_ready(request, form, rows):
        mix, components, levels = form.fill(MixDesign()), rows.components(), rows.levels()
        with errors_on(form):
            drafts = mixes.draft_series(mix, components, levels)
            if request.POST.get("make") == str(len(drafts)):
                mixes.save_series(user=request.user, mix=mix, components=components, levels=levels)
                messages.success(request, f"Made {len(drafts)} mixes.")
                return redirect(
                    f"{reverse('admin:specimens_mixdesign_changelist')}?{urlencode({'q': mix.name})}"
                )
    return show(
        request, "specimens/series.html", "New series of mixes", form=form, recipe=rows, drafts=drafts
    )


def _new_forms(request: Request, row: type[ComponentForm]) -> tuple[MixForm, RecipeRows]:
    """Empty, or filled in from the mix that `?like=` names."""
    like = mix_named_by(request, "like")
    form = MixForm(request.POST or None, user=request.user, initial=_shared(like) if like else {})
    return form, RecipeRows(row, request.POST, request.user, like)


def _shared(mix: MixDesign) -> dict[str, Any]:
    return {"project": mix.project_id, "instructions": mix.instructions}


def _is_ready(request: Request, form: MixForm, rows: RecipeRows) -> bool:
    if "more" in request.POST:
        form.errors.clear()  # They have not finished.
        return False
    return form.is_valid() and rows.is_valid()
