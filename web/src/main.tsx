import "./styles/index.css";
import { mount } from "./mount";
import { fetchSignInConfig, type SignInConfig, signIn } from "./session";
import { App } from "./shell/app";
import { callbackPath, finishSignIn } from "./shell/oidc";
import { messageOf } from "./shell/sign-in";
import { applyTheme, readTheme } from "./shell/theme";
import { checkToken } from "./shell/viewer";
import { Notice } from "./ui/state";

/** Completes a sign-in that the issuer has sent back, and resolves to the reason if that fails. */
async function returnFromIssuer({ oidc }: SignInConfig): Promise<string | undefined> {
  if (!oidc || location.pathname !== callbackPath) return;
  try {
    const token = await finishSignIn(oidc);
    await checkToken(token);
    signIn(token);
  } catch (error) {
    return messageOf(error);
  }
}

async function start() {
  applyTheme(readTheme());
  const config = await fetchSignInConfig();
  mount(<App config={config} startRefusal={await returnFromIssuer(config)} />);
}

start().catch((error: unknown) =>
  mount(
    <main className="sign-in" role="alert">
      <Notice tone="bad" title="The dashboard could not start">
        {messageOf(error)}
      </Notice>
    </main>,
  ),
);
