import { type ReactNode, useEffect, useRef, useState } from "react";
import { Icon } from "./icon";

interface Props {
  label: ReactNode;
  /** Marks a filter that is in force. */
  active?: boolean;
  children: ReactNode;
}

/** A button that discloses a list. Escape, or a click or focus elsewhere, closes it. */
export function Menu({ label, active, children }: Props) {
  const [side, setSide] = useState<"left" | "right" | null>(null);
  const menu = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const open = side !== null;

  useEffect(() => {
    if (!open) return;
    const stop = new AbortController();
    const closeIfOutside = ({ target }: Event) => {
      if (target instanceof Node && !menu.current?.contains(target)) setSide(null);
    };
    const closeOnEscape = ({ key }: KeyboardEvent) => {
      if (key !== "Escape") return;
      setSide(null);
      button.current?.focus();
    };
    document.addEventListener("pointerdown", closeIfOutside, stop);
    document.addEventListener("keyup", closeIfOutside, stop);
    document.addEventListener("keydown", closeOnEscape, stop);
    return () => stop.abort();
  }, [open]);

  const toggle = () => {
    const { left = 0, right = 0 } = button.current?.getBoundingClientRect() ?? {};
    setSide(open ? null : left + right > window.innerWidth ? "right" : "left");
  };
  return (
    <div className="menu" ref={menu}>
      <button ref={button} type="button" aria-expanded={open} data-active={active} onClick={toggle}>
        {label}
        <Icon name="down" />
      </button>
      {open && (
        <div className="menu-list" data-side={side}>
          {children}
        </div>
      )}
    </div>
  );
}
