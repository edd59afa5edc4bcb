// The page for play. The server knows the rules and draws the board; this only sends clicks and shows the answers.
"use strict";

const byId = (id) => document.getElementById(id);
const setup = byId("setup");
const PAUSE = 350; // milliseconds before the engine's move appears, so that the eye can follow

let table = null; // the server's latest description of the game
let queue = Promise.resolve();
let waiting = 0;

async function ask(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Start it again with selfplay play --web.");
  });
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

const act = (action, body) => ask(`/games/${table.id}/${action}`, body);

function say(text, isAdvice = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("advice", isAdvice);
}

// Tasks run one after another, in the order of the clicks.
function enqueue(task) {
  waiting += 1;
  document.body.setAttribute("aria-busy", true);
  queue = queue
    .then(task)
    .catch((error) => say(error.message))
    .finally(() => document.body.setAttribute("aria-busy", (waiting -= 1) > 0));
}

function choiceButton(name) {
  const button = document.createElement("button");
  button.textContent = button.dataset.spot = name;
  button.classList.toggle("hinted", table.hinted.includes(name));
  return button;
}

function show(answer) {
  if (answer.id !== table?.id || answer.version !== table.version) byId("outlook").classList.add("stale");
  table = answer;
  sessionStorage.setItem("game", table.id);
  const hadFocus = document.activeElement.matches("#board :focus-visible");
  byId("board").innerHTML = table.board;
  if (hadFocus) byId("board").querySelector(".offered")?.focus();
  byId("choices").replaceChildren(...table.choices.map(choiceButton));
  byId("moves").innerHTML = table.moves;
  byId("moves").firstElementChild.scrollTop = 1e6;
  byId("status").textContent = table.status;
  byId("position").textContent = table.position;
  byId("undo").disabled = !table.can_undo;
  byId("hint").disabled = table.turn !== "yours";
  say(table.message, table.hinted.length > 0);
}

// Shows an answer, lets the engine make its moves, and then asks what it thinks.
async function follow(answer) {
  show(answer);
  while (table.turn === "engine") {
    const [reply] = await Promise.all([act("reply"), new Promise((done) => setTimeout(done, PAUSE))]);
    show(reply);
  }
  await refreshOutlook();
}

async function refreshOutlook() {
  const outlook = byId("outlook");
  if (!byId("thoughts").open || !outlook.classList.contains("stale")) return;
  outlook.innerHTML = (await act("outlook")).outlook;
  outlook.classList.remove("stale");
}

const perform = (action, body) => enqueue(async () => follow(await act(action, body)));
const settings = () => Object.fromEntries(new FormData(setup));
const newGame = async () => follow(await ask("/games", settings()));

function pick(event) {
  const spot = event.target.closest("[data-spot]")?.dataset.spot;
  if (spot !== undefined && table.turn === "yours") perform("pick", { spot });
}

byId("board").addEventListener("click", pick);
byId("board").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  pick(event);
});
byId("choices").addEventListener("click", pick);
byId("undo").addEventListener("click", () => perform("undo"));
byId("hint").addEventListener("click", () => perform("hint"));
byId("thoughts").addEventListener("toggle", () => enqueue(refreshOutlook));
byId("typed").addEventListener("submit", (event) => {
  event.preventDefault();
  perform("move", { move: event.target.move.value });
  event.target.reset();
});
setup.addEventListener("change", (event) => {
  if (["strength", "generation"].includes(event.target.name)) perform("opponent", settings());
});
setup.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(newGame);
  scrollTo({ top: 0, behavior: "smooth" });
});

// After a reload the game goes on, if the server still has it.
enqueue(async () => {
  const answer = await ask("/games", { ...settings(), resume: sessionStorage.getItem("game") ?? "" });
  for (const [name, value] of Object.entries(answer.opponent)) if (setup[name]) setup[name].value = value;
  await follow(answer);
});
