"""Writing a mix design, changing one, and making a series."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from specimens.access import require_write
from specimens.forms.mixes import ChangeForm, ComponentForm, LevelsForm, MixForm, RecipeRows
from specimens.models.mixes import MixDesign
from specimens.services import mixes
from specimens.views.mixes import mix_named_by, mix_or_404
from specimens.web.forms import errors_on
from specimens.web.idempotency import fingerprint_of, idempotent
from specimens.web.pages import Request, show

TEMPLATE = "specimens/mix_form.html"


@idempotent
def new_mix(request: Request) -> HttpResponse:
    form, rows = _new_forms(request, ComponentForm)
    if _is_ready(request, form, rows):
        with errors_on(form):
            return redirect(
                mixes.save(user=request.user, mix=form.fill(MixDesign()), components=rows.components())
            )
    return show(request, TEMPLATE, "New mix design", form=form, recipe=rows)


@idempotent
def edit_mix(request: Request, pk: int) -> HttpResponse:
    """A form that was opened on a revision since replaced is saved to the newest, after its conflict."""
    newest = mix_or_404(request, pk).all_revisions().latest("revision")
    if newest.pk != pk and request.method != "POST":
        return redirect("admin:edit_mix", newest.pk)
    mix = mix_or_404(request, newest.pk)
    require_write(request.user, mix)
    form = ChangeForm(request.POST or None, mix, request.user)
    rows = form.rows_to_show(RecipeRows(ComponentForm, request.POST, request.user, mix))
    if _is_ready(request, form, rows):
        with errors_on(form):
            saved = mixes.save(
                user=request.user,
                mix=form.fill(mix),
                components=rows.components(),
                reason=form.cleaned_data["reason"],
            )
            if saved.pk != newest.pk:
                messages.success(request, "Saved as a new revision. What has been cast keeps the old recipe.")
            return redirect(saved)
    return show(
        request,
        TEMPLATE,
        f"Change {newest}",
        form=form,
        recipe=rows,
        back=newest,
        is_cast=newest.has_been_cast(),
    )


def new_series(request: Request) -> HttpResponseBase:
    """Preview a series of mixes, and create them once the preview is confirmed.

    Only the storing is in a transaction, so that working out 500 recipes holds up no logger.
    """
    form, rows = _new_forms(request, LevelsForm)
    drafts, preview = [], ""
    if _is_ready(request, form, rows):
        mix, components, levels = form.fill(MixDesign()), rows.components(), rows.levels()
        with errors_on(form, atomic=False):
            drafts = mixes.draft_series(mix, components, levels)
            preview = _fingerprint(drafts)
            if request.POST.get("make") == preview:
                return _make_series(request, name=mix.name, drafts=drafts)
        if "make" in request.POST and not form.errors:
            form.add_error(None, "Nothing was made: the form changed after its preview. Check it again.")
    context = {"form": form, "recipe": rows, "drafts": drafts, "preview": preview}
    return show(request, "specimens/series.html", "New series of mixes", **context)


@idempotent
def _make_series(request: Request, name: str, drafts: list[mixes.Draft]) -> HttpResponse:
    mixes.save_drafts(user=request.user, drafts=drafts)
    messages.success(request, f"Made {len(drafts)} mixes.")
    return redirect(reverse("admin:specimens_mixdesign_changelist", query={"q": name}))


def _fingerprint(drafts: list[mixes.Draft]) -> str:
    """Hash what the preview shows, so that only that can be created."""
    shown = [(mix.name, [(one.material_id, one.fraction) for one in own]) for mix, own in drafts]
    return fingerprint_of(repr(shown))


def _new_forms(request: Request, row: type[ComponentForm]) -> tuple[MixForm, RecipeRows]:
    """Return the forms, empty or filled in from the mix that `?like=` names."""
    like = mix_named_by(request, "like")
    copied = ("project", "instructions", "conditions")
    initial = {name: like.serializable_value(name) for name in copied} if like else {}
    form = MixForm(request.POST or None, user=request.user, initial=initial)
    return form, RecipeRows(row, request.POST, request.user, like)


def _is_ready(request: Request, form: MixForm, rows: RecipeRows) -> bool:
    if "more" in request.POST:
        for name in form.fields:
            form.errors.pop(name, None)  # They have not finished.
        return False
    return form.is_valid() and rows.is_valid()
