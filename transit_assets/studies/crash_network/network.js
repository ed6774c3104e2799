// The crash network: its graph, and each variable's shares given the values that the reader clicks.

const { variables, edges } = data;
const sizes = variables.map((variable) => variable.states.length);
const evidence = variables.map(() => new Set());

// Exact inference, as in inference.py. A factor's values run through its last variable fastest.

const cells = (scope) => scope.reduce((count, v) => count * sizes[v], 1);

/** For each cell of a table over `scope`, the cell of one over `part` that it falls in. */
function positions(scope, part) {
  let found = Int32Array.of(0);
  for (const v of scope) {
    const stride = part.includes(v) ? cells(part.slice(part.indexOf(v) + 1)) : 0;
    const longer = new Int32Array(found.length * sizes[v]);
    for (let at = 0; at < longer.length; at++) longer[at] = found[(at / sizes[v]) | 0] + (at % sizes[v]) * stride;
    found = longer;
  }
  return found;
}

function product(factors) {
  const scope = [...new Set(factors.flatMap((factor) => factor.scope))];
  const values = new Float64Array(cells(scope)).fill(1);
  for (const factor of factors) positions(scope, factor.scope).forEach((own, at) => (values[at] *= factor.values[own]));
  return { scope, values };
}

function summed(factor, scope) {
  const values = new Float64Array(cells(scope));
  positions(factor.scope, scope).forEach((own, at) => (values[own] += factor.values[at]));
  return { scope, values };
}

/** The chance of the evidence, and of every state of every variable given it. */
function infer() {
  const clicked = evidence.map((open, v) => ({
    scope: [v],
    values: variables[v].states.map((_, state) => Number(!open.size || open.has(state))),
  }));
  let waiting = [...variables.map(({ family, table }) => ({ scope: family, values: table })), ...clicked];
  const steps = data.order.map((v) => {
    const used = waiting.filter((factor) => factor.scope.includes(v));
    const joint = product(used);
    const result = summed(joint, joint.scope.filter((other) => other !== v));
    waiting = [...waiting.filter((factor) => !used.includes(factor)), result];
    return { used, joint, result };
  });
  const chance = product(waiting).values[0];
  const beliefs = new Map(waiting.map((factor) => [factor, [1]]));
  for (const { used, joint, result } of steps.reverse()) {
    const update = result.values.map((value, at) => value && beliefs.get(result)[at] / value);
    const belief = product([joint, { scope: result.scope, values: update }]);
    for (const factor of used) beliefs.set(factor, summed(belief, factor.scope).values);
  }
  return { chance, shares: clicked.map((factor) => beliefs.get(factor)) };
}

// The drawing.

function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const child = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

const percent = (share) => `${share >= 0.01 || !share ? (100 * share).toFixed(1) : share < 1e-5 ? "<0.001" : (100 * share).toPrecision(2)}%`;

/** Seats around a ring, the outcome first, swapped while that brings neighbours closer. */
function seating() {
  const count = variables.length;
  const seats = variables.map((_, v) => (v - data.outcome + count) % count);
  const apart = ({ source, target }) => Math.abs(seats[source] - seats[target]);
  const length = () => edges.reduce((sum, edge) => sum + Math.min(apart(edge), count - apart(edge)), 0);
  for (let best = length(), before = Infinity; best < before; ) {
    before = best;
    for (let a = 0; a < count; a++)
      for (let b = 0; b < a; b++) {
        if (a === data.outcome || b === data.outcome) continue;
        [seats[a], seats[b]] = [seats[b], seats[a]];
        if (length() < best) best = length();
        else [seats[a], seats[b]] = [seats[b], seats[a]];
      }
  }
  return seats;
}

function drawGraph(parent, seats) {
  const radius = Math.max(130, 13 * variables.length);
  const stretch = element.clientWidth < 600 ? 0.7 : 1.3;
  const svg = add(parent, "svg", { role: "img", "aria-label": "The network's graph" });
  const angles = seats.map((seat) => (2 * Math.PI * seat) / seats.length);
  const spots = angles.map((angle) => [stretch * radius * Math.cos(angle), radius * Math.sin(angle)]);
  const lines = edges.map(({ source, target, is_directed, strength }) => {
    const [[x, y], [toX, toY]] = [spots[source], spots[target]];
    const length = Math.hypot(toX - x, toY - y);
    const turn = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
    const isDirect = source === data.outcome || target === data.outcome;
    const group = add(svg, "g", { class: `edge ${isDirect ? "direct" : ""}` });
    const arrow = add(group, "g", { transform: `translate(${x} ${y}) rotate(${turn})` });
    add(group, "title", {}, `${variables[source].name} ${is_directed ? "→" : "–"} ${variables[target].name}: strength ${percent(strength)}`);
    const dashes = strength < data.firm ? "5 4" : "none";
    add(arrow, "line", { x2: length - (is_directed ? 20 : 0), "stroke-width": 0.8 + 1.6 * strength, "stroke-dasharray": dashes });
    if (is_directed) add(arrow, "path", { d: `M${length - 10} 0l-13 -4.5v9z` });
    const label = { x: (x + toX) / 2, y: (y + toY) / 2, class: strength < 0.95 ? "" : "firm" };
    add(group, "text", label, `${Math.round(100 * strength)}%`);
    return group;
  });
  const nodes = variables.map(({ name }, v) => {
    const [across, down] = [Math.cos(angles[v]), Math.sin(angles[v])];
    const node = add(svg, "g", { class: `node ${v === data.outcome ? "direct" : ""}`, transform: `translate(${spots[v]})` });
    add(node, "title", {}, name);
    add(node, "circle", { r: 8 });
    const anchor = Math.abs(across) < 0.1 ? "middle" : across > 0 ? "start" : "end";
    add(node, "text", { x: 14 * across, y: 20 * down, "text-anchor": anchor }, name.length > 24 ? `${name.slice(0, 23)}…` : name);
    const focus = (isOn) =>
      edges.forEach(({ source, target }, at) => {
        const isOwn = source === v || target === v;
        lines[at].classList.toggle("faded", isOn && !isOwn);
        lines[at].classList.toggle("lit", isOn && isOwn);
      });
    node.onpointerenter = () => focus(true);
    node.onpointerleave = () => focus(false);
    return node;
  });
  // It shrinks only while its names can be read, and then scrolls.
  const { x, y, width, height } = svg.getBBox();
  svg.setAttribute("viewBox", [x - 4, y - 4, width + 8, height + 8]);
  Object.assign(svg.style, { maxWidth: `${width}px`, minWidth: `${0.68 * width}px` });
  return nodes;
}

