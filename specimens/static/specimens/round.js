// The reading round: one value for each rig, and Enter moves on.
import { Grid, focus } from "./grid.js";

const form = document.getElementById("round");
const grid = new Grid(form, "value_mm");

form.addEventListener("keydown", (event) => {
  const row = grid.rowOf(event.target);
  const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!row || !step) return;
  event.preventDefault();
  const next = grid.rows[Math.max(0, grid.rows.indexOf(row) + step)];
  focus(next ? grid.field(next, "value_mm") : form.querySelector("button"));
});

if (grid.restore()) grid.say("Values that you typed earlier are back, with their times, and are not saved yet. One that you retype is timed anew.");
const first = grid.rows.find((row) => row.querySelector(".verdict *")) ?? grid.rows[0];
if (first) grid.field(first, "value_mm").focus();
