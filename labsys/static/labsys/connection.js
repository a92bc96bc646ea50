// What every page does when the server is out of reach or the sign-in has expired: a page that keeps itself
// up to date says that it no longer does, and a form is held back, so that nothing typed is lost.
(() => {
  const { user, sessionUrl } = document.currentScript.dataset;
  const TIMEOUT_MS = 30_000;
  htmx.config.timeout = TIMEOUT_MS;

  // Shows a notice with the one of its causes that fits this HTTP status. 0 means no answer.
  function explain(id, status) {
    const notice = document.getElementById(id);
    const cause = { 0: "offline", 200: "other-user", 401: "signed-out" }[status] ?? "error";
    notice.querySelectorAll("[data-cause]").forEach((part) => (part.hidden = part.dataset.cause !== cause));
    notice.hidden = false;
  }

  let answeredAt = new Date();

  function markStale(status) {
    const when = answeredAt.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    document.querySelector("#stale time").textContent = when;
    explain("stale", status);
  }

  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
    if (xhr.status >= 400) return markStale(xhr.status);
    answeredAt = new Date();
    document.getElementById("stale").hidden = true;
  });
  document.addEventListener("htmx:sendError", () => markStale(0));
  document.addEventListener("htmx:timeout", () => markStale(0));

  const csrfCookie = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  let cookieOfPage = csrfCookie();
  let signedInUser = user;
  let isChecking = false;
  let cleared = null;

  async function maySend() {
    const options = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const answer = await fetch(sessionUrl, options).catch(() => ({ status: 0 }));
    const session = answer.ok && (await answer.json());
    if (session?.user !== signedInUser) {
      // On a shared tablet, the next press sends the form under the name that the notice gives.
      if (session) signedInUser = document.querySelector("#unsent [data-user]").textContent = session.user;
      explain("unsent", answer.status);
      return false;
    }
    // Only after a new sign-in, since the token is also the key by which a form is stored once.
    if (csrfCookie() !== cookieOfPage) {
      cookieOfPage = csrfCookie();
      document.getElementsByName("csrfmiddlewaretoken").forEach((input) => (input.value = session.csrf_token));
    }
    document.getElementById("unsent").hidden = true;
    return true;
  }

  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (event.defaultPrevented || form === cleared || !form.matches("[method=post]:not(#logout-form)")) return;
    event.preventDefault();
    if (isChecking) return;
    isChecking = true;
    if (!(await maySend().finally(() => (isChecking = false)))) return;
    cleared = form;
    form.requestSubmit(submitter);
    cleared = null;
  });
})();
