// A double click, or a key that is pressed twice or held, is one act, whatever the first has put in that place.
// After a button or link is activated, the page takes no click until the owner turns to something else or pauses.

const PAUSE_MS = 1500;
/** The pointer may drift this far off a button between the clicks of a double click. */
const MARGIN_PX = 4;

/** Where the last control was activated, until the owner turns to something else. */
let place: DOMRect | undefined;
let timer: number | undefined;

function setPaused(isPaused: boolean): void {
  clearTimeout(timer);
  document.documentElement.classList.toggle("clicks-paused", isPaused);
  if (isPaused) timer = window.setTimeout(() => setPaused(false), PAUSE_MS);
}

/** Starts the pause anew. A slow write changes the page long after its click. */
export const extendPause = (): void => setPaused(place !== undefined);

function endPause(): void {
  place = undefined;
  setPaused(false);
}

function onClick(event: MouseEvent): void {
  if (document.documentElement.classList.contains("clicks-paused")) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    place = (event.target as Element).closest("a, button:not([aria-disabled=true])")?.getBoundingClientRect();
  }
  extendPause();
}

function onPointer({ clientX: x, clientY: y }: PointerEvent): void {
  if (place && Math.max(place.left - x, x - place.right, place.top - y, y - place.bottom) > MARGIN_PX) endPause();
}

function onKey({ key }: KeyboardEvent): void {
  if (key !== "Enter" && key !== " ") endPause();
}

export function ignoreRepeatedClicks(): void {
  const options = { capture: true };
  addEventListener("click", onClick, options);
  addEventListener("pointermove", onPointer, options);
  addEventListener("pointerdown", onPointer, options);
  addEventListener("keydown", onKey, options);
  addEventListener("input", endPause, options);
  addEventListener("wheel", endPause, options);
}
