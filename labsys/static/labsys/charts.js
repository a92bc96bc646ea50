// Draws each <figure data-chart="URL"> into its .plot. The fields of a form inside it go into the URL.
// A figure with data-spec="ID" draws the specification in that JSON script instead.
// A specification's usermeta may hold a note for the caption, and `pending` to be asked for again.
(() => {
  const libraryUrl = document.currentScript.dataset.library;
  const LEGEND_COLUMN_PX = 250;
  const drawn = new WeakMap();
  let library;

  const loadLibrary = () =>
    (library ??= new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src: libraryUrl, onload, onerror })),
    ));

  function theme() {
    const style = getComputedStyle(document.documentElement);
    const [text, line] = ["--body-fg", "--hairline-color"].map((name) => style.getPropertyValue(name).trim());
    const labels = { labelColor: text, titleColor: text };
    return {
      background: null,
      font: getComputedStyle(document.body).fontFamily,
      axis: { ...labels, gridColor: line, domainColor: line, tickColor: line },
      legend: labels,
      header: labels,
      title: { color: text },
      text: { color: text },
    };
  }

  async function specOf(figure) {
    if (figure.dataset.spec) return JSON.parse(document.getElementById(figure.dataset.spec).textContent);
    const url = new URL(figure.dataset.chart, location);
    for (const [name, value] of new FormData(figure.querySelector("form") ?? undefined)) {
      url.searchParams.append(name, value);
    }
    const response = await fetch(url);
    if (!response.ok) throw new Error(response.statusText);
    return response.json();
  }

  // Vega cuts a legend off at the edge, so it gets no more columns than fit.
  function withLegendsThatFit(text, width) {
    const most = Math.max(1, Math.floor(width / LEGEND_COLUMN_PX));
    const fitted = (legend) => ({ ...legend, columns: Math.min(legend.columns ?? most, most) });
    return JSON.parse(text, (key, value) => (key === "legend" && value ? fitted(value) : value));
  }

  async function draw(figure, polling = false) {
    const plot = figure.querySelector(".plot");
    const turn = { ...drawn.get(figure) };
    drawn.set(figure, turn);
    const isLatest = () => drawn.get(figure) === turn && figure.isConnected;
    try {
      const [{ usermeta = {}, ...spec }] = await Promise.all([specOf(figure), loadLibrary()]);
      if (!isLatest()) return;
      if (usermeta.pending) setTimeout(() => isLatest() && draw(figure, true), 700);
      figure.querySelector("figcaption[role=status]")?.replaceChildren(usermeta.note ?? "");
      const text = JSON.stringify(spec);
      if (polling && text === turn.text) return; // Drawing it again would undo a zoom.
      turn.text = text;
      turn.view?.finalize();
      const fitted = withLegendsThatFit(text, plot.clientWidth);
      turn.view = (await vegaEmbed(plot, fitted, { actions: false, renderer: "svg", config: theme() })).view;
      figure.dispatchEvent(new CustomEvent("chart:drawn", { bubbles: true, detail: turn.view }));
    } catch (error) {
      plot.textContent = "The chart could not be drawn. Reload the page to try again.";
      console.error(error);
    }
  }

  const figures = "figure[data-chart], figure[data-spec]";
  const drawWithin = (element) => element.querySelectorAll?.(figures).forEach((figure) => draw(figure));

  document.addEventListener("htmx:load", ({ target }) => (target.matches(figures) ? draw(target) : drawWithin(target)));
  document.addEventListener("change", ({ target }) => target.closest(figures) && draw(target.closest(figures)));
  document.addEventListener("submit", (event) => event.target.closest(figures) && event.preventDefault());
  matchMedia("(orientation: portrait)").addEventListener("change", () => library && drawWithin(document));
  new MutationObserver(() => library && drawWithin(document)).observe(document.documentElement, {
    attributeFilter: ["data-theme"],
  });
})();
