import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { sentence, words } from "../format";
import { Notice } from "./state";

/** What was wrong with a submission. `field` is the API's path to the argument at fault. */
export interface Problem {
  field?: readonly string[] | null;
  message: string;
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
  const invalid = use(ProblemsContext).some(({ field }) => `.${field?.join(".")}.`.includes(`.${name}.`));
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

export function Problems({ title }: { title: string }) {
  const problems = use(ProblemsContext);
  if (problems.length === 0) return null;
  return (
    <div role="alert">
      <Notice tone="bad" title={title}>
        {problems.map(({ field, message }) => (
          <p key={`${field} ${message}`}>{sentence(message)}</p>
        ))}
      </Notice>
    </div>
  );
}
