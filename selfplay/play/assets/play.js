// The page for play: sends what the person does to the server, and shows its answers.

import { Board } from "./board.js";
import { animateOutlook } from "./outlook.js";
import { ask, pause } from "./server.js";

const PAUSE = 350; // milliseconds before the engine's move appears, so that the eye can follow
const SETTLE = 200; // milliseconds after a position appears in which a click was aimed at the one before
const POLL = 3000; // milliseconds between looks at a run's generations
const MAX_EARLIER = 50;

const byId = (id) => document.getElementById(id);
const setup = byId("setup");
const board = new Board(byId("board"), sendSpot, isReady);

let table = null; // the server's latest description of the game
let queue = Promise.resolve();
let pending = 0; // tasks and requests for advice
let isSettled = false; // whether the position has been on show long enough to be clicked on

// What this tab remembers. A duplicated tab starts with a copy.
const recall = (name, otherwise) => JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));

function isReady() {
  return isSettled && table.turn === "yours";
}

function say(text, isAdvice = false) {
  const message = byId("message");
  message.textContent = text;
  message.className = isAdvice ? "advice" : "";
  const box = message.getBoundingClientRect();
  message.classList.toggle("floating", text !== "" && (box.top < 0 || box.bottom > innerHeight));
}

async function track(promise) {
  document.body.ariaBusy = (pending += 1) > 0;
  await promise.catch((error) => (error.isGone ? location.reload() : say(error.message)));
  document.body.ariaBusy = (pending -= 1) > 0;
}

function setBusy(isBusy) {
  byId("busy").textContent = table?.turn === "engine" ? "Thinking…" : "Wait…";
  document.body.classList.toggle("busy", isBusy);
}

// Tasks run one after another, in the order of the clicks.
function enqueue(task) {
  queue = track(
    queue.then(async () => {
      setBusy(true);
      await task().finally(() => setBusy(false));
    }),
  );
}

function sayAway() {
  isSettled = false;
  say("The server does not answer. Trying again; if it has stopped, start it on the same --port, and the game goes on.");
}

// An action names the version that was on show, so neither a late click nor a repeated request can play a second move.
// Picking up a piece leaves the version as it is, so it also says how many spots had been picked.
function act(action, body, game = table) {
  const seen = { version: String(game.version), picked: String(game.picked.length) };
  return ask(`/games/${game.id}/${action}`, { ...body, ...seen }, sayAway);
}

function perform(action, body, onAccepted = () => {}) {
  const aimedAt = table;
  const isTiedToBoard = action !== "opponent" && table?.turn !== "engine";
  enqueue(async () => {
    if (!table || aimedAt?.id !== table.id) return;
    try {
      const answer = await act(action, body, isTiedToBoard ? { ...table, version: aimedAt.version } : table);
      onAccepted();
      await follow(answer);
    } finally {
      isSettled = true;
      showMenus(table);
    }
  });
}

function sendSpot(action, spot) {
  if (isReady()) perform(action, { spot });
  else if (table?.turn === "engine" && !pending) perform("show"); // The engine failed to move: ask again.
}

function setOptions(select, options, chosen) {
  const isSame = String([...select.options].map((option) => [option.value, option.text])) === String(options);
  if (!isSame) select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.value = chosen;
}

// The menus show the opponent that is playing, whatever was last asked for.
function showMenus({ name, generations, rating }) {
  if (name !== document.body.dataset.name) location.reload();
  const strengths = table.strengths.map((title) => [title, title]);
  setOptions(setup.strength, strengths, table.opponent.strength);
  if (!setup.generation) return;
  Object.assign(table, { generations, rating });
  setOptions(setup.generation, generations, table.opponent.generation);
  byId("rating").textContent = rating;
}

function button(text, onClick) {
  const element = Object.assign(document.createElement("button"), { textContent: text });
  element.addEventListener("click", (event) => event.detail < 2 && onClick());
  return element;
}

function choiceButton(name) {
  const choice = button(name, () => sendSpot("pick", name));
  choice.dataset.spot = name;
  choice.classList.toggle("hinted", table.hinted.includes(name));
  return choice;
}

// Each in a box of its own, so that lines break between them.
function sentences(text) {
  const spans = text.split(/(?<=\.) /).map((textContent) => Object.assign(document.createElement("span"), { textContent }));
  return text ? spans.flatMap((span) => [" ", span]).slice(1) : [];
}

