"""The pages for changing a password, for a forgotten one, and the one that a link opens."""

from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.admin.forms import AdminPasswordChangeForm
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from labsys.password_mail import why_links_are_not_mailed
from labsys.views.signin.login import signed_out_page
from specimens.services import password_links, people

ASK_AN_ADMINISTRATOR = "The lab's administrator can give you a link by which you choose a new password."


class AddressForm(forms.Form):
    address = forms.EmailField(
        label="Your e-mail address", max_length=254, widget=forms.EmailInput({"autofocus": True})
    )


class ChangePasswordForm(AdminPasswordChangeForm):
    def __init__(self, *args: Any, request: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        """A wrong one counts towards the lock-out, or any open session would allow guessing without end."""
        password = self.cleaned_data["old_password"]
        if not auth.authenticate(self.request, username=self.user.get_username(), password=password):
            raise forms.ValidationError(self.error_messages["password_incorrect"])
        return password


class ChangePasswordView(PasswordChangeView):
    form_class = ChangePasswordForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def form_valid(self, form: Any) -> HttpResponse:
        people.set_password(user=form.user, person=form.user, password=form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(self.request, form.user)
        return redirect("admin:password_change_done")


@never_cache
def forgot_password(request: Any) -> HttpResponse:
    title, form = "Forgotten password", AddressForm(request.POST or None)
    if why_links_are_not_mailed():
        return signed_out_page(request, title, f"This lab sends no links by mail. {ASK_AN_ADMINISTRATOR}")
    if not form.is_valid():
        intro = "We mail you a link by which you choose a new one."
        return signed_out_page(request, title, intro, form=form, verb="Send the link")
    if not password_links.ask_for_reset(**form.cleaned_data, ip_address=request.META["REMOTE_ADDR"]):
        why = "Use a link that you have been sent, or try again in an hour."
        return signed_out_page(request, "Too many requests", why, HTTPStatus.TOO_MANY_REQUESTS)
    messages.success(
        request,
        "If someone with that address has a password here, a link is on its way. It works for an hour. "
        "If none comes, ask the lab's administrator.",
    )
    return redirect(request.path)


@never_cache
def choose_password(request: Any, key: str) -> HttpResponse:
    """It signs nobody in, so a link is no way past the second factor."""
    if link := password_links.find(key):
        name, form = link.person.username, SetPasswordForm(link.person, request.POST or None)
        if not form.is_valid():
            intro = f"Your user name is {name}."
            return signed_out_page(request, "Choose your password", intro, form=form, verb="Set the password")
        if password_links.use(link=link, password=form.cleaned_data["new_password1"]):
            auth.logout(request)  # The link may have been handed over at the administrator's own screen.
            messages.success(request, f"Your password is set. Sign in with it, as {name}.")
            return redirect("admin:login")
    why = "It is used, withdrawn or out of date. If you have just set your password, sign in."
    return signed_out_page(request, "This link no longer works", why, HTTPStatus.GONE)
