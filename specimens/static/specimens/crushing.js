// Today's tests: a scan or a code opens a specimen's row, and Enter moves along it and back to the scan box.
import { Grid, focus } from "./grid.js";

const LABEL = /https?:\/\/\S+\/s\/(\d+)\/$/i; // What the code on a label holds.
const SETTINGS = ["instrument", "method", "rate_mpa_s"];
const form = document.getElementById("crushing");
const scanBox = document.getElementById("scan");
const notice = document.getElementById("scan-notice");

class Crushing extends Grid {
  checkedWith(row) {
    return this.typedRows.filter((one) => one.dataset.sample === row.dataset.sample);
  }

  // A specimen is crushed once, so mending its force does not move its time.
  stamp(row) {
    if (!this.value(row, "observed_at")) super.stamp(row);
  }

  show(row, html) {
    super.show(row, html);
    if (document.activeElement === scanBox && !scanBox.value) openQuestion()?.focus();
  }
}

const grid = new Crushing(form, "peak_force_kn", ["mass_g", "length_mm", "width_mm", "diameter_mm", "thickness_mm", "failure"]);
const boxesOf = (row) => [...row.querySelectorAll("td:not(.verdict) :is(input.number, select)")];
const isCrushed = (row) => Boolean(grid.value(row, "peak_force_kn"));
const putOff = new WeakSet();
const openQuestion = () => [...form.querySelectorAll(".verdict [type=checkbox]:not(:checked)")].find((box) => !putOff.has(box));

function setValue(element, value) {
  element.value = value;
  element.dispatchEvent(new Event("input", { bubbles: true }));
}

let warnedOf = null;

async function pick(query) {
  const isMeant = (row) => row.dataset.row === query.id || row.dataset.code.toLowerCase() === query.code?.toLowerCase();
  const listed = grid.rows.find(isMeant);
  scanBox.value = notice.textContent = "";
  scanBox.focus();
  if (listed && isCrushed(listed) && warnedOf !== listed) {
    warnedOf = listed;
    listed.scrollIntoView({ block: "nearest" });
    notice.textContent = `${listed.dataset.code} is typed already, at ${grid.value(listed, "peak_force_kn")} kN. To change it, scan it once more.`;
    return;
  }
  warnedOf = null;
  if (listed) focus(boxesOf(listed)[0]);
  // Also for a listed one, since someone at another press may have stored it meanwhile.
  const html = await grid.ask(form.dataset.find, new URLSearchParams(query));
  if (html === null) {
    if (!listed) notice.textContent = "That specimen is not on this page, and cannot be looked up now. Note its values on paper.";
    return;
  }
  const answer = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const found = answer.querySelector("tr");
  if (!found) {
    notice.replaceChildren(answer);
    if (listed?.contains(document.activeElement) && !grid.isTyped(listed)) scanBox.focus();
  } else if (!grid.rows.some((row) => row.dataset.row === found.dataset.row)) {
    form.querySelector("tbody").append(found);
    htmx.trigger(form, "htmx:load"); // For tables.js, which labels the cells.
    focus(boxesOf(found)[0]);
  }
}

function moveOn(target, step) {
  const row = grid.rowOf(target);
  if (target === scanBox) {
    if (step < 0) return form.elements[SETTINGS[0]].focus();
    if (scanBox.value.trim()) return pick({ code: scanBox.value.trim() });
    const next = grid.rows.find((one) => !grid.isTyped(one));
    return next ? pick({ id: next.dataset.row }) : form.querySelector("button").focus();
  }
  if (target.type === "checkbox") putOff.add(target);
  const boxes = row ? boxesOf(row) : SETTINGS.map((name) => form.elements[name]);
  focus((boxes.includes(target) && boxes[boxes.indexOf(target) + step]) || openQuestion() || scanBox);
}

// A scanner types wherever the focus is. So each key is noted, with the value that it was typed into.
let keys = [];

function takeScan() {
  const found = keys.map(({ key }) => key).join("").match(LABEL);
  const first = found && keys[found.index];
  keys = [];
  if (first?.target.matches("input:not([type=checkbox]), select")) setValue(first.target, first.value);
  return found?.[1] ?? scanBox.value.trim().match(LABEL)?.[1];
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const row = grid.rowOf(target);
  if (key.length === 1) {
    const isInScan = /https?:/i.test(keys.map((one) => one.key).join(""));
    if (target.type === "checkbox" && key !== " ") (putOff.add(target), scanBox.focus());
    keys.push({ key, target, value: target.value });
    const numbered = row && !isInScan && [...(target.options ?? [])].find((one) => one.text.startsWith(`Type ${key}:`));
    if (numbered) (event.preventDefault(), setValue(target, numbered.value));
  } else if (key === "Enter") {
    const id = takeScan();
    const isMove = form.contains(target) && target.matches("input, select");
    if (id || isMove || event.ctrlKey) event.preventDefault();
    if (id) pick({ id });
    else if (event.ctrlKey) form.requestSubmit();
    else if (isMove) moveOn(target, event.shiftKey ? -1 : 1);
  } else if (key === "Escape" && row) {
    boxesOf(row).forEach((box) => setValue(box, ""));
    scanBox.focus();
  } else if (["ArrowDown", "ArrowUp"].includes(key) && (target === scanBox || (row && !target.options))) {
    event.preventDefault();
    const step = key === "ArrowDown" ? 1 : -1;
    const next = row ? grid.rows[grid.rows.indexOf(row) + step] : grid.rows.at(Math.min(step, 0));
    const sameBox = next && row && target.name && grid.field(next, target.name.split("-")[1]);
    focus(next ? (boxesOf(next).includes(sameBox) ? sameBox : boxesOf(next)[0]) : scanBox);
  }
});

form.addEventListener("focusout", ({ target, relatedTarget }) => {
  const row = grid.rowOf(target);
  if (!row || row.contains(relatedTarget)) return;
  if (!isCrushed(row)) grid.field(row, "observed_at").value = grid.field(row, "paper_time").value = "";
  grid.checkedWith(row).forEach((one) => grid.check(one));
});

// The press and its settings stay with this device, as it stays beside its press.
const settingsKey = `${grid.key}-settings`;
form.addEventListener("change", ({ target }) => {
  if (SETTINGS.includes(target.name)) localStorage.setItem(settingsKey, JSON.stringify(SETTINGS.map((name) => form.elements[name].value)));
});
JSON.parse(localStorage.getItem(settingsKey))?.forEach((value, at) => {
  const setting = form.elements[SETTINGS[at]];
  const isOffered = !setting.options || [...setting.options].some((one) => value && one.value === value);
  if (isOffered && !("bound" in form.dataset)) setting.value = value;
});

if (grid.restore()) grid.say("Values that you typed earlier are back, with their times, and are not saved yet.");
(form.querySelector("select:invalid, [aria-invalid=true]") ?? openQuestion() ?? scanBox).focus();
