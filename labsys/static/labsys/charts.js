// Draws each <figure data-chart="URL"> into its .plot. The fields of a form inside it go into the URL.
// A figure with data-spec="ID" draws the specification in that JSON script instead.
(() => {
  const libraryUrl = document.currentScript.dataset.library;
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

  async function draw(figure) {
    const plot = figure.querySelector(".plot");
    const turn = { view: drawn.get(figure)?.view };
    drawn.set(figure, turn);
    try {
      const [spec] = await Promise.all([specOf(figure), loadLibrary()]);
      if (drawn.get(figure) !== turn) return; // A later request has overtaken this one.
      turn.view?.finalize();
      turn.view = (await vegaEmbed(plot, spec, { actions: false, renderer: "svg", config: theme() })).view;
      figure.dispatchEvent(new CustomEvent("chart:drawn", { bubbles: true, detail: turn.view }));
    } catch (error) {
      plot.textContent = "The chart could not be drawn. Reload the page to try again.";
      console.error(error);
    }
  }

  const figures = "figure[data-chart], figure[data-spec]";
  const drawWithin = (element) => element.querySelectorAll?.(figures).forEach(draw);

  document.addEventListener("htmx:load", ({ target }) => (target.matches(figures) ? draw(target) : drawWithin(target)));
  document.addEventListener("change", ({ target }) => target.closest(figures) && draw(target.closest(figures)));
  document.addEventListener("submit", (event) => event.target.closest(figures) && event.preventDefault());
  new MutationObserver(() => library && drawWithin(document)).observe(document.documentElement, {
    attributeFilter: ["data-theme"],
  });
})();
