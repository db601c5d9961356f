/**
 * The recorded run, as page/mod.rs writes it.
 *
 * @typedef {{name: string, value: string}} Cell
 * @typedef {{name: string, cells: Cell[]}} Scope
 * @typedef {{above: string[], text: string, at: number}} Row
 * @typedef {{at: number, stack: string[], pushed: boolean, scopes: number, entered?: Scope,
 *   changes: [number, number, Cell][], output: string}} Step
 * @typedef {{kind: "enter"} | {kind: "leave"} | {kind: "run", line: number}
 *   | {kind: "assign", register: number, name: string, value: string}} Action
 * @typedef {{name: string, rows: Row[], actions: Action[][]}} Machine
 * @typedef {{files: {name: string, lines: string[]}[], origins: ([number, number] | null)[],
 *   stack: Row[], scopes: Scope[], steps: Step[], machines: Machine[], optimised: number | null,
 *   ending: string, finished: boolean}} Run
 */

/**
 * A cell, with the value that it had before if the latest step set it.
 * @typedef {Cell & {was?: string}} Shown
 */

/**
 * The Stack machine's variables and output after some steps.
 * @param {Run} run
 * @param {number} count
 * @returns {{scopes: {name: string, cells: Shown[]}[], output: string}}
 */
function stackState(run, count) {
  /** @param {Scope} scope @returns {{name: string, cells: Shown[]}} */
  const copy = (scope) => ({ name: scope.name, cells: [...scope.cells] });
  const scopes = run.scopes.map(copy);
  let output = "";
  run.steps.slice(0, count).forEach((step, index) => {
    if (step.entered) scopes.push(copy(step.entered));
    scopes.length = step.scopes;
    for (const [scope, place, cell] of step.changes) {
      const cells = scopes[scope].cells;
      cells[place] = index === count - 1 ? { ...cell, was: cells[place].value } : cell;
    }
    output += step.output;
  });
  return { scopes, output };
}

/**
 * A register machine after some steps of the Stack machine.
 * @param {Machine} machine
 * @param {number} count
 * @returns {{registers: Shown[], executed: number, running: number[]}}
 */
function registerState(machine, count) {
  /** @type {Shown[][]} */
  const frames = [];
  /** @type {number[]} */
  const running = [];
  let executed = 0;
  machine.actions.slice(0, count + 1).forEach((actions, step) => {
    for (const action of actions) {
      if (action.kind === "enter") {
        frames.push([]);
      } else if (action.kind === "leave") {
        // The first call's registers stay in view when it ends.
        if (frames.length > 1) frames.pop();
      } else if (action.kind === "run") {
        executed += 1;
        if (step === count) running.push(action.line);
      } else {
        const was = step === count ? "" : undefined;
        frames[frames.length - 1][action.register] = { ...action, was };
      }
    }
  });
  return { registers: (frames.at(-1) ?? []).filter(Boolean), executed, running };
}

