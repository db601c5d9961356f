/** How many calls are drawn, of those in progress. */
const SHOWN_CALLS = 40;
/** The time between steps while playing, in milliseconds. */
const PACE = 350;
/** The golden angle, which keeps the hues of neighbouring lines far apart. */
const HUE_STEP = 137.5;

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {Run} */
const run = JSON.parse(byId("run").textContent ?? "");
/** For each source line that has code, as `file:line`, its hue. @type {Map<string, number>} */
const hues = new Map();
/** How many steps have run. */
let now = 0;
/** The timer, while playing. */
let player = 0;

/**
 * Everything on the page is made here, so the program's text only ever becomes text.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Replaces the children of a panel, of which there may be more than a call can take.
 * @param {string} id
 * @param {Node[]} children
 */
function fill(id, children) {
  byId(id).replaceChildren();
  children.forEach((child) => byId(id).append(child));
}

/** The source line of a Stack instruction. @param {number} at */
const originOf = (at) => run.origins[at]?.join(":");
const chosenMachine = () => run.machines[Number(byId("machine").value)];

/**
 * @param {string} text
 * @param {string | undefined} origin
 * @param {Record<string, number>} data
 */
function codeRow(text, origin, data) {
  const row = element("div", "row", text);
  Object.assign(row.dataset, data);
  if (origin && hues.has(origin)) {
    row.dataset.origin = origin;
    row.style.setProperty("--hue", String(hues.get(origin)));
  }
  return row;
}

function drawSource() {
  const rows = run.files.flatMap(({ name, lines }, file) => {
    const rows = lines.map((text, at) => codeRow(text, `${file}:${at + 1}`, { number: at + 1 }));
    if (file === 0) return rows;
    const hasCode = rows.some((row) => row.dataset.origin);
    return hasCode ? [element("div", "above heading", name), ...rows] : [];
  });
  fill("source", rows);
}

/** @param {string} id @param {Row[]} rows */
function drawCode(id, rows) {
  /** @param {string} text */
  const label = (text) =>
    element("div", text.startsWith(".") ? "above heading" : "above", text.split("  ;")[0]);
  /** @param {Row} row @param {number} line */
  const draw = ({ above, text, at }, line) =>
    [...above.map(label), codeRow(text, originOf(at), { at, line })];
  fill(id, rows.flatMap(draw));
}

/** Of an array, only the elements that differ are marked. @param {Shown} cell */
function drawCell({ name, value, was }) {
  const [parts, before] = [value, was ?? ""].map((text) => text.split(/(, |^\[|\]$)/));
  const marked = parts.map((part, index) => {
    const isChanged = was !== undefined && (part !== before[index] || value === was);
    return isChanged && part ? element("span", "changed", part) : part;
  });
  return element("div", "cell", name ? element("span", "name", name) : "", ...marked);
}

/** @param {Shown[]} cells */
const drawCells = (cells) => element("div", "cells", ...cells.map(drawCell));

/** @param {Step | undefined} step */
function drawStackMachine(step) {
  const { scopes: [globals, ...calls], output } = stackState(run, now);
  const hidden = calls.length - SHOWN_CALLS;
  const scopes = [
    ...calls.slice(-SHOWN_CALLS).reverse(),
    ...(hidden > 0 ? [{ name: `… and ${hidden} more`, cells: [] }] : []),
    ...(globals.cells.length > 0 ? [globals] : []),
  ];
  fill("frames", scopes.map(({ name, cells }) =>
    element("div", "scope", element("h3", "", name), drawCells(cells))));

  reveal(byId("frames").querySelector(".cell:has(.changed)") ?? byId("frames").querySelector("h3"));

  const operands = [...(step?.stack ?? [])].reverse();
  fill("operands", operands.map((value, depth) =>
    drawCell({ name: "", value, was: depth === 0 && step?.pushed ? "" : undefined })));

  const fresh = step?.output ?? "";
  const old = output.slice(0, output.length - fresh.length);
  byId("output").replaceChildren(old, fresh && element("span", "changed", fresh));
  byId("output").scrollTop = byId("output").scrollHeight;
}

function drawCounts() {
  /** @param {number} steps @returns {[string, number][]} */
  const after = (steps) => run.machines.map((it) => [it.name, registerState(it, steps).executed]);
  /** @type {[string, number][]} */
  const counts = [["stack", now], ...after(now)];
  if (run.optimised !== null) counts.push(["optimised, in all", run.optimised]);
  const most = Math.max(1, run.steps.length, ...after(run.steps.length).map((it) => it[1]));
  fill("counts", counts.map(([name, count]) => {
    const bar = element("div", "bar");
    bar.style.setProperty("--share", `${(100 * count) / most}%`);
    const number = element("b", "", count.toLocaleString("en"));
    return element("div", "count", number, element("span", "", name), bar);
  }));
}

/**
 * Gives a class to the rows that any of the selectors finds, and to no others.
 * @param {string} className
 * @param {string[]} selectors
 */
