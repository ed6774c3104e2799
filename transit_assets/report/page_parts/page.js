// The page's controls: charts drawn as they come into view, pickers, widgets and saved tables.

const stored = (element) => (element.stored ??= JSON.parse(element.querySelector("script").textContent));

function draw(element, width = element.clientWidth) {
  if (width >= 100 && width !== element.drawnWidth) {
    element.drawnWidth = width;
    drawChart(element, stored(element), width);
  }
}

// While printing, a chart keeps the paper's width, though the screen's layout may change under it.
let isPrinting = false;
const resized = new ResizeObserver((changes) => isPrinting || changes.forEach(({ target }) => draw(target)));
const near = new IntersectionObserver(
  (changes) => changes.forEach(({ target, isIntersecting }) => isIntersecting && resized.observe(target)),
  { rootMargin: "3000px" },
);

function release(chart) {
  near.unobserve(chart);
  resized.unobserve(chart);
  Plotly.purge(chart);
}

/** On a phone, each cell of such a table shows its own header. */
function labelCells(table) {
  const headers = [...table.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.header = headers[cell.cellIndex];
}

function start(root) {
  const pickers = root.querySelectorAll("[data-picker]");
  root.querySelectorAll("[data-chart]").forEach((element) => near.observe(element));
  root.querySelectorAll("[data-widget]").forEach((element) => element.start(element, stored(element)));
  root.querySelectorAll(".wordy table").forEach(labelCells);
  for (const picker of pickers) {
    const select = picker.querySelector("select");
    const picked = picker.querySelector("[data-picked]");
    select.onchange = () => {
      const choice = picker.querySelectorAll(":scope > template")[select.selectedIndex];
      picked.querySelectorAll("[data-chart]").forEach(release);
      picked.replaceChildren(document.importNode(choice.content, true));
      start(picked);
    };
    select.onchange();
  }
}

function csvCell(cell) {
  let text = cell.textContent;
  if (cell.matches("td.n")) text = text.replaceAll(",", "");
  // A spreadsheet would run this as a formula.
  else if (/^[=+\-@\t\r]/.test(text)) text = `'${text}`;
  return `"${text.replaceAll('"', '""')}"`;
}

addEventListener("click", ({ target }) => {
  if (!target.matches("[data-save]")) return;
  const figure = target.closest("figure");
  const lines = [...figure.querySelector("table").rows].map((row) => [...row.cells].map(csvCell).join(","));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  const choice = figure.closest("[data-picker]")?.querySelector("select").value;
  link.download = `${figure.querySelector("h4").textContent}${choice ? `, ${choice}` : ""}.csv`;
  link.click();
});

const shownCharts = () => [...document.querySelectorAll("[data-chart]")].filter((chart) => chart.checkVisibility());
addEventListener("beforeprint", () => {
  isPrinting = true;
  // These widths fit both A4 and Letter.
  shownCharts().forEach((chart) => draw(chart, chart.closest(".half") ? 335 : 690));
});
addEventListener("afterprint", () => {
  isPrinting = false;
  shownCharts().forEach((chart) => draw(chart));
});

start(document);
