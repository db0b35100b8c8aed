/** Strokes on a 20 by 20 grid. */
const PATHS = {
  anchor:
    "M10 6.5V17M10 6.5a1.9 1.9 0 1 0 0-3.8 1.9 1.9 0 0 0 0 3.8M7 9h6M3.5 11.5C3.8 15 6.5 17 10 17s6.2-2 6.5-5.5M2.3 13l1.2-1.5 1.7 1M17.7 13l-1.2-1.5-1.7 1",
  memories: "M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5 10 17l7-3.5",
  inbox: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4",
  shield: "M10 2.5l6 2.2v5c0 3.8-2.5 6.4-6 7.8-3.5-1.4-6-4-6-7.8v-5zM10 6.5v4M10 13.2v.1",
  pulse: "M2.5 10h3l2.5-6 4 12 2.5-6h3",
  terminal: "M3 4h14v12H3zM6 8l2.5 2L6 12M10.5 12.5H14",
  moon: "M16.5 11.8A6.8 6.8 0 0 1 8.2 3.5a6.8 6.8 0 1 0 8.3 8.3",
  search: "M9 14.5a5.5 5.5 0 1 0 0-11 5.5 5.5 0 0 0 0 11M13 13l4 4",
  check: "M4.5 10.5 8 14l7.5-8",
  alert: "M10 3l8 13.5H2zM10 8v4M10 14.2v.1",
  cross: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  dash: "M5.5 10h9",
  back: "M12 4.5 6.5 10l5.5 5.5",
  edit: "M3.5 16.5l.8-3.6L13.5 3.7l2.8 2.8-9.2 9.2zM11.5 5.7l2.8 2.8",
  share: "M10 12V3M6.5 6.5 10 3l3.5 3.5M4 11v5.5h12V11",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  pin: "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v5.5",
  file: "M5 2.5h6.5L15 6v11.5H5zM11.5 2.5V6H15M7.5 10.5h5M7.5 13.5h5",
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  bin: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5 5.8 17h8.4L15 5.5",
  again: "M16.5 10a6.5 6.5 0 1 1-2-4.7L16.5 7M16.5 3v4h-4",
  globe: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14M3 10h14M10 3c-4 4-4 10 0 14 4-4 4-10 0-14",
  contrast: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14M10 3v14M10 7l3-3M10 11l5.5-5M10 15l7-6.2",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
