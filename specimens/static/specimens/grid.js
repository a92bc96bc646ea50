// What the bench's grids share: each row is timed and checked as it is typed, and whatever is not yet stored
// waits in this browser, so that an expired sign-in or a lost connection loses nothing. See web/grids.py.
const { user, now, stored } = JSON.parse(document.getElementById("grid-state").textContent);
const clockError = now - Date.now(); // A tablet's clock may be wrong; the server's counts.

export class Grid {
  // `main` names the field that a row is timed by, and `more` its other fields.
  constructor(form, main, more = []) {
    Object.assign(this, { form, main, more, key: `labsys-${form.id}-${user}` });
    form.addEventListener("input", ({ target }) => {
      const row = this.rowOf(target);
      if (row && !target.closest(".verdict")) this.edited(row, target);
    });
    form.addEventListener("change", ({ target }) => {
      const row = this.rowOf(target);
      if (row && target === this.field(row, main)) this.check(row);
      if (!row && target.name) this.typedRows.forEach((one) => (this.remember(one), this.check(one)));
    });
  }

  get rows() {
    return [...this.form.querySelectorAll("tr[data-row]")];
  }

  get typedRows() {
    return this.rows.filter((row) => this.isTyped(row));
  }

  get paperTime() {
    return this.form.elements.observed_at.value;
  }

  rowOf = (element) => element.closest("tr[data-row]");
  field = (row, name) => this.form.elements[`${row.dataset.row}-${name}`];
  value = (row, name) => this.field(row, name)?.value.trim() ?? "";
  isTyped = (row) => [this.main, ...this.more].some((name) => this.value(row, name));
  say = (text) => (this.form.querySelector("[role=status]").textContent = text);
  draft = () => JSON.parse(localStorage.getItem(this.key)) ?? {};
  keep = (changes) => localStorage.setItem(this.key, JSON.stringify({ ...this.draft(), ...changes }));
  forget = (ids) => this.keep(Object.fromEntries(ids.map((id) => [id, undefined])));

  // The rows that the server needs in order to check this one.
  checkedWith(row) {
    return [row];
  }

  stamp(row) {
    const seconds = Math.floor((Date.now() + clockError) / 1000);
    this.field(row, "observed_at").value = new Date(seconds * 1000).toISOString();
    this.field(row, "paper_time").value = "";
  }

  edited(row, input) {
    if (input === this.field(row, this.main)) this.stamp(row);
    this.show(row, "");
    this.remember(row);
  }

  remember(row) {
    const typed = {
      value: this.value(row, this.main),
      more: Object.fromEntries(this.more.map((name) => [name, this.value(row, name)])),
      at: this.value(row, "observed_at"),
      allAt: this.value(row, "paper_time") || this.paperTime,
    };
    this.keep({ [row.dataset.row]: this.isTyped(row) ? typed : undefined });
    const when = this.paperTime && `, all as of ${this.paperTime.replace("T", " ")}`;
    this.say(`${this.typedRows.length} of ${this.rows.length} typed${when}, not saved yet.`);
  }

  // Returns the server's answer, or null after saying why there is none.
  async ask(url, query) {
    const answer = await fetch(`${url}?${query}`, { headers: { "HX-Request": "true" } }).catch(() => null);
    const html = answer?.ok ? await answer.text().catch(() => null) : null;
    if (answer?.status === 401) this.say("You are signed out. Carry on: your values are kept while you sign in again.");
    else if (html === null) this.say("No connection. Carry on: your values are kept, and are checked when you save.");
    return html;
  }

  queryFor(row) {
    const ids = this.checkedWith(row).map((one) => one.dataset.row);
    const isNeeded = ([name]) => (/^\d/.test(name) ? ids.includes(name.split("-")[0]) : name !== "csrfmiddlewaretoken");
    return new URLSearchParams([["row", row.dataset.row], ...[...new FormData(this.form)].filter(isNeeded)]).toString();
  }

  async check(row) {
    if (!this.isTyped(row)) return;
    const query = this.queryFor(row);
    const html = await this.ask(this.form.dataset.check, query);
    if (html === null || !this.isTyped(row)) return;
    if (query !== this.queryFor(row)) return this.check(row); // Something has been typed meanwhile.
    this.show(row, html);
    // A long verdict may have pushed the next box under the save bar.
    this.form.querySelector("input.number:focus")?.scrollIntoView({ block: "nearest" });
  }

  show(row, html) {
    const verdict = row.querySelector(".verdict");
    if (html && verdict.shown === html) return; // Its box may have the focus.
    verdict.innerHTML = verdict.shown = html;
    this.markErrors(row);
  }

  // An error is about the box that it names, or else about the main one.
  markErrors(row) {
    const faulty = [...row.querySelectorAll(".errorlist li")].map((error) => error.dataset.field ?? this.main);
    for (const name of [this.main, ...this.more]) this.field(row, name)?.setAttribute("aria-invalid", faulty.includes(name));
  }

  // Puts back what was typed and is not stored. Returns whether there was any.
  restore() {
    this.forget(stored);
    const url = new URL(location);
    const missing = Object.keys(this.draft()).filter((id) => !this.rows.some((row) => row.dataset.row === id));
    const asked = url.searchParams.get("also")?.split(",") ?? [];
    if (missing.some((id) => !asked.includes(id))) {
      url.searchParams.set("also", Object.keys(this.draft()));
      location.replace(url);
      return false;
    }
    this.forget(missing);
    this.rows.forEach((row) => this.markErrors(row));
    const restored = this.rows.filter((row) => this.restoreRow(row, this.draft()[row.dataset.row]));
    restored.forEach((row) => this.check(row));
    return restored.length > 0;
  }

  restoreRow(row, typed) {
    if (!typed) return false;
    // The time of a sheet of paper comes back for this row alone: today's values are not of that sheet.
    if (typed.allAt !== this.paperTime) this.field(row, "paper_time").value = typed.allAt;
    if (this.isTyped(row)) return false;
    for (const [name, value] of Object.entries({ ...typed.more, [this.main]: typed.value, observed_at: typed.at })) {
      if (this.field(row, name)) this.field(row, name).value = value;
    }
    return true;
  }
}

export function focus(element) {
  element.focus();
  element.select?.();
}
