import { useNavigate } from "@tanstack/react-router";
import { createContext, use, useState } from "react";
import { words } from "../format";
import { readSession, type SignInConfig, signIn, signOut } from "../session";
import { Menu } from "../ui/menu";
import { applyTheme, readTheme, type Theme, themes } from "./theme";
import { useViewer } from "./viewer";

export const ConfigContext = createContext<SignInConfig | null>(null);

export function Account() {
  const viewer = useViewer();
  const { tenant, subject } = viewer ?? readSession() ?? {};
  const others = use(ConfigContext)?.demo.filter((demo) => demo.tenant !== tenant) ?? [];
  const [theme, setTheme] = useState(readTheme);
  const navigate = useNavigate();

  const choose = (chosen: Theme) => {
    applyTheme(chosen);
    setTheme(chosen);
  };
  // The address holds this tenant's ids and filters, so it is left first.
  const leave = (then: () => void) => navigate({ to: "/" }).then(then);
  const label = (
    <>
      <strong>{tenant ?? "Account"}</strong>
      <span className="muted wide-only">{subject}</span>
    </>
  );
  return (
    <Menu label={label}>
      <p className="menu-note">
        Signed in as <strong>{subject}</strong>
        <small>{viewer?.roles.map(words).join(", ")}</small>
      </p>
      <fieldset aria-label="Theme">
        {themes.map((option) => (
          <label key={option} className="menu-item">
            <input type="radio" name="theme" checked={option === theme} onChange={() => choose(option)} />
            {words(option)} theme
          </label>
        ))}
      </fieldset>
      {others.map((demo) => (
        <button key={demo.tenant} type="button" className="menu-item" onClick={() => leave(() => signIn(demo.token))}>
          Switch to {demo.tenant}
        </button>
      ))}
      <button type="button" className="menu-item" onClick={() => leave(signOut)}>
        Sign out
      </button>
    </Menu>
  );
}
