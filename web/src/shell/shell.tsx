import { Link, Outlet, useNavigate } from "@tanstack/react-router";
import { type SubmitEvent, useEffect, useRef } from "react";
import { LostContext, useFeeds } from "../api/feeds";
import { useRead } from "../api/read";
import { minute } from "../format";
import { DialogHost } from "../ui/dialog";
import { Icon, type IconName } from "../ui/icon";
import type { Place } from "../ui/page";
import { Account } from "./account";
import { Brand } from "./brand";
import { ViewerContext, ViewerQuery } from "./viewer";

const sections: (Place & { icon: IconName })[] = [
  { label: "Needs attention", to: "/", icon: "attention" },
  { label: "Runs", to: "/runs", icon: "run" },
  { label: "Rollouts", to: "/rollouts", icon: "rollout" },
  { label: "Capacity", to: "/capacity", icon: "capacity" },
  { label: "Compute", to: "/compute", icon: "compute" },
  { label: "Tools", to: "/tools", icon: "tool" },
  { label: "Changes", to: "/changes", icon: "change" },
  { label: "Notifications", to: "/notifications", icon: "send" },
];

export function Shell() {
  const { data } = useRead(ViewerQuery, {}, { follows: false, everyMs: minute });
  const lost = useFeeds();
  const main = useRef<HTMLElement>(null);
  return (
    <ViewerContext value={data?.viewer ?? null}>
      <DialogHost>
        <div className="shell">
          <header className="top">
            <button type="button" className="skip" onClick={() => main.current?.focus()}>
              Skip to content
            </button>
            <Link to="/" aria-label="rungraph">
              <Brand />
            </Link>
            <SearchBox />
            <Account />
          </header>
          <nav className="sections" aria-label="Sections">
            {sections.map(({ label, to, icon }) => (
              <Link key={to} to={to} activeOptions={{ includeSearch: false }}>
                <Icon name={icon} />
                {label}
              </Link>
            ))}
          </nav>
          <main ref={main} tabIndex={-1}>
            <LostContext value={lost}>
              <Outlet />
            </LostContext>
          </main>
        </div>
      </DialogHost>
    </ViewerContext>
  );
}

function SearchBox() {
  const input = useRef<HTMLInputElement>(null);
  const navigate = useNavigate();

  useEffect(() => {
    const focusOnShortcut = (event: KeyboardEvent) => {
      const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
      if ((event.key === "/" && !typing) || (event.key === "k" && (event.metaKey || event.ctrlKey))) {
        event.preventDefault();
        input.current?.focus();
      }
    };
    document.addEventListener("keydown", focusOnShortcut);
    return () => document.removeEventListener("keydown", focusOnShortcut);
  }, []);

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const q = input.current?.value.trim();
    if (!q) return;
    event.currentTarget.reset();
    input.current?.blur();
    void navigate({ to: "/search", search: { q } });
  }

  return (
    <search className="search">
      <form onSubmit={submit}>
        <Icon name="search" />
        <input
          ref={input}
          type="search"
          aria-label="Search"
          placeholder="Paste any id, commit or pull request"
          spellCheck={false}
        />
        <kbd className="wide-only">/</kbd>
      </form>
    </search>
  );
}
