const ring = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2Z";

const paths = {
  attention: "M4 11V7a4 4 0 0 1 8 0v4l1.2 1.5H2.8ZM6.5 14.5h3",
  run: "M2 3.5h6M5 8h7M9 12.5h5",
  attempt: "M13 8a5 5 0 1 1-1.6-3.7M12 1.8v3h-3",
  rollout: "M2 13.5h3v-3H2ZM6.5 13.5h3v-7h-3ZM11 13.5h3v-11h-3Z",
  capacity: "M2.5 3h11v4h-11ZM2.5 9h11v4h-11ZM5 5h.01M5 11h.01",
  compute: "M4 4h8v8H4ZM6.5 1.5V4M9.5 1.5V4M6.5 12v2.5M9.5 12v2.5M1.5 6.5H4M1.5 9.5H4M12 6.5h2.5M12 9.5h2.5",
  tool: "M2 3h12v10H2ZM4.8 6.2 6.8 8l-2 1.8M8.5 10h2.7",
  change:
    "M4 5.5v8.5M4 2a1.75 1.75 0 1 0 0 3.5A1.75 1.75 0 0 0 4 2ZM12 10.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5ZM12 10.5V6a2 2 0 0 0-2-2H8",
  commit: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM1.5 8h4M10.5 8h4",
  pipeline: "m2 4.5 1.3 1.3L5.8 3M2 11l1.3 1.3 2.5-2.8M8.5 4.5H14M8.5 11H14",
  sandbox: "m8 1.8 5.5 3v6.4l-5.5 3-5.5-3V4.8ZM2.5 4.8 8 7.8l5.5-3M8 7.8v6.4",
  send: "M14 2 2 7l4.5 2.5L9 14ZM14 2 6.5 9.5",
  project: "M2 3.5h4l1.5 1.7H14V13H2Z",
  release: "M2.5 2.5h5l6 6-5 5-6-6ZM5.3 5.3h.01",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.5 10.5 14 14",
  code: "M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5",
  external: "M6.5 3.5H3V13h9.5V9.5M9 2.5h4.5V7M13.5 2.5l-6 6",
  copy: "M5.5 5.5h8v8h-8ZM10.5 3V2.5h-8v8H3",
  check: "m3 8.5 3.3 3.2L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  down: "m4 6 4 4 4-4",
  right: "m6 4 4 4-4 4",
  within: "M5 3v4a2 2 0 0 0 2 2h6",
  archive: "M2 3h12v3H2ZM3 6v7h10V6M6.5 8.5h3",
  good: `${ring}M5.4 8.2l1.8 1.8 3.4-3.8`,
  busy: `${ring}M6.8 5.8v4.4L10.3 8Z`,
  waiting: `${ring}M8 4.8V8l2.2 1.4`,
  held: `${ring}M6.5 5.8v4.4M9.5 5.8v4.4`,
  undone: "M5.5 3 2.5 6l3 3M2.5 6h7a3.75 3.75 0 0 1 0 7.5H6",
  bad: `${ring}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  warning: "M8 2.2 14.3 13.3H1.7ZM8 6.5v3M8 11.4v.01",
  quiet: `${ring}M5.5 8h5`,
  idle: ring,
};

export type IconName = keyof typeof paths;

/** Always decoration: the words beside an icon carry its meaning. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
