import "@xyflow/react/dist/base.css";
import { Link } from "@tanstack/react-router";
import { Controls, type Edge, Handle, type Node, type NodeProps, Position, ReactFlow } from "@xyflow/react";
import { Icon } from "../ui/icon";
import { pageOf } from "../ui/refs";
import { Status, toneOf } from "../ui/state";
import { type Branch, layOut } from "./lineage";

type Box = Node<{ branch: Branch; root: boolean }, "box">;

const boxHeight = 46;
const rowPitch = 54;
const columnGap = 64;
const tallestPx = 760;
const nodeTypes = { box: BoxNode };
// On a phone the whole graph would be too small to read, so it is panned instead.
const fit = { padding: "20px", maxZoom: 1, minZoom: 0.7 } as const;

function widthOf({ icon }: Branch): number {
  return icon === "run" || icon === "attempt" ? 128 : 272;
}

export default function LineageGraph({ root }: { root: Branch }) {
  const placed = layOut(root, (branch) => widthOf(branch) + columnGap);
  const nodes = placed.map(({ node, parent, left, row }): Box => {
    // Given, not measured, so that a refresh does not hide the edges while it measures again.
    const size = { width: widthOf(node), height: boxHeight };
    const position = { x: left, y: row * rowPitch };
    return { id: node.key, type: "box", position, data: { branch: node, root: !parent }, ...size, measured: size };
  });
  const edges = placed.flatMap(({ node, parent }): Edge[] =>
    parent
      ? [{ id: node.key, source: parent.key, target: node.key, ariaLabel: `${parent.title} led to ${node.title}` }]
      : [],
  );
  const rows = 1 + Math.max(...placed.map(({ row }) => row));
  return (
    <div className="lineage" style={{ height: Math.min(tallestPx, Math.max(3, rows) * rowPitch + 40) }}>
      <ReactFlow
        key={nodes.length}
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        fitView
        fitViewOptions={fit}
        minZoom={0.2}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnScroll={false}
        preventScrolling={false}
        aria-label="Lineage graph"
      >
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}

function BoxNode({ data: { branch, root } }: NodeProps<Box>) {
  const { icon, title, detail, state, target, children } = branch;
  const content = (
    <>
      <Icon name={icon} />
      <span>
        <strong>{title}</strong>
        <small>{state ? <Status tone={toneOf(state)}>{detail}</Status> : detail}</small>
      </span>
    </>
  );
  const shared = { className: "lineage-box", title, "data-tone": state && toneOf(state) };
  return (
    <>
      {!root && <Handle type="target" position={Position.Left} isConnectable={false} />}
      {target ? (
        <Link {...shared} {...pageOf(target)} resetScroll={target.kind !== "run"}>
          {content}
        </Link>
      ) : (
        <div {...shared}>{content}</div>
      )}
      {children.length > 0 && <Handle type="source" position={Position.Right} isConnectable={false} />}
    </>
  );
}
