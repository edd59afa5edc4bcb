// Steps through the engine's line, and marks the squares that a term counts. Each position is drawn already.

export function animateOutlook(outlook) {
  const all = (selector) => [...outlook.querySelectorAll(selector)];
  const current = () => all("[data-frame]").findIndex((move) => move.ariaCurrent === "true");

  function showFrame(index) {
    const frames = all("template");
    const wanted = Math.max(0, Math.min(index, frames.length - 1));
    if (!frames.length || wanted === current()) return;
    outlook.querySelector(".preview").replaceChildren(frames[wanted].content.cloneNode(true));
    all("[data-frame]").forEach((move, at) => (move.ariaCurrent = at === wanted));
    outlook.querySelector(".line").scrollTop = all("[data-frame]")[wanted].offsetTop;
  }

  function markTerm(row) {
    const places = JSON.parse(row?.dataset.places ?? "[]");
    if (row) showFrame(Infinity);
    for (const other of all("[data-places]")) other.classList.toggle("chosen", other === row);
    for (const frame of all("[data-counted]")) frame.classList.toggle("shown", places.includes(frame.dataset.counted));
  }

  function stepTo(index) {
    markTerm(null);
    showFrame(index);
  }

  outlook.addEventListener("click", (event) => {
    const { frame, step } = event.target.dataset;
    if (frame || step) stepTo(frame ? Number(frame) : current() + Number(step));
  });
  outlook.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) stepTo(current() + step);
  });
  for (const type of ["pointerover", "focusin"]) {
    outlook.addEventListener(type, (event) => {
      const row = event.target.closest("[data-places]");
      if (row) markTerm(row);
    });
  }
}
