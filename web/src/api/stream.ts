import type { Client as Socket } from "graphql-ws";
import { createContext, use, useEffect, useEffectEvent, useState } from "react";
import { stringifyDocument } from "urql";
import { follow, type StreamState } from "./follow";
import type { TadaDocumentNode } from "./graphql";

export const SocketContext = createContext<Socket | null>(null);

/** Subscribes while the component is mounted. `variables` is read again at each reconnection. */
export function useStream<Data, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Data, Variables>,
  variables: () => NoInfer<Variables>,
  onData: (data: Data) => void,
): StreamState {
  const socket = use(SocketContext);
  const [state, setState] = useState<StreamState>("connecting");
  const currentVariables = useEffectEvent(variables);
  const deliver = useEffectEvent(onData);

  useEffect(() => {
    if (!socket) return;
    return follow<Data>(socket, {
      request: () => ({ query: stringifyDocument(document), variables: currentVariables() }),
      onData: (data) => deliver(data),
      onState: setState,
    });
  }, [socket, document]);
  return state;
}