element.classList.add("network");
add(element, "style", {}, `
  .network svg { display: block; margin: auto; font-size: 13px; dominant-baseline: central; color: #7d8693; }
  .network .direct { color: #c24f00; }
  .network .edge { stroke: currentColor; fill: currentColor; }
  .network .edge text { font-size: 11px; text-anchor: middle; stroke: white; stroke-width: 4; paint-order: stroke; }
  .network .edge:not(.lit, :hover) .firm { display: none; }
  .network .faded { opacity: 0.12; }
  .network circle { fill: white; stroke: currentColor; stroke-width: 2.5; }
  .network .given circle { fill: #0072b2; stroke: #0072b2; }
  .network .node text { fill: var(--ink); font-weight: 600; }
  .network header { position: sticky; top: 0; z-index: 1; background: white; display: flex; gap: 12px; justify-content: space-between; align-items: center; padding: 8px 0; }
  .network header p { max-width: none; }
  .network .cards { columns: min(250px, 40vw); gap: min(22px, 3vw); }
  .network .cards > div { overflow-wrap: anywhere; break-inside: avoid; padding-bottom: 12px; }
  .network .cards button { display: flex; justify-content: space-between; gap: 8px; width: 100%; margin-top: 2px; padding: 1px 6px; border: 0; border-radius: 3px; font-size: 13px; text-align: left; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
    background: linear-gradient(to right, #b5d8ee var(--share), var(--paper) var(--share)); }
  .network .cards button span { white-space: nowrap; }
  .network .cards button:hover, .network [aria-pressed="true"] { box-shadow: inset 0 0 0 2px #0072b2; }
  @media (max-width: 480px) { .network .cards button { font-size: 12px; gap: 4px; padding: 3px; } }
  @media print { .network header { position: static; } .network .cards { columns: 4; } .network .cards button { font-size: 10px; } }
`);

const seats = seating();
const figure = add(element, "figure");
const nodes = drawGraph(add(figure, "div", { class: "scroll" }), seats);
add(figure, "figcaption", {},
  "An edge joins two variables that depend on each other whatever else is known. An arrow is no proof of cause; an edge without one could point either way. " +
  "A label is its strength: how often it is found again in random halves of the records, if under 95%. Dashed edges may be chance. Point at a variable to see only its edges.");
const header = add(element, "header");
const status = add(header, "p", { role: "status" });
const clear = add(header, "button", { type: "button" }, "Clear");
const cards = add(element, "div", { class: "cards" });
const buttons = [];
for (const v of [...variables.keys()].sort((a, b) => seats[a] - seats[b])) {
  const card = add(cards, "div", { "data-variable": variables[v].name });
  add(card, "h4", {}, variables[v].name);
  buttons[v] = variables[v].states.map((name, state) => {
    const button = add(card, "button", { type: "button", "data-state": name }, name);
    add(button, "span");
    button.onclick = () => {
      if (!evidence[v].delete(state)) evidence[v].add(state);
      update();
    };
    return button;
  });
}
clear.onclick = () => {
  evidence.forEach((open) => open.clear());
  update();
};

function update() {
  const { chance, shares } = infer();
  buttons.forEach((own, v) => {
    nodes[v].classList.toggle("given", evidence[v].size > 0);
    own.forEach((button, state) => {
      const share = chance ? shares[v][state] : NaN;
      button.dataset.share = share;
      button.setAttribute("aria-pressed", evidence[v].has(state));
      button.style.setProperty("--share", `${100 * (share || 0)}%`);
      button.lastChild.textContent = chance ? percent(share) : "–";
    });
  });
  const given = variables
    .map(({ name, states }, v) => evidence[v].size && `${name} is ${[...evidence[v]].map((state) => states[state]).join(" or ")}`)
    .filter(Boolean);
  const records = Math.round(chance * data.records);
  const worst = `"${variables[data.outcome].states.at(-1)}": ${percent(shares[data.outcome].at(-1))}`;
  const behind = `The network expects ${records ? `about ${records.toLocaleString("en")}` : "less than one"} of its ${data.records.toLocaleString("en")} records to match.`;
  clear.hidden = !given.length;
  if (!given.length) status.textContent = "Each variable's shares. Click values to take them as given, and the rest update.";
  else status.textContent = `Given that ${given.join(", and ")}. ${chance ? `${worst}. ${behind}` : "This never occurs in the records."}`;
}
update();
