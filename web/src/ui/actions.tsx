import { use, useRef } from "react";
import type { Command } from "../api/command";
import type { Available, FragmentOf, Schema } from "../api/graphql";
import { plain as plainly, words } from "../format";
import { useViewer } from "../shell/viewer";
import { DialogContext, type Request } from "./dialog";
import { Menu } from "./menu";

interface Props extends Pick<Request, "subject" | "review"> {
  commands: readonly Command[];
  /** The object's `availableActions`. A command that it does not list is not offered. */
  available: readonly FragmentOf<typeof Available>[] | null;
}

function requestsOf({ commands, available, ...shown }: Props): Request[] {
  return commands.flatMap((command) => {
    const action = available?.find(({ mutation }) => mutation === command.mutation);
    if (!action) return [];
    return { ...shown, command, blocked: action.enabled ? undefined : (action.disabledReason ?? "It is not allowed.") };
  });
}

/** The actions at the head of a page: a button for each that can be used, and the reasons for the rest. */
export function Actions(props: Props) {
  const requests = requestsOf(props);
  const blocked = requests.filter((request) => request.blocked);
  return (
    <>
      {requests.map((request) => !request.blocked && <ActionButton key={request.command.label} {...request} />)}
      {blocked.length > 0 && (
        <Menu label="Other actions">
          <p className="menu-note muted">Not available now</p>
          <dl className="reasons">
            {blocked.map((request) => (
              <div key={request.command.label}>
                <dt>{request.command.label}</dt>
                <dd>{plainly(request.blocked ?? "")}</dd>
              </div>
            ))}
          </dl>
        </Menu>
      )}
    </>
  );
}

/** The few actions beside a row. */
export function RowActions(props: Props) {
  return (
    <div className="row-actions">
      {requestsOf(props).map((request) => (
        <ActionButton key={request.command.label} {...request} plain />
      ))}
    </div>
  );
}

/** A command with no object yet to list it, which only a role can rule out. */
export function RoleAction({ needs, ...request }: Request & { needs: Schema<"Role">; plain?: boolean }) {
  return <ActionButton {...request} blocked={useMissingRole(needs)} />;
}

export function useMissingRole(role: Schema<"Role">): string | undefined {
  const roles = useViewer()?.roles;
  const allowed = !roles || roles.includes(role) || roles.includes("ADMIN");
  return allowed ? undefined : `This needs the ${words(role).toLowerCase()} role.`;
}

/** A blocked button still opens the dialog, which says why: a tooltip reaches neither touch nor keyboard. */
function ActionButton({ plain, ...request }: Request & { plain?: boolean }) {
  const open = use(DialogContext);
  const { command, blocked } = request;
  const latest = useRef(request);
  latest.current = request;
  const emphasis = !plain && command.emphasis === "primary" ? "primary" : undefined;
  return (
    <button
      type="button"
      className={blocked ? "blocked" : emphasis}
      title={blocked && plainly(blocked)}
      onClick={() => open({ ...request, latest: () => latest.current })}
    >
      {command.label}
      {blocked && <span className="unseen"> (unavailable)</span>}
    </button>
  );
}
