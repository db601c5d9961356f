// Drives a trace page as a user does. page.rs adds this to the page, and reads the verdict.

/** @param {string} selector */
const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
/** @param {string} selector */
const texts = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
/** @param {string} key */
const type = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));

/** @param {string} selector @param {string} value @param {string} event */
function set(selector, value, event) {
  find(selector).value = value;
  find(selector).dispatchEvent(new Event(event));
}

/** @param {unknown} actual @param {unknown} expected */
function same(actual, expected) {
  const [found, wanted] = [actual, expected].map((it) => JSON.stringify(it));
  if (found !== wanted) throw new Error(`found ${found}, wanted ${wanted}`);
}

/** @param {string} selector @param {...string} expected */
const shows = (selector, ...expected) => same(texts(selector), expected);

/** @param {() => void | Promise<void>} test */
async function report(test) {
  try {
    await test();
    document.body.dataset.verdict = "passed";
  } catch (error) {
    document.body.dataset.verdict = String(error).replaceAll('"', "'");
  }
}

async function controls() {
  shows(".current");
  find("#forward").click();
  shows(".current", "    int total = 0;", "push 0");
  shows("#operands .changed", "0");
  type("ArrowRight");
  shows("#register-code .current", "move total, 0");
  shows("#frames .cell:has(.changed), #registers .cell:has(.changed)", "total0", "total0");
  find("#back").click();
  shows("#registers .cell");
  type("ArrowLeft");
  shows("#position", "step 0 of 231");

  set("#slider", "27", "input");
  shows("#operands .cell", "12", "36");
  shows("#frames h3", "gcd", "main", "globals");
  shows("#registers .cell", "a84", "b36", "%012");
  set("#machine", "0", "change");
  shows("#register-code .current", "load a", "rem b");

  find("#stack-code [data-at='0']").dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
  shows("#source .linked", "    if (b == 0)");
  shows("#register-code .linked", "load b", "jne 0, L1");
  find("#source [data-number='16']").click();
  type("ArrowRight");
  shows("#output .changed", "12\n");
  shows("#frames .scope:last-child .cell", "numbers[7, 36, 54, 81]");

  type("End");
  shows("#output", "12\n18\n27\n");
  shows(".count b", "231", "134", "98", "84", "61");
  same([find("#ending").hidden, find("#forward").disabled], [false, true]);
  type("Home");
  shows("#output", "");

  type(" ");
  shows("#play", "Pause");
  while (find("#slider").value !== "3") await new Promise((wake) => setTimeout(wake, 50));
  find("#play").click();
  shows("#play", "Play");
}

function hostile() {
  type("End");
  same(document.title, "<b>.c · cminus trace");
  same(texts("#source .row")[0]?.startsWith("// </scr" + "ipt><scr" + "ipt>"), true);
  shows("#output", "</scr" + "ipt><img src=x>é\n");
  shows("img, h1 b");
}

function cutNarrowAndDark() {
  same(find("#ending").hidden, false);
  shows("#ending", "the run was cut after 20 steps; `--steps` allows more");
  same(document.documentElement.scrollWidth <= innerWidth, true);
  same(find(".stack").offsetTop > find(".source").offsetTop, true);
  same(getComputedStyle(document.body).backgroundColor, "rgb(18, 20, 25)");
}