function mark(className, selectors) {
  document.querySelectorAll(`.${className}`).forEach((row) => row.classList.remove(className));
  for (const selector of selectors) {
    document.querySelectorAll(selector).forEach((row) => row.classList.add(className));
  }
}

/** Scrolls a pane, and never the page, to have a row in view. @param {Element | null} row */
function reveal(row) {
  const pane = row?.closest("section > *");
  if (!(row instanceof HTMLElement) || !pane) return;
  const margin = Math.min(2 * row.offsetHeight, pane.clientHeight / 8);
  const top = row.offsetTop - pane.scrollTop;
  if (top < margin || top + row.offsetHeight > pane.clientHeight - margin) {
    pane.scrollTop = row.offsetTop - pane.clientHeight / 2;
  }
}

/** @param {number} count */
function show(count) {
  now = Math.max(0, Math.min(count, run.steps.length));
  const [step, isOver] = [run.steps[now - 1], now === run.steps.length];
  const { registers, running } = registerState(chosenMachine(), now);
  drawStackMachine(step);
  fill("registers", [drawCells(registers)]);
  drawCounts();

  const [at, origin] = [step?.at, originOf(step?.at)];
  mark("current", [
    `#source [data-origin="${origin}"]`,
    `#stack-code [data-at="${at}"]`,
    ...running.map((line) => `#register-code [data-line="${line}"]`),
  ]);
  // Many Stack instructions need no register instruction, so that pane keeps to the source line.
  const near = running.length > 0 ? null : `#register-code [data-origin="${origin}"]`;
  reveal(near ? document.querySelector(near) : null);
  document.querySelectorAll(".current").forEach(reveal);

  byId("slider").value = String(now);
  byId("position").textContent = `step ${now} of ${run.steps.length}`;
  byId("first").disabled = byId("back").disabled = now === 0;
  byId("last").disabled = byId("forward").disabled = isOver;
  byId("ending").hidden = run.finished && !isOver;
  if (isOver) pause();
}

function pause() {
  clearInterval(player);
  player = 0;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (player) return pause();
  player = setInterval(() => show(now + 1), PACE);
  byId("play").textContent = "Pause";
  show(now === run.steps.length ? 0 : now + 1);
}

/** @param {number} count */
function goTo(count) {
  pause();
  show(count);
}

/** The data of the row that an event is on. @param {Event} event @returns {DOMStringMap} */
const rowOf = ({ target }) => (target instanceof HTMLElement && target.dataset) || {};

/** Links a row to the rest of its line's, and to its own instruction's. @param {Event} event */
function link(event) {
  const { origin, at } = rowOf(event);
  mark("linked", [`[data-origin="${origin}"]`]);
  mark("twin", [`[data-at="${at}"]`]);
}

/** Goes on to the next time that a row runs, or else back to the first. @param {Event} event */
function runTo(event) {
  const { origin, at } = rowOf(event);
  /** @param {Step} step */
  const matches = (step) => (at ? step.at === Number(at) : origin && originOf(step.at) === origin);
  const next = run.steps.findIndex((step, index) => index >= now && matches(step));
  const found = next >= 0 ? next : run.steps.findIndex(matches);
  if (found >= 0) goTo(found + 1);
}

/** For each button, its key and what it does. @type {[string, string, () => void][]} */
const CONTROLS = [
  ["first", "Home", () => goTo(0)],
  ["back", "ArrowLeft", () => goTo(now - 1)],
  ["play", " ", playOrPause],
  ["forward", "ArrowRight", () => goTo(now + 1)],
  ["last", "End", () => goTo(run.steps.length)],
];

/** @param {KeyboardEvent} event */
function press(event) {
  const control = CONTROLS.find(([, key]) => key === event.key);
  const isModified = event.altKey || event.ctrlKey || event.metaKey;
  if (!control || isModified || event.target === byId("machine")) return;
  event.preventDefault();
  control[2]();
}

function chooseMachine() {
  drawCode("register-code", chosenMachine().rows);
  show(now);
}

for (const origin of run.stack.map((row) => originOf(row.at))) {
  if (origin && !hues.has(origin)) hues.set(origin, (250 + hues.size * HUE_STEP) % 360);
}
document.title = `${run.files[0].name} · cminus trace`;
byId("title").textContent = run.files[0].name;
byId("ending").textContent = run.ending;
byId("ending").classList.toggle("warning", !run.finished);
byId("slider").max = String(run.steps.length);
fill("machine", run.machines.map(({ name }, index) => new Option(name, String(index), true, true)));
drawSource();
drawCode("stack-code", run.stack);
chooseMachine();
// `page.html#12` opens at step 12.
show(Math.trunc(Number(location.hash.slice(1))) || 0);

CONTROLS.forEach(([id, , action]) => byId(id).addEventListener("click", action));
byId("slider").addEventListener("input", () => goTo(Number(byId("slider").value)));
byId("machine").addEventListener("change", chooseMachine);
document.addEventListener("keydown", press);
document.addEventListener("mouseover", link);
document.addEventListener("click", runTo);
