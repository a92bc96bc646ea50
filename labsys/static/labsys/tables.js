// A table that is too wide for the screen shows each row as a card, so that no field, error or verdict is
// out of sight. On screens wider than an upright tablet, a table that is only read scrolls instead.
(() => {
  const TABLET_PX = 1024;
  const widths = new WeakMap();

  function fit(frame) {
    const table = frame.querySelector("table");
    const mayStack = innerWidth <= TABLET_PX || table.matches(".entry, .round");
    table.classList.remove("cards");
    table.classList.toggle("cards", mayStack && frame.scrollWidth > frame.clientWidth + 1);
  }

  const observer = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (!target.isConnected) observer.unobserve(target);
      else if (widths.get(target) !== contentRect.width) requestAnimationFrame(() => fit(target.closest(".scrolls")));
      widths.set(target, contentRect.width);
    }
  });

  function watch(table) {
    const headings = table.tHead?.rows;
    if (headings?.length !== 1 || table.querySelector("[rowspan], thead [colspan]")) return;
    const labels = [...headings[0].cells].map((cell) => !cell.querySelector(".visually-hidden") && cell.textContent);
    for (const cell of table.querySelectorAll(":scope > :is(tbody, tfoot) > tr > td:not([colspan])")) {
      if (labels[cell.cellIndex]) cell.dataset.label = labels[cell.cellIndex];
    }
    fit(table.parentElement);
    [table, table.parentElement].forEach((element) => observer.observe(element));
  }

  document.addEventListener("htmx:load", ({ target }) => target.querySelectorAll(".scrolls > table.data").forEach(watch));
})();
