// Steps through the sample games. Each position is already drawn, in a <template>.
"use strict";

function animate(sample) {
  const frames = [...sample.querySelectorAll("template")];
  const moves = [...sample.querySelectorAll(".moves button")];
  const slider = sample.querySelector("input");
  const graph = sample.querySelector(".graph"); // A mixed strategy has none.
  const last = frames.length - 1;
  const plyOf = (element) => Number(element.dataset.ply);

  function show(index) {
    slider.value = index; // which keeps it in range
    const frame = frames[slider.valueAsNumber];
    sample.querySelector(".frame").replaceChildren(frame.content.cloneNode(true));
    const x = (graph?.viewBox.baseVal.width * slider.valueAsNumber) / Math.max(last, 1);
    graph?.querySelector(".cursor").setAttribute("transform", `translate(${x})`);
    const current = moves.findLast((move) => plyOf(move) <= plyOf(frame));
    for (const move of moves) move.setAttribute("aria-current", move === current);
    const list = sample.querySelector(".moves");
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  }

  slider.addEventListener("input", () => show(slider.valueAsNumber));
  for (const button of sample.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => show(slider.valueAsNumber + Number(button.dataset.step)));
  }
  for (const move of moves) {
    move.addEventListener("click", () => show(frames.findIndex((frame) => plyOf(frame) >= plyOf(move))));
  }
  graph?.addEventListener("click", (event) => {
    const box = graph.getBoundingClientRect();
    show(Math.round((last * (event.clientX - box.left)) / box.width));
  });
  sample.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    show(slider.valueAsNumber + step);
  });
}

document.querySelectorAll(".sample").forEach(animate);
