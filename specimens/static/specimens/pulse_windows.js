// Keeps the windows on a trace's plot and the six fields of the form in step.
(() => {
  const plot = document.getElementById("pulse-windows");
  const fields = plot.closest("form").elements;
  const pulses = ["incident", "reflected", "transmitted"];
  const edgesOf = (pulse) => [fields[`${pulse}_from_us`], fields[`${pulse}_to_us`]];
  let view, start;

  function draw() {
    const windows = pulses.map((pulse, row) => {
      const [from, to] = edgesOf(pulse).map((field) => parseFloat(field.value.replace(",", ".")));
      return { pulse, row, from, to };
    });
    view?.data("windows", windows.filter(({ from, to }) => from < to)).runAsync();
  }

  function timeAt(event) {
    const scale = view.scale("x");
    const [left, right] = scale.range();
    const x = event.clientX - plot.querySelector("svg").getBoundingClientRect().left;
    return scale.invert(Math.min(Math.max(x - view.origin()[0] - view.padding().left, left), right));
  }

  function set(pulse, edges, delay = 0) {
    edgesOf(pulse).forEach((field, side) => (field.value = (edges[side] + delay).toFixed(2)));
  }

  plot.style.cssText = "touch-action: pan-y; cursor: crosshair; user-select: none";
  plot.addEventListener("chart:drawn", ({ detail }) => ((view = detail), draw()));
  plot.closest("form").addEventListener("input", draw);
  plot.addEventListener("pointerdown", (event) => {
    if (!view) return;
    start = timeAt(event);
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    if (!plot.hasPointerCapture(event.pointerId)) return;
    const edges = [start, timeAt(event)].sort((a, b) => a - b);
    if (edges[0] === edges[1]) return;
    if (fields.pulse.value === "all") {
      for (const pulse of pulses) set(pulse, edges, pulse === "incident" ? 0 : view.signal(`${pulse}_delay_us`));
    } else {
      set(fields.pulse.value, edges);
    }
    draw();
  });
})();
