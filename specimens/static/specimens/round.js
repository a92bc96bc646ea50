// The round: Enter moves on, each value is timed and checked as it is typed, and whatever is not yet
// stored waits in this browser, so that an expired sign-in or a lost connection loses nothing.
(() => {
  const form = document.getElementById("round");
  const { user, now, stored } = JSON.parse(document.getElementById("round-state").textContent);
  const clockError = now - Date.now(); // A tablet's clock may be wrong; the server's counts.
  const rows = [...form.querySelectorAll("tr[data-test]")];
  const field = (row, name) => form.elements[`${row.dataset.test}-${name}`];
  const paperTime = () => form.elements.observed_at.value;
  const say = (text) => (document.getElementById("round-status").textContent = text);

  const key = `labsys-round-${user}`;
  const draft = () => JSON.parse(localStorage.getItem(key)) ?? {};
  const keep = (changes) => localStorage.setItem(key, JSON.stringify({ ...draft(), ...changes }));
  const forget = (ids) => keep(Object.fromEntries(ids.map((id) => [id, undefined])));

  function remember(row) {
    const value = field(row, "value_mm").value.trim();
    const allAt = field(row, "paper_time").value || paperTime();
    const typed = { value, at: field(row, "observed_at").value, allAt };
    keep({ [row.dataset.test]: value ? typed : undefined });
    const count = rows.filter((one) => field(one, "value_mm").value.trim()).length;
    const when = paperTime() && `, all read at ${paperTime().replace("T", " ")}`;
    say(`${count} of ${rows.length} typed${when}, not saved yet.`);
  }

  async function check(row) {
    const [input, verdict] = [field(row, "value_mm"), row.querySelector(".verdict")];
    const value = input.value;
    if (!value.trim()) return;
    const own = ([name]) => name.startsWith(`${row.dataset.test}-`) || name.startsWith("observed_at");
    const query = new URLSearchParams([...new FormData(form)].filter(own));
    const answer = await fetch(`${form.dataset.check}?${query}`, { headers: { "HX-Request": "true" } }).catch(() => null);
    if (answer?.status === 401) return say("You are signed out. Carry on: your values are kept while you sign in again.");
    if (!answer?.ok) return say("No connection. Carry on: your values are kept, and are checked when you save.");
    const html = await answer.text();
    if (input.value !== value) return; // It has been retyped meanwhile.
    verdict.innerHTML = html;
    input.setAttribute("aria-invalid", Boolean(verdict.querySelector(".errorlist")));
    // A long verdict may have pushed the next box under the save bar.
    form.querySelector("input.number:focus")?.scrollIntoView({ block: "nearest" });
  }

  function restore() {
    forget(stored);
    const url = new URL(location);
    const missing = Object.keys(draft()).filter((id) => !rows.some((row) => row.dataset.test === id));
    const asked = url.searchParams.get("also")?.split(",") ?? [];
    if (missing.some((id) => !asked.includes(id))) {
      url.searchParams.set("also", Object.keys(draft()));
      return location.replace(url);
    }
    forget(missing);
    for (const row of rows) {
      const typed = draft()[row.dataset.test];
      if (!typed) continue;
      // The time of a round on paper comes back for this row alone: today's values are not of that round.
      if (typed.allAt !== paperTime()) field(row, "paper_time").value = typed.allAt;
      if (field(row, "value_mm").value) continue;
      field(row, "value_mm").value = typed.value;
      field(row, "observed_at").value = typed.at;
      say("Values that you typed earlier are back, with their times, and are not saved yet. One that you retype is timed anew.");
      check(row);
    }
    const first = rows.find((row) => row.querySelector(".verdict *")) ?? rows[0];
    if (first) field(first, "value_mm").focus();
  }

  form.addEventListener("input", ({ target }) => {
    if (!target.name.endsWith("-value_mm")) return;
    const row = target.closest("tr");
    const seconds = Math.floor((Date.now() + clockError) / 1000);
    field(row, "observed_at").value = new Date(seconds * 1000).toISOString();
    field(row, "paper_time").value = "";
    row.querySelector(".verdict").replaceChildren();
    target.removeAttribute("aria-invalid");
    remember(row);
  });

  form.addEventListener("change", ({ target }) => {
    if (target.name.endsWith("-value_mm")) check(target.closest("tr"));
    if (target.name.startsWith("observed_at")) rows.forEach((row) => (remember(row), check(row)));
  });

  form.addEventListener("keydown", (event) => {
    const row = event.target.closest("tr[data-test]");
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!row || !step) return;
    event.preventDefault();
    const next = rows[Math.max(0, rows.indexOf(row) + step)];
    const target = next ? field(next, "value_mm") : form.querySelector("button");
    target.focus();
    target.select?.();
  });

  restore();
})();
