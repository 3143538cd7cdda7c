import { RouterProvider } from "@tanstack/react-router";
import { useEffect, useState, useSyncExternalStore } from "react";
import { Provider } from "urql";
import { createClient, createSessionSocket } from "../api/client";
import { SocketContext } from "../api/stream";
import { createDashboardRouter } from "../routes";
import { onSessionChange, readSession, type SignInConfig, signOut } from "../session";
import { ConfigContext } from "./account";
import { SignIn } from "./sign-in";

export function App({ config, startRefusal }: { config: SignInConfig; startRefusal: string | undefined }) {
  const token = useSyncExternalStore(onSessionChange, () => readSession()?.token);
  const [refusal, setRefusal] = useState(startRefusal);
  useEffect(() => {
    if (token) setRefusal(undefined);
  }, [token]);
  if (!token) return <SignIn config={config} refusal={refusal} />;

  const refused = (why: string) => {
    // A late answer to an earlier session must not end this one.
    if ((readSession()?.token ?? token) !== token) return;
    setRefusal(why);
    signOut();
  };
  // The key discards every cache, socket and piece of state when the token changes, in any tab.
  return (
    <ConfigContext value={config}>
      <SignedIn key={token} token={token} onRefused={refused} />
    </ConfigContext>
  );
}

function SignedIn({ token, onRefused }: { token: string; onRefused(why: string): void }) {
  const [client] = useState(() => createClient(token, onRefused));
  const [socket] = useState(() => createSessionSocket(token));
  const [router] = useState(createDashboardRouter);
  useEffect(
    () => () => {
      // Disposing waits for a connection that is being made, and fails if that does.
      Promise.resolve(socket.dispose()).catch(() => {});
    },
    [socket],
  );
  return (
    <Provider value={client}>
      <SocketContext value={socket}>
        <RouterProvider router={router} />
      </SocketContext>
    </Provider>
  );
}
