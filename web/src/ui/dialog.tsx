import { useRouter } from "@tanstack/react-router";
import { createContext, type ReactNode, type SubmitEvent, useEffect, useId, useRef, useState } from "react";
import { useClient } from "urql";
import { type Command, newIdempotencyKey, type Outcome } from "../api/command";
import { refreshAll } from "../api/read";
import { plain, second } from "../format";
import { Entries, explain, isAbout, Problems, ProblemsContext, TextArea } from "./form";
import { Notice, Status } from "./state";

export interface Request {
  command: Command;
  /** What is acted on, to follow the verb in the title. */
  subject?: string;
  /** What the person should see before confirming: the plan, the arguments, what will be hit. */
  review?: ReactNode;
  /** Why the command cannot be used now. */
  blocked?: string;
  /** The same request as the page would make it now. */
  latest?(): Request;
}

export const DialogContext = createContext<(request: Request) => void>(() => {});

/** Holds the one action dialog above the pages, so that a refresh which removes a row does not close it. */
export function DialogHost({ children }: { children: ReactNode }) {
  const [request, setRequest] = useState<Request>();
  const [announcement, setAnnouncement] = useState("");
  const [reloads, setReloads] = useState(0);
  const router = useRouter();
  useEffect(() => router.subscribe("onBeforeNavigate", () => setRequest(undefined)), [router]);
  useEffect(() => {
    if (!announcement) return;
    const timer = setTimeout(() => setAnnouncement(""), 5 * second);
    return () => clearTimeout(timer);
  }, [announcement]);
  return (
    <DialogContext value={setRequest}>
      {children}
      {request && (
        <ActionDialog
          key={reloads}
          {...request}
          onDone={setAnnouncement}
          onClose={() => setRequest(undefined)}
          onReload={() => {
            setRequest({ ...request, ...request.latest?.() });
            setReloads(reloads + 1);
          }}
        />
      )}
      <div className="toast" role="status">
        {announcement && <Status tone="good">{announcement}</Status>}
      </div>
    </DialogContext>
  );
}

interface Props extends Request {
  onDone(announcement: string): void;
  onClose(): void;
  onReload(): void;
}

function ActionDialog({ command, subject, review, blocked, onDone, onClose, onReload }: Props) {
  const client = useClient();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [idempotencyKey] = useState(newIdempotencyKey);
  const [sending, setSending] = useState(false);
  const [{ problems, receipt }, setOutcome] = useState<Outcome>({ problems: [] });
  const close = () => dialog.current?.close();

  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, select, textarea")?.focus({ preventScroll: true });
  }, []);

  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (sending) return;
    const element = event.currentTarget;
    const form = new Entries(new FormData(element));
    setSending(true);
    const outcome = await command.send(client, { form, reason: form.optional("reason"), idempotencyKey });
    setSending(false);
    setOutcome({ ...outcome, problems: outcome.problems.map((problem) => explain(problem, element)) });
    refreshAll();
    if (outcome.problems.length > 0) return;
    onDone(outcome.done ?? "");
    if (!outcome.receipt) close();
  }

  const editable = !blocked && !receipt;
  const edited = problems.some((problem) => isAbout(problem, "expectedVersion") && problem.message.includes("edited"));
  const reload = edited && (
    <button type="button" onClick={onReload}>
      Reload
    </button>
  );
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={onClose}
      onCancel={(event) => sending && event.preventDefault()}
    >
      <ProblemsContext value={problems}>
        <form onSubmit={submit}>
          <header>
            <h2 id={heading}>
              {command.label} <span className="muted">{subject}</span>
            </h2>
            <p className="muted">{command.effect}</p>
          </header>
          <div className="dialog-body">
            {blocked && (
              <Notice tone="warning" title="Not available now">
                {plain(blocked)}
              </Notice>
            )}
            {receipt ?? review}
            {editable && command.fields}
            {editable && (
              <TextArea name="reason" label="Reason" hint="Optional. Kept in the history, with your name." />
            )}
          </div>
          <footer>
            <Problems title="That did not go through" tools={reload} />
            <button type="button" disabled={sending} onClick={close}>
              {editable ? "Cancel" : "Close"}
            </button>
            {editable && (
              <button
                type="submit"
                className={command.emphasis === "danger" ? "danger" : "primary"}
                aria-disabled={sending}
              >
                {command.label}
              </button>
            )}
          </footer>
        </form>
      </ProblemsContext>
    </dialog>
  );
}
