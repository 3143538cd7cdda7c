import "graphiql/setup-workers/vite";
import "graphiql/style.css";
import "./page.css";
import type { Storage } from "@graphiql/toolkit";
import source from "../../../graph/questions.graphql?raw";
import { mount } from "../mount";
import { fetchSignInConfig, readSession, signIn } from "../session";
import { findExamples } from "./examples";
import { linkedTab } from "./link";
import { Page } from "./page";
import { questionTabs } from "./questions";

/** The demo's tabs hold one tenant's ids from one run, so they last only as long as the browser tab. */
function demoStorage(tenant: string): Storage {
  const prefix = `demo:${tenant}:`;
  const keys = () => Object.keys(sessionStorage).filter((key) => key.startsWith(prefix));
  return {
    getItem: (key) => sessionStorage.getItem(prefix + key),
    setItem: (key, value) => sessionStorage.setItem(prefix + key, value),
    removeItem: (key) => sessionStorage.removeItem(prefix + key),
    clear() {
      for (const key of keys()) sessionStorage.removeItem(key);
    },
    get length() {
      return keys().length;
    },
  };
}

async function start() {
  const config = await fetchSignInConfig();
  const [demo] = config.demo;
  if (demo && !readSession()) signIn(demo.token);
  const session = readSession();

  const linked = linkedTab(location.search);
  // Otherwise a reload would bring the link's text back over what has been edited since.
  history.replaceState(null, "", location.pathname);

  const questions = config.dashboard ? questionTabs(source, await findExamples(session?.token)) : [];
  const storage = demo && demoStorage(session?.tenant ?? "");
  mount(<Page config={config} questions={questions} linked={linked} storage={storage} />);
}

start().catch((error: unknown) => mount(<p role="alert">GraphiQL could not start: {String(error)}</p>));
