import { Link } from "@tanstack/react-router";
import { Icon } from "../ui/icon";
import { pageOf } from "../ui/refs";
import { Status, toneOf } from "../ui/state";
import type { Branch } from "./lineage";

export function LineageBox({ branch: { icon, title, detail, state, target } }: { branch: Branch }) {
  const content = (
    <>
      <Icon name={icon} />
      <span>
        <strong>{title}</strong>
        <small>{state ? <Status tone={toneOf(state)}>{detail}</Status> : detail}</small>
      </span>
    </>
  );
  const shared = { className: "lineage-box", title, "data-tone": state && toneOf(state) };
  if (!target) return <div {...shared}>{content}</div>;
  return (
    <Link {...shared} {...pageOf(target)} resetScroll={target.kind !== "run"}>
      {content}
    </Link>
  );
}

/** The lineage as an indented tree, for a screen too narrow for the graph. */
export function LineageTree({ branches }: { branches: readonly Branch[] }) {
  return (
    <ul className="lineage-tree">
      {branches.map((branch) => (
        <li key={branch.key}>
          <LineageBox branch={branch} />
          {branch.children.length > 0 && <LineageTree branches={branch.children} />}
        </li>
      ))}
    </ul>
  );
}