function show(answer) {
  if (answer.id !== table?.id || answer.version !== table.version) {
    isSettled = false;
    byId("outlook").classList.add("stale");
  }
  table = answer;
  sessionStorage.setItem("game", table.id);
  const focused = document.activeElement;
  board.draw(table.board);
  byId("choices").replaceChildren(...table.choices.map(choiceButton));
  byId("moves").innerHTML = table.moves;
  byId("moves").firstElementChild.scrollTop = 1e6;
  for (const name of ["status", "position"]) byId(name).textContent = table[name];
  for (const name of ["news", "summary"]) {
    if (byId(name).textContent !== table[name]) byId(name).replaceChildren(...sentences(table[name]));
  }
  byId("undo").disabled = !table.can_undo;
  byId("hint").disabled = table.turn !== "yours";
  byId("hint").hidden = table.turn === "over";
  byId("again").hidden = table.turn !== "over";
  if (!focused.isConnected || focused.disabled || focused.hidden) board.focus();
  if (document.activeElement === byId("board")) byId("choices").firstElementChild?.focus({ preventScroll: true });
  showMenus(table);
  setBusy(true);
  say(table.lost || table.message, !table.lost);
}

// Shows an answer, lets the engine make its moves, and then asks what it thinks.
async function follow(answer) {
  const isSame = table?.id === answer.id && table.version === answer.version;
  show(answer);
  while (table.turn === "engine") {
    const [reply] = await Promise.all([act("reply"), pause(PAUSE)]);
    show({ lost: answer.lost, ...reply });
  }
  if (!isSame) refreshOutlook();
  if (!isSettled) await pause(SETTLE);
  isSettled = true;
}

// Advice comes beside the queue, so the board never waits for it.
function refreshOutlook() {
  const outlook = byId("outlook");
  const game = table;
  if (!game || game.turn === "engine" || !byId("thoughts").open || !outlook.classList.contains("stale")) return;
  const filled = ask(`/games/${game.id}/outlook`, {}).then((answer) => {
    if (game.id !== table.id || answer.version !== table.version) return;
    outlook.innerHTML = answer.outlook;
    outlook.querySelector(".line")?.scrollTo(0, 1e6);
    outlook.classList.remove("stale");
  });
  track(filled);
}

const settings = () => Object.fromEntries(new FormData(setup));

function showEarlier(games) {
  remember("earlier", games.slice(0, MAX_EARLIER));
  byId("earlier").hidden = !games.length;
  const buttons = games.map(({ id, title }) => button(`Go back to ${title}`, () => changeGame({ copy: id })));
  byId("earlier").lastElementChild.replaceChildren(...buttons);
}

// The game that is left stays within reach, unless nothing has happened in it.
function changeGame(request) {
  enqueue(async () => {
    const answer = await ask("/games", request, sayAway).finally(() => (isSettled = table !== null));
    const earlier = recall("earlier", []).filter(({ id }) => id !== request.copy || answer.lost);
    const moves = byId("moves").querySelectorAll("[data-ply]").length;
    if (table && (table.can_undo || table.position !== answer.position)) {
      const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
      earlier.unshift({ id: table.id, title: `the game left at ${time}, after ${moves} ${moves === 1 ? "move" : "moves"}` });
    } else if (answer.lost && !earlier.some(({ id }) => id === request.copy)) {
      earlier.unshift({ id: request.copy, title: "the game that could not be resumed" });
    }
    showEarlier(earlier);
    if (table) scrollTo({ top: 0 });
    await follow(answer);
  });
}

async function pollGenerations() {
  const menus = await fetch("/generations").then((response) => response.json(), () => null);
  if (menus && table && !document.body.classList.contains("busy")) showMenus(menus);
}

animateOutlook(byId("outlook"));
byId("undo").addEventListener("click", () => perform("undo"));
byId("hint").addEventListener("click", () => perform("hint"));
byId("again").addEventListener("click", (event) => event.detail < 2 && setup.requestSubmit());
byId("message").addEventListener("click", () => byId("message").classList.remove("floating"));
byId("thoughts").addEventListener("toggle", () => {
  remember("folded", !byId("thoughts").open);
  localStorage.setItem("folded", !byId("thoughts").open);
  refreshOutlook();
});
byId("typed").addEventListener("submit", (event) => {
  event.preventDefault();
  if (table?.turn === "engine") return say("Wait for the engine's move.");
  const field = event.target.move;
  const move = field.value;
  field.select(); // If the move is refused, it can be mended or typed over.
  perform("move", { move }, () => field.value === move && event.target.reset());
});
addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  board.endDrag();
  if (table?.turn === "yours") perform("cancel");
});
setup.addEventListener("change", (event) => {
  if (event.target.name === "side") remember("side", event.target.value);
  if (["strength", "generation"].includes(event.target.name)) perform("opponent", settings());
});
setup.addEventListener("submit", (event) => {
  event.preventDefault();
  changeGame(settings());
});
if (setup.generation) setInterval(pollGenerations, POLL);

byId("thoughts").open = !recall("folded", localStorage.getItem("folded") === "true");
setup.side.value = recall("side", setup.side.value);
changeGame({ ...settings(), copy: sessionStorage.getItem("game") ?? "" });
