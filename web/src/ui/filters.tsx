import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { words } from "../format";
import { membersIn, periods, useAddress } from "./address";
import { Menu } from "./menu";

export function Filters({ children }: { children: ReactNode }) {
  const { params } = useAddress();
  return (
    <fieldset className="filters" aria-label="Filters">
      {children}
      {Object.keys(params).some((name) => name !== "after") && (
        <Link to="." search={{}}>
          Clear
        </Link>
      )}
    </fieldset>
  );
}

/** Any number of an enum's members. */
export function Choices({ name, label, of }: { name: string; label: string; of: readonly string[] }) {
  const { params, filter } = useAddress();
  const chosen = membersIn(params[name], of);
  const toggle = (member: string) =>
    filter({ [name]: of.filter((other) => chosen.includes(other) !== (other === member)).join(",") });
  const summary = chosen.length > 2 ? `${chosen.length} chosen` : chosen.map(words).join(", ");
  return (
    <Menu label={summary ? `${label}: ${summary}` : label} active={chosen.length > 0}>
      {of.map((member) => (
        <label key={member} className="menu-item">
          <input type="checkbox" checked={chosen.includes(member)} onChange={() => toggle(member)} />
          {words(member)}
        </label>
      ))}
    </Menu>
  );
}

/** An exact value, applied on Enter or on leaving the box. */
export function Match({ name, label }: { name: string; label: string }) {
  const { params, filter } = useAddress();
  const current = params[name] ?? "";
  const apply = (typed: string) => typed.trim() !== current && filter({ [name]: typed.trim() });
  return (
    <input
      // Follows the address through Back and Clear, without losing the focus as a new key would.
      ref={(input) => {
        if (input && input.dataset.applied !== current) {
          input.dataset.applied = current;
          input.value = current;
        }
      }}
      type="text"
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      data-active={current !== ""}
      onKeyDown={(event) => event.key === "Enter" && apply(event.currentTarget.value)}
      onBlur={(event) => apply(event.currentTarget.value)}
    />
  );
}

/** A recent period, or one day. */
export function During() {
  const { params, filter, during } = useAddress();
  const label = params.day ?? periods.get(params.since ?? "")?.label;
  return (
    <Menu label={(during && label) ?? "Any time"} active={during !== undefined}>
      {[["", { label: "Any time" }] as const, ...periods].map(([since, period]) => (
        <label key={since} className="menu-item">
          <input
            type="radio"
            name="since"
            checked={!params.day && since === (params.since ?? "")}
            onChange={() => filter({ since, day: undefined })}
          />
          {period.label}
        </label>
      ))}
      <label className="menu-item">
        On
        <input
          type="date"
          defaultValue={params.day}
          onChange={(event) => filter({ day: event.target.value, since: undefined })}
        />
      </label>
    </Menu>
  );
}
