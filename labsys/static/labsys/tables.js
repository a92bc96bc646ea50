// A table that is too wide for the screen shows each row as a card, so that no field, error or verdict is
// out of sight. On screens larger than a phone, a table that is only read scrolls instead.
(() => {
  const PHONE_PX = 767;
  const widths = new WeakMap();

  function fit(table) {
    const frame = table.parentElement;
    const mayStack = innerWidth <= PHONE_PX || table.matches(".entry, .round");
    table.classList.remove("cards");
    table.classList.toggle("cards", mayStack && frame.scrollWidth > frame.clientWidth + 1);
  }

  const observer = new ResizeObserver((entries) => {
    for (const { target: frame, contentRect } of entries) {
      if (!frame.isConnected) observer.unobserve(frame);
      else if (widths.get(frame) !== contentRect.width) requestAnimationFrame(() => fit(frame.firstElementChild));
      widths.set(frame, contentRect.width);
    }
  });

  function watch(table) {
    const headings = table.tHead?.rows;
    if (headings?.length !== 1 || table.querySelector("[rowspan], thead [colspan]")) return;
    for (const cell of table.querySelectorAll(":scope > :is(tbody, tfoot) > tr > td:not([colspan])")) {
      const heading = headings[0].cells[cell.cellIndex];
      if (heading && !heading.querySelector(".visually-hidden")) cell.dataset.label = heading.innerText;
    }
    fit(table);
    observer.observe(table.parentElement);
  }

  document.addEventListener("htmx:load", ({ target }) => target.querySelectorAll(".scrolls > table.data").forEach(watch));
})();
