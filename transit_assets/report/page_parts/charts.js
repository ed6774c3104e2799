// Draws a chart, as charts.py describes it, with Plotly.

// Plotly reads tags and entities in any text, and users' text must stay text.
const asText = (value) =>
  typeof value === "string" ? value.replace(/&/g, "&amp;").replace(/</g, "&lt;") : value;
const asTexts = (values) => values?.map((value) => (Array.isArray(value) ? asTexts(value) : asText(value)));
const asClock = (hours) => (hours === null ? null : new Date(hours * 3_600_000).toISOString().slice(0, 19));
const liesFlat = (series) => ["row_bars", "strip", "heatmap"].includes(series.kind);
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross"];
const NARROW = 480;
const DAY_MS = 86_400_000;
const FEW_POINTS = 12;

/** A name on at most `lines` lines of `room` characters. */
function wrapped(name, room, lines = 3) {
  if (name.length <= room) return [name];
  if (lines === 1) return [`${name.slice(0, room - 1)}…`];
  const space = Math.max(name.lastIndexOf(" ", room), name.lastIndexOf("_", room - 1));
  const cut = space > 0 ? space + 1 : room;
  return [name.slice(0, cut).trim(), ...wrapped(name.slice(cut), room, lines - 1)];
}

const legendEntry = (series, width) => wrapped(series.name, Math.floor((width - 60) / 7));
const isFewWhole = (values) => values.every((value) => Number.isInteger(value) && Math.abs(value - values[0]) < 8);

function trace(series, number, chart, width) {
  const colour = series.colour ?? COLOURS.palette[number % COLOURS.palette.length];
  const shared = {
    x: chart.is_by_clock ? series.x.map(asClock) : asTexts(series.x),
    y: asTexts(series.y),
    name: asTexts(legendEntry(series, width)).join("<br>"),
    showlegend: Boolean(series.name),
    hovertext: asTexts(series.hover),
    hoverinfo: series.hover ? "text" : series.name ? "x+y+name" : "x+y",
    text: asTexts(series.labels),
  };
  const fill = series.shade ? { color: series.shade, coloraxis: "coloraxis" } : { color: colour };
  switch (series.kind) {
    case "line":
      return {
        ...shared,
        mode: series.x.length <= FEW_POINTS && !series.dashed && !chart.is_map ? "lines+markers" : "lines",
        marker: { symbol: SYMBOLS[number % SYMBOLS.length], size: 5 },
        line: { color: colour, width: series.size ?? 2, dash: series.dashed ? "dot" : "solid" },
      };
    case "points":
    case "strip": {
      const isPlace = chart.is_map && series.hover && !series.labels;
      // Shape as well as colour tells the series apart.
      const symbol = series.name && !chart.is_map ? SYMBOLS[number % SYMBOLS.length] : "circle";
      const opacity = series.kind === "strip" ? 0.55 : 0.85;
      return {
        ...shared,
        mode: "markers",
        cliponaxis: false,
        marker: { ...fill, symbol, opacity, size: series.size ?? 6, line: { width: isPlace ? 0.8 : 0, color: "#1b2430" } },
      };
    }
    case "bars":
    case "row_bars":
      return { ...shared, type: "bar", orientation: series.kind === "bars" ? "v" : "h", marker: fill };
    case "heatmap":
      return {
        ...shared,
        type: "heatmap",
        z: series.shade,
        coloraxis: "coloraxis",
        hoverinfo: series.hover ? "text" : "x+y+z",
        hoverongaps: false,
        texttemplate: series.labels ? "%{text}" : "",
      };
  }
}

function layout(chart, width) {
  const axis = (label) => ({
    title: { text: asText(label), standoff: 8 },
    automargin: true,
    gridcolor: "#eceef1",
    zerolinecolor: "#c4c9d0",
    // Route and stop ids are often digits, and are names all the same.
    autotypenumbers: "strict",
  });
  const result = {
    width,
    height: width < NARROW ? 290 : 330,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1b2430" },
    xaxis: axis(chart.x_label),
    yaxis: axis(chart.y_label),
    barmode: chart.stacked ? "relative" : "group",
    hovermode: "closest",
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    legend: { orientation: "h", xref: "container", x: 0, yref: "container", y: 1, yanchor: "top", traceorder: "normal" },
    coloraxis: {
      colorscale: COLOURS.ramp.map((colour, at) => [at / (COLOURS.ramp.length - 1), colour]),
      colorbar: { title: { text: asText(chart.shade_label), side: "right" }, thickness: 10, outlinewidth: 0 },
    },
  };
  // On a phone, the legend may take a line for each entry.
  const legend = chart.series.filter((series) => series.name).flatMap((series) => legendEntry(series, width));
  if (width < NARROW && legend.length > 2) result.height += 12 * legend.length;
  const names = [...new Set(chart.series.filter(liesFlat).flatMap((series) => series.y))];
  if (names.length) {
    const labels = names.map((name) => wrapped(String(name), Math.floor(width / 16)));
    const row = 9 + 13 * Math.max(...labels.map((lines) => lines.length));
    result.height = Math.max(200, 100 + names.length * row);
    Object.assign(result.yaxis, {
      type: "category",
      autorange: "reversed",
      tickvals: asTexts(names),
      ticktext: labels.map((lines) => `${asTexts(lines).join(" <br>")} `),
      tickfont: { size: width < NARROW ? 11 : 12 },
    });
  }
  if (chart.is_by_clock) Object.assign(result.xaxis, { tickformat: "%H:%M", hoverformat: "%H:%M" });
  const across = chart.series.flatMap((series) => series.x);
  if (chart.series[0]?.kind === "heatmap" && across.length <= 6) {
    const room = Math.floor(width / across.length / 13);
    const ticktext = across.map((name) => asTexts(wrapped(String(name), room)).join("<br>"));
    Object.assign(result.xaxis, { type: "category", tickvals: asTexts(across), ticktext, tickangle: 0 });
    result.height += 50;
  }
  // There is no trial 1.5, no noon in a daily figure, and no half a crash.
  if (!chart.is_by_clock && !names.length && isFewWhole(across)) result.xaxis.dtick = 1;
  const isDay = (x) => /^\d{4}-\d\d-\d\d(T00:00)?$/.test(x) && Math.abs(Date.parse(x) - Date.parse(across[0])) < 6 * DAY_MS;
  if (across.every(isDay)) result.xaxis.dtick = DAY_MS;
  if (chart.series.every((series) => series.kind === "bars") && isFewWhole([0, ...chart.series.flatMap((series) => series.y)]) && !chart.stacked) result.yaxis.dtick = 1;
  if (width < NARROW && chart.series.some((series) => series.shade)) {
    const title = { text: asText(chart.shade_label), side: "top" };
    Object.assign(result.coloraxis.colorbar, { title, orientation: "h", yref: "container", y: 1, yanchor: "top", ypad: 0 });
    Object.assign(result.margin, { t: 60, b: chart.is_map ? 10 : 64 });
    result.height += 60;
  }
  return result;
}

function drawChart(element, chart, width) {
  const traces = chart.series.map((series, number) => trace(series, number, chart, width));
  const laidOut = layout(chart, width);
  if (chart.is_map) asMap(chart, traces, laidOut);
  Plotly.react(element, traces, laidOut, { displayModeBar: false });
}
