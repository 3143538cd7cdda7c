import { type ChangeEvent, type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { plain, words } from "../format";
import { Notice } from "./state";

/** What was wrong with a submission. `field` is the API's path to the argument at fault. */
export interface Problem {
  field?: readonly string[] | null;
  message: string;
  /** Set if the answer was lost, so that the command may have been done. */
  unsure?: boolean;
}

export const isAbout = ({ field }: Problem, name: string): boolean => field?.at(-1) === name;

/** A problem in the words of a form. `field` then is the name of its control, which `nameOf` finds for the API's path. */
export function explain(problem: Problem, form: HTMLFormElement, nameOf = (path: readonly string[]) => path): Problem {
  if (isAbout(problem, "idempotencyKey")) {
    return { ...problem, message: "An earlier try went through, with what the form held then." };
  }
  const labelOf = (name: string) => {
    const control = form.elements.namedItem(name);
    const label = control instanceof Element && form.querySelector(`label[for="${CSS.escape(control.id)}"]`);
    if (!label) return undefined;
    const row = label.closest("fieldset")?.ariaLabel;
    return `“${label.textContent}”${row ? ` of ${row}` : ""}`;
  };
  const path = problem.field ?? [];
  const name = nameOf(path).findLast(labelOf);
  const lead = [path, path.slice(1)]
    .map((steps) => `${steps.join(".")} `)
    .find((text) => problem.message.startsWith(text));
  const rest = plain(problem.message.slice(name && lead ? lead.length - 1 : 0), labelOf);
  return name
    ? { ...problem, field: [name], message: lead ? labelOf(name) + rest : rest }
    : { ...problem, message: rest };
}

export const ProblemsContext = createContext<readonly Problem[]>([]);

/** Reads a submitted form. A blank field is null, which the API takes as not given. */
export class Entries {
  readonly #data: FormData;

  constructor(data: FormData) {
    this.#data = data;
  }

  text(name: string): string {
    return String(this.#data.get(name) ?? "").trim();
  }

  optional(name: string): string | null {
    return this.text(name) || null;
  }

  number(name: string): number {
    return Number(this.text(name));
  }

  optionalNumber(name: string): number | null {
    return this.text(name) ? this.number(name) : null;
  }

  list(name: string): string[] {
    return listIn(this.text(name));
  }

  member<Member extends string>(name: string, members: readonly [Member, ...Member[]]): Member {
    return members.find((member) => member === this.text(name)) ?? members[0];
  }
}

/** The items of a list that was typed with commas or white space between them. */
export function listIn(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
}

interface ControlProps {
  id: string;
  name: string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
}

function Labelled({ name, label, hint, control }: FieldProps & { control(props: ControlProps): ReactNode }) {
  const id = useId();
  const invalid = use(ProblemsContext).some((problem) => isAbout(problem, name));
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, name, "aria-invalid": invalid, "aria-describedby": hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ name, label, hint, ...input }: FieldProps & ComponentProps<"input">) {
  const control = (props: ControlProps) => <input type="text" autoComplete="off" {...input} {...props} />;
  return <Labelled name={name} label={label} hint={hint} control={control} />;
}

export function TextArea({ name, label, hint, ...area }: FieldProps & ComponentProps<"textarea">) {
  const control = (props: ControlProps) => <textarea rows={2} {...area} {...props} />;
  return <Labelled name={name} label={label} hint={hint} control={control} />;
}

/** Fills the form's field of that name with the text of a file. */
export function FilePicker({ into, label }: { into: string; label: string }) {
  const fill = ({ currentTarget: { files, form } }: ChangeEvent<HTMLInputElement>) => {
    const area = form?.elements.namedItem(into);
    if (!files?.[0] || !(area instanceof HTMLTextAreaElement)) return;
    // Unlike File.text, this heeds a byte order mark.
    const reader = new FileReader();
    reader.onload = () => {
      area.value = String(reader.result);
    };
    reader.readAsText(files[0]);
  };
  return <Field name="file" label={label} type="file" onChange={fill} />;
}

type SelectProps = FieldProps & ComponentProps<"select"> & { of: readonly string[]; blank?: string };

export function Select({ name, label, hint, of, blank, ...select }: SelectProps) {
  const control = (props: ControlProps) => (
    <select {...select} {...props}>
      {blank && <option value="">{blank}</option>}
      {of.map((member) => (
        <option key={member} value={member}>
          {words(member)}
        </option>
      ))}
    </select>
  );
  return <Labelled name={name} label={label} hint={hint} control={control} />;
}

export function Check({ name, on, children }: { name: string; on?: boolean; children: ReactNode }) {
  return (
    <label>
      <input type="checkbox" name={name} defaultChecked={on} /> {children}
    </label>
  );
}

/** Fields side by side, where there is room. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="field-row">{children}</div>;
}

export function Problems({ title, tools }: { title: string; tools?: ReactNode }) {
  const problems = use(ProblemsContext);
  if (problems.length === 0) return null;
  const unsure = problems.some((problem) => problem.unsure);
  return (
    <div role="alert">
      <Notice
        tone={unsure ? "warning" : "bad"}
        title={unsure ? "This may or may not have been done" : title}
        tools={tools}
      >
        {problems.map(({ field, message }) => (
          <p key={`${field} ${message}`}>{message}</p>
        ))}
      </Notice>
    </div>
  );
}
