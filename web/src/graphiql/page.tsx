import type { Storage } from "@graphiql/toolkit";
import { DEFAULT_PLUGINS, GraphiQL } from "graphiql";
import { useEffect, useMemo, useState } from "react";
import { onSessionChange, readSession, type SignInConfig, signIn, signOut } from "../session";
import type { Tab } from "./link";
import { createPlanPanel } from "./plan";
import { createSessionTransport, typedToken } from "./transport";

const plans = createPlanPanel();
const plugins = [...DEFAULT_PLUGINS, plans.plugin];
const emptyAuthorization = JSON.stringify({ Authorization: "Bearer " }, null, 2);

interface Props {
  config: SignInConfig;
  questions: Tab[];
  linked: Tab | undefined;
  storage: Storage | undefined;
}

export function Page({ config, questions, linked, storage }: Props) {
  const [session, setSession] = useState(readSession);
  const [typed, setTyped] = useState("");
  useEffect(() => onSessionChange(() => setSession(readSession())), []);

  // A new transport makes GraphiQL read the schema again, now with the new token.
  const transport = useMemo(() => createSessionTransport(plans), [typed, session?.token]);
  const needsToken = config.required && !session;
  const tabs = linked ? [linked, ...questions] : questions;

  return (
    <GraphiQL
      transport={transport}
      plugins={plugins}
      storage={storage}
      defaultTabs={tabs.length > 0 ? tabs : undefined}
      initialQuery={linked?.query}
      initialVariables={linked?.variables}
      defaultHeaders={needsToken ? emptyAuthorization : undefined}
      defaultEditorToolsVisibility={needsToken ? "headers" : "variables"}
      showPersistHeadersSettings={false}
      onEditHeaders={(text) => setTyped(tokenIn(text))}
      brand={
        <span className="brand">
          {config.dashboard ? <a href="/">rungraph</a> : "rungraph"}
          {needsToken && !typed && <small>Put a token in Headers to begin</small>}
          {needsToken && typed && (
            <small>
              <button type="button" onClick={() => signIn(typed)}>
                Sign in with this token
              </button>
            </small>
          )}
          {session && (
            <small>
              {[session.subject, session.tenant].filter(Boolean).join(" · ")}
              <button type="button" onClick={signOut}>
                Sign out
              </button>
            </small>
          )}
        </span>
      }
    />
  );
}

function tokenIn(headers: string): string {
  try {
    return typedToken(JSON.parse(headers));
  } catch {
    return "";
  }
}
