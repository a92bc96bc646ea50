// The booking grid. A new row copies the one above, and is booked only once somebody has typed in it.
(() => {
  const form = document.getElementById("booking");
  const rows = document.getElementById("rows");
  const addButton = document.getElementById("add-row");
  const markOf = (row) => row.querySelector("[name$=-typed]");
  const isTyped = (row) => markOf(row).value !== "";
  const typedCount = () => [...rows.children].filter(isTyped).length;
  const ticketOf = (row) => row.querySelector(".reference input");
  let lastNumber = Math.max(...[...rows.children].map((row) => parseInt(markOf(row).name)));
  let isSent = false;

  function copyDown(above, row) {
    const sources = above.querySelectorAll("[data-copies]");
    row.querySelectorAll("[data-copies]").forEach((box, at) => {
      box.value = sources[at].value;
      box.classList.add("copied");
    });
  }

  function addRow() {
    const above = rows.lastElementChild;
    const html = document.getElementById("blank-row").innerHTML;
    rows.insertAdjacentHTML("beforeend", html.replaceAll("__row__", ++lastNumber));
    if (above) copyDown(above, rows.lastElementChild);
    refresh();
    return rows.lastElementChild;
  }

  function refresh() {
    const count = typedCount();
    document.getElementById("row-count").textContent = `${count} sample${count === 1 ? "" : "s"}.`;
    addButton.disabled = rows.children.length >= Number(form.dataset.maxRows);
  }

  rows.addEventListener("input", ({ target }) => {
    let row = target.closest(".sample-row");
    target.classList.remove("copied");
    markOf(row).value = "yes";
    // Rows that were added in advance go on following the one above.
    for (; row.nextElementSibling && !isTyped(row.nextElementSibling); row = row.nextElementSibling) {
      copyDown(row, row.nextElementSibling);
    }
    refresh();
  });

  rows.addEventListener("click", ({ target }) => {
    if (!target.matches(".remove")) return;
    const row = target.closest(".sample-row");
    if (isTyped(row) && !confirm("Remove this row, with what was typed in it?")) return;
    row.remove();
    if (!rows.children.length) addRow();
    refresh();
  });

  addButton.addEventListener("click", () => ticketOf(addRow()).focus());

  // A scanner ends a ticket's number with Enter, which must not book half a delivery.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const books = event.ctrlKey || event.metaKey;
    if (!books && !event.target.matches("input, select")) return;
    event.preventDefault();
    if (books) return form.requestSubmit();
    const row = event.target.closest(".sample-row");
    const next = row ? row.nextElementSibling : rows.firstElementChild;
    if (next) ticketOf(next).focus();
    else if (isTyped(row) && !addButton.disabled) ticketOf(addRow()).focus();
  });

  // connection.js holds a form back while the server is out of reach, so only one that really leaves counts.
  addEventListener("submit", (event) => (isSent = !event.defaultPrevented));
  addEventListener("beforeunload", (event) => {
    if (!isSent && typedCount()) event.preventDefault();
  });

  refresh();
  const project = form.elements.project;
  const toCheck = rows.querySelector("[aria-invalid=true], .sample-row:has(.notice) .reference input");
  (project.value ? (toCheck ?? ticketOf(rows.firstElementChild)) : project).focus();
})();
