import { type SubmitEvent, useState } from "react";
import { bareToken, type SignInConfig, signIn } from "../session";
import { Entries, Problems, ProblemsContext, TextArea } from "../ui/form";
import { Icon } from "../ui/icon";
import { Code } from "../ui/text";
import { Brand } from "./brand";
import { beginSignIn } from "./oidc";
import { checkToken } from "./viewer";

/** `refusal` says why the last session ended, if it was not by choice. */
export function SignIn({ config, refusal }: { config: SignInConfig; refusal: string | undefined }) {
  const [problem, setProblem] = useState(refusal);
  const { demo, oidc } = config;
  const report = (error: unknown) => setProblem(messageOf(error));

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const token = bareToken(new Entries(new FormData(event.currentTarget)).text("token"));
    checkToken(token).then(() => signIn(token), report);
  }

  return (
    <main className="sign-in">
      <Brand />
      <div className="panel padded">
        <h1>Sign in</h1>
        <ProblemsContext value={problem ? [{ message: problem }] : []}>
          <Problems title="You are not signed in" />
        </ProblemsContext>
        {demo.length > 0 && <p className="muted">This is the demo. Choose a tenant to explore as its admin.</p>}
        {demo.map(({ tenant, token }) => (
          <button key={tenant} type="button" className="choice" onClick={() => signIn(token)}>
            <span>
              Continue as <strong>{tenant}</strong>
            </span>
            <Icon name="right" />
          </button>
        ))}
        {oidc && (
          <button type="button" className="primary" onClick={() => beginSignIn(oidc).catch(report)}>
            Sign in with {new URL(oidc.issuer).hostname}
          </button>
        )}
        {(oidc || demo.length > 0) && <p className="divider">or</p>}
        <form onSubmit={submit}>
          <TextArea name="token" label="Paste a token" className="mono" rows={3} required spellCheck={false} />
          <button type="submit" className={oidc || demo.length > 0 ? undefined : "primary"}>
            Sign in with this token
          </button>
        </form>
      </div>
      {!oidc && demo.length === 0 && (
        <div>
          <p className="muted">To make one, run this beside the server:</p>
          <Code>rungraph token --tenant acme --subject me --role admin</Code>
        </div>
      )}
    </main>
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
