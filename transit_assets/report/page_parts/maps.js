// Makes a chart of longitudes and latitudes a map: to scale, with a scale bar and clear labels.

const METRES_IN_A_DEGREE = 111195;
const SIDES = [[1, 1], [-1, -1], [-1, 1], [1, -1], [0, 1], [0, -1], [1, 0], [-1, 0]].map(([x, y]) => [24 * x, 24 * y]);
const LABEL = { bgcolor: "white", bordercolor: "#586271", arrowcolor: "#1b2430", arrowwidth: 1, arrowhead: 0 };

function extent(chart, axis) {
  const known = chart.series.flatMap((series) => series[axis]).filter((value) => value !== null);
  return [known.reduce((a, b) => Math.min(a, b), Infinity), known.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** For each point, given in pixels, the first shift that sets its label clear of the others. */
function labelShifts(points) {
  const taken = [...points];
  return points.map(([x, y]) => {
    const isClear = ([right, up]) => taken.every(([a, b]) => Math.hypot(x + right - a, y + up - b) > 15);
    const shift = SIDES.find(isClear) ?? SIDES[0];
    taken.push([x + shift[0], y + shift[1]]);
    return shift;
  });
}

function asMap(chart, traces, layout) {
  const [[west, east], [south, north]] = [extent(chart, "x"), extent(chart, "y")];
  const squeeze = Math.cos(((south + north) * Math.PI) / 360);
  const [across, down] = [(east - west) * squeeze || 1e-3, north - south || 1e-3];
  const pixelsInADegree = Math.min((layout.width - 70) / across, Math.min(400, layout.width) / down);
  layout.height = Math.max(260, down * pixelsInADegree + 120);
  layout.xaxis = { visible: false };
  layout.yaxis = { visible: false, scaleanchor: "x", scaleratio: 1 / squeeze };
  layout.plot_bgcolor = "#f8f9fa";

  layout.annotations = traces.filter((own) => own.text).flatMap((own) =>
    labelShifts(own.x.map((x, at) => [x * squeeze * pixelsInADegree, own.y[at] * pixelsInADegree])).map(
      ([right, up], at) => ({ ...LABEL, x: own.x[at], y: own.y[at], text: own.text[at], ax: right, ay: -up }),
    ),
  );

  const most = (100 / pixelsInADegree) * METRES_IN_A_DEGREE;
  const metres = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most))).find((length) => length <= most);
  const y = south - 24 / pixelsInADegree;
  traces.push({
    x: [west, west + metres / METRES_IN_A_DEGREE / squeeze],
    y: [y, y],
    text: ["", metres < 1000 ? ` ${metres} m` : ` ${metres / 1000} km`],
    mode: "lines+text",
    textposition: "middle right",
    line: { color: "#1b2430", width: 2 },
    showlegend: false,
    hoverinfo: "skip",
  });
}
