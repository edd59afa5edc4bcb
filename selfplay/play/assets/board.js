// Turns clicks, drags and keys on the board into spots. The server draws the board, and knows the rules.

const DRAG = 8; // pixels that the pointer must move before a press is a drag
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const spotOf = (element) => element?.closest("[data-spot]");

function centre(spot) {
  const box = spot.getBBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);

export class Board {
  // `send(action, spot)` asks for a pick or a grab; `isReady()` says whether input is wanted now.
  constructor(element, send, isReady) {
    Object.assign(this, { element, send, isReady, cursor: null, press: null });
    element.tabIndex = -1;
    element.addEventListener("pointerdown", (event) => this.onPress(event));
    element.addEventListener("click", (event) => this.onClick(event));
    element.addEventListener("keydown", (event) => this.onKey(event));
    element.addEventListener("focusin", (event) => spotOf(event.target) && this.moveCursor(spotOf(event.target)));
    addEventListener("pointermove", (event) => this.onMove(event));
    addEventListener("pointerup", (event) => this.onRelease(event));
    addEventListener("pointercancel", () => this.endDrag());
  }

  get spots() {
    return [...this.element.querySelectorAll("[data-spot]")];
  }

  // The board is one stop for the Tab key, and its cursor stays where it was.
  draw(html) {
    if (html === this.html) return;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.innerHTML = this.html = html;
    const [x, y] = this.cursor ?? [];
    const distance = (spot) => Math.hypot(centre(spot)[0] - x, centre(spot)[1] - y);
    const stop = this.cursor ? least(this.spots, distance) : (this.element.querySelector(".offered") ?? this.spots[0]);
    stop?.setAttribute("tabindex", 0);
    if (hadFocus) this.focus();
    if (this.press?.isDrag) this.showDrag();
  }

  focus() {
    (this.element.querySelector('[tabindex="0"]') ?? this.element).focus({ preventScroll: true });
  }

  moveCursor(spot) {
    this.cursor = centre(spot);
    for (const other of this.spots) other.setAttribute("tabindex", other === spot ? 0 : -1);
  }

  onKey(event) {
    const spot = spotOf(event.target);
    if (!spot || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in DIRECTIONS) {
      const [across, down] = DIRECTIONS[event.key];
      const [x, y] = centre(spot);
      const ahead = (other) => (centre(other)[0] - x) * across + (centre(other)[1] - y) * down;
      const aside = (other) => Math.abs((centre(other)[0] - x) * down + (centre(other)[1] - y) * across);
      const candidates = this.spots.filter((other) => ahead(other) > 1);
      least(candidates, (other) => ahead(other) + 10 * aside(other))?.focus();
    } else if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.send("pick", spot.dataset.spot);
    } else return;
    event.preventDefault();
  }

  onPress(event) {
    const spot = spotOf(event.target);
    this.press = { wasReady: this.isReady(), x: event.clientX, y: event.clientY };
    if (!spot || event.button !== 0 || !this.press.wasReady) return;
    // A piece that is a whole move, such as a card, is played by dropping it away from every spot.
    const isWholeMove = !spot.matches(".draggable");
    if (isWholeMove && !this.pieceOn(spot.dataset.spot)) return;
    Object.assign(this.press, { spot: spot.dataset.spot, isWholeMove });
    // On the element itself, which goes on getting the touch's events after the board is drawn again.
    event.target.addEventListener("touchmove", (move) => move.preventDefault(), { passive: false });
  }

  // A click counts only if it began while input was wanted, and is not the second of a double click.
  onClick(event) {
    const spot = spotOf(event.target);
    const isMeant = event.detail === 0 || (event.detail === 1 && this.press?.wasReady && !this.press.isDrag);
    if (spot && isMeant) this.send("pick", spot.dataset.spot);
  }

  onMove(event) {
    const press = this.press;
    if (!press?.spot) return;
    press.offset = [event.clientX - press.x, event.clientY - press.y];
    if (!press.isDrag && Math.hypot(...press.offset) > DRAG) {
      press.isDrag = true;
      this.send("grab", press.spot);
    }
    if (press.isDrag) this.showDrag();
  }

  pieceOn(spot) {
    return [...this.element.querySelectorAll("[data-piece]")].find((piece) => piece.dataset.piece === spot);
  }

  showDrag() {
    const piece = this.pieceOn(this.press.spot);
    if (!piece) return;
    const scale = piece.ownerSVGElement.getScreenCTM().a;
    piece.setAttribute("transform", `translate(${this.press.offset.map((pixels) => pixels / scale)})`);
    piece.ownerSVGElement.append(piece); // above the others
  }

  onRelease(event) {
    const from = this.press?.isDrag && this.press.spot;
    this.endDrag();
    const below = document.elementFromPoint(event.clientX, event.clientY);
    if (!from || !this.element.contains(below)) return;
    const target = spotOf(below)?.dataset.spot;
    if (this.press.isWholeMove ? !target : target && target !== from) this.send("pick", target ?? from);
  }

  endDrag() {
    if (!this.press?.spot) return;
    this.pieceOn(this.press.spot)?.removeAttribute("transform");
    this.press.spot = null;
  }
}
